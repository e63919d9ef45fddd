package removal

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Pick returns those of a workload's active pods that go when only count of them may stay. Of pods that rank the same,
// the first go. Where the controller's choice cannot be predicted, Pick ranks as a ReplicaSet does, and isKnown is false.
func Pick(inv *inventory.Inventory, w *workload.Workload, pods []*workload.Pod, count int32) (going []*workload.Pod, isKnown bool) {
	pods = slices.Clone(pods)
	if w.Ordinals != nil {
		lowestToGo := int64(w.Ordinals.Start) + int64(count)
		return slices.DeleteFunc(pods, func(pod *workload.Pod) bool {
			ordinal, _ := OrdinalOf(w, pod.Name)
			return int64(ordinal) < lowestToGo
		}), true
	}

	var crowding []*workload.Pod
	if w.HasReplicaSets() || w.Controller != nil {
		crowding = pods
	}
	newRanking(crowding, inv.AsOf()).sort(pods)
	family := drift.NewFamily(w, inv.ReplicaSets(w))
	isMidRollout := len(family.Active) > 1
	if isMidRollout && whySizesAreUnknown(family) == "" {
		return pickAcrossReplicaSets(family, pods, count), true
	}
	kind := workload.KindOf(w.Ref)
	ranksPods := kind != nil && kind.RanksPods
	return surplusOf(pods, count), count == 0 || ranksPods && !isMidRollout
}

// pickAcrossReplicaSets returns the pods that each ReplicaSet of a Deployment removes. The pods must be ranked.
func pickAcrossReplicaSets(family drift.Family, ranked []*workload.Pod, count int32) []*workload.Pod {
	var going []*workload.Pod
	for i, size := range SizesAfterScale(family, count) {
		isOfOther := func(pod *workload.Pod) bool { return !pod.IsControlledBy(&family.Active[i].Meta) }
		own := slices.DeleteFunc(slices.Clone(ranked), isOfOther)
		going = append(going, surplusOf(own, size)...)
	}
	return going
}

// surplusOf returns the first of some ranked pods, all but the number that stay.
func surplusOf(ranked []*workload.Pod, stay int32) []*workload.Pod {
	return ranked[:max(len(ranked)-int(stay), 0)]
}
