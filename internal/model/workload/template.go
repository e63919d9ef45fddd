package workload

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strconv"
	"unique"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/servicescale/kubectl-servicescale/internal/protofield"
)

// Template is a pod template left in its encoding. Templates are most of a
// fleet's bytes and are seldom needed, so decoding them is put off.
type Template struct {
	Labels labels.Set

	// digest is equal for templates that differ in nothing but their hash label.
	digest uint64
	// protobuf is the encoding of metadata and of the spec. If false, they are JSON.
	protobuf bool
	// metadata and spec refer to the input's buffer until detached copies them.
	metadata, spec []byte
	// sharedSpec replaces spec in a detached template, so that a Deployment and its ReplicaSet share one copy.
	// It is zero if the template has no contents.
	sharedSpec unique.Handle[string]
	// rest is whatever a later Kubernetes puts in a template beside the metadata and the spec.
	rest string
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (t *Template) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	var parts struct {
		Metadata jsontext.Value `json:"metadata"`
		Spec     jsontext.Value `json:"spec"`
		Rest     jsontext.Value `json:",embed"` //nolint:staticcheck // It knows an earlier name of this option.
	}
	if err := json.UnmarshalDecode(decoder, &parts); err != nil {
		return err
	}
	if err := compactObject(&parts.Metadata); err != nil {
		return err
	}
	if err := compactObject(&parts.Spec); err != nil {
		return err
	}
	t.metadata = parts.Metadata
	t.spec = parts.Spec
	t.rest = canonicalMembers(parts.Rest)
	return t.setLabelsAndDigestFromJSON()
}

// compactObject removes the white space from a JSON object. A missing object becomes an empty one.
func compactObject(object *jsontext.Value) error {
	if len(*object) == 0 {
		*object = jsontext.Value("{}")
		return nil
	}
	return object.Compact()
}

// setLabelsAndDigestFromJSON sets the labels and the digest of a template in JSON.
func (t *Template) setLabelsAndDigestFromJSON() error {
	var meta struct {
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
		// Servers before 1.34 write it in every template, as null.
		Created *metav1.Time   `json:"creationTimestamp"`
		Rest    jsontext.Value `json:",embed"` //nolint:staticcheck // It knows an earlier name of this option.
	}
	if err := unmarshalJSON(t.metadata, &meta); err != nil {
		return err
	}
	otherMetadata := []byte(canonicalMembers(meta.Rest))
	if meta.Created != nil {
		otherMetadata = strconv.AppendInt(otherMetadata, meta.Created.Unix(), 10)
	}
	t.setLabelsAndDigest(meta.Labels, meta.Annotations, otherMetadata)
	return nil
}

// unmarshalFromSpec fills t from the template in a workload's spec in protobuf. It then calls unmarshalRest twice, with
// the bytes before and after the template, so unmarshalRest must add to what its first call decoded.
func (t *Template) unmarshalFromSpec(spec []byte, unmarshalRest func([]byte) error) error {
	const templateField = 3
	template, err := protofield.Find(spec, templateField)
	if err != nil {
		return err
	}
	if err := t.fillFromProtobuf(template.Value); err != nil {
		return err
	}
	if err := unmarshalRest(spec[:template.Start]); err != nil {
		return err
	}
	return unmarshalRest(spec[template.End:])
}

// fillFromProtobuf splits a template in protobuf into its metadata, its spec and the rest, and sets Labels and digest.
func (t *Template) fillFromProtobuf(template []byte) error {
	const metadataField, specField = 1, 2
	var rest []byte
	err := protofield.Each(template, func(field protofield.Field) error {
		switch field.Number {
		case metadataField:
			t.metadata = field.Value
		case specField:
			t.spec = field.Value
		default:
			rest = append(rest, template[field.Start:field.End]...)
		}
		return nil
	})
	if err != nil {
		return err
	}
	t.rest = string(rest)
	t.protobuf = true
	return t.setLabelsAndDigestFromProtobuf()
}

