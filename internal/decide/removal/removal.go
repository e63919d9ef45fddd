// Package removal predicts which pods a scale-down removes.
package removal

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Removal is a pod that would go.
type Removal struct {
	Pod, Reason string
	// Tie reports that some pod which stays ranks the same, so either may go.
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
		note := fmt.Sprintf("%d is not below the current %d, so the scale removes no pod", count, w.Replicas)
		return Preview{Notes: []string{note}}
	case w.Ordinals != nil: // Only a StatefulSet has Ordinals.
		return predictByOrdinal(inv, w, count)
	case w.IsRevision():
		return unpredictable("its owner undoes a scale here; preview " + w.Controller.String() + " instead")
	case !workload.IsKnownWorkloadKind(w.Ref) || !workload.KindOf(w.Ref).RanksPods:
		return previewOfUnknownRules(w)
	case !inv.WasListed(workload.PodKind):
		return unpredictable("its pods were not read")
	case w.HasReplicaSets():
		return predictAcrossReplicaSets(inv, w, count)
	}
	return predictOwnPods(inv, w, count)
}

// previewOfUnknownRules says what little is known of a kind whose controller does not rank pods as a ReplicaSet does.
func previewOfUnknownRules(w *workload.Workload) Preview {
	preview := unpredictable("the " + w.Kind + " controller chooses by rules of its own")
	if w.DeletesClaims {
		preview.Notes = append(preview.Notes, "the volume claims of the pods that go are deleted with them")
	}
	return preview
}

// predictOwnPods previews a workload that runs its pods itself, such as a bare ReplicaSet.
func predictOwnPods(inv *inventory.Inventory, w *workload.Workload, count int32) Preview {
	pods := podsOf(inv, w, w)
	// Crowding is counted among the ReplicaSets of one controller, so never for a ReplicaSet that has none.
	var related []*workload.Pod
	if w.Controller != nil {
		related = pods
	}
	removals := newRanking(related, inv.AsOf()).sortAndPick(pods, count)
	return Preview{Removals: removals, Notes: caveats(inv, removals)}
}

// predictAcrossReplicaSets previews a Deployment or a Rollout. It works out the new
// size of each active ReplicaSet, and then which pods that ReplicaSet removes.
func predictAcrossReplicaSets(inv *inventory.Inventory, w *workload.Workload, count int32) Preview {
	family := drift.NewFamily(w, inv.ReplicaSets(w))
	if why := whySizesAreUnknown(family); why != "" {
		return unpredictable(why)
	}
	var related []*workload.Pod
	for _, rs := range family.All {
		related = append(related, podsOf(inv, w, rs)...)
	}
	ranks := newRanking(related, inv.AsOf())
	sizes := SizesAfterScale(family, count)
	var removals []Removal
	for i, rs := range family.Active {
		removals = append(removals, ranks.sortAndPick(podsOf(inv, w, rs), sizes[i])...)
	}
	return Preview{Removals: removals, Notes: append(rolloutNotes(family), caveats(inv, removals)...)}
}

// whySizesAreUnknown says why the sizes of the ReplicaSets after a scale cannot be worked out. It is empty if they can.
func whySizesAreUnknown(family drift.Family) string {
	strategy := family.Deployment.Strategy
	switch {
	case len(family.Active) == 0:
		return "no active ReplicaSet of it was read"
	case len(family.Active) == 1:
		return ""
	case strategy == nil: // Only a Deployment has a Strategy, so this is a Rollout.
		return "mid-rollout, Argo Rollouts shares out pods by its steps"
	case strategy.Recreate || family.IsSaturated():
		return "the controller is about to remove all old pods, or holds the count until its rollout moves"
	}
	return ""
}

// rolloutNotes warns of the pods that a rollout replaces after the scale: one that is under way, or one that the scale releases.
func rolloutNotes(family drift.Family) []string {
	var notes []string
	if len(family.Active) > 1 {
		notes = append(notes, "a rollout is under way: these go in the resize itself, and the rollout may then replace more; "+
			"its ReplicaSets shrink at once, so a choice by crowding may differ")
	}
	isDeployment := family.Deployment.Strategy != nil
	if !isDeployment {
		return notes
	}
	if diagnosis := drift.Classify(family.Deployment, family.All); diagnosis.Blocked {
		notes = append(notes, "the resize also releases the blocked rollout ("+diagnosis.Waiting+"), which replaces the remaining pods")
	}
	return notes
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

// caveats returns the notes that qualify a list of ranked removals.
func caveats(inv *inventory.Inventory, removals []Removal) []string {
	if len(removals) == 0 {
		return []string{"no more pods were read than the new count, so none would be removed"}
	}
	ties := 0
	for _, removal := range removals {
		if removal.Tie {
			ties++
		}
	}
	var notes []string
	if ties > 0 {
		notes = append(notes, "the choice of "+text.Count(ties, "pod")+" is a tie: one that is not listed may go instead")
	}
	if !inv.Origin().Live {
		notes = append(notes, "ages are counted to the newest timestamp in the files, not to now")
	}
	return notes
}
