package workload

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"
)

// decodeAs decodes an object from JSON, and fails the test unless that gives a T.
func decodeAs[T Object](t *testing.T, kind *Kind, data string) T {
	t.Helper()
	object, err := Decode(encodedAs(kind, []byte(data)))
	typed, ok := object.(T)
	if !ok {
		t.Fatalf("got %T and the error %v", object, err)
	}
	return typed
}

func encodedAs(kind *Kind, data []byte) Encoded {
	return Encoded{APIVersion: kind.APIVersion(kind.Versions[0]), Kind: kind.Name, Data: data}
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// bothEncodings is one object as JSON and as protobuf.
type bothEncodings struct{ json, protobuf Encoded }

const incident = "../../../examples/incident.yaml"

// replicationController is of the one built-in kind that no capture has.
const replicationController = `{"apiVersion":"v1","kind":"ReplicationController","metadata":{"name":"a"},
	"spec":{"replicas":0,"selector":{"a":"b"},"template":{"metadata":{"labels":{"a":"b"}},"spec":{"containers":[{"name":"c"}]}}}}`

// captured returns the objects of known, built-in kinds in the files that match a pattern, and a ReplicationController.
func captured(t testing.TB, pattern string) []bothEncodings {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	items := []json.RawMessage{json.RawMessage(replicationController)}
	for _, path := range paths {
		items = append(items, itemsOfLists(t, path)...)
	}
	var objects []bothEncodings
	for _, item := range items {
		object, kind, err := scheme.Codecs.UniversalDeserializer().Decode(item, nil, nil)
		if err != nil || KindOf(Ref{Group: kind.Group, Kind: kind.Kind}) == nil {
			continue
		}
		message, err := object.(interface{ Marshal() ([]byte, error) }).Marshal()
		if err != nil {
			t.Fatal(err)
		}
		apiVersion := kind.GroupVersion().String()
		objects = append(objects, bothEncodings{
			json:     Encoded{APIVersion: apiVersion, Kind: kind.Kind, Data: item},
			protobuf: Encoded{APIVersion: apiVersion, Kind: kind.Kind, Data: message, Protobuf: true},
		})
	}
	return objects
}

// itemsOfLists returns, as JSON, the items of each List in a YAML file.
func itemsOfLists(t testing.TB, path string) []json.RawMessage {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(data))
	var items []json.RawMessage
	for {
		var list struct{ Items []json.RawMessage }
		err := decoder.Decode(&list)
		if errors.Is(err, io.EOF) {
			return items
		}
		if err != nil {
			t.Fatal(err)
		}
		items = append(items, list.Items...)
	}
}

func TestProtobufAndJSONGiveEqualSummaries(t *testing.T) {
	decoded := cmp.Transformer("Decode", func(t Template) *corev1.PodTemplateSpec { return t.Decode() })
	kinds := map[string]bool{}
	for _, object := range append(captured(t, incident), captured(t, "../../../testdata/cases/*/*/objects.yaml")...) {
		fromJSON, jsonErr := Decode(object.json)
		fromProtobuf, protobufErr := Decode(object.protobuf)
		if err := errors.Join(jsonErr, protobufErr); err != nil {
			t.Fatal(err)
		}
		// A summary must not refer to its buffer, which the next page overwrites.
		clear(object.json.Data)
		clear(object.protobuf.Data)
		if diff := cmp.Diff(fromJSON, fromProtobuf, decoded, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-JSON +protobuf):\n%s", fromJSON.Metadata().Ref, diff)
		}
		kinds[object.json.Kind] = true
	}
	if len(kinds) < 7 {
		t.Errorf("want every built-in kind, got %v", kinds)
	}
}

func TestErrorsNameTheField(t *testing.T) {
	for data, want := range map[string]string{
		`{"metadata":{"name":"a"},"spec":{"replicas":"3"}}`:        "spec.replicas must be a whole number",
		`{"metadata":{"name":"a"},"spec":{"replicas":3000000000}}`: "spec.replicas must be a whole number",
		`{"metadata":{"name":"a","labels":{"tier":1}}}`:            "metadata.labels.tier must be text",
		`{"spec":{}}`: "has no metadata.name",
	} {
		_, err := Decode(encodedAs(Deployment, []byte(data)))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", data, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	seen := map[string]bool{}
	for _, object := range captured(f, incident) {
		if kind := object.json.Kind; !seen[kind] {
			seen[kind] = true
			f.Add(object.json.Data, false)
			f.Add(object.protobuf.Data, true)
		}
	}
	unknownKind := &Kind{Name: "Other", Versions: []string{"v1"}}
	kinds := slices.Concat(Kinds(), RelatedKinds(), []*Kind{PodKind, EventKind, unknownKind})
	f.Fuzz(func(t *testing.T, data []byte, protobuf bool) {
		for _, kind := range kinds {
			in := encodedAs(kind, data)
			in.Protobuf = protobuf
			object, err := Decode(in)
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

func FuzzAnnotations(f *testing.F) {
	for _, seed := range []string{"7", "07", "-1", "2147483648", `{"spec":{"replicas":3}}`, `{"spec":{"replicas":"3"}}`, `[{"type":"ScalingActive"}]`} {
		f.Add(seed)
	}
	digits := regexp.MustCompile(`^[0-9]+$`)
	f.Fuzz(func(t *testing.T, value string) {
		want, err := strconv.ParseInt(value, 10, 32)
		isCount := err == nil && digits.MatchString(value)
		got, ok := ParseCount(value)
		if ok != isCount || (ok && int64(got) != want) {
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
			if _, err := Decode(encodedAs(kind, data)); err != nil {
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
