package workload

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// fieldSet is the set of fields that one managedFields entry owns, in the FieldsV1 format:
//
//	{"f:spec":{"f:replicas":{},"f:template":{...}}}
//
// Its methods are the only code that reads this format. They take names without the "f:".
// Malformed JSON ends a search, as if the field were missing.
//
// They walk the JSON only as far as the answer. structured-merge-diff's fieldpath builds
// the whole set first, pod template and all, which would double the time that it takes to
// decode a Deployment. FuzzManagedFields holds these methods to fieldpath's answers.
type fieldSet []byte

// fieldPrefix starts each key that names a field or a map's entry. Other keys name the items of a list.
const fieldPrefix = "f:"

// fieldsOf returns the fields that an entry owns. The result shares the entry's bytes.
func fieldsOf(entry *metav1.ManagedFieldsEntry) fieldSet {
	if entry.FieldsV1 == nil {
		return nil
	}
	return entry.FieldsV1.GetRawBytes()
}

// mentions reports whether the set has a field of this name at any depth. It costs only a search for text.
func (s fieldSet) mentions(name string) bool {
	return bytes.Contains(s, []byte(`"`+fieldPrefix+name+`"`))
}

// has reports whether the set has the field at a path, or any field beneath that.
func (s fieldSet) has(path ...string) bool {
	decoder := s.borrowDecoder()
	defer decoders.Put(decoder)
	return enterPath(decoder, path)
}

// namesUnder returns the names of the fields directly beneath a path.
func (s fieldSet) namesUnder(path ...string) []string {
	decoder := s.borrowDecoder()
	defer decoders.Put(decoder)
	if !enterPath(decoder, path) {
		return nil
	}
	var names []string
	for decoder.PeekKind() == '"' {
		key, err := decoder.ReadToken()
		if err != nil {
			return nil
		}
		if name, isField := strings.CutPrefix(key.String(), fieldPrefix); isField {
			names = append(names, name)
		}
		if decoder.SkipValue() != nil {
			return nil
		}
	}
	return names
}

// decoders holds idle decoders, so that reading a fleet does not make a new one for each workload.
var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// borrowDecoder returns a decoder at the start of the set. The caller puts it back in decoders.
func (s fieldSet) borrowDecoder() *jsontext.Decoder {
	decoder := decoders.Get().(*jsontext.Decoder)
	// A decoder reads a bytes.Buffer in place, and would copy from any other reader.
	decoder.Reset(bytes.NewBuffer(s), lenientJSON)
	return decoder
}

// enterPath advances a new decoder to the first key beneath a path, and reports whether there is such a path.
func enterPath(decoder *jsontext.Decoder, path []string) bool {
	for _, name := range path {
		if !enterObject(decoder) || !skipToField(decoder, name) {
			return false
		}
	}
	return enterObject(decoder)
}

// enterObject reads the next token, and reports whether that is an opening brace.
func enterObject(decoder *jsontext.Decoder) bool {
	token, err := decoder.ReadToken()
	return err == nil && token.Kind() == '{'
}

// skipToField advances to the value of a field of the current object, and reports whether there is such a field.
func skipToField(decoder *jsontext.Decoder, name string) bool {
	for decoder.PeekKind() == '"' {
		key, err := decoder.ReadToken()
		if err != nil {
			return false
		}
		if key.String() == fieldPrefix+name {
			return true
		}
		if decoder.SkipValue() != nil {
			return false
		}
	}
	return false
}

// withoutSpecFields returns a copy of the set less some fields of the spec, or nil if the set has none of them.
func (s fieldSet) withoutSpecFields(names ...string) fieldSet {
	isOwned := func(name string) bool { return s.has("spec", name) }
	if !slices.ContainsFunc(names, isOwned) {
		return nil
	}
	var sections map[string]map[string]jsontext.Value
	if unmarshalJSON(s, &sections) != nil {
		return nil
	}
	const specKey = fieldPrefix + "spec"
	for _, name := range names {
		delete(sections[specKey], fieldPrefix+name)
	}
	if len(sections[specKey]) == 0 {
		// An empty set would claim the spec itself.
		delete(sections, specKey)
	}
	data, _ := json.Marshal(sections, json.Deterministic(true)) // What was decoded encodes.
	return data
}
