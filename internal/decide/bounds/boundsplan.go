package bounds

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// The reasons of the Autoscaled condition. ReasonStopped is read back: an autoscaler
// that is replaced loses its record, and the workload must still be started again.
const (
	ReasonOwnBounds   = workload.ReasonOwnBounds
	ReasonBoundsMoved = "BoundsMoved"
	ReasonStopped     = workload.ReasonStopped
)

// Range is from a minimum to a maximum.
type Range struct{ Min, Max int32 }

// String returns "3 to 30".
func (r Range) String() string { return fmt.Sprintf("%d to %d", r.Min, r.Max) }

// BoundsPlan is what the intents make of the autoscaler that targets their workload.
type BoundsPlan struct {
	// Autoscaler is a ScaledObject and its HPA as one, and Holder as HolderOf gives it.
	Autoscaler, BoundsObject *workload.Autoscaler
	// Own is what the autoscaler has with no intent, and Wanted what the intents make of
	// that. No autoscaler takes a maximum of 0, so for that its spec keeps its own.
	Own, Wanted Range
	// Err is set if the record cannot be read, so that Own is not known.
	Err error

	serviceScale *workload.ServiceScale
	resolution   intent.Resolution
	live         int32
	// stoppedEarlier reports a stop of the reconciler's from before this autoscaler came.
	stoppedEarlier bool
	// record is nil unless one is stored.
	record      *workload.BoundsRecord
	own, wanted workload.Bounds
}

func steer(view *inventory.Inventory, a *workload.Autoscaler, serviceScale *workload.ServiceScale, live int32, now time.Time) *BoundsPlan {
	s := &BoundsPlan{Autoscaler: a, BoundsObject: BoundsObjectOf(view, a), serviceScale: serviceScale, live: live}
	object := s.object()
	s.record, s.Err = object.Record()
	s.own = ownBounds(object, s.record)
	s.Own = rangeOf(object, s.own)
	gives := func(asks int32) int32 {
		// A maximum that stands for "no limit" is no count to refuse.
		r := intent.ResolveUnder(serviceScale.Spec, now, min(asks, intent.MaxCount))
		if r.Err != nil || r.Count == intent.MaxCount && asks > r.Count {
			return asks
		}
		return r.Count
	}
	s.Wanted = Range{gives(s.Own.Min), gives(s.Own.Max)}
	s.wanted = s.wantedBounds(gives)
	if wroteZero(serviceScale, view.Workload(serviceScale.Target())) {
		// A baseline of 0 is no stop to end, though under an autoscaler it is only a floor.
		alone := intent.Resolve(serviceScale.Spec, now)
		s.stoppedEarlier = s.Stops() || alone.Err != nil || alone.Count > 0
	}
	count := s.count(gives)
	if s.resolution = intent.ResolveUnder(serviceScale.Spec, now, count); s.resolution.Err == nil {
		s.resolution.Count = count
	}
	return s
}

// object is the Holder, or else KEDA's HPA, which is never written.
func (s *BoundsPlan) object() *workload.Autoscaler { return cmp.Or(s.BoundsObject, s.Autoscaler) }

func rangeOf(a *workload.Autoscaler, b workload.Bounds) (r Range) {
	r.Min, r.Max = b.Range(workload.KindOf(a.Ref))
	return r
}

func recordOf(holder *workload.Autoscaler) *workload.BoundsRecord {
	if holder == nil {
		return nil
	}
	// One that cannot be read is reported where the bounds are to be restored from it.
	record, _ := holder.Record()
	return record
}

func (s *BoundsPlan) wantedBounds(gives func(int32) int32) workload.Bounds {
	wanted := s.own
	if s.Stops() {
		return wanted
	}
	if s.Wanted.Min != s.Own.Min {
		wanted.Min = new(s.Wanted.Min)
	}
	if s.Wanted.Max != s.Own.Max {
		wanted.Max = new(s.Wanted.Max)
	}
	// KEDA idles below any minimum, and refuses an idle count that is not below it.
	if idle := wanted.Idle; idle != nil && (gives(*idle) > *idle || s.Wanted.Min < s.Own.Min && *idle >= s.Wanted.Min) {
		wanted.Idle = nil
	}
	return wanted
}

