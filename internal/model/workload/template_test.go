package workload

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/randfill"

	"github.com/servicescale/kubectl-servicescale/internal/protofield"
)

func templateOf(t *testing.T, data []byte, protobuf bool) *Template {
	t.Helper()
	object, err := Decode(Encoded{APIVersion: "apps/v1", Kind: "ReplicaSet", Data: data, Protobuf: protobuf})
	if err != nil {
		t.Fatal(err)
	}
	return &object.(*Workload).Template
}

func TestUnknownJSONFieldsCount(t *testing.T) {
	// Each @PATH@ is a place where a later Kubernetes may add a field.
	const shape = `{"metadata":{"name":"a"},"spec":{"template":{@@"metadata":{@metadata@"labels":{"a":"b"}},"spec":{@spec@` +
		`"containers":[{"name":"a"},{@spec.containers@"name":"b","resources":{@spec.containers.resources@"limits":{"memory":"%s"}},` +
		`"livenessProbe":{"httpGet":{@spec.containers.livenessProbe.httpGet@"port":80}}}],"volumes":[{@spec.volumes@"name":"v"}]}}}}`
	parts := strings.Split(shape, "@")
	for at := 1; at < len(parts); at += 2 {
		with := func(value, memory string) *Template {
			var data strings.Builder
			for i, part := range parts {
				if i%2 == 0 {
					data.WriteString(part)
				} else if i == at && value != "" {
					data.WriteString(`"later":` + value + ",")
				}
			}
			return templateOf(t, fmt.Appendf(nil, data.String(), memory), false)
		}
		path := strings.TrimPrefix(parts[at]+".later", ".")
		for _, test := range []struct {
			a, b  string
			equal bool
		}{
			{``, `"x"`, false},
			{``, `false`, false},
			{``, `0`, false},
			{``, `{}`, false},
			{`{"a":[1,2]}`, `{"a":[2,1]}`, false},
			{`9007199254740993`, `9007199254740992`, false},
			{`"x"`, `"x"`, true},
			{``, `null`, true},
			{``, `[]`, true},
			{`{"a":1,"b":[{"c":2}]}`, `{"b": [{"d":null,"c":2}], "e":[], "a":1}`, true},
		} {
			for _, memory := range []string{"1Gi", "1073741824"} {
				a, b := with(test.a, "1Gi"), with(test.b, memory)
				if a.Equal(b) != test.equal || b.Equal(a) != test.equal {
					t.Errorf("%s: %s and %s, with memory %s: want equal to be %t", path, test.a, test.b, memory, test.equal)
				}
				if got := strings.Join(a.UnknownChanges(b), " "); test.equal && got != "" || !test.equal && got != path {
					t.Errorf("%s: %s and %s differ in %q", path, test.a, test.b, got)
				}
			}
		}
	}
}

func TestAnUnknownFieldBelongsToItsContainer(t *testing.T) {
	with := func(containers string) *Template {
		return templateOf(t, []byte(`{"metadata":{"name":"a"},"spec":{"template":{"spec":{"containers":[`+containers+`]}}}}`), false)
	}
	first := with(`{"name":"a","later":1},{"name":"b"}`)
	if first.Equal(with(`{"name":"a"},{"name":"b","later":1}`)) {
		t.Error("a field that moved to another container was missed")
	}
	if got := first.UnknownChanges(with(`{"name":"new"},{"name":"a","later":1},{"name":"b"}`)); len(got) > 0 {
		t.Errorf("a new container changed %v", got)
	}
}

// An idle ReplicaSet keeps only this digest.
func TestTheDigestCoversAllMetadata(t *testing.T) {
	digest := func(members string) uint64 {
		return templateOf(t, []byte(`{"metadata":{"name":"a"},"spec":{"template":{"metadata":{"labels":{"a":"b"}`+members+`}}}}`), false).digest
	}
	for members, same := range map[string]bool{
		`,"creationTimestamp":null,"annotations":{},"finalizers":[]`: true,
		`,"creationTimestamp":"2026-01-01T00:00:00Z"`:                false,
		`,"finalizers":["a"]`:                                        false,
		`,"name":"a"`:                                                false,
	} {
		if (digest(members) == digest("")) != same {
			t.Errorf("%s: want the same digest to be %t", members, same)
		}
	}
}

