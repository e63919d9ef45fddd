package bounds

import (
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Restore returns the next patch that gives a bounds object back to its owner, or nil once that is done.
// It takes up to two: the first restores the own bounds and ends a stop's pause or disabled scale-up,
// and the second removes the record and the reconciler's entry in managedFields. It needs no ServiceScale.
func Restore(view *inventory.Inventory, object *workload.Autoscaler) (*Write, error) {
	record, err := object.Record()
	if err != nil {
		return nil, err
	}
	if record == nil && !hasEntryOrLabels(object) {
		return nil, nil
	}
	own, _ := boundsToRestore(view, object, record)
	isPaused := isPausedByReconciler(object, record)
	isRestored := own.Equal(object.Bounds) && !isPaused && !isScaleUpDisabledByReconciler(object, record)
	if isRestored {
		return removeMarks(object), nil
	}
	restored := &workload.BoundsRecord{Own: own, Written: own}
	if isPaused {
		// The count can only be written once the pause has ended, and the command may be killed in between.
		restored.StoppedFrom = record.StoppedFrom
		restored.Resizing = true
	}
	return &Write{BoundsObject: object, Record: restored, Unpauses: isPaused}, nil
}

// RestartCount returns the count that ends the reconciler's stop, once the autoscaler has its own bounds. It is not ok if
// there is no such stop, if a ScaledObject was idle before it, or if someone else has paused that at a count. w may be nil.
func RestartCount(view *inventory.Inventory, object *workload.Autoscaler, w *workload.Workload) (count int32, ok bool) {
	record := recordOf(object)
	if record == nil || record.StoppedFrom == nil || w == nil {
		return 0, false
	}
	isPausedByOther := object.KEDA.PausedAt != nil && !isPausedByReconciler(object, record)
	isLeftToKEDA := object.Is(workload.ScaledObjectKind) && (*record.StoppedFrom == 0 || isPausedByOther)
	isRunning := w.Replicas > 0 && !isWokenByKEDA(object, record, w.Replicas)
	if isLeftToKEDA || isRunning {
		return 0, false
	}
	return restartAt(*record.StoppedFrom, OwnRange(view, object)), true
}

// IsRestoredCopy reports whether a bounds object came back from a backup with its record.
// Its ServiceScale may be yet to follow.
func IsRestoredCopy(object *workload.Autoscaler) bool {
	if record := recordOf(object); record != nil && record.UID != "" {
		return record.UID != object.UID
	}
	// With no uid on record, a copy shows by having had no write of the reconciler's since its creation.
	writtenAt, wasWritten := object.ManagedFields.WrittenAt()
	return !wasWritten || writtenAt.Before(object.Created)
}
