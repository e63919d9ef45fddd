package workload

import (
	"maps"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// SpecField is a count, a bound or an intent, with all that an ignore rule may select it by.
type SpecField struct {
	Object      *Meta
	Annotations map[string]string
	// Path is within the spec.
	Path   []string
	Owners []FieldOwner
}

// CountField returns the workload's spec.replicas.
func (w *Workload) CountField() SpecField {
	return SpecField{Object: &w.Meta, Annotations: w.Annotations, Path: []string{ReplicasField}, Owners: w.FieldOwners}
}

// BoundField returns one of the autoscaler's BoundFields.
func (a *Autoscaler) BoundField(name string) SpecField {
	return SpecField{Object: &a.Meta, Annotations: a.Annotations, Path: []string{name}, Owners: a.ApplyRecord.OwnersOf(name)}
}

// IntentField returns one of the ServiceScale's intents.
func (s *ServiceScale) IntentField(name string) SpecField {
	path := []string{"intents", name}
	return SpecField{Object: &s.Meta, Annotations: s.Annotations, Path: path, Owners: s.ApplyRecord.OwnersOf(path...)}
}

// AfterReconcile returns the field as it is once the reconciler has changed it, and has
// written some annotations with it. A rule may select it only from then on.
func (f SpecField) AfterReconcile(annotations map[string]string) SpecField {
	merged := map[string]string{}
	maps.Copy(merged, f.Annotations)
	maps.Copy(merged, annotations)
	f.Annotations = merged
	f.Owners = []FieldOwner{{Manager: v1alpha1.FieldManager}}
	return f
}

// WithoutMarks returns the field as it is once the reconciler has let go.
func (f SpecField) WithoutMarks() SpecField {
	f.Annotations = maps.Clone(f.Annotations)
	maps.DeleteFunc(f.Annotations, func(key, _ string) bool { return strings.HasPrefix(key, v1alpha1.Group+"/") })
	f.Owners = slices.DeleteFunc(slices.Clone(f.Owners), FieldOwner.IsReconciler)
	return f
}
