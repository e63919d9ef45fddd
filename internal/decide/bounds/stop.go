package bounds

import (
	"cmp"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// A stop takes the workload to 0 and leaves the autoscaler's bounds alone. An HPA is off at 0,
// and a ScaledObject is paused. The reconciler ends only the stops that it made.

// IsStopped reports whether the workload is at a 0 that is the reconciler's to end.
func (p *Plan) IsStopped() bool { return p.live == 0 && p.wasStopped() }

// wasStopped reports whether the reconciler has made a stop and not ended it, whatever the count is now.
func (p *Plan) wasStopped() bool {
	if p.record == nil && p.wasStoppedBeforeAutoscaler {
		return true
	}
	return hasStopOnRecord(p.serviceScale, p.record)
}

// hasStopOnRecord reports whether the autoscaler's record has a stop. If record is nil, as after
// the autoscaler was replaced, it goes by the ServiceScale's status.
func hasStopOnRecord(serviceScale *workload.ServiceScale, record *workload.BoundsRecord) bool {
	if record != nil {
		return record.StoppedFrom != nil
	}
	return owners.WasStoppedUnderAutoscaler(serviceScale)
}

// hasStopFromBeforeAutoscaler reports whether this ServiceScale stopped the workload while
// that had no autoscaler. target may be nil.
func (p *Plan) hasStopFromBeforeAutoscaler(target *workload.Workload) bool {
	_, isOfThisServiceScale := p.serviceScale.GenerationOn(target)
	if !isOfThisServiceScale || !owners.HasReconcilersZero(target) {
		return false
	}
	if p.Stops() {
		return true
	}
	// A baseline of 0 is no stop to end, though under an autoscaler it is only a floor.
	withoutAutoscaler := intent.Resolve(p.serviceScale.Spec, p.now)
	hasBaselineOfZero := withoutAutoscaler.Err == nil && withoutAutoscaler.Count == 0
	return !hasBaselineOfZero
}

// CountBeforeStop returns the count that a workload had before the reconciler stopped it, or nil if that is not on record.
// The autoscaler's record has it. Without one, the status may, or the marks of a stop from before the autoscaler.
func (p *Plan) CountBeforeStop() *int32 {
	if p.record != nil {
		return p.record.StoppedFrom
	}
	return cmp.Or(p.serviceScale.Status.StoppedFrom, p.normalSize)
}

// normalSizeOf returns the size that the marks of a stop give a workload, or nil. They have 0 where the intents gave no size.
func normalSizeOf(w *workload.Workload) *int32 {
	if size := w.CountRecord().NormalSize; size != nil && *size > 0 {
		return size
	}
	return nil
}

// countToReturnTo returns CountBeforeStop. If that is lost, the workload is taken to have run at its minimum.
func (p *Plan) countToReturnTo() int32 { return ptr.Deref(p.CountBeforeStop(), max(p.Own.Min, 1)) }

// StoppedFrom returns the count from before a stop, for the record that Start writes. It returns the live
// count if this reconcile makes a stop, the earlier count if a stop has yet to end, and nil if there is no stop.
func (p *Plan) StoppedFrom() *int32 {
	var earlier *int32
	switch {
	case p.record != nil:
		earlier = p.record.StoppedFrom
	case p.IsStopped():
		earlier = new(p.countToReturnTo())
	case p.wasStopped() && p.Stops():
		earlier = p.CountBeforeStop()
	}
	if !p.Stops() || p.PausedByOther() != nil {
		return earlier
	}
	stopsPods := p.live > 0
	pausesIdleWorkload := p.pauses() && earlier == nil
	if stopsPods || pausesIdleWorkload {
		// A deploy that starts one pod during the stop must not become the size to return to.
		return new(max(p.live, ptr.Deref(earlier, 0)))
	}
	return earlier
}

// needsRestart reports whether the reconciler has to write a count to end its stop. An HPA stays off at 0,
// so it always needs that. Under KEDA, only a workload that had pods before the stop is started.
func (p *Plan) needsRestart() bool {
	if !p.IsStopped() {
		return isWokenByKEDA(p.object(), p.record, p.live)
	}
	if !p.isKEDA() {
		return true
	}
	// If KEDA is back at work after the pause and has found no load, a start would be a fight.
	isIdleAgain := p.Autoscaler.Is(workload.HPAKind) && tools.IsIdle(p.Autoscaler, 0)
	return p.countToReturnTo() > 0 && !isIdleAgain
}

// restartAt returns the count at which a stop ends: the count from before it, within the bounds, and at least 1.
func restartAt(before int32, bounds Range) int32 { return min(max(before, bounds.Min, 1), bounds.Max) }

// isWokenByKEDA reports whether KEDA has started a workload at its minimum while the reconciler was restarting it.
// KEDA does so as soon as the pause ends. Only the count shows that, since managedFields name no writer after a scale to 0.
func isWokenByKEDA(object *workload.Autoscaler, record *workload.BoundsRecord, live int32) bool {
	if record == nil || record.StoppedFrom == nil || !object.Is(workload.ScaledObjectKind) {
		return false
	}
	isRestarting := record.Resizing && !record.Paused
	return isRestarting && live == max(rangeOf(object, object.Bounds).Min, 1) && live < *record.StoppedFrom
}

// CannotStop reports whether an HPA would undo the stop at once. With the condition ScaledToZero, it takes
// a 0 for its own doing, and raises the workload to its minimum. Only a rescale of its own clears that condition.
func (p *Plan) CannotStop() bool {
	stopsPods := p.Stops() && p.live > 0
	wouldRaise := !p.isKEDA() && p.Autoscaler.ScaledToZero && p.Own.Min > 0
	return stopsPods && wouldRaise
}

// IsStoppedByOther reports whether the workload is at a 0 that neither the reconciler nor the autoscaler set.
func (p *Plan) IsStoppedByOther() bool {
	mayBeAutoscalersZero := p.isKEDA() || p.Autoscaler.ScaledToZero
	return p.live == 0 && !p.wasStopped() && !mayBeAutoscalersZero
}

// IsRestartedByOther reports whether someone started pods after the reconciler had finished stopping them.
func (p *Plan) IsRestartedByOther() bool {
	// A restart removes the record before it writes the status, so the status of an earlier generation may have a stop that is over.
	isOnlyInOldStatus := p.record == nil && unfinishedGenerations(p.serviceScale) > 0
	hasFinishedStop := p.wasStopped() && !p.IsResizing() && !isOnlyInOldStatus
	return p.Stops() && p.live > 0 && hasFinishedStop
}
