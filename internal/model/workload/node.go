package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// NodeKind describes Kubernetes' Node.
var NodeKind = &Kind{
	Versions: []string{"v1"}, Name: "Node", Resource: "nodes", BuiltIn: true, ClusterScoped: true, decode: decodeNode,
}

// Node holds what a node says of the pods on it.
type Node struct {
	Meta
	// Cordoned reports that it is marked unschedulable, or tainted by a node autoscaler that is draining it.
	Cordoned bool
	// Unschedulable is spec.unschedulable.
	Unschedulable bool
	Taints        []corev1.Taint
	Allocatable   corev1.ResourceList
	// KubeletVersion is such as "v1.34.3-eks-1".
	KubeletVersion string
	// Problems are its condition Ready unless that is true, and then each other condition that is true.
	Problems []Condition
}

// drainTaints are the taints that Cluster Autoscaler and Karpenter set in place of a cordon.
var drainTaints = []string{"ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption"}

// nodePressures are the conditions of Kubernetes that are a problem when true. Other tools' conditions go either way.
var nodePressures = []corev1.NodeConditionType{
	corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure, corev1.NodeNetworkUnavailable,
}

func decodeNode(in Encoded) (Object, error) {
	object, err := unpack[corev1.NodeSpec, corev1.NodeStatus](in)
	if err != nil {
		return nil, ErrIrrelevant
	}
	in.DefaultNamespace = ""
	isDrainTaint := func(taint corev1.Taint) bool { return slices.Contains(drainTaints, taint.Key) }
	node := &Node{
		Meta:          newMeta(in, &object.Metadata),
		Taints:        object.Spec.Taints,
		Allocatable:   object.Status.Allocatable,
		Unschedulable: object.Spec.Unschedulable,
		Cordoned:      object.Spec.Unschedulable || slices.ContainsFunc(object.Spec.Taints, isDrainTaint),
	}
	node.KubeletVersion = object.Status.NodeInfo.KubeletVersion
	for _, c := range object.Status.Conditions {
		node.noteTime(c.LastHeartbeatTime.Time)
		node.noteTime(c.LastTransitionTime.Time)
		problem := Condition{Type: string(c.Type), Status: string(c.Status), Reason: c.Reason, Message: c.Message}
		switch {
		case c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue:
			node.Problems = slices.Insert(node.Problems, 0, problem)
		case slices.Contains(nodePressures, c.Type) && c.Status == corev1.ConditionTrue:
			node.Problems = append(node.Problems, problem)
		}
	}
	return node, nil
}

// IsUnready reports whether the node's condition Ready is false or unknown.
func (n *Node) IsUnready() bool {
	return len(n.Problems) > 0 && n.Problems[0].Type == string(corev1.NodeReady)
}
