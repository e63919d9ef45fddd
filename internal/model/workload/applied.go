package workload

import (
	"slices"
	"unique"

	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ApplyRecord is what the next apply of an autoscaler or a ServiceScale depends on. It stays
// encoded, since few commands ask.
type ApplyRecord struct {
	lastApplied string
	entries     []appliedEntry
}

type appliedEntry struct {
	FieldOwner
	// fields are alike in most objects.
	fields unique.Handle[string]
}

func newApplied(meta *metav1.ObjectMeta) ApplyRecord {
	a := ApplyRecord{lastApplied: meta.Annotations[corev1.LastAppliedConfigAnnotation]}
	for i, entry := range meta.ManagedFields {
		if entry.FieldsV1 != nil && entry.Subresource != "status" {
			a.entries = append(a.entries, appliedEntry{newFieldOwner(&meta.ManagedFields[i]), unique.Make(string(entry.FieldsV1.GetRawBytes()))})
		}
	}
	return a
}

// Equal lets summaries be compared.
func (a ApplyRecord) Equal(other ApplyRecord) bool {
	return a.lastApplied == other.lastApplied && slices.Equal(a.entries, other.entries)
}

// OwnersOf takes the path of a field within the spec.
func (a ApplyRecord) OwnersOf(path ...string) []FieldOwner {
	return a.ownersAt(append([]string{"spec"}, path...)...)
}

// OwnersOfAnnotation takes the annotation's key.
func (a ApplyRecord) OwnersOfAnnotation(key string) []FieldOwner {
	return a.ownersAt("metadata", "annotations", key)
}

func (a ApplyRecord) ownersAt(path ...string) (owners []FieldOwner) {
	for _, entry := range a.entries {
		fields := jsontext.Value(entry.fields.Value())
		for _, name := range path {
			var members map[string]jsontext.Value
			_ = unmarshalJSON(fields, &members) // An entry that cannot be read owns nothing.
			fields = members["f:"+name]
		}
		if fields != nil {
			owners = append(owners, entry.FieldOwner)
		}
	}
	return owners
}

// LastApplied returns the manifest in kubectl's annotation, or nil.
func (a ApplyRecord) LastApplied(of *Meta) Object {
	object, _ := Decode(Encoded{APIVersion: of.APIVersion, Kind: of.Kind, Data: []byte(a.lastApplied), DefaultNamespace: of.Namespace})
	return object
}
