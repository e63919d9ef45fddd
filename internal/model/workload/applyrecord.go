package workload

import (
	"slices"
	"strings"
	"unique"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ApplyRecord is what the next apply of an autoscaler or a ServiceScale depends on: kubectl's
// last-applied annotation, and the managedFields. Both stay encoded, since few commands read them.
type ApplyRecord struct {
	lastApplied string
	entries     []applyRecordEntry
}

type applyRecordEntry struct {
	FieldOwner
	// fields is the text of a fieldSet. Most objects have the same, so they share one copy.
	fields unique.Handle[string]
}

func newApplyRecord(meta *metav1.ObjectMeta) ApplyRecord {
	record := ApplyRecord{lastApplied: meta.Annotations[corev1.LastAppliedConfigAnnotation]}
	for i := range meta.ManagedFields {
		entry := &meta.ManagedFields[i]
		if !mayOwnSpec(entry) {
			continue
		}
		record.entries = append(record.entries, applyRecordEntry{
			FieldOwner: newFieldOwner(entry),
			fields:     unique.Make(string(fieldsOf(entry))),
		})
	}
	return record
}

// Equal reports whether two records are the same. It lets go-cmp compare summaries.
func (r ApplyRecord) Equal(other ApplyRecord) bool {
	return r.lastApplied == other.lastApplied && slices.Equal(r.entries, other.entries)
}

// OwnersOf returns the managers that own the field at a path within the spec, or anything beneath it.
func (r ApplyRecord) OwnersOf(path ...string) []FieldOwner {
	return r.ownersAt(append([]string{"spec"}, path...)...)
}

// OwnersOfAnnotation returns the managers that own an annotation.
func (r ApplyRecord) OwnersOfAnnotation(key string) []FieldOwner {
	return r.ownersAt("metadata", "annotations", key)
}

// OwnersOfLabel returns the managers that own a label.
func (r ApplyRecord) OwnersOfLabel(key string) []FieldOwner {
	return r.ownersAt("metadata", "labels", key)
}

func (r ApplyRecord) ownersAt(path ...string) []FieldOwner {
	var owners []FieldOwner
	for _, entry := range r.entries {
		if fieldSet(entry.fields.Value()).has(path...) {
			owners = append(owners, entry.FieldOwner)
		}
	}
	return owners
}

// LastApplied decodes the manifest in kubectl's annotation, given the object that the record
// belongs to. It returns nil if there is no such manifest, or if it cannot be read.
func (r ApplyRecord) LastApplied(of *Meta) Object {
	object, _ := Decode(Encoded{
		APIVersion:       of.APIVersion,
		Kind:             of.Kind,
		Data:             []byte(r.lastApplied),
		DefaultNamespace: of.Namespace,
	})
	return object
}

// AppliedNull reports whether that manifest has a field with no value, which each apply resets to its default.
// The field's name must occur only once in the kind, as those of an autoscaler's bounds do.
func (r ApplyRecord) AppliedNull(field string) bool {
	return strings.Contains(r.lastApplied, `"`+field+`":null`)
}
