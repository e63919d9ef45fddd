package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// passingTaints say what has befallen one node, so a new node of its kind does not have them.
var passingTaints = []string{
	corev1.TaintNodeUnschedulable,
	corev1.TaintNodeNotReady,
	corev1.TaintNodeUnreachable,
	corev1.TaintNodeOutOfService,
	corev1.TaintNodeMemoryPressure,
	corev1.TaintNodeDiskPressure,
	corev1.TaintNodePIDPressure,
	"node.cloudprovider.kubernetes.io/shutdown",
	"ToBeDeletedByClusterAutoscaler",
	"DeletionCandidateOfClusterAutoscaler",
	"karpenter.sh/disrupted",
	"karpenter.sh/disruption",
}

func isPassing(taint corev1.Taint) bool { return slices.Contains(passingTaints, taint.Key) }

// lastingTaints returns the taints that a new node like one would have.
func lastingTaints(n *workload.Node) []corev1.Taint {
	return slices.DeleteFunc(slices.Clone(n.Taints), isPassing)
}

// originals returns the nodes that may be copied, the sound ones first. A zone in which every node is dead gives none.
func (s *Scheduler) originals() []*node {
	liveZones := sets.New[string]()
	for _, n := range s.nodes {
		if !isDead(n.Node) {
			liveZones.Insert(n.Labels[corev1.LabelTopologyZone])
		}
	}
	var sound, troubled []*node
	for _, n := range slices.SortedFunc(slices.Values(s.nodes), byName) {
		if n.Unschedulable || slices.ContainsFunc(n.Taints, isPassing) {
			troubled = append(troubled, n)
		} else {
			sound = append(sound, n)
		}
	}
	isInDeadZone := func(n *node) bool { return isDead(n.Node) && !liveZones.Has(n.Labels[corev1.LabelTopologyZone]) }
	return slices.DeleteFunc(slices.Concat(sound, troubled, s.replaceableLostNodes()), isInDeadZone)
}

// replaceableLostNodes returns the lost nodes whose copies would not be lost too, as when they were selected by
// hostname. Each has the pods of its DaemonSets.
func (s *Scheduler) replaceableLostNodes() []*node {
	if s.lost == nil {
		return nil
	}
	var replaceable []*node
	named := map[string]*node{}
	for _, summary := range s.cluster.Nodes {
		if s.lost.Matches(summary.Labels) && !s.lost.Matches(labelsOfCopy(summary, "new node")) {
			named[summary.Name] = s.newNode(summary)
			replaceable = append(replaceable, named[summary.Name])
		}
	}
	for i, source := range s.cluster.Pods {
		if n := named[source.Node]; n != nil && source.BelongsToNode() {
			n.add(&s.existing[i])
		}
	}
	return replaceable
}
