package bounds

import (
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Write is one patch of an autoscaler, to be sent only if the autoscaler is still as it was read.
type Write struct {
	BoundsObject *workload.Autoscaler
	// Record is the record to store, and its field Written has the bounds to write. If it is nil, the patch removes
	// the annotations and the reconciler's entry in managedFields. No patch can do that and change a bound too.
	Record *workload.BoundsRecord
	// Generation is the value of v1alpha1.GenerationAnnotation; empty if no ServiceScale is behind the patch.
	Generation string
	// Hold is what the labels are to say. If it is nil, the patch removes them.
	Hold *workload.Hold
	// Unpauses removes the reconciler's own paused-replicas.
	Unpauses bool
}

// removeMarks returns the patch that leaves nothing of the reconciler's on an autoscaler, and changes no bound.
func removeMarks(object *workload.Autoscaler) *Write { return &Write{BoundsObject: object} }

// Annotations returns the annotations for the merge patch. A nil value removes its key.
func (w *Write) Annotations() map[string]*string {
	annotations := map[string]*string{v1alpha1.BoundsAnnotation: nil, v1alpha1.GenerationAnnotation: nil}
	if w.Generation != "" {
		annotations[v1alpha1.GenerationAnnotation] = &w.Generation
	}
	if w.Record != nil {
		annotations[v1alpha1.BoundsAnnotation] = new(w.Record.String())
	}
	switch {
	case w.Unpauses:
		annotations[workload.PausedReplicasAnnotation] = nil
	case w.Record != nil && w.Record.Paused:
		annotations[workload.PausedReplicasAnnotation] = new("0")
	}
	return annotations
}

// Labels returns the labels for the merge patch, or nil if they are as wanted.
func (w *Write) Labels() workload.LabelPatch {
	return w.BoundsObject.Relabel(w.Hold.Labels(w.BoundsObject.UID))
}

// ManagedFields returns the managedFields to store, or nil to leave them alone. The reconciler gives up each
// field that has its own value again, since the owner's next server-side apply would conflict on that field.
// The patch that restores a field claims it all the same, so only a later patch can give it up.
func (w *Write) ManagedFields() workload.ManagedFields {
	stored := w.BoundsObject.ManagedFields
	if w.Record == nil {
		return stored.WithoutReconciler()
	}
	return stored.Without(w.unmovedFields()...)
}

// unmovedFields names the fields of the spec that the write leaves as their owner asked. It must have a Record.
func (w *Write) unmovedFields() []string {
	var fields []string
	minField, maxField, idleField := w.BoundsObject.BoundFields()
	own, written := w.Record.Own, w.Record.Written
	if ptr.Equal(own.Min, written.Min) {
		fields = append(fields, minField)
	}
	if ptr.Equal(own.Max, written.Max) {
		fields = append(fields, maxField)
	}
	if ptr.Equal(own.Idle, written.Idle) {
		fields = append(fields, idleField)
	}
	if w.Record.OwnScaleUp == nil {
		fields = append(fields, "behavior")
	}
	return fields
}

// Disown returns the patch that gives up the fields which this write has restored, or nil if
// the reconciler owns no such field. stored is the autoscaler as this write left it.
func (w *Write) Disown(stored *workload.Autoscaler) *Write {
	repeated := &Write{BoundsObject: stored, Record: w.Record, Generation: w.Generation, Hold: w.Hold}
	hasFieldsToGiveUp := repeated.ManagedFields() != nil
	if !hasFieldsToGiveUp {
		return nil
	}
	return repeated
}

// CorrectRecord returns the patch that corrects the record after admission has changed a bound of this write.
// The next reconcile would otherwise take the changed bound for the owner's wish.
func (w *Write) CorrectRecord(stored *workload.Autoscaler) *Write {
	record := *w.Record
	record.Written = stored.Bounds
	record.Resizing = false
	return &Write{BoundsObject: stored, Record: &record, Generation: w.Generation, Hold: w.Hold}
}
