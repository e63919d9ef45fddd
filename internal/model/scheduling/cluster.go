// Package scheduling holds what a scheduler knows of a cluster: its nodes, all of its pods, and the objects that
// decide what a new pod demands. Pods that are alike share their labels and their Spec, since there may be 150,000.
package scheduling

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/model/nodescaler"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// The kinds that only a forecast reads.
var (
	PriorityClassKind = &workload.Kind{
		Group: "scheduling.k8s.io", Versions: []string{"v1"}, Name: "PriorityClass", Resource: "priorityclasses",
		BuiltIn: true, ClusterScoped: true,
	}
	RuntimeClassKind = &workload.Kind{
		Group: "node.k8s.io", Versions: []string{"v1"}, Name: "RuntimeClass", Resource: "runtimeclasses",
		BuiltIn: true, ClusterScoped: true,
	}
	NodePoolKind = &workload.Kind{
		Group: nodescaler.PoolGroup, Versions: []string{"v1", "v1beta1"}, Name: nodescaler.PoolKind, Resource: nodescaler.PoolResource,
		ClusterScoped: true,
	}
)

// Cluster is one reading of a cluster or a dump. It is not changed once it has been read.
type Cluster struct {
	// Nodes and Pods are sorted by namespace and name. Pods that have finished are left out.
	Nodes []*workload.Node
	Pods  []*Pod
	// MinorVersion is that of the newest kubelet, which the control plane is no older than. It is 0 if no node says.
	MinorVersion uint

	NamespaceLabels map[string]labels.Set
	PriorityClasses map[string]*PriorityClass
	RuntimeClasses  map[string]*RuntimeClass
	// LimitRanges and Quotas are by namespace.
	LimitRanges map[string][]*workload.LimitRange
	Quotas      map[string][]*workload.Quota
	Claims      map[types.NamespacedName]*workload.Claim
	Volumes     map[string]*workload.Volume

	// ClusterAutoscaler is nil if there is no status of one.
	ClusterAutoscaler *nodescaler.ClusterAutoscaler
	NodePools         []*nodescaler.NodePool

	// Admitted has the answers to dry runs of a pod's creation, by the controller that would create the pod.
	Admitted map[workload.Ref]Admission
	// Unread says why some kinds could not be read.
	Unread map[*workload.Kind]string
}

// Admission is what the API server made of a pod.
type Admission struct {
	// Pod is nil if the server refused it, and Refusal then says why.
	Pod     *corev1.Pod
	Refusal string
}

// Unreadable returns a cluster of which nothing is known, for the given reason.
func Unreadable(why string) *Cluster {
	return &Cluster{Unread: map[*workload.Kind]string{workload.NodeKind: why}}
}

// HasAllocatable reports whether a node says what it has for pods. One that no kubelet has registered does not.
func HasAllocatable(node *workload.Node) bool { return len(node.Allocatable) > 0 }