// count is the live one wherever the intents leave that to the autoscaler.
func (s *BoundsPlan) count(gives func(int32) int32) int32 {
	restarts, keda := s.IsStopped(), &s.object().KEDA
	switch at := s.PausedByOther(); {
	case at != nil && gives(*at) == *at:
		return s.live
	case at != nil:
		return gives(*at)
	case s.Stops():
		return 0
	case keda.Paused && restarts:
		return gives(s.stoppedFrom())
	case keda.Paused:
		return gives(s.live)
	case restarts && (s.Autoscaler.ScaledObject == "" || s.stoppedFrom() > 0 && !s.isIdleAgain()):
		return max(s.Wanted.Min, 1)
	case ptr.Equal(s.wanted.Idle, &s.live), gives(s.live) == s.live && (s.live == 0 && !restarts || !s.Moves() && s.record == nil && !restarts):
		return s.live
	}
	return min(max(s.live, s.Wanted.Min), s.Wanted.Max)
}

// stoppedFrom is for a workload that IsStopped. With the record lost, it is taken to have run.
func (s *BoundsPlan) stoppedFrom() int32 {
	if s.record != nil {
		return *s.record.StoppedFrom
	}
	return max(s.Own.Min, 1)
}

// isIdleAgain reports that KEDA is back at work after the pause and has found none, so a start would be a fight.
func (s *BoundsPlan) isIdleAgain() bool {
	return s.Autoscaler.Is(workload.HPAKind) && tools.IsIdle(s.Autoscaler, 0)
}

// Stops reports that the intents allow no pod.
func (s *BoundsPlan) Stops() bool { return s.Wanted.Max == 0 }

// Moves reports that the intents change anything about the autoscaler.
func (s *BoundsPlan) Moves() bool { return s.Stops() || s.MovesFields() }

// Current is what the autoscaler allows at present.
func (s *BoundsPlan) Current() Range {
	if s.IsStopped() || s.isPausedByReconciler() {
		return Range{}
	}
	return rangeOf(s.object(), s.object().Bounds)
}

// MovesFields reports that the spec differs from the autoscaler's own, as it need not for a stop.
func (s *BoundsPlan) MovesFields() bool { return !s.wanted.Equal(s.own) }

// LiftsIdle reports that a ScaledObject's idleReplicaCount is taken out.
func (s *BoundsPlan) LiftsIdle() bool { return s.own.Idle != nil && s.wanted.Idle == nil }

// IsStopped reports a 0 that is the reconciler's to end.
func (s *BoundsPlan) IsStopped() bool { return s.live == 0 && s.wasStopped() }

func (s *BoundsPlan) wasStopped() bool {
	return wasStopped(s.serviceScale, s.record) || s.record == nil && s.stoppedEarlier
}

// wroteZero reports a 0 that the reconciler wrote while there was no autoscaler to steer.
func wroteZero(serviceScale *workload.ServiceScale, w *workload.Workload) bool {
	_, annotated := serviceScale.GenerationOn(w)
	if !annotated || w.Replicas != 0 || w.AppliedAnnotations().Replicas != "0" {
		return false
	}
	return slices.ContainsFunc(w.FieldOwners, workload.FieldOwner.IsReconciler)
}

func wasStopped(serviceScale *workload.ServiceScale, record *workload.BoundsRecord) bool {
	if record != nil {
		return record.StoppedFrom != nil
	}
	condition := serviceScale.Autoscaled()
	return condition != nil && condition.Reason == ReasonStopped
}

func (s *BoundsPlan) isPausedByReconciler() bool { return isPausedByReconciler(s.object(), s.record) }

func isPausedByReconciler(a *workload.Autoscaler, record *workload.BoundsRecord) bool {
	return record != nil && record.Paused && ptr.Deref(a.KEDA.PausedAt, 1) == 0 && !isPauseShared(a)
}

// isPauseShared reports that someone else has applied the same pause as a wish of their own.
func isPauseShared(a *workload.Autoscaler) bool {
	return len(coOwners(a, workload.PausedReplicasAnnotation)) > 0
}

// PausedByOther returns the count that someone else has paused a ScaledObject at, or nil.
func (s *BoundsPlan) PausedByOther() *int32 {
	if s.isPausedByReconciler() {
		return nil
	}
	return s.object().KEDA.PausedAt
}

// IsStoppedByOther reports a 0 that neither the reconciler nor the autoscaler set.
func (s *BoundsPlan) IsStoppedByOther() bool {
	return s.live == 0 && !s.wasStopped() && s.Autoscaler.ScaledObject == "" && !s.Autoscaler.ScaledToZero
}

// IsRestartedByOther reports pods that someone started after the reconciler had finished stopping them.
func (s *BoundsPlan) IsRestartedByOther() bool {
	return s.Stops() && s.live > 0 && s.wasStopped() && !s.IsResizing()
}

