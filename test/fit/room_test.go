package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// room is what is left on a node while a case is staged. It knows only CPU, memory and the count of pods.
// It keeps staged pods from overfilling a node, and has no part in judging a forecast.
type room struct {
	node *corev1.Node
	free size
	pods int64
}

type rooms []*room

// roomOf returns the room of an empty node. One with a NoExecute taint has none: the forecast expects its pods to be
// evicted, and no controller does that here.
func roomOf(node *corev1.Node) *room {
	evicts := func(taint corev1.Taint) bool { return taint.Effect == corev1.TaintEffectNoExecute }
	if slices.ContainsFunc(node.Spec.Taints, evicts) {
		return &room{node: node}
	}
	allocatable := node.Status.Allocatable
	free := size{milliCPU: allocatable.Cpu().MilliValue(), mebibytes: allocatable.Memory().Value() >> 20}
	return &room{node: node, free: free, pods: allocatable.Pods().Value()}
}

// holds returns how many more pods of a size the node has room for.
func (r *room) holds(pod size) int {
	return int(min(r.free.milliCPU/pod.milliCPU, r.free.mebibytes/pod.mebibytes, r.pods))
}

func (r *room) take(pod size) {
	r.free.milliCPU -= pod.milliCPU
	r.free.mebibytes -= pod.mebibytes
	r.pods--
}

func (rs rooms) where(keep func(*room) bool) (kept rooms) {
	for _, r := range rs {
		if keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

// takeRandom takes room for up to count pods on random nodes, and returns the node of each.
func (rs rooms) takeRandom(d *dice, pod size, count int) (nodes []string) {
	for range count {
		roomy := rs.where(func(r *room) bool { return r.holds(pod) > 0 })
		if len(roomy) == 0 {
			break
		}
		chosen := pick(d, roomy...)
		chosen.take(pod)
		nodes = append(nodes, chosen.node.Name)
	}
	return nodes
}

func isUntainted(r *room) bool { return len(r.node.Spec.Taints) == 0 }
