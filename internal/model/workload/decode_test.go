package workload

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// captured returns the objects of the captures, each as JSON and as protobuf.
func captured(t testing.TB, pattern string) (pairs [][2]Encoded) {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	paths, err := filepath.Glob(pattern)
	check(err)
	items := []json.RawMessage{json.RawMessage(`{"apiVersion":"v1","kind":"ReplicationController","metadata":{"name":"a"},` +
		`"spec":{"replicas":0,"selector":{"a":"b"},"template":{"metadata":{"labels":{"a":"b"}},"spec":{"containers":[{"name":"c"}]}}}}`)}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		check(err)
		for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(data)); ; {
			var list struct{ Items []json.RawMessage }
			err := decoder.Decode(&list)
			if errors.Is(err, io.EOF) {
				break
			}
			check(err)
			items = append(items, list.Items...)
		}
	}
	for _, item := range items {
		object, kind, err := scheme.Codecs.UniversalDeserializer().Decode(item, nil, nil)
		if err != nil || KindOf(Ref{Group: kind.Group, Kind: kind.Kind}) == nil {
			continue
		}
		message, err := object.(interface{ Marshal() ([]byte, error) }).Marshal()
		check(err)
		apiVersion := kind.GroupVersion().String()
		pairs = append(pairs, [2]Encoded{
			{APIVersion: apiVersion, Kind: kind.Kind, Data: item},
			{APIVersion: apiVersion, Kind: kind.Kind, Data: message, Protobuf: true},
		})
	}
	return pairs
}

const incident = "../../../examples/incident.yaml"

func TestProtobufAndJSONGiveEqualSummaries(t *testing.T) {
	decoded := cmp.Transformer("Decode", func(t Template) *corev1.PodTemplateSpec { return t.Decode() })
	kinds := map[string]bool{}
	for _, pair := range append(captured(t, incident), captured(t, "../../../testdata/cases/*/*/objects.yaml")...) {
		fromJSON, jsonErr := Decode(pair[0])
		fromProtobuf, protobufErr := Decode(pair[1])
		if err := errors.Join(jsonErr, protobufErr); err != nil {
			t.Fatal(err)
		}
		// A summary must not refer to its buffer, which the next page overwrites.
		clear(pair[0].Data)
		clear(pair[1].Data)
		if diff := cmp.Diff(fromJSON, fromProtobuf, decoded, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-JSON +protobuf):\n%s", fromJSON.Metadata().Ref, diff)
		}
		kinds[pair[0].Kind] = true
	}
	if len(kinds) < 7 {
		t.Errorf("want every built-in kind, got %v", kinds)
	}
}

func decodeWorkload(t *testing.T, apiVersion, kind, data string) *Workload {
	t.Helper()
	object, err := Decode(Encoded{APIVersion: apiVersion, Kind: kind, Data: []byte(data)})
	if err != nil {
		t.Fatal(err)
	}
	return object.(*Workload)
}

func TestTemplatesCompareByMeaning(t *testing.T) {
	with := func(labels, memory string) *Template {
		return &decodeWorkload(t, "apps/v1", "ReplicaSet", `{"metadata":{"name":"a"},"spec":{"template":{"metadata":{"labels":{`+labels+
			`}},"spec":{"containers":[{"resources":{"limits":{"memory":"`+memory+`"}}}]}}}}`).Template
	}
	base := with(`"a":"b"`, "1Gi")
	if !base.Equal(with(`"a":"b","pod-template-hash":"x"`, "1073741824")) || base.Equal(with(`"a":"c"`, "1Gi")) || base.Equal(with(`"a":"b"`, "2Gi")) {
		t.Error("want templates equal but for their hash label and spelling, and no others")
	}
}

func TestARolloutsGenerationIsAString(t *testing.T) {
	for observed, want := range map[string]bool{`"3"`: true, `"2"`: false, `"5d9c7b"`: false, `3`: true} {
		w := decodeWorkload(t, "argoproj.io/v1alpha1", "Rollout", `{"metadata":{"name":"a","generation":3},"status":{"observedGeneration":`+observed+`}}`)
		if w.Observed != want {
			t.Errorf("observedGeneration %s: Observed is %t", observed, w.Observed)
		}
	}
}

