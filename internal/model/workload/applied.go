package workload

import (
	"slices"
	"unique"

	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Applied is what the next apply of an autoscaler or a ServiceScale depends on. It stays
// encoded, since few commands ask.
type Applied struct {
	lastApplied string
	entries     []appliedEntry
}

type appliedEntry struct {
	FieldOwner
	// fields are alike in most objects.
	fields unique.Handle[string]
}

func newApplied(meta *metav1.ObjectMeta) Applied {
	a := Applied{lastApplied: meta.Annotations[corev1.LastAppliedConfigAnnotation]}
	for i, entry := range meta.ManagedFields {
		if entry.FieldsV1 != nil && entry.Subresource != "status" {
			a.entries = append(a.entries, appliedEntry{newFieldOwner(&meta.ManagedFields[i]), unique.Make(string(entry.FieldsV1.GetRawBytes()))})
		}
	}
	return a
}

// Equal lets summaries be compared.
func (a Applied) Equal(other Applied) bool {
	return a.lastApplied == other.lastApplied && slices.Equal(a.entries, other.entries)
}

// OwnersOf takes the path of a field within the spec.
func (a Applied) OwnersOf(path ...string) []FieldOwner {
	return a.ownersAt(append([]string{"spec"}, path...)...)
}

// OwnersOfAnnotation takes the annotation's key.
func (a Applied) OwnersOfAnnotation(key string) []FieldOwner {
	return a.ownersAt("metadata", "annotations", key)
}

func (a Applied) ownersAt(path ...string) (owners []FieldOwner) {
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
func (a Applied) LastApplied(of *Meta) Object {
	object, _ := Decode(Encoded{APIVersion: of.APIVersion, Kind: of.Kind, Data: []byte(a.lastApplied), DefaultNamespace: of.Namespace})
	return object
}
