package owners

import (
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// liveCount is a workload's count with the records of how it came about: the reconciler's annotations,
// the ServiceScale's status, and managedFields. None is enough alone, because "kubectl rollout undo"
// restores old annotations, the status may lag, and managedFields can be erased.
type liveCount struct {
	view         *inventory.Inventory
	serviceScale *workload.ServiceScale
	workload     *workload.Workload
	now          time.Time
	// record is the zero value unless it was written on this very workload.
	// Its RaisedTo comes from the status if the workload's own is lost.
	record workload.CountRecord
	// recreated reports another workload than the one that the intents were written for.
	recreated bool
	// hold is nil unless the API server keeps the count within a range for this ServiceScale.
	hold *workload.Hold
	// asked is what the owners ask for, by the hold's labels or by the deploy tool's settings. Its Value is nil if those say nothing.
	asked Asked
	// keptAutoscalersCount reports that the hold has kept an autoscaler's count against a deploy that asked for another.
	keptAutoscalersCount bool
}

func newLiveCount(view *inventory.Inventory, serviceScale *workload.ServiceScale, w *workload.Workload, now time.Time) *liveCount {
	c := &liveCount{view: view, serviceScale: serviceScale, workload: w, now: now}
	if record := w.CountRecord(); record.UID == w.UID {
		c.record = record
	}
	c.recreated = c.isRecreated()
	if c.hasLostRecord() {
		c.record.RaisedTo = serviceScale.Status.RaisedReplicas
	}
	c.readHold()
	c.readIgnored()
	c.readCorrection()
	return c
}

// readCorrection takes the live count for the owners' own if undo wrote it, and the manifest has since been
// corrected to that very count. Such a deploy changes nothing on a workload that is not held.
func (c *liveCount) readCorrection() {
	w := c.workload
	if c.hold != nil || !c.serviceScale.HasUndoneManifest() || !c.isAnnotatedWith(w.Replicas) {
		return
	}
	if asked, isKnown := nextapply.CountInManifests(c.view, w); isKnown && asked == w.Replicas {
		c.asked = Asked{Value: &asked}
	}
}

// lastWritten returns the count that the last reconcile left, by the annotations or else by the status.
// It is not ok if neither shows that count.
func (c *liveCount) lastWritten() (count int32, ok bool) {
	if count, ok := c.annotatedCount(); ok {
		return count, true
	}
	status := &c.serviceScale.Status
	isStatusCurrent := status.ObservedGeneration == c.serviceScale.Generation
	wasReached := status.WorkflowStatus != v1alpha1.WorkflowFailed && status.DesiredReplicas != nil
	if !isStatusCurrent || !wasReached {
		return 0, false
	}
	// At rest, and over someone else's stop, the status has a count that the reconciler did not write.
	wasLeftStopped := c.workload.AppliedAnnotations().Replicas == workload.StoppedByOther
	if c.serviceScale.WasAtRest() || wasLeftStopped {
		return 0, false
	}
	return *status.DesiredReplicas, true
}

// annotatedCount returns the count that the reconciler noted in the workload's annotation.
// It is not ok if there is none, or if an old annotation has come back.
func (c *liveCount) annotatedCount() (count int32, ok bool) {
	if !c.recreated && c.hasOldAnnotations() {
		return 0, false
	}
	return workload.ParseCount(c.workload.AppliedAnnotations().Replicas)
}

// isAnnotatedWith reports whether the reconciler noted this count on the workload. An old annotation does not count.
func (c *liveCount) isAnnotatedWith(count int32) bool {
	annotated, ok := c.annotatedCount()
	return ok && annotated == count
}

// hasOldAnnotations reports whether someone else has put back annotations of an earlier reconcile,
// as "kubectl rollout undo" does. Without managedFields, it compares their generation with the status.
func (c *liveCount) hasOldAnnotations() bool {
	if c.workload.HasManagedFields {
		ownsAnnotation, _ := c.workload.ManagedFields.OwnersOf(v1alpha1.ReplicasAnnotation)
		return !ownsAnnotation && !c.hasCurrentRecord()
	}
	status := &c.serviceScale.Status
	annotatedGeneration, _ := c.serviceScale.GenerationOn(c.workload)
	if c.serviceScale.WasAtRest() {
		return annotatedGeneration <= status.ObservedGeneration
	}
	// A reconcile that failed wrote no annotations.
	return annotatedGeneration < status.ObservedGeneration && status.WorkflowStatus != v1alpha1.WorkflowFailed
}

// hasCurrentRecord reports whether the reconciler was the last to write the
// record, and wrote it with these annotations.
// The hold keeps both from any other writer.
func (c *liveCount) hasCurrentRecord() bool {
	if c.workload.Hold() != nil && c.record.Held {
		return true
	}
	ownsRecord, _ := c.workload.ManagedFields.OwnersOf(v1alpha1.CountAnnotation)
	return ownsRecord && c.record.Replicas == c.workload.AppliedAnnotations().Replicas
}

// hasLostRecord reports whether someone has removed the record, or brought an old one back.
func (c *liveCount) hasLostRecord() bool {
	return c.workload.HasManagedFields && !c.recreated && !c.hasCurrentRecord()
}

// isRecreated reports whether this is another workload than the one that the intents were written for.
func (c *liveCount) isRecreated() bool {
	uid := c.workload.UID
	if uid == "" || c.record.UID == uid {
		return false
	}
	if targetUID := c.serviceScale.TargetUID(); targetUID != "" {
		return targetUID != uid
	}
	return c.seemsRecreated()
}

// seemsRecreated guesses whether the workload was created again, where the ServiceScale has not noted its uid.
// A ServiceScale from a manifest or an earlier release lacks the uid until its first reconcile. In doubt it returns false.
func (c *liveCount) seemsRecreated() bool {
	w, serviceScale := c.workload, c.serviceScale
	// ManagedFields are kept only for a workload on which the reconciler has an entry.
	hasEntryOfReconciler := w.ManagedFields != nil
	if serviceScale.UID == "" || !w.HasManagedFields || hasEntryOfReconciler {
		return false
	}
	if w.AppliedAnnotations().Generation != "" {
		_, isOfThisServiceScale := serviceScale.GenerationOn(w)
		return !isOfThisServiceScale
	}
	// A recorded steady was taken from a workload that existed before the ServiceScale.
	_, isRecorded := intent.RecordedSteady(serviceScale.Spec)
	isYounger := !serviceScale.Created.IsZero() && w.Created.After(serviceScale.Created)
	return isRecorded && isYounger
}
