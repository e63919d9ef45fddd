package bounds

import (
	"cmp"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// The reasons of the Autoscaled condition. ReasonStopped is read back, because an autoscaler
// that is replaced loses its record, and the workload must still be started again.
const (
	ReasonOwnBounds   = workload.ReasonOwnBounds
	ReasonBoundsMoved = "BoundsMoved"
	ReasonStopped     = workload.ReasonStopped
)

// Plan is what the intents make of the autoscaler that targets their workload.
type Plan struct {
	// Autoscaler is the HPA or the ScaledObject. A ScaledObject and its HPA are merged into one.
	Autoscaler *workload.Autoscaler
	// BoundsObject is the object to write: the HPA, or the ScaledObject that runs it.
	// It is nil if that ScaledObject is missing or unread.
	BoundsObject *workload.Autoscaler
	// Own is the range that the autoscaler has with no intent.
	Own Range
	// Wanted is the range that the intents make of Own. For a stop it is 0 to 0, which
	// no autoscaler accepts, so the spec then keeps its own bounds.
	Wanted Range
	// Err is set if the record cannot be read, so that Own is not known.
	Err error
	// Hold is what the labels of the BoundsObject are to say; nil if it is not to be held.
	Hold *workload.Hold

	serviceScale *workload.ServiceScale
	now          time.Time
	// live is the workload's count.
	live int32
	// record is nil unless one is stored.
	record *workload.BoundsRecord
	// ownSpec and wantedSpec are Own and Wanted as fields of the spec, where a bound may be left out.
	ownSpec, wantedSpec workload.Bounds
	// wasStoppedBeforeAutoscaler reports a stop that the reconciler wrote before this autoscaler came.
	wasStoppedBeforeAutoscaler bool
	// normalSize is the count from before such a stop; nil if the workload's marks have none.
	normalSize *int32
	// resolution has the count that the workload is to have.
	resolution intent.Resolution
	// doubt is set if the owner may ask for the live bounds, and not for Own.
	doubt owners.Doubt
	// leftTo names a tool that is left to apply Git's bounds.
	leftTo string
}

// newBoundsPlan works out the own bounds, then the wanted bounds, and then the count.
func newBoundsPlan(s *subject, autoscaler *workload.Autoscaler) *Plan {
	p := &Plan{
		Autoscaler:   autoscaler,
		BoundsObject: ObjectOf(s.view, autoscaler),
		serviceScale: s.serviceScale,
		now:          s.now,
		live:         s.liveCount(),
	}
	object := p.object()
	p.record, p.Err = object.Record()
	p.ownSpec, p.doubt = ownBounds(s.view, object, p.record)
	p.leaveIgnoredBoundsToGit(s.view)
	p.followCorrectedChart(s.view)
	p.Own = rangeOf(object, p.ownSpec)

	base := intent.BoundsUnder(p.serviceScale.Spec, p.now, v1alpha1.AutoscalerBounds(p.Own))
	p.Wanted = Range{Min: p.countFor(base.Min), Max: p.countFor(base.Max)}
	p.wantedSpec = p.specForWanted()

	p.wasStoppedBeforeAutoscaler = p.hasStopFromBeforeAutoscaler(s.target)
	if p.wasStoppedBeforeAutoscaler {
		p.normalSize = normalSizeOf(s.target)
	}
	count := p.wantedCount()
	p.resolution = intent.ResolveUnderAutoscaler(p.serviceScale.Spec, p.now, count)
	if p.resolution.Err == nil {
		// The steps only explain the count. Under someone else's pause, say, they may give another.
		p.resolution.Count = count
	}
	p.Hold = p.wantedHold(s.view)
	return p
}

// object returns the object to read the bounds from: the BoundsObject, or else KEDA's HPA, which is never written.
func (p *Plan) object() *workload.Autoscaler { return cmp.Or(p.BoundsObject, p.Autoscaler) }

// countFor returns the count that the intents give when the autoscaler wants autoscalerCount pods. Under
// "at least 8", it returns 8 for 3 and 30 for 30. If the intents give no count, it returns autoscalerCount.
func (p *Plan) countFor(autoscalerCount int32) int32 {
	// A maximum that stands for "no limit" is above MaxCount. It is not refused, and stays unless an intent lowers it.
	resolution := intent.ResolveUnderAutoscaler(p.serviceScale.Spec, p.now, min(autoscalerCount, intent.MaxCount))
	staysUnlimited := autoscalerCount > intent.MaxCount && resolution.Count == intent.MaxCount
	if resolution.Err != nil || staysUnlimited {
		return autoscalerCount
	}
	return resolution.Count
}

// allows reports whether the intents leave a count as it is.
func (p *Plan) allows(count int32) bool { return p.countFor(count) == count }

// specForWanted returns the fields that give the autoscaler the Wanted range. A bound that
// the intents do not move stays as its owner wrote it, which may be left out.
func (p *Plan) specForWanted() workload.Bounds {
	spec := p.ownSpec
	if p.Stops() {
		return spec
	}
	if p.Wanted.Min != p.Own.Min {
		spec.Min = new(p.Wanted.Min)
	}
	if p.Wanted.Max != p.Own.Max {
		spec.Max = new(p.Wanted.Max)
	}
	if spec.Idle != nil && p.rulesOutIdle(*spec.Idle) {
		spec.Idle = nil
	}
	return spec
}

// rulesOutIdle reports whether a ScaledObject's idleReplicaCount has to be taken out. KEDA idles
// below any minimum, so a floor would not hold. KEDA also refuses an idle count that is not below the minimum.
func (p *Plan) rulesOutIdle(idle int32) bool {
	isBelowFloor := p.countFor(idle) > idle
	lowersMinimumToIdle := p.Wanted.Min < p.Own.Min && p.Wanted.Min <= idle
	return isBelowFloor || lowersMinimumToIdle
}

// wantedCount returns the count that the workload is to have. Wherever the intents leave
// the choice to the autoscaler, it returns the live count.
func (p *Plan) wantedCount() int32 {
	if pausedAt := p.PausedByOther(); pausedAt != nil {
		return p.countUnderPauseAt(*pausedAt)
	}
	switch {
	case p.Stops():
		return 0
	case p.object().KEDA.Paused:
		return p.countWhileKEDAIsOff()
	case p.needsRestart():
		return restartAt(p.countToReturnTo(), p.Wanted)
	case p.mayKeepLiveCount():
		return p.live
	}
	return min(max(p.live, p.Wanted.Min), p.Wanted.Max)
}

// mayKeepLiveCount reports whether the live count is to stay even if it is outside the Wanted range.
// It stays at KEDA's idle count. If the intents allow it, it also stays at a 0 that is not the
// reconciler's stop, and under an autoscaler that the reconciler leaves alone.
func (p *Plan) mayKeepLiveCount() bool {
	isIdle := ptr.Equal(p.wantedSpec.Idle, &p.live)
	if isIdle {
		return true
	}
	if p.IsStopped() || !p.allows(p.live) {
		return false
	}
	isOthersZero := p.live == 0
	// The hold keeps a record also on an autoscaler whose bounds it has never moved.
	isOnlyHeld := p.Hold != nil && p.record != nil && !isWorthKeeping(p.record)
	isAutoscalerUntouched := !p.Moves() && (p.record == nil || isOnlyHeld)
	return isOthersZero || isAutoscalerUntouched
}

// Specs returns Own and Wanted as fields of the spec, where a bound may be left out.
func (p *Plan) Specs() (own, wanted workload.Bounds) { return p.ownSpec, p.wantedSpec }

// Stops reports whether the intents allow no pod.
func (p *Plan) Stops() bool { return p.Wanted.Max == 0 }

// Moves reports whether the intents change anything about the autoscaler.
func (p *Plan) Moves() bool { return p.Stops() || p.MovesFields() }

// MovesFields reports whether the intents change a bound in the autoscaler's spec. A stop changes none.
func (p *Plan) MovesFields() bool { return !p.wantedSpec.Equal(p.ownSpec) }

// LiftsIdle reports whether the intents take a ScaledObject's idleReplicaCount out.
func (p *Plan) LiftsIdle() bool { return p.ownSpec.Idle != nil && p.wantedSpec.Idle == nil }

// Current returns the range that the autoscaler allows at present: 0 to 0 during the reconciler's stop.
func (p *Plan) Current() Range {
	if p.IsStopped() || p.isPausedByReconciler() {
		return Range{}
	}
	return rangeOf(p.object(), p.object().Bounds)
}

// HasWantedBounds reports whether the autoscaler is as the intents want it, in its bounds, its pause and its scale-up.
func (p *Plan) HasWantedBounds() bool {
	hasWantedPause := p.pauses() == p.isPausedByReconciler()
	hasWantedScaleUp := p.disablesScaleUp() == isScaleUpDisabledByReconciler(p.object(), p.record)
	return p.object().Bounds.Equal(p.wantedSpec) && hasWantedPause && hasWantedScaleUp
}

// isGivenBack reports whether the autoscaler has its own bounds, and the count is left to it.
func (p *Plan) isGivenBack() bool {
	if p.Err != nil || p.resolution.Err != nil {
		return false
	}
	return !p.Moves() && p.HasWantedBounds() && !p.changesCount()
}

func (p *Plan) changesCount() bool { return p.resolution.Count != p.live }

// Reason returns the reason that the Autoscaled condition has once all is written.
func (p *Plan) Reason() string {
	switch {
	case p.Stops() && p.StoppedFrom() != nil:
		return ReasonStopped
	case p.Moves():
		return ReasonBoundsMoved
	}
	return ReasonOwnBounds
}