// splice appends a field to the last message that a path of field numbers leads to.
func splice(message []byte, path []int, field []byte) []byte {
	if len(path) == 0 {
		return slices.Concat(message, field)
	}
	inner, _ := protofield.Find(message, path[0])
	tag := protowire.AppendTag(nil, protowire.Number(path[0]), protowire.BytesType)
	return slices.Concat(message[:inner.Start], protowire.AppendBytes(tag, splice(inner.Value, path[1:], field)), message[inner.End:])
}

func TestUnknownProtobufFieldsCount(t *testing.T) {
	number := func(n uint64) []byte {
		return protowire.AppendVarint(protowire.AppendTag(nil, 900, protowire.VarintType), n)
	}
	word := protowire.AppendString(protowire.AppendTag(nil, 900, protowire.BytesType), "x")
	for name, path := range map[string][]int{
		"#900": {}, "metadata.#900": {1}, "spec.#900": {2}, "spec.containers.#900": {2, 2},
		"spec.containers.resources.#900": {2, 2, 8}, "spec.volumes.#900": {2, 1, 2},
	} {
		with := func(field []byte, memory string) *Template {
			rs := appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Name: "a"}}
			rs.Spec.Template.Spec = corev1.PodSpec{Volumes: []corev1.Volume{{Name: "v"}}, Containers: []corev1.Container{
				{Name: "a"}, {Name: "b", Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{"memory": resource.MustParse(memory)}}},
			}}
			data, err := rs.Marshal()
			if err != nil {
				t.Fatal(err)
			}
			return templateOf(t, splice(data, append([]int{2, 3}, path...), field), true)
		}
		fields := [][]byte{nil, number(0), number(1), word}
		for i := range fields {
			for j := range fields {
				for _, memory := range []string{"1Gi", "1073741824"} {
					a, b := with(fields[i], "1Gi"), with(fields[j], memory)
					if changes := a.UnknownChanges(b); a.Equal(b) != (i == j) || slices.Equal(changes, []string{name}) == (i == j) {
						t.Errorf("%s: %x and %x, with memory %s: equal is %t, and they differ in %v", name, fields[i], fields[j], memory, a.Equal(b), changes)
					}
				}
			}
		}
	}
}

// The fields are told by the types' tags, which must agree with their encoders.
func TestNoKnownFieldIsTakenForUnknown(t *testing.T) {
	var rs appsv1.ReplicaSet
	randfill.NewWithSeed(1).NilChance(0).NumElements(1, 1).
		Funcs(func(fields *metav1.FieldsV1, _ randfill.Continue) { fields.SetRawBytes([]byte(`{"f:a":{}}`)) }).
		Fill(&rs.Spec.Template)
	rs.Name = "a"
	asJSON, jsonErr := json.Marshal(rs)
	asProtobuf, protobufErr := rs.Marshal()
	if err := errors.Join(jsonErr, protobufErr); err != nil {
		t.Fatal(err)
	}
	for _, template := range []*Template{templateOf(t, asJSON, false), templateOf(t, asProtobuf, true)} {
		if unknown := template.unknownFields(); template.Decode() == nil || len(unknown) > 0 {
			t.Errorf("protobuf %t: it cannot be decoded, or has the unknown fields %v", template.protobuf, unknown)
		}
	}
}

// BenchmarkDecodeReplicaSet is the cost of most of a fleet's objects.
func BenchmarkDecodeReplicaSet(b *testing.B) {
	var pairs [][2]Encoded
	for _, pair := range captured(b, incident) {
		if pair[0].Kind == ReplicaSet.Name {
			pairs = append(pairs, pair)
		}
	}
	for encoding, name := range []string{"JSON", "protobuf"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if _, err := Decode(pairs[i%len(pairs)][encoding]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
