package inventory

import (
	"cmp"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// PodsOf returns a workload's pods that were read, sorted by name.
func (inv *Inventory) PodsOf(w *workload.Workload) []*workload.Pod {
	var pods []*workload.Pod
	if w.Generic != nil {
		pods = inv.PodsOwnedBy(w.Ref)
	}
	// The selector finds the pods of an operator that leaves no owner reference.
	if len(pods) == 0 {
		for pod := range inv.PodsMatching(w.Namespace, w.Selector()) {
			if inv.Owns(w, pod) {
				pods = append(pods, pod)
			}
		}
	}
	slices.SortFunc(pods, func(a, b *workload.Pod) int { return cmp.Compare(a.Name, b.Name) })
	return pods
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
