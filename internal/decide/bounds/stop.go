package bounds

import (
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

// countBeforeStop returns the count that a workload which IsStopped had before. If the record is
// lost, the workload is taken to have run at its minimum.
func (p *Plan) countBeforeStop() int32 {
	if p.record != nil {
		return *p.record.StoppedFrom
	}
	return max(p.Own.Min, 1)
}

// stoppedFromToRecord returns the count from before a stop, for the record that Start writes. It returns the live
// count if this reconcile makes a stop, the earlier count if a stop has yet to end, and nil if there is no stop.
func (p *Plan) stoppedFromToRecord() *int32 {
	var earlier *int32
	switch {
	case p.record != nil:
		earlier = p.record.StoppedFrom
	case p.IsStopped():
		earlier = new(p.countBeforeStop())
	}
	if !p.Stops() || p.PausedByOther() != nil {
		return earlier
	}
	stopsPods := p.live > 0
	pausesIdleWorkload := p.pauses() && earlier == nil
	if stopsPods || pausesIdleWorkload {
		return new(p.live)
	}
	return earlier
}

// needsRestart reports whether the reconciler has to write a count to end its stop. An HPA stays off at 0,
// so it always needs that. Under KEDA, only a workload that had pods before the stop is started.
func (p *Plan) needsRestart() bool {
	if !p.IsStopped() {
		return false
	}
	if !p.isKEDA() {
		return true
	}
	// If KEDA is back at work after the pause and has found no load, a start would be a fight.
	isIdleAgain := p.Autoscaler.Is(workload.HPAKind) && tools.IsIdle(p.Autoscaler, 0)
	return p.countBeforeStop() > 0 && !isIdleAgain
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
	return p.Stops() && p.live > 0 && p.wasStopped() && !p.IsResizing()
}