// IsChangedByBreakGlass reports a bound that someone has changed under that field manager.
func (s *BoundsPlan) IsChangedByBreakGlass() bool {
	if s.record == nil || s.HasBounds() {
		return false
	}
	return slices.ContainsFunc(s.changedFields(), func(field string) bool {
		_, others := s.BoundsObject.ManagedFields.OwnersOf(field)
		return slices.ContainsFunc(others, owners.IsBreakGlass)
	})
}

// ChangedByOther reports a bound that the intents move, and that is no longer as it was
// written. The owner is the zero value if managedFields do not say who changed it.
func (s *BoundsPlan) ChangedByOther() (by workload.FieldOwner, changed bool) {
	if s.record == nil {
		return by, false
	}
	fields := s.changedFields()
	for _, field := range fields {
		if _, others := s.BoundsObject.ManagedFields.OwnersOf(field); len(others) > 0 {
			return others[0], true
		}
	}
	return by, len(fields) > 0
}

// changedFields names those that are neither as they were written nor as the intents want them.
func (s *BoundsPlan) changedFields() (fields []string) {
	minField, maxField, idleField := s.BoundsObject.BoundFields()
	current, written := s.BoundsObject.Bounds, s.record.Written
	for _, f := range []struct {
		name    string
		changed bool
	}{
		{minField, !ptr.Equal(current.Min, written.Min) && !ptr.Equal(current.Min, s.wanted.Min)},
		{maxField, !ptr.Equal(current.Max, written.Max) && !ptr.Equal(current.Max, s.wanted.Max)},
		{idleField, !ptr.Equal(current.Idle, written.Idle) && !ptr.Equal(current.Idle, s.wanted.Idle)},
		{workload.PausedReplicasAnnotation, s.record.Paused && s.BoundsObject.KEDA.PausedAt == nil && s.pauses()},
	} {
		if f.changed {
			fields = append(fields, f.name)
		}
	}
	return fields
}

// pauses reports that the stop takes a pause of the reconciler's own.
func (s *BoundsPlan) pauses() bool {
	return s.Stops() && s.object().Is(workload.ScaledObjectKind) && s.PausedByOther() == nil
}

// HasBounds reports whether the autoscaler is as the intents want it.
func (s *BoundsPlan) HasBounds() bool {
	hasPause := s.pauses() == s.isPausedByReconciler()
	hasScaleUp := s.disablesScaleUp() == isScaleUpDisabledByReconciler(s.object(), s.record)
	return s.object().Bounds.Equal(s.wanted) && hasPause && hasScaleUp
}

// isGivenBack reports that the autoscaler has its own bounds, and that its count is left to it.
func (s *BoundsPlan) isGivenBack() bool {
	if s.Err != nil || s.resolution.Err != nil {
		return false
	}
	return !s.Moves() && s.HasBounds() && s.resolution.Count == s.live
}

// AwaitsKEDA reports that KEDA's HPA, which does the scaling, still has other bounds than those written.
func (s *BoundsPlan) AwaitsKEDA() bool {
	hpa := s.Autoscaler
	return !s.Stops() && hpa.ScaledObject != "" && hpa.Is(workload.HPAKind) && !hpa.KEDA.IsPaused() &&
		rangeOf(hpa, hpa.Bounds) != Range{max(s.Wanted.Min, 1), s.Wanted.Max}
}

// LacksHPA reports a ScaledObject that has a count to choose and no HPA to choose it, as after
// a pause, for which KEDA deletes the HPA.
func (s *BoundsPlan) LacksHPA(view *inventory.Inventory) bool {
	a := s.Autoscaler
	return a.Is(workload.ScaledObjectKind) && !a.KEDA.IsPaused() && s.Wanted.Min < s.Wanted.Max && !isUnread(view, workload.HPAKind)
}

// lacksScaledObject reports one that could not be read, and is or may be needed.
func (s *BoundsPlan) lacksScaledObject(view *inventory.Inventory) bool {
	condition := s.serviceScale.Autoscaled()
	wasMoved := condition != nil && condition.Reason != ReasonOwnBounds || s.Autoscaler.Annotations[v1alpha1.BoundsAnnotation] != ""
	return s.BoundsObject == nil && (wasMoved || s.Moves() || s.resolution.Count != s.live) && isUnread(view, workload.ScaledObjectKind)
}

// Reason is that of the Autoscaled condition once all is written.
func (s *BoundsPlan) Reason() string {
	switch record := s.next(); {
	case s.Stops() && record.StoppedFrom != nil:
		return ReasonStopped
	case s.Moves():
		return ReasonBoundsMoved
	}
	return ReasonOwnBounds
}
