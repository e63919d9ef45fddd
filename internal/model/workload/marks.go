package workload

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// StoppedByOther is the value of the replicas annotation for a 0 that someone else set. It
// equals no count, so that a restart by hand is never taken for the reconciler's write.
const StoppedByOther = "stopped"

// AppliedAnnotations is the pair of annotations that names the decision behind a count.
type AppliedAnnotations struct {
	Generation, Replicas string
}

// AppliedAnnotations returns the reconciler's annotations; the zero value if there are none.
func (w *Workload) AppliedAnnotations() AppliedAnnotations {
	return AppliedAnnotations{
		Generation: w.Annotations[v1alpha1.GenerationAnnotation],
		Replicas:   w.Annotations[v1alpha1.ReplicasAnnotation],
	}
}

// Map returns the pair as it is written.
func (a AppliedAnnotations) Map() map[string]string {
	return map[string]string{
		v1alpha1.GenerationAnnotation: a.Generation,
		v1alpha1.ReplicasAnnotation:   a.Replicas,
	}
}

// CountRecord is what the reconciler knew about the owners of a count when it wrote the workload.
// It is the value of v1alpha1.CountAnnotation, and so a stored format.
type CountRecord struct {
	// UID is that of the workload that was written. A restored copy has another.
	UID types.UID `json:"uid"`
	// Generation and Replicas repeat the other two annotations, so that the record changes whenever they
	// do. A patch owns only the values that it changes, and the reconciler must own the record after each write.
	Generation string `json:"generation,omitzero"`
	Replicas   string `json:"replicas,omitzero"`
	// RaisedTo is a count that a person set. No later write goes below it unless a user requests that.
	RaisedTo *int32 `json:"raisedTo,omitzero"`
	// Restored reports that RaisedTo is no person's choice, but the reconciler's count in a restored backup.
	Restored bool `json:"restored,omitzero"`
	// BreakGlass reports that the count is a break-glass write, which the intents have only matched.
	BreakGlass bool `json:"breakGlass,omitzero"`
	// NormalSize is set during a stop, so that it can be ended after its ServiceScale has been deleted.
	NormalSize *int32 `json:"normalSize,omitzero"`
	// LastApplied is the count that kubectl's last-applied annotation had at the time.
	LastApplied *int32 `json:"lastApplied,omitzero"`
	// Held reports a write under the hold, after which managedFields do not show the reconciler as the count's owner.
	Held bool `json:"held,omitzero"`
}

// String returns the annotation's value.
func (r CountRecord) String() string {
	data, _ := json.Marshal(r) // Strings and numbers always encode.
	return string(data)
}

// CountRecord returns the workload's record, or the zero value if it has none that can be read.
func (w *Workload) CountRecord() CountRecord {
	var record CountRecord
	value := w.Annotations[v1alpha1.CountAnnotation]
	if value == "" || unmarshalJSON([]byte(value), &record) != nil {
		return CountRecord{}
	}
	return record
}

// BreakGlassManager is the field manager under which a person's write passes the hold and the guard, and then stays.
const BreakGlassManager = "break-glass"

// MarkAnnotations lists the annotations that the reconciler writes on a workload.
func MarkAnnotations() []string {
	return []string{v1alpha1.GenerationAnnotation, v1alpha1.ReplicasAnnotation, v1alpha1.CountAnnotation}
}

// HasMarks reports whether the workload has an annotation, a label or a managedFields entry of the reconciler's.
func (w *Workload) HasMarks() bool {
	isAnnotated := slices.ContainsFunc(MarkAnnotations(), func(key string) bool { return w.Annotations[key] != "" })
	isLabelled := w.Relabel(nil) != nil
	return isAnnotated || isLabelled || w.ManagedFields != nil
}

// WithoutMarks returns a copy as the removal of its marks would leave it.
func (w *Workload) WithoutMarks() *Workload {
	unmarked := *w
	unmarked.ManagedFields = nil
	unmarked.Annotations = maps.Clone(w.Annotations)
	for _, key := range MarkAnnotations() {
		delete(unmarked.Annotations, key)
	}
	unmarked.Labels = maps.Clone(w.Labels)
	maps.DeleteFunc(unmarked.Labels, func(key, _ string) bool { return isMarkLabel(key) })
	unmarked.FieldOwners = slices.DeleteFunc(slices.Clone(w.FieldOwners), FieldOwner.IsReconciler)
	return &unmarked
}