func TestErrorsNameTheField(t *testing.T) {
	for data, want := range map[string]string{
		`{"metadata":{"name":"a"},"spec":{"replicas":"3"}}`:        "spec.replicas must be a whole number",
		`{"metadata":{"name":"a"},"spec":{"replicas":3000000000}}`: "spec.replicas must be a whole number",
		`{"metadata":{"name":"a","labels":{"tier":1}}}`:            "metadata.labels.tier must be text",
		`{"spec":{}}`: "has no metadata.name",
	} {
		if _, err := Decode(Encoded{APIVersion: "apps/v1", Kind: "Deployment", Data: []byte(data)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", data, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	seen := map[string]bool{}
	for _, pair := range captured(f, incident) {
		if kind := pair[0].Kind; !seen[kind] {
			seen[kind] = true
			f.Add(pair[0].Data, false)
			f.Add(pair[1].Data, true)
		}
	}
	kinds := append(append(Kinds(), RelatedKinds()...), PodKind, EventKind, &Kind{Name: "Other", Versions: []string{"v1"}})
	f.Fuzz(func(t *testing.T, data []byte, protobuf bool) {
		for _, kind := range kinds {
			object, err := Decode(Encoded{APIVersion: kind.APIVersion(kind.Versions[0]), Kind: kind.Name, Data: data, Protobuf: protobuf})
			if err != nil {
				continue
			}
			if meta := object.Metadata(); meta.Name == "" || !meta.Is(kind) {
				t.Errorf("a %s was read as %+v", kind.Name, meta.Ref)
			}
			if w, ok := object.(*Workload); ok {
				w.Selector()
				w.Template.Images()
				w.Template.unknownFields()
			}
		}
	})
}

// The oracle is the API server's own reader of these entries.
func FuzzManagedFields(f *testing.F) {
	for _, seed := range []string{`{"f:spec":{"f:replicas":{}}}`, `{"f:status":{"f:replicas":{}}}`, `{"f:spec":{"f:template":{"f:replicas":{}}}}`, `{"f:spec":[`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		claimed := func(raw []byte) bool {
			fields := &metav1.FieldsV1{}
			fields.SetRawBytes(raw)
			return len(newOwnership(&metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{{FieldsV1: fields}}}).FieldOwners) > 0
		}
		claimed(data)
		var set fieldpath.Set
		if !json.Valid(data) || set.FromJSON(bytes.NewReader(data)) != nil {
			return
		}
		stored, err := set.ToJSON()
		// replicas is a number, so no server stores fields beneath it.
		replicas := fieldpath.MakePathOrDie("spec", "replicas")
		if err != nil || !json.Valid(stored) || !set.WithPrefix(replicas[0]).WithPrefix(replicas[1]).Empty() {
			return
		}
		if got, want := claimed(stored), set.Has(replicas); got != want {
			t.Errorf("%s owns replicas: got %t, want %t", stored, got, want)
		}
	})
}

func FuzzAnnotations(f *testing.F) {
	for _, seed := range []string{"7", "07", "-1", "2147483648", `{"spec":{"replicas":3}}`, `{"spec":{"replicas":"3"}}`, `[{"type":"ScalingActive"}]`} {
		f.Add(seed)
	}
	digits := regexp.MustCompile(`^[0-9]+$`)
	f.Fuzz(func(t *testing.T, value string) {
		want, err := strconv.ParseInt(value, 10, 32)
		if got, ok := ParseCount(value); ok != (err == nil && digits.MatchString(value)) || ok && int64(got) != want {
			t.Errorf("ParseCount(%q) = %d, %t", value, got, ok)
		}
		meta := metav1.ObjectMeta{Name: "a", Annotations: map[string]string{}}
		for _, key := range []string{
			corev1.LastAppliedConfigAnnotation, corev1.PodDeletionCost, DesiredAnnotation, MaxAnnotation,
			"downscaler/original-replicas", "autoscaling.alpha.kubernetes.io/conditions", "autoscaling.keda.sh/paused-replicas",
		} {
			meta.Annotations[key] = value
		}
		data, _ := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: meta})
		// Anyone can write an annotation, so none may make a list unreadable.
		for _, kind := range append(Kinds(), HPAKind, ScaledObjectKind, PodKind) {
			if _, err := Decode(Encoded{APIVersion: kind.APIVersion(kind.Versions[0]), Kind: kind.Name, Data: data}); err != nil {
				t.Errorf("%s: %v", kind.Name, err)
			}
		}
	})
}

func TestAMistypedKindIsNoCustomKind(t *testing.T) {
	for kind, isRefused := range map[string]bool{"deployment": true, "Deployment.": true, "Statefulset": true, "DaemonSet": false} {
		_, err := Decode(Encoded{APIVersion: "apps/v1", Kind: kind, Data: []byte(`{"metadata":{"name":"web"},"spec":{"replicas":1}}`)})
		if (err != nil) != isRefused {
			t.Errorf("%s: %v", kind, err)
		}
	}
}
