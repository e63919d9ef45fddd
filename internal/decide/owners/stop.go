package owners

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// The reconciler ends only the stops that it made, and this file says which
// those are. Without an autoscaler, the workload's annotations and managedFields show that. Under an
// autoscaler, the count goes through the scale subresource, so the ServiceScale's status shows it.

// HasReconcilersZero reports whether a workload is at a 0 that the reconciler wrote to it
// together with its annotations. w may be nil.
func HasReconcilersZero(w *workload.Workload) bool {
	if !isAtAnnotatedZero(w) {
		return false
	}
	return slices.ContainsFunc(w.FieldOwners, workload.FieldOwner.IsReconciler) || wasWrittenUnderHold(w)
}

// wasWrittenUnderHold reports whether the workload's record is of a write under the hold, and is no old one that came back.
func wasWrittenUnderHold(w *workload.Workload) bool {
	ownsRecord, _ := w.ManagedFields.OwnersOf(v1alpha1.CountAnnotation)
	return w.CountRecord().Held && (ownsRecord || w.Hold() != nil)
}

// isAtAnnotatedZero reports whether both the count and the reconciler's annotation are 0. w may be nil.
func isAtAnnotatedZero(w *workload.Workload) bool {
	return w != nil && w.Replicas == 0 && w.AppliedAnnotations().Replicas == "0"
}

// WasStoppedUnderAutoscaler reports whether the status says that the reconciler stopped
// the workload while an autoscaler targeted it.
func WasStoppedUnderAutoscaler(serviceScale *workload.ServiceScale) bool {
	condition := serviceScale.Autoscaled()
	return condition != nil && condition.Reason == workload.ReasonStopped
}

// LeftStopped reports whether a workload that has no ServiceScale is at a 0 which the reconciler wrote, and
// which nobody else will therefore end. normalSize is nil if the size from before is not on record. w may be nil.
func LeftStopped(w *workload.Workload) (normalSize *int32, ok bool) {
	if !isAtAnnotatedZero(w) {
		return nil, false
	}
	record := w.CountRecord()
	if record.NormalSize != nil && *record.NormalSize == 0 {
		return record.NormalSize, false
	}
	isRestoredCopy := record.UID != "" && record.UID != w.UID
	if isRestoredCopy {
		return record.NormalSize, true
	}
	// A manifest that has since been changed to 0 makes the stop its owner's.
	if w.Hold() != nil {
		return record.NormalSize, HasReconcilersZero(w) && w.IsHeldAtUnaskedZero()
	}
	c := &liveCount{workload: w, record: record}
	return record.NormalSize, HasReconcilersZero(w) && !c.isAskedForByKubectl()
}

// isOwnStop reports whether the live count is a 0 that the reconciler wrote, in the two cases where
// managedFields do not show that: under an autoscaler, and before a backup was made.
func (c *liveCount) isOwnStop() bool {
	if c.workload.Replicas != 0 {
		return false
	}
	if WasStoppedUnderAutoscaler(c.serviceScale) {
		return true
	}
	return c.recreated && c.isAnnotatedWith(0)
}
