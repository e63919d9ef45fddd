package bounds

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Write is one patch of an autoscaler, to be sent only if it is still as it was read.
type Write struct {
	BoundsObject *workload.Autoscaler
	// Record has the bounds to write. If it is nil, the annotations and the reconciler's
	// entry in managedFields go, which no patch can do together with a change of bounds.
	Record *workload.BoundsRecord
	// Generation is the value of v1alpha1.GenerationAnnotation; empty if no ServiceScale is behind it.
	Generation string
	// Unpauses removes the reconciler's own paused-replicas.
	Unpauses bool
}

// Annotations returns those to merge. A nil value removes its key.
func (w *Write) Annotations() map[string]*string {
	annotations := map[string]*string{v1alpha1.BoundsAnnotation: nil, v1alpha1.GenerationAnnotation: nil}
	if w.Generation != "" {
		annotations[v1alpha1.GenerationAnnotation] = &w.Generation
	}
	if w.Record != nil {
		annotations[v1alpha1.BoundsAnnotation] = new(w.Record.String())
	}
	if w.Unpauses {
		annotations[workload.PausedReplicasAnnotation] = nil
	} else if w.Record != nil && w.Record.Paused {
		annotations[workload.PausedReplicasAnnotation] = new("0")
	}
	return annotations
}

// ManagedFields returns those to store, or nil to leave them. The reconciler gives up each bound
// that it no longer moves, since its owner's next server-side apply would conflict on it.
// The patch that restores a bound claims it, so that takes a later one.
func (w *Write) ManagedFields() workload.ManagedFields {
	stored := w.BoundsObject.ManagedFields
	if w.Record == nil {
		return stored.WithoutReconciler()
	}
	var unmoved []string
	note := func(field string, own, written *int32) {
		if ptr.Equal(own, written) {
			unmoved = append(unmoved, field)
		}
	}
	minField, maxField, idleField := w.BoundsObject.BoundFields()
	note(minField, w.Record.Own.Min, w.Record.Written.Min)
	note(maxField, w.Record.Own.Max, w.Record.Written.Max)
	note(idleField, w.Record.Own.Idle, w.Record.Written.Idle)
	if w.Record.OwnScaleUp == nil {
		unmoved = append(unmoved, "behavior")
	}
	return stored.Without(unmoved...)
}

// Disown returns the write that gives up the bounds which this one has restored; nil if there are none.
func (w *Write) Disown(stored *workload.Autoscaler) *Write {
	if next := (&Write{BoundsObject: stored, Record: w.Record, Generation: w.Generation}); next.ManagedFields() != nil {
		return next
	}
	return nil
}

func (s *BoundsPlan) generation() string { return s.serviceScale.GenerationID() }

// next is the record that goes with the wanted bounds, while the count may be yet to write.
func (s *BoundsPlan) next() *workload.BoundsRecord {
	next := &workload.BoundsRecord{UID: s.object().UID, Own: s.own, Written: s.wanted, Paused: s.pauses(), Resizing: s.resolution.Count != s.live && s.PausedByOther() == nil}
	if s.record != nil {
		next.Resizing, next.StoppedFrom = next.Resizing || s.record.Resizing, s.record.StoppedFrom
	} else if s.IsStopped() {
		next.StoppedFrom = new(s.stoppedFrom())
	}
	if s.Stops() && s.PausedByOther() == nil && (s.live > 0 || next.Paused && next.StoppedFrom == nil) {
		next.StoppedFrom = new(s.live)
	}
	if s.disablesScaleUp() {
		next.OwnScaleUp = new(s.ownScaleUp())
	}
	next.LastApplied = lastAppliedBounds(s.object())
	return next
}

// isRecorded reports whether the autoscaler has this record, for this generation.
func (s *BoundsPlan) isRecorded(record *workload.BoundsRecord) bool {
	return s.record != nil && s.record.String() == record.String() && s.BoundsObject.Annotations[v1alpha1.GenerationAnnotation] == s.generation()
}

func isNeeded(record *workload.BoundsRecord) bool {
	holdsStop := record.StoppedFrom != nil || record.Paused || record.OwnScaleUp != nil
	return !record.Own.Equal(record.Written) || record.Resizing || holdsStop
}

// Start returns the write that comes before the count; nil if the autoscaler shows it already.
func (s *BoundsPlan) Start() *Write {
	next := s.next()
	if s.BoundsObject == nil || s.HasBounds() && (s.isRecorded(next) || s.record == nil && !isNeeded(next)) {
		return nil
	}
	return s.write(next)
}

func (s *BoundsPlan) write(record *workload.BoundsRecord) *Write {
	return &Write{BoundsObject: s.BoundsObject, Record: record, Generation: s.generation(), Unpauses: s.isPausedByReconciler() && !record.Paused}
}

// Disown is for a reconcile that never comes to Finish, when Start has nothing to write. It may return nil.
func (s *BoundsPlan) Disown() *Write {
	if s.record == nil {
		return nil
	}
	return s.write(s.next()).Disown(s.BoundsObject)
}

