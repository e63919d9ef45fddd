package bounds

import (
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// isKEDA reports whether the autoscaler is a ScaledObject, or the HPA that one runs.
func (p *Plan) isKEDA() bool { return p.Autoscaler.ScaledObject != "" }

// pauses reports whether the intents stop the workload by a pause of the reconciler's own.
func (p *Plan) pauses() bool {
	return p.Stops() && p.object().Is(workload.ScaledObjectKind) && p.PausedByOther() == nil
}

// PausedByOther returns the count that someone else has paused a ScaledObject at, or nil.
func (p *Plan) PausedByOther() *int32 {
	if p.isPausedByReconciler() {
		return nil
	}
	return p.object().KEDA.PausedAt
}

func (p *Plan) isPausedByReconciler() bool { return isPausedByReconciler(p.object(), p.record) }

// isPausedByReconciler reports whether a ScaledObject has a pause at 0 that is the reconciler's alone.
// Someone who applies the same pause as a wish of their own takes it over. record may be nil.
func isPausedByReconciler(object *workload.Autoscaler, record *workload.BoundsRecord) bool {
	hasRecordedPause := record != nil && record.Paused
	isPausedAtZero := ptr.Deref(object.KEDA.PausedAt, 1) == 0
	if !hasRecordedPause || !isPausedAtZero {
		return false
	}
	return len(coOwners(object, workload.PausedReplicasAnnotation)) == 0
}

// countUnderPauseAt returns the count to aim for while someone else's paused-replicas holds the workload.
// If the intents allow the paused count, KEDA is left to reach it, and the live count will do.
func (p *Plan) countUnderPauseAt(pausedAt int32) int32 {
	count := p.countFor(pausedAt)
	if count == pausedAt {
		return p.live
	}
	return count
}

// countWhileKEDAIsOff returns the count to write while a ScaledObject is paused with no count, so
// that KEDA scales nothing. The intents then apply to the live count, or to the count before a stop.
func (p *Plan) countWhileKEDAIsOff() int32 {
	if p.IsStopped() {
		return p.countFor(p.countToReturnTo())
	}
	return p.countFor(p.live)
}

// AwaitsKEDA reports whether KEDA has yet to pass the wanted bounds on to its HPA, which does the scaling.
func (p *Plan) AwaitsKEDA() bool {
	hpa := p.Autoscaler
	hasHPAOfKEDA := p.isKEDA() && hpa.Is(workload.HPAKind)
	if !hasHPAOfKEDA || p.Stops() || hpa.KEDA.IsPaused() {
		return false
	}
	// KEDA itself scales between 0 and 1, so it gives its HPA a minimum of at least 1.
	expected := Range{Min: max(p.Wanted.Min, 1), Max: p.Wanted.Max}
	return rangeOf(hpa, hpa.Bounds) != expected
}

// LacksHPA reports whether a ScaledObject has a count to choose and no HPA to choose it.
// That happens after a pause, for which KEDA deletes the HPA.
func (p *Plan) LacksHPA(view *inventory.Inventory) bool {
	// A ScaledObject that has its HPA is merged into that HPA, so the kind ScaledObject means that there is none.
	isAlone := p.Autoscaler.Is(workload.ScaledObjectKind)
	hasCountToChoose := !p.Autoscaler.KEDA.IsPaused() && p.Wanted.Min < p.Wanted.Max
	return isAlone && hasCountToChoose && !isUnread(view, workload.HPAKind)
}

// lacksScaledObject reports whether the ScaledObject of KEDA's HPA could not be read, and may be
// needed: there is something to write, or there may be bounds to restore.
func (p *Plan) lacksScaledObject(view *inventory.Inventory) bool {
	if p.BoundsObject != nil {
		return false
	}
	condition := p.serviceScale.Autoscaled()
	wasMoved := condition != nil && condition.Reason != ReasonOwnBounds
	hasCopyOfRecord := p.Autoscaler.Annotations[v1alpha1.BoundsAnnotation] != ""
	mayBeNeeded := wasMoved || hasCopyOfRecord || p.Moves() || p.changesCount()
	return mayBeNeeded && isUnread(view, workload.ScaledObjectKind)
}