// setLabelsAndDigestFromProtobuf sets the labels and the digest of a template in protobuf.
func (t *Template) setLabelsAndDigestFromProtobuf() error {
	const labelsField, annotationsField = 11, 12
	var meta metav1.ObjectMeta
	otherMetadata := make([]byte, 0, 256)
	err := protofield.Each(t.metadata, func(field protofield.Field) error {
		encoded := t.metadata[field.Start:field.End]
		if field.Number == labelsField || field.Number == annotationsField {
			return meta.Unmarshal(encoded)
		}
		otherMetadata = append(otherMetadata, encoded...)
		return nil
	})
	t.setLabelsAndDigest(meta.Labels, meta.Annotations, otherMetadata)
	return err
}

// The bytes that keep the parts of a digest's input apart.
const (
	endOfString  = 0
	endOfSection = 1
)

// setLabelsAndDigest sets Labels and digest. The digest covers all of the template but its hash
// label, whether or not this release knows the fields. It appends to otherMetadata.
func (t *Template) setLabelsAndDigest(podLabels, annotations map[string]string, otherMetadata []byte) {
	input := otherMetadata
	input = append(input, endOfSection)
	for _, pairs := range []map[string]string{podLabels, annotations} {
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			if isHashLabel(key) {
				continue
			}
			input = append(input, key...)
			input = append(input, endOfString)
			input = append(input, pairs[key]...)
			input = append(input, endOfString)
		}
		input = append(input, endOfSection)
	}
	input = append(input, t.rest...)
	t.Labels = podLabels
	t.digest = xxhash.Sum64(input) ^ xxhash.Sum64(t.spec)
}

// isHashLabel reports whether a key is the label that a Deployment or a Rollout adds to the template of each revision.
func isHashLabel(key string) bool {
	return key == appsv1.DefaultDeploymentUniqueLabelKey || key == RolloutHashLabel
}

// detached returns a copy of the template that does not refer to the buffer it was read from.
func (t Template) detached() Template {
	if t.spec == nil {
		return t
	}
	t.metadata = bytes.Clone(t.metadata)
	t.sharedSpec = unique.Make(string(t.spec))
	t.spec = nil
	return t
}

// hasContents reports whether the template has its metadata and spec, and so can be decoded. It has
// none if the workload states no template, or if it is an idle revision's, of which only the digest remains.
func (t *Template) hasContents() bool {
	return t.sharedSpec != unique.Handle[string]{}
}

// digestOnly returns a template that can be compared but not decoded.
func (t Template) digestOnly() Template {
	return Template{digest: t.digest}
}

// Decode returns the template less its hash label, or nil if it has no contents
// or they cannot be decoded.
func (t *Template) Decode() *corev1.PodTemplateSpec {
	if !t.hasContents() {
		return nil
	}
	var decoded corev1.PodTemplateSpec
	if err := t.decodeInto(&decoded); err != nil {
		return nil
	}
	maps.DeleteFunc(decoded.Labels, func(key, _ string) bool { return isHashLabel(key) })
	return &decoded
}

// decodeInto decodes the metadata and the spec of a template that has contents.
func (t *Template) decodeInto(decoded *corev1.PodTemplateSpec) error {
	spec := []byte(t.sharedSpec.Value())
	if t.protobuf {
		return errors.Join(decoded.ObjectMeta.Unmarshal(t.metadata), decoded.Spec.Unmarshal(spec))
	}
	return errors.Join(unmarshalJSON(t.metadata, &decoded.ObjectMeta), kjson.Unmarshal(spec, &decoded.Spec))
}

// Equal compares two templates as the Deployment controller does, ignoring the hash label. That
// controller knows every field of its cluster, so the fields unknown to this release count too.
// If either template has no contents, only the digests are compared.
func (t *Template) Equal(other *Template) bool {
	if t.digest == other.digest {
		return true
	}
	if !t.hasContents() || !other.hasContents() {
		return false
	}
	// Different bytes can still mean the same, as 1Gi and 1073741824 do.
	decoded := t.Decode()
	otherDecoded := other.Decode()
	if decoded == nil || otherDecoded == nil {
		return false
	}
	return equality.Semantic.DeepEqual(decoded, otherDecoded) && slices.Equal(t.unknownFields(), other.unknownFields())
}

// Images returns the images of the template's containers.
func (t *Template) Images() []string {
	decoded := t.Decode()
	if decoded == nil {
		return nil
	}
	var images []string
	for i := range decoded.Spec.Containers {
		images = append(images, decoded.Spec.Containers[i].Image)
	}
	return images
}
