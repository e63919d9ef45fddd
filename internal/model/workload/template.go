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
// fleet's bytes and are seldom looked into, so decoding them is put off.
type Template struct {
	Labels labels.Set

	digest   uint64
	protobuf bool
	// metadata and spec refer to the input until the template is kept. The spec
	// then moves to sharedSpec, since a Deployment and its ReplicaSet have the same.
	metadata, spec []byte
	sharedSpec     unique.Handle[string]
	// rest is whatever a later Kubernetes puts beside those two.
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
	for _, part := range []*jsontext.Value{&parts.Metadata, &parts.Spec} {
		if len(*part) == 0 {
			*part = jsontext.Value("{}")
		} else if err := part.Compact(); err != nil {
			return err
		}
	}
	t.metadata, t.spec, t.rest = parts.Metadata, parts.Spec, canonicalMembers(parts.Rest)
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
	others := []byte(canonicalMembers(meta.Rest))
	if meta.Created != nil {
		others = strconv.AppendInt(others, meta.Created.Unix(), 10)
	}
	t.summarize(meta.Labels, meta.Annotations, others)
	return nil
}

// cutFrom takes the template out of a workload's protobuf spec and hands the
// rest to unmarshal, which merges what it is given.
func (t *Template) cutFrom(spec []byte, unmarshal func([]byte) error) error {
	const templateField, metadataField, specField = 3, 1, 2
	template, err := protofield.Find(spec, templateField)
	if err != nil {
		return err
	}
	var rest []byte
	err = protofield.Each(template.Value, func(field protofield.Field) error {
		switch field.Number {
		case metadataField:
			t.metadata = field.Value
		case specField:
			t.spec = field.Value
		default:
			rest = append(rest, template.Value[field.Start:field.End]...)
		}
		return nil
	})
	t.rest, t.protobuf = string(rest), true
	return errors.Join(err, t.summarizeProtobuf(), unmarshal(spec[:template.Start]), unmarshal(spec[template.End:]))
}

func (t *Template) summarizeProtobuf() error {
	const labelsField, annotationsField = 11, 12
	var meta metav1.ObjectMeta
	others := make([]byte, 0, 256)
	err := protofield.Each(t.metadata, func(field protofield.Field) error {
		encoded := t.metadata[field.Start:field.End]
		if field.Number == labelsField || field.Number == annotationsField {
			return meta.Unmarshal(encoded)
		}
		others = append(others, encoded...)
		return nil
	})
	t.summarize(meta.Labels, meta.Annotations, others)
	return err
}

// summarize sums all of the template but its hash label, whether or not this
// release knows the fields. summed starts as the metadata less labels and annotations.
func (t *Template) summarize(podLabels, annotations map[string]string, summed []byte) {
	summed = append(summed, 1)
	for _, pairs := range []map[string]string{podLabels, annotations} {
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			if key != appsv1.DefaultDeploymentUniqueLabelKey && key != RolloutHashLabel {
				summed = append(append(summed, key...), 0)
				summed = append(append(summed, pairs[key]...), 0)
			}
		}
		summed = append(summed, 1)
	}
	t.Labels = podLabels
	t.digest = xxhash.Sum64(append(summed, t.rest...)) ^ xxhash.Sum64(t.spec)
}

func (t *Template) decodeMetadata() (metav1.ObjectMeta, error) {
	var meta metav1.ObjectMeta
	if t.protobuf {
		err := meta.Unmarshal(t.metadata)
		return meta, err
	}
	err := unmarshalJSON(t.metadata, &meta)
	return meta, err
}

// kept returns a template that no longer refers to the buffer it was read from.
func (t Template) kept() Template {
	if t.spec != nil {
		t.metadata, t.spec, t.sharedSpec = bytes.Clone(t.metadata), nil, unique.Make(string(t.spec))
	}
	return t
}

func (t *Template) isKept() bool {
	return t.sharedSpec != unique.Handle[string]{}
}

// digestOnly returns a template that can be compared but not decoded.
func (t Template) digestOnly() Template {
	return Template{digest: t.digest}
}

// Decode returns the template less its hash label, or nil if it was not kept
// or cannot be read.
func (t *Template) Decode() *corev1.PodTemplateSpec {
	if !t.isKept() {
		return nil
	}
	meta, err := t.decodeMetadata()
	if err != nil {
		return nil
	}
	delete(meta.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	delete(meta.Labels, RolloutHashLabel)
	decoded := corev1.PodTemplateSpec{ObjectMeta: meta}
	if spec := []byte(t.sharedSpec.Value()); t.protobuf {
		err = decoded.Spec.Unmarshal(spec)
	} else {
		err = kjson.Unmarshal(spec, &decoded.Spec)
	}
	if err != nil {
		return nil
	}
	return &decoded
}

// Equal compares as the Deployment controller does, ignoring the hash label. That
// controller knows every field of its cluster, so those unknown here count too.
func (t *Template) Equal(other *Template) bool {
	if t.digest == other.digest {
		return true
	}
	if !t.isKept() || !other.isKept() {
		return false
	}
	// Different bytes can still mean the same, as 1Gi and 1073741824 do.
	a, b := t.Decode(), other.Decode()
	return a != nil && b != nil && equality.Semantic.DeepEqual(a, b) && slices.Equal(t.unknownFields(), other.unknownFields())
}

// Images returns the images of the template's containers.
func (t *Template) Images() []string {
	var images []string
	if decoded := t.Decode(); decoded != nil {
		for i := range decoded.Spec.Containers {
			images = append(images, decoded.Spec.Containers[i].Image)
		}
	}
	return images
}
