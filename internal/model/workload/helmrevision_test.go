package workload

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

const helmManifest = `---
# Source: shop/templates/all.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec: {replicas: 3}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 9}
---
apiVersion: servicescale.dev/v1alpha1
kind: ServiceScale
metadata: {name: web}
spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, intents: {steady: {replicas: 3}}}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: web}
spec: {scaleTargetRef: {name: web}, minReplicaCount: 1}
`

func recordOf(t *testing.T, manifest, description string, template []byte) []byte {
	t.Helper()
	quoted, err := json.Marshal([]string{manifest, description})
	var parts []json.RawMessage
	if err := errors.Join(err, json.Unmarshal(quoted, &parts)); err != nil {
		t.Fatal(err)
	}
	return fmt.Appendf(nil, `{"manifest":%s,"info":{"description":%s},"chart":{"templates":[{"name":"templates/all.yaml","data":%q}]}}`,
		parts[0], parts[1], base64.StdEncoding.EncodeToString(template))
}

func packed(t *testing.T, record []byte) []byte {
	t.Helper()
	var zipped bytes.Buffer
	w, _ := gzip.NewWriterLevel(&zipped, gzip.BestSpeed) // The level is valid.
	_, err := w.Write(record)
	if errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return base64.StdEncoding.AppendEncode(nil, zipped.Bytes())
}

// revisionOf must succeed whatever the record holds: an error might quote a secret.
func revisionOf(t *testing.T, release []byte) *HelmRevision {
	t.Helper()
	secret := corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "sh.helm.release.v1.shop.v2", Labels: map[string]string{"name": "shop", "version": "2"}},
		Type:       HelmSecretType, Data: map[string][]byte{"release": release},
	}
	data, _ := secret.Marshal()
	object, err := Decode(Encoded{APIVersion: "v1", Kind: "Secret", Data: data, Protobuf: true})
	revision, ok := object.(*HelmRevision)
	if err != nil || !ok || revision.Number != 2 {
		t.Fatalf("got %v, %v", object, err)
	}
	return revision
}

func TestAHelmRecordIsReadOnlyUpToItsLimit(t *testing.T) {
	for padding, want := range map[int]int{maxHelmRecord / 64: 1, maxHelmRecord: 0} {
		record := append([]byte(strings.Repeat(" ", padding)), recordOf(t, helmManifest, "", nil)...)
		if got := revisionOf(t, packed(t, record)).Workloads; len(got) != want {
			t.Errorf("after %d bytes: got %d workloads, want %d", padding, len(got), want)
		}
	}
}

func TestTheCountInAHelmRecord(t *testing.T) {
	for spec, want := range map[string]*int32{
		"{replicas: 3}":    new(int32(3)),
		"{replicas: 0}":    new(int32(0)),
		"{replicas: null}": new(int32(1)),
		"\n  replicas:":    new(int32(1)),
		"{paused: true}":   nil,
	} {
		manifest := strings.Replace(helmManifest, "{replicas: 3}", spec, 1)
		revision := revisionOf(t, packed(t, recordOf(t, manifest, "", nil)))
		rendered, found := revision.Workloads[Deployment.Ref("shop", "web")]
		if !found || !ptr.Equal(rendered.Replicas, want) {
			t.Errorf("spec %q: got %v, want %v", spec, ptr.Deref(rendered.Replicas, -1), ptr.Deref(want, -1))
		}
	}
}

func TestTheBoundsInAHelmRecord(t *testing.T) {
	for _, version := range []string{"autoscaling/v1", "autoscaling/v2"} {
		manifest := strings.Replace(helmManifest, "autoscaling/v2", version, 1)
		revision := revisionOf(t, packed(t, recordOf(t, manifest, "", nil)))
		for ref, want := range map[Ref]Bounds{
			HPAKind.Ref("shop", "web"):          {Max: new(int32(9))},
			ScaledObjectKind.Ref("shop", "web"): {Min: new(int32(1))},
		} {
			if got, isRendered := revision.Bounds(ref); !isRendered || !got.Equal(want) {
				t.Errorf("%s with %s: got %+v, want %+v", ref, version, got, want)
			}
		}
		if _, isRendered := revision.Bounds(HPAKind.Ref("shop", "api")); isRendered {
			t.Error("got bounds for an HPA that the revision lacks")
		}
	}
}

// A fuzzer cannot get through gzip or JSON's quoting, so each layer has an input of its own.
func FuzzHelmRevision(f *testing.F) {
	const conflict = `conflict occurred while applying object shop/web apps/v1, Kind=Deployment: Apply failed with 1 conflict: conflict with "kubectl": .spec.replicas`
	f.Add(helmManifest, conflict, []byte(`{{ lookup "apps/v1" "Deployment" "shop" "web" }}`), []byte(`{"manifest":"kind: Deployment","info":{"last_deployed":""}}`))
	f.Fuzz(func(t *testing.T, manifest, description string, template, raw []byte) {
		for _, release := range [][]byte{packed(t, recordOf(t, manifest, description, template)), packed(t, raw), raw} {
			revision := revisionOf(t, release)
			for ref, rendered := range revision.Workloads {
				isNegative := rendered.Replicas != nil && *rendered.Replicas < 0
				if !IsKnownWorkloadKind(ref) || ref.Namespace == "" || isNegative {
					t.Errorf("read %v as a workload, with %+v", ref, rendered)
				}
			}
			for ref, object := range revision.Related {
				if object.Metadata().Kind != ref.Kind {
					t.Errorf("%v is kept as %v", object.Metadata().Ref, ref)
				}
			}
		}
	})
}