// Fence returns a write that changes no bound and is to be taken back, or nil. Someone may be
// about to write the bounds of intents that have ended unreconciled, and this makes that fail.
func (s *BoundsPlan) Fence() *Write {
	expired := slices.ContainsFunc(s.resolution.Steps, func(step intent.Step) bool { return step.State == intent.Expired })
	if behind := unfinished(s.serviceScale); s.BoundsObject == nil || s.record != nil || behind < 1 || behind == 1 && !expired {
		return nil
	}
	return s.write(s.next())
}

// FenceAfterRelease is Fence for a ServiceScale that has been deleted. That may be nil.
func FenceAfterRelease(holder *workload.Autoscaler, released *workload.ServiceScale) *Write {
	if released == nil || holder.HasRecord() || released.Autoscaled() == nil || unfinished(released) == 0 {
		return nil
	}
	return &Write{BoundsObject: holder, Record: &workload.BoundsRecord{Own: holder.Bounds, Written: holder.Bounds}}
}

// unfinished counts the generations since the last one that was seen through.
func unfinished(serviceScale *workload.ServiceScale) int64 {
	if condition := serviceScale.Autoscaled(); condition != nil {
		return serviceScale.Generation - condition.ObservedGeneration
	}
	return serviceScale.Generation
}

// OvertakesResize reports that someone may be about to write the count of an earlier
// decision, which no resize of this one would make fail.
func (s *BoundsPlan) OvertakesResize() bool {
	return s.IsResizing() && s.resolution.Count == s.live && s.Start() != nil
}

// IsResizing reports a resize that no reconcile has seen through.
func (s *BoundsPlan) IsResizing() bool { return s.record != nil && s.record.Resizing }

// WasWritten reports that these very bounds were written, and their count seen through.
func (s *BoundsPlan) WasWritten() bool {
	return s.record != nil && !s.record.Resizing && s.BoundsObject.Annotations[v1alpha1.GenerationAnnotation] == s.generation() &&
		s.record.Written.Equal(s.wanted) && (s.record.StoppedFrom != nil) == s.Stops()
}

// Finish returns the write that follows the count and the check for drift; nil if there is none.
func (s *BoundsPlan) Finish() *Write {
	if s.record == nil {
		return s.disownUnrecorded()
	}
	last := s.next()
	if last.Resizing = false; !s.Stops() {
		last.StoppedFrom = nil
	}
	switch {
	case !isNeeded(last):
		return &Write{BoundsObject: s.BoundsObject}
	case s.isRecorded(last):
		return s.write(last).Disown(s.BoundsObject)
	}
	return s.write(last)
}

// disownUnrecorded returns the write that removes the reconciler's entry from managedFields; nil if it has none.
// "kubectl replace" takes the record away, and leaves that entry each bound that it does not change.
func (s *BoundsPlan) disownUnrecorded() *Write {
	if s.BoundsObject == nil || s.Err != nil || s.BoundsObject.ManagedFields == nil {
		return nil
	}
	return &Write{BoundsObject: s.BoundsObject}
}

// AsStored returns the write that corrects the record after admission has changed a
// bound, which would otherwise pass for the autoscaler's own.
func (w *Write) AsStored(stored *workload.Autoscaler) *Write {
	record := *w.Record
	record.Written, record.Resizing = stored.Bounds, false
	return &Write{BoundsObject: stored, Record: &record, Generation: w.Generation}
}

// Restore returns the next write that gives an autoscaler its own bounds and fields back; nil when it has them.
func Restore(holder *workload.Autoscaler) (*Write, error) {
	record, err := holder.Record()
	if err != nil {
		return nil, err
	}
	if record == nil && holder.ManagedFields == nil {
		return nil, nil
	}
	own := ownBounds(holder, record)
	unpauses := isPausedByReconciler(holder, record)
	if own.Equal(holder.Bounds) && !unpauses && !isScaleUpDisabledByReconciler(holder, record) {
		return &Write{BoundsObject: holder}, nil
	}
	return &Write{BoundsObject: holder, Record: &workload.BoundsRecord{Own: own, Written: own}, Unpauses: unpauses}, nil
}

// IsRestoredCopy reports an autoscaler that came back from a backup with its record. Its ServiceScale may be yet to follow.
func IsRestoredCopy(holder *workload.Autoscaler) bool {
	if record := recordOf(holder); record != nil && record.UID != "" {
		return record.UID != holder.UID
	}
	written, wasWritten := holder.ManagedFields.WrittenAt()
	return !wasWritten || written.Before(holder.Created)
}

// OwnRange returns the bounds that Restore gives an autoscaler.
func OwnRange(holder *workload.Autoscaler) Range {
	return rangeOf(holder, ownBounds(holder, recordOf(holder)))
}

// Restart returns the count that ends the reconciler's stop under an HPA, which is off at 0.
// It is not ok if there is no such stop. KEDA starts a workload itself when its pause ends.
func Restart(holder *workload.Autoscaler, w *workload.Workload) (count int32, ok bool) {
	record := recordOf(holder)
	isStopped := w != nil && w.Replicas == 0 && record != nil && record.StoppedFrom != nil
	if !isStopped || !holder.Is(workload.HPAKind) {
		return 0, false
	}
	return max(OwnRange(holder).Min, 1), true
}
