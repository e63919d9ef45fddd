package fight

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// IsSettled reports whether a workload's fight is over before its time, because a manifest has been corrected.
func (f Fight) IsSettled(inv *inventory.Inventory, ref workload.Ref) bool {
	w := inv.Workload(ref)
	return w != nil && f.isSettledBy(nextapply.Manifests(inv, w), w.Replicas)
}

// isSettledBy reports whether no two parties disagree, without those whose manifests have given way to the live count.
func (f Fight) isSettledBy(manifests []nextapply.Manifest, live int32) bool {
	var left []Party
	for _, party := range f.Parties {
		asksForLive := slices.ContainsFunc(manifests, func(m nextapply.Manifest) bool {
			return m.Name == party.Writer && m.Count == nextapply.Sets && m.Replicas == live
		})
		// A manifest also asks for the live count just after it has won a round.
		hasGivenWay := asksForLive && party.foughtFor != nil && *party.foughtFor != live
		if !hasGivenWay {
			left = append(left, party)
		}
	}
	setsAnotherCount := func(party Party) bool { return party.Low != live || party.High != live }
	return len(left) <= 1 || !slices.ContainsFunc(left, setsAnotherCount)
}
