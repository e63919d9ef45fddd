package workload

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const (
	// HPAManager is the field manager that all HPAs share.
	HPAManager = "kube-controller-manager"
	// PlaceholderManager is the API server's name for owners that it never knew.
	PlaceholderManager = "before-first-apply"
)

// FieldOwner is a managedFields entry, less its fields.
type FieldOwner struct {
	Manager string
	// ServerSide is true for a server-side apply, and false for an update or a patch.
	ServerSide bool
	// ViaScale reports a write through the scale subresource.
	ViaScale bool
	// IsPartial marks a server-side apply of a few fields, as in a handover, rather than of a manifest.
	IsPartial bool
	// Time is when the manager last changed any of its fields; zero if unknown.
	Time time.Time
}

// IsByHPA reports whether the HPA controller wrote the entry.
func (o FieldOwner) IsByHPA() bool {
	return o.ViaScale && o.Manager == HPAManager
}

// IsReconciler reports whether a command or the controller of this plugin wrote the entry.
func (o FieldOwner) IsReconciler() bool { return o.Manager == v1alpha1.FieldManager }

func newFieldOwner(entry *metav1.ManagedFieldsEntry) FieldOwner {
	owner := FieldOwner{
		Manager:    entry.Manager,
		ServerSide: entry.Operation == metav1.ManagedFieldsOperationApply,
		ViaScale:   entry.Subresource == "scale",
	}
	if entry.Time != nil {
		owner.Time = entry.Time.Time
	}
	if owner.ServerSide && entry.FieldsV1 != nil {
		owner.IsPartial = !isWholeManifest(fieldsOf(entry))
	}
	return owner
}

// isWholeManifest reports whether applied fields look like those of a manifest.
// Every manifest says which pods or which workload it is about.
func isWholeManifest(fields fieldSet) bool {
	return slices.ContainsFunc([]string{"selector", "workloadRef", "scaleTargetRef", "targetRef"}, fields.mentions)
}

// mayOwnSpec reports whether an entry can own fields of the spec. An entry for the status subresource cannot.
func mayOwnSpec(entry *metav1.ManagedFieldsEntry) bool {
	return entry.FieldsV1 != nil && entry.Subresource != "status"
}

// ManagedFields are an object's entries in full. In a summary they are nil unless
// the reconciler has an entry among them, or the object is held.
type ManagedFields []metav1.ManagedFieldsEntry

func isReconcilerEntry(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == v1alpha1.FieldManager
}

// managedFieldsIfReconciled returns a copy of an object's entries if the reconciler has one, and otherwise nil.
// A held object counts as having one, since a replace takes the entry away and leaves the marks.
func managedFieldsIfReconciled(meta *metav1.ObjectMeta) ManagedFields {
	isHeld := meta.UID != "" && meta.Labels[v1alpha1.HeldLabel] == string(meta.UID)
	if !isHeld && !slices.ContainsFunc(meta.ManagedFields, isReconcilerEntry) {
		return nil
	}
	return meta.DeepCopy().ManagedFields
}

// WrittenAt returns the time of the reconciler's latest write, to the second.
func (m ManagedFields) WrittenAt() (latest time.Time, ok bool) {
	for _, entry := range m {
		if isReconcilerEntry(entry) && entry.Time != nil && entry.Time.After(latest) {
			latest = entry.Time.Time
		}
	}
	return latest, !latest.IsZero()
}

// OwnersOf reports whether the reconciler owns a field, and returns its other owners. The field
// goes by name alone, so that name must occur only once in the object. Entries for subresources are ignored.
func (m ManagedFields) OwnersOf(field string) (reconciler bool, others []FieldOwner) {
	for i := range m {
		entry := &m[i]
		if entry.Subresource != "" || !fieldsOf(entry).mentions(field) {
			continue
		}
		if isReconcilerEntry(*entry) {
			reconciler = true
		} else {
			others = append(others, newFieldOwner(entry))
		}
	}
	return reconciler, others
}

// WithoutReconciler returns the managedFields to write in order to remove the reconciler's entries.
// It returns nil for nil ManagedFields, which mean that the reconciler has no entry to remove.
func (m ManagedFields) WithoutReconciler() ManagedFields {
	others := slices.DeleteFunc(slices.Clone(m), isReconcilerEntry)
	wasOnlyManager := len(m) > 0 && len(others) == 0
	if wasOnlyManager {
		// The server takes an empty list for "no change", and one empty entry for "no entries".
		return ManagedFields{{}}
	}
	return others
}

// Without returns the managedFields to write so that the reconciler gives up some fields of the spec.
// It returns nil if the reconciler owns none of those fields.
func (m ManagedFields) Without(specFields ...string) ManagedFields {
	return m.Disown(FieldOwner.IsReconciler, specFields...)
}

// Disown returns the managedFields to write so that some managers give up some fields of the spec.
// It returns nil if they own none of those fields.
func (m ManagedFields) Disown(isToGiveUp func(FieldOwner) bool, specFields ...string) ManagedFields {
	var edited ManagedFields
	for i := range m {
		if !isToGiveUp(newFieldOwner(&m[i])) {
			continue
		}
		remaining := fieldsOf(&m[i]).withoutSpecFields(specFields...)
		if remaining == nil {
			continue
		}
		if edited == nil {
			edited = slices.Clone(m)
		}
		edited[i].FieldsV1 = metav1.NewFieldsV1(string(remaining))
	}
	return edited
}
