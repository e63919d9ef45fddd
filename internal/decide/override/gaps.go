package override

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Gaps returns those of an inventory's gaps that may hide an override, or make one of its counts wrong.
func Gaps(inv *inventory.Inventory) []inventory.Unread {
	gaps := slices.DeleteFunc(inv.Unread(), func(gap inventory.Unread) bool { return !bearsOnOverrides(inv, gap) })
	isDumpWithoutServiceScales := !inv.Origin().Live && !inv.WasListed(workload.ServiceScaleKind)
	if isDumpWithoutServiceScales && !slices.ContainsFunc(gaps, isOfIntents) {
		const reason = "the files have no ServiceScale; add servicescales to the dump"
		gaps = append(gaps, inventory.Unread{Resource: inventory.IntentsGap, Reason: reason})
	}
	return gaps
}

func bearsOnOverrides(inv *inventory.Inventory, gap inventory.Unread) bool {
	switch gap.Resource {
	case inventory.NamespacesGap, inventory.IntentsGap, workload.HPAKind.Resource, workload.ScaledObjectKind.Resource:
		return true
	case workload.ReplicaSet.Resource:
		// A dump may well lack ReplicaSets. If an intent is on one of them, its row says that it is missing.
		return inv.Origin().Live
	}
	isOfKind := func(kind *workload.Kind) bool { return kind.Resource == gap.Resource }
	return slices.ContainsFunc(workload.Kinds(), isOfKind)
}

func isOfIntents(gap inventory.Unread) bool { return gap.Resource == inventory.IntentsGap }
