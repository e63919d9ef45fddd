package inventory

import (
	"cmp"
	"iter"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// PodsOf returns a workload's pods that were read, sorted by name.
func (inv *Inventory) PodsOf(w *workload.Workload) []*workload.Pod {
	return slices.SortedFunc(inv.EachPodOf(w), func(a, b *workload.Pod) int { return cmp.Compare(a.Name, b.Name) })
}

// EachPodOf yields a workload's pods that were read, in no order.
func (inv *Inventory) EachPodOf(w *workload.Workload) iter.Seq[*workload.Pod] {
	if w.Generic != nil {
		if owned := inv.PodsOwnedBy(w.Ref); len(owned) > 0 {
			return slices.Values(owned)
		}
	}
	// The selector also finds the pods of an operator that leaves no owner reference.
	return func(yield func(*workload.Pod) bool) {
		for pod := range inv.PodsMatching(w.Namespace, w.Selector()) {
			if inv.Owns(w, pod) && !yield(pod) {
				return
			}
		}
	}
}

// PodsOwnedBy returns, in no order, the pods that an object owns at any depth. It goes through all objects.
func (inv *Inventory) PodsOwnedBy(owner workload.Ref) []*workload.Pod {
	var pods []*workload.Pod
	for pod := range Each[*workload.Pod](inv) {
		if pod.Namespace == owner.Namespace && inv.IsOwnedBy(&pod.Meta, owner) {
			pods = append(pods, pod)
		}
	}
	return pods
}
