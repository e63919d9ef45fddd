package bounds

import (
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// The package comment shows Start, Finish, Disown and Fence at work.

// Start returns the patch that comes before the count: the wanted bounds, with the record of
// the own ones. It returns nil if the autoscaler has both already, or needs neither.
func (p *Plan) Start() *Write {
	if p.BoundsObject == nil {
		return nil
	}
	record := p.startRecord()
	needsNoRecord := p.record == nil && !p.needsRecord(record)
	if p.HasWantedBounds() && (needsNoRecord || p.isRecorded(record)) {
		return nil
	}
	return p.writeOf(record)
}

// Finish returns the patch that comes after the count and the check for drift, or nil if none is needed. It marks
// the resize as completed, gives up the restored fields, and removes a record that has nothing left to restore.
func (p *Plan) Finish() *Write {
	if p.record == nil {
		return p.removeLeftoverOwnership()
	}
	record := p.startRecord()
	record.Resizing = false
	if !p.Stops() {
		record.StoppedFrom = nil
	}
	switch {
	case !p.needsRecord(record):
		return removeMarks(p.BoundsObject)
	case p.isRecorded(record):
		return p.writeOf(record).Disown(p.BoundsObject)
	}
	return p.writeOf(record)
}

// removeLeftoverOwnership returns the patch that removes the reconciler's entry from the managedFields of an
// autoscaler with no record, or nil if there is no such entry. "kubectl replace" takes the record away,
// but leaves the reconciler the owner of each bound that it does not change.
func (p *Plan) removeLeftoverOwnership() *Write {
	if p.BoundsObject == nil || p.Err != nil || !hasEntryOrLabels(p.BoundsObject) {
		return nil
	}
	return removeMarks(p.BoundsObject)
}

// hasEntryOrLabels reports whether an autoscaler has a managedFields entry or a label of the reconciler's.
func hasEntryOrLabels(object *workload.Autoscaler) bool {
	// ManagedFields are kept only for an object on which the reconciler has an entry.
	return object.ManagedFields != nil || object.Relabel(nil) != nil
}

// Disown returns the patch that gives up the fields which an earlier Start restored, or nil if the reconciler
// owns none. Call it when Start has nothing to write and the count is ruled out, so that Finish will not come.
func (p *Plan) Disown() *Write {
	if p.record == nil {
		return nil
	}
	return p.writeOf(p.startRecord()).Disown(p.BoundsObject)
}

// Fence returns a patch that changes only the autoscaler's annotations, and so its resourceVersion, or nil if
// none is needed. A slower reconcile may be about to write the bounds of an intent that has since ended, and
// this makes that write fail. Call it when Finish has nothing to write, and take it back with Restore.
func (p *Plan) Fence() *Write {
	if p.BoundsObject == nil || p.record != nil {
		return nil
	}
	if !p.resolution.MayHaveStartedAndEnded(unfinishedGenerations(p.serviceScale)) {
		return nil
	}
	return p.writeOf(p.startRecord())
}

// FenceAfterRelease returns a patch that only changes the autoscaler's resourceVersion, so that a slower reconcile
// cannot write the bounds of a deleted ServiceScale. It returns nil if none is needed. released may be nil.
// An autoscaler that has a record needs no fence, because Restore writes to it anyway.
func FenceAfterRelease(object *workload.Autoscaler, released *workload.ServiceScale) *Write {
	if released == nil || released.Autoscaled() == nil {
		return nil
	}
	if object.HasRecord() || unfinishedGenerations(released) == 0 {
		return nil
	}
	return &Write{BoundsObject: object, Record: &workload.BoundsRecord{Own: object.Bounds, Written: object.Bounds}}
}

// unfinishedGenerations counts the ServiceScale's generations since the last one whose bounds a reconcile completed.
func unfinishedGenerations(serviceScale *workload.ServiceScale) int64 {
	if condition := serviceScale.Autoscaled(); condition != nil {
		return serviceScale.Generation - condition.ObservedGeneration
	}
	return serviceScale.Generation
}

// IsResizing reports whether a reconcile has sent Start for a resize, and none has sent Finish.
func (p *Plan) IsResizing() bool { return p.record != nil && p.record.Resizing }

// OvertakesResize reports whether this plan replaces an unfinished resize, and writes no count of its own.
// A slower reconcile may still write the earlier count, so the caller must change the workload's
// resourceVersion to make that write fail.
func (p *Plan) OvertakesResize() bool {
	return p.IsResizing() && !p.changesCount() && p.Start() != nil
}

// WasWritten reports whether a reconcile has written the wanted bounds for this generation,
// and completed their resize. Someone may have changed the bounds since.
func (p *Plan) WasWritten() bool {
	if p.record == nil || !p.HasCompletedGeneration() {
		return false
	}
	recordsStop := p.record.StoppedFrom != nil
	return p.record.Written.Equal(p.wantedSpec) && recordsStop == p.Stops()
}

// HasCompletedGeneration reports whether the autoscaler was written for this generation of
// the ServiceScale, and has no resize under way.
func (p *Plan) HasCompletedGeneration() bool {
	return p.BoundsObject != nil && p.isMarkedWithGeneration() && !p.IsResizing()
}

func (p *Plan) isMarkedWithGeneration() bool {
	return p.BoundsObject.AppliedGeneration() == p.serviceScale.GenerationID()
}

// startRecord returns the record that goes with the wanted bounds, while the count may be yet to write.
func (p *Plan) startRecord() *workload.BoundsRecord {
	writesCount := p.changesCount() && p.PausedByOther() == nil
	record := &workload.BoundsRecord{
		UID:         p.object().UID,
		Own:         p.ownSpec,
		Written:     p.wantedSpec,
		Resizing:    writesCount || p.IsResizing(),
		StoppedFrom: p.StoppedFrom(),
		Paused:      p.pauses(),
		LastApplied: lastAppliedBounds(p.object()),
	}
	if p.disablesScaleUp() {
		record.OwnScaleUp = new(p.ownScaleUp())
	}
	return record
}

// isRecorded reports whether the autoscaler has this very record, for this generation, and the wanted labels.
func (p *Plan) isRecorded(record *workload.BoundsRecord) bool {
	if p.record == nil || p.record.String() != record.String() {
		return false
	}
	return p.isMarkedWithGeneration() && p.writeOf(record).Labels() == nil
}

// needsRecord reports whether the autoscaler is to keep a record. A held one always does, since a deploy may yet move its own bounds.
func (p *Plan) needsRecord(record *workload.BoundsRecord) bool {
	return p.Hold != nil || isWorthKeeping(record)
}

// isWorthKeeping reports whether a record holds anything that a later reconcile has to restore or complete.
func isWorthKeeping(record *workload.BoundsRecord) bool {
	movesBounds := !record.Own.Equal(record.Written)
	holdsStop := record.StoppedFrom != nil || record.Paused || record.OwnScaleUp != nil
	return movesBounds || holdsStop || record.Resizing
}

// writeOf returns the patch that stores a record and its bounds.
func (p *Plan) writeOf(record *workload.BoundsRecord) *Write {
	return &Write{
		BoundsObject: p.BoundsObject,
		Record:       record,
		Generation:   p.serviceScale.GenerationID(),
		Hold:         p.Hold,
		Unpauses:     p.isPausedByReconciler() && !record.Paused,
	}
}
