// Package removal predicts which pods a scale-down removes.
package removal

import (
	"fmt"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Removal is a pod that would go.
type Removal struct {
	Pod, Reason string
	// Tie reports that a pod that is kept ranks as high, so either may go.
	Tie bool
}

// Preview lists the pods that would go, first to go first, and says what
// cannot be predicted.
type Preview struct {
	Removals []Removal
	Notes    []string
}

func unpredictable(why string) Preview {
	return Preview{Notes: []string{"cannot be predicted: " + why}}
}

// Predict previews scaling a workload to count.
func Predict(inv *inventory.Inventory, w *workload.Workload, count int32) Preview {
	switch {
	case count >= w.Replicas:
		return Preview{Notes: []string{fmt.Sprintf("%d is not below the current %d, so the scale removes no pod", count, w.Replicas)}}
	case w.Ordinals != nil:
		return byOrdinal(inv, w, count)
	case w.IsRevision():
		return unpredictable("its owner undoes a scale here; preview " + w.Controller.String() + " instead")
	case !workload.IsListed(w.Ref) || !workload.KindOf(w.Ref).RanksPods:
		preview := unpredictable("the " + w.Kind + " controller chooses by rules of its own")
		if w.DeletesClaims {
			preview.Notes = append(preview.Notes, "the volume claims of the pods that go are deleted with them")
		}
		return preview
	case !inv.WasListed(workload.PodKind):
		return unpredictable("its pods were not read")
	case !w.HasReplicaSets():
		// Crowding is counted among the ReplicaSets of one controller, so never for a bare one.
		var related []*workload.Pod
		if w.Controller != nil {
			related = podsOf(inv, w, w)
		}
		return withCaveats(inv, rank(podsOf(inv, w, w), related, count, inv.AsOf()))
	}
	return byReplicaSet(inv, w, count)
}

func byReplicaSet(inv *inventory.Inventory, w *workload.Workload, count int32) Preview {
	family := drift.NewFamily(w, inv.ReplicaSets(w))
	sizes, notes := []int32{count}, []string(nil)
	switch {
	case len(family.Active) == 0:
		return unpredictable("no active ReplicaSet of it was read")
	case len(family.Active) == 1:
	case w.Strategy == nil:
		return unpredictable("mid-rollout, Argo Rollouts shares out pods by its steps")
	case w.Strategy.Recreate || family.IsSaturated():
		return unpredictable("the controller is about to remove all old pods, or holds the count until its rollout moves")
	default:
		sizes = shareOut(family, count)
		notes = append(notes, "a rollout is under way: these go in the resize itself, and the rollout may then replace more; "+
			"its ReplicaSets shrink at once, so a choice by crowding may differ")
	}
	if w.Strategy != nil {
		if d := drift.Classify(w, family.All); d.Blocked {
			notes = append(notes, "the resize also releases the blocked rollout ("+d.Waiting+"), which replaces the remaining pods")
		}
	}
	var related []*workload.Pod
	for _, rs := range family.All {
		related = append(related, podsOf(inv, w, rs)...)
	}
	preview := Preview{Notes: notes}
	for i, rs := range family.Active {
		part := rank(podsOf(inv, w, rs), related, sizes[i], inv.AsOf())
		preview.Removals = append(preview.Removals, part.Removals...)
		preview.Notes = append(preview.Notes, part.Notes...)
	}
	preview.Notes = slices.Compact(preview.Notes)
	return withCaveats(inv, preview)
}

// podsOf returns the active pods that owner controls among those that w selects.
func podsOf(inv *inventory.Inventory, w, owner *workload.Workload) []*workload.Pod {
	var pods []*workload.Pod
	for pod := range inv.PodsMatching(w.Namespace, w.Selector()) {
		if pod.IsActive() && pod.IsControlledBy(&owner.Meta) {
			pods = append(pods, pod)
		}
	}
	return pods
}

func withCaveats(inv *inventory.Inventory, preview Preview) Preview {
	ties := 0
	for _, r := range preview.Removals {
		if r.Tie {
			ties++
		}
	}
	switch {
	case len(preview.Removals) == 0:
		preview.Notes = append(preview.Notes, "no more pods were read than the new count, so none would be removed")
	case ties > 0:
		preview.Notes = append(preview.Notes, "the choice of "+text.Count(ties, "pod")+" is a tie: one that is not listed may go instead")
	}
	if !inv.Origin().Live && len(preview.Removals) > 0 {
		preview.Notes = append(preview.Notes, "ages are counted from now, not from when the files were made")
	}
	return preview
}
