package workload

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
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

// templateFromJSON returns the template of a ReplicaSet.
func templateFromJSON(t *testing.T, replicaSet string) *Template {
	t.Helper()
	return &decodeAs[*Workload](t, ReplicaSet, replicaSet).Template
}

// templateFromProtobuf returns the template of a ReplicaSet.
func templateFromProtobuf(t *testing.T, replicaSet []byte) *Template {
	t.Helper()
	object, err := Decode(Encoded{APIVersion: "apps/v1", Kind: "ReplicaSet", Data: replicaSet, Protobuf: true})
	if err != nil {
		t.Fatal(err)
	}
	return &object.(*Workload).Template
}

func TestTemplatesCompareByMeaning(t *testing.T) {
	with := func(labels, memory string) *Template {
		const shape = `{"metadata":{"name":"a"},"spec":{"template":{"metadata":{"labels":{%s}},
			"spec":{"containers":[{"resources":{"limits":{"memory":%q}}}]}}}}`
		return templateFromJSON(t, fmt.Sprintf(shape, labels, memory))
	}
	base := with(`"a":"b"`, "1Gi")
	for name, test := range map[string]struct {
		other *Template
		equal bool
	}{
		"a hash label, and another spelling": {with(`"a":"b","pod-template-hash":"x"`, "1073741824"), true},
		"another label":                      {with(`"a":"c"`, "1Gi"), false},
		"another amount":                     {with(`"a":"b"`, "2Gi"), false},
	} {
		t.Run(name, func(t *testing.T) {
			wantEqual(t, base.Equal(test.other), test.equal)
		})
	}
}

// spellingsOf1Gi are equal in meaning. The second gives a template another digest, so that Equal has to decode it.
var spellingsOf1Gi = []string{"1Gi", "1073741824"}

// wantDifference fails unless two templates differ in exactly these unknown fields, and are equal if there are none.
func wantDifference(t *testing.T, a, b *Template, paths []string) {
	t.Helper()
	wantEqual(t, a.UnknownChanges(b), paths)
	wantEqual(t, a.Equal(b), len(paths) == 0)
	wantEqual(t, b.Equal(a), len(paths) == 0)
}

// jsonWithLaterField returns a template that has the unknown field "later" at a path, unless value is empty.
func jsonWithLaterField(t *testing.T, path, value, memory string) *Template {
	t.Helper()
	// Each <PATH> is a place where a later Kubernetes may add a field.
	const shape = `{"metadata":{"name":"a"},"spec":{"template":{<later>
		"metadata":{<metadata.later>"labels":{"a":"b"}},
		"spec":{<spec.later>
			"containers":[{"name":"a"},{<spec.containers.later>"name":"b",
				"resources":{<spec.containers.resources.later>"limits":{"memory":%q}},
				"livenessProbe":{"httpGet":{<spec.containers.livenessProbe.httpGet.later>"port":80}}}],
			"volumes":[{<spec.volumes.later>"name":"v"}]}}}}`
	data := fmt.Sprintf(shape, memory)
	if value != "" {
		data = strings.Replace(data, "<"+path+">", `"later":`+value+",", 1)
	}
	data = regexp.MustCompile(`<[\w.]+>`).ReplaceAllString(data, "")
	return templateFromJSON(t, data)
}

func TestUnknownJSONFieldsCount(t *testing.T) {
	paths := []string{
		"later", "metadata.later", "spec.later", "spec.containers.later", "spec.containers.resources.later",
		"spec.containers.livenessProbe.httpGet.later", "spec.volumes.later",
	}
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
		for _, path := range paths {
			t.Run(fmt.Sprintf("%s: %s and %s", path, test.a, test.b), func(t *testing.T) {
				var want []string
				if !test.equal {
					want = []string{path}
				}
				a := jsonWithLaterField(t, path, test.a, "1Gi")
				for _, memory := range spellingsOf1Gi {
					wantDifference(t, a, jsonWithLaterField(t, path, test.b, memory), want)
				}
			})
		}
	}
}

func TestAnUnknownFieldBelongsToItsContainer(t *testing.T) {
	with := func(containers string) *Template {
		return templateFromJSON(t, `{"metadata":{"name":"a"},"spec":{"template":{"spec":{"containers":[`+containers+`]}}}}`)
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
		return templateFromJSON(t, `{"metadata":{"name":"a"},"spec":{"template":{"metadata":{"labels":{"a":"b"}`+members+`}}}}`).digest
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

// protobufWithField returns a template with an encoded field added to the message at a path of field numbers.
func protobufWithField(t *testing.T, path []int, field []byte, memory string) *Template {
	t.Helper()
	limits := corev1.ResourceList{"memory": resource.MustParse(memory)}
	rs := appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Name: "a"}}
	rs.Spec.Template.Spec = corev1.PodSpec{
		Volumes:    []corev1.Volume{{Name: "v"}},
		Containers: []corev1.Container{{Name: "a"}, {Name: "b", Resources: corev1.ResourceRequirements{Limits: limits}}},
	}
	data, err := rs.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	pathToTemplate := []int{2, 3}
	return templateFromProtobuf(t, splice(data, slices.Concat(pathToTemplate, path), field))
}

func TestUnknownProtobufFieldsCount(t *testing.T) {
	number := func(n uint64) []byte {
		return protowire.AppendVarint(protowire.AppendTag(nil, 900, protowire.VarintType), n)
	}
	word := protowire.AppendString(protowire.AppendTag(nil, 900, protowire.BytesType), "x")
	fields := [][]byte{nil, number(0), number(1), word}
	for name, path := range map[string][]int{
		"#900":                           {},
		"metadata.#900":                  {1},
		"spec.#900":                      {2},
		"spec.containers.#900":           {2, 2},
		"spec.containers.resources.#900": {2, 2, 8},
		"spec.volumes.#900":              {2, 1, 2},
	} {
		for _, fieldOfA := range fields {
			for _, fieldOfB := range fields {
				t.Run(fmt.Sprintf("%s: %x and %x", name, fieldOfA, fieldOfB), func(t *testing.T) {
					var want []string
					if !slices.Equal(fieldOfA, fieldOfB) {
						want = []string{name}
					}
					a := protobufWithField(t, path, fieldOfA, "1Gi")
					for _, memory := range spellingsOf1Gi {
						wantDifference(t, a, protobufWithField(t, path, fieldOfB, memory), want)
					}
				})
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
	for _, template := range []*Template{templateFromJSON(t, string(asJSON)), templateFromProtobuf(t, asProtobuf)} {
		if unknown := template.unknownFields(); template.Decode() == nil || len(unknown) > 0 {
			t.Errorf("protobuf %t: it cannot be decoded, or has the unknown fields %v", template.protobuf, unknown)
		}
	}
}

// BenchmarkDecodeReplicaSet is the cost of most of a fleet's objects.
func BenchmarkDecodeReplicaSet(b *testing.B) {
	byEncoding := map[string][]Encoded{}
	for _, object := range captured(b, incident) {
		if object.json.Kind == ReplicaSet.Name {
			byEncoding["JSON"] = append(byEncoding["JSON"], object.json)
			byEncoding["protobuf"] = append(byEncoding["protobuf"], object.protobuf)
		}
	}
	for _, encoding := range []string{"JSON", "protobuf"} {
		replicaSets := byEncoding[encoding]
		b.Run(encoding, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if _, err := Decode(replicaSets[i%len(replicaSets)]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
