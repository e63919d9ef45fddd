package writer

import (
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// OfFallAboveFloor returns the deploy or the scale that lowered a workload to its present count while a floor was in force.
// The reconciler notes and reports such a count as if it were its own, but a write of its own would have left no other owner.
func OfFallAboveFloor(inv *inventory.Inventory, w *workload.Workload, fall Change) (by Writer, found bool) {
	hasOnlyFloor := HasIntentInForce(inv, w) && !IntentsAskForCount(inv, w)
	if !hasOnlyFloor || !ptr.Equal(fall.To, &w.Replicas) {
		return Writer{}, false
	}
	if owner, _ := w.LastOwner(); owner.ViaScale && !owner.IsReconciler() {
		return OfLatestChange(fall, Last(inv, w), w.Replicas), true
	}
	by, isDeploy := deployThatOwnsCount(w)
	return by, isDeploy && by.Time.Sub(fall.Time).Abs() <= sameTime
}

// ofClampedFall returns the deploy whose lower count the hold raised to its floor, between two consecutive versions.
func ofClampedFall(before, after *workload.Workload) (by Writer, found bool) {
	hold := before.Hold()
	fellToFloor := hold != nil && after.Replicas < before.Replicas && ptr.Equal(hold.AtLeast, &after.Replicas)
	by, isDeploy := deployThatOwnsCount(after)
	return by, fellToFloor && isDeploy
}

func deployThatOwnsCount(w *workload.Workload) (by Writer, found bool) {
	owner, isOwned := w.LastOwner()
	by = Writer{Manager: owner.Manager, Basis: Recorded, Name: tools.WriterName(w, owner), Time: owner.Time}
	return by, isOwned && tools.IsDeploy(owner)
}
