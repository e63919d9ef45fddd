package plan

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

var errForbidden = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("denied"))

// world is deployment/web in sync with its ServiceScale: generation 2 gave 4,
// and that was written and reported. Each case changes what it is about.
type world struct {
	target       *workload.Workload
	replicaSets  []*workload.Workload
	serviceScale *workload.ServiceScale
	others       []workload.Object
	opts         Options
}

func decode[T workload.Object](t *testing.T, apiVersion, kind, text string) T {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	object, err := workload.Decode(workload.Encoded{APIVersion: apiVersion, Kind: kind, Data: data, DefaultNamespace: "shop"})
	if err != nil {
		t.Fatal(err)
	}
	return object.(T)
}

// replicaSet is settled at its size. The Deployment's own image is v1.
func replicaSet(t *testing.T, image string, size, ready, desired int) *workload.Workload {
	t.Helper()
	return decode[*workload.Workload](t, "apps/v1", "ReplicaSet", fmt.Sprintf(`
metadata:
  name: web-%s
  annotations: {deployment.kubernetes.io/desired-replicas: "%d"}
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: d, controller: true}]
spec: {replicas: %d, template: {spec: {containers: [{name: app, image: %[1]s}]}}}
status: {replicas: %[3]d, readyReplicas: %d, availableReplicas: %[4]d}`, image, desired, size, ready))
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{
		target: decode[*workload.Workload](t, "apps/v1", "Deployment", `
metadata:
  name: web
  uid: d
  labels: {servicescale.dev/guarded: d}
  annotations: {servicescale.dev/generation: s/2, servicescale.dev/replicas: "4"}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  template: {spec: {containers: [{name: app, image: v1}]}}
status: {replicas: 4, readyReplicas: 4}`),
		replicaSets: []*workload.Workload{replicaSet(t, "v1", 4, 4, 4)},
		serviceScale: decode[*workload.ServiceScale](t, v1alpha1.APIVersion, v1alpha1.Kind, `
metadata:
  name: web
  uid: s
  generation: 2
  creationTimestamp: "2029-01-01T00:00:00Z"
  labels: {servicescale.dev/guarded: s}
  annotations: {servicescale.dev/target-uid: d}
spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, intents: {steady: {replicas: 4}}}`),
	}
	w.report()
	return w
}

func (w *world) plan() *Plan { return New(w.view(), w.serviceScale, w.opts) }

// view holds the world's objects, with every kind read.
func (w *world) view() *inventory.Inventory {
	view := inventory.New(inventory.Origin{Live: true}, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	for _, kind := range workload.Kinds() {
		view.MarkRead(kind)
	}
	if w.target != nil {
		view.Put(w.target)
	}
	for _, rs := range w.replicaSets {
		view.Put(rs)
	}
	view.Put(w.others...)
	if w.serviceScale != nil {
		view.Put(w.serviceScale)
	}
	return view
}

// report stores the status that a reconcile would.
func (w *world) report() {
	p := w.plan()
	w.serviceScale.Status = p.Status(p.Progress())
}

// want makes a new generation that gives n.
func (w *world) want(n int32) {
	w.serviceScale.Generation++
	w.serviceScale.Spec.Intents["steady"] = v1alpha1.Intent{Replicas: &n}
}

// setIntents replaces all intents with these, in YAML's flow style.
func (w *world) setIntents(t *testing.T, intents string) {
	t.Helper()
	w.serviceScale.Spec.Intents = nil
	if err := yaml.UnmarshalStrict([]byte("{"+intents+"}"), &w.serviceScale.Spec.Intents); err != nil {
		t.Fatal(err)
	}
}

// write stores the count and the marks that a reconcile would.
func (w *world) write() {
	p := w.plan()
	marks := p.Marks()
	w.target.Replicas = p.Count()
	w.target.Annotations = marks
}

// stamp replaces the workload's annotations with the reconciler's generation and count.
func (w *world) stamp(generation, replicas string) {
	w.target.Annotations = map[string]string{v1alpha1.GenerationAnnotation: generation, v1alpha1.ReplicasAnnotation: replicas}
}

func (w *world) becomeStatefulSet(whenScaled bool) {
	w.target.Kind = "StatefulSet"
	w.serviceScale.Spec.TargetRef.Kind = "StatefulSet"
	w.target.Strategy = nil
	w.replicaSets = nil
	w.target.Ordinals = &workload.Ordinals{}
	w.target.DeletesClaims = whenScaled
}

// What a StatefulSet does with the claims of the pods that go.
const (
	keepsClaims   = false
	deletesClaims = true
)

// Targets for an autoscaler's spec.
const (
	toWorkload     = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}"
	toStatefulSet  = "scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}"
	toServiceScale = "scaleTargetRef: {apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, name: web}"
)

// addHPA adds an HPA. Its annotations and spec are in YAML's flow style.
func (w *world) addHPA(t *testing.T, annotations, spec string) {
	t.Helper()
	text := fmt.Sprintf("{metadata: {name: hpa-%d, annotations: {%s}}, spec: {%s}}", len(w.others), annotations, spec)
	w.others = append(w.others, hpa(t, text))
}

// addScaledObject adds a ScaledObject. Its annotations and spec are in YAML's flow style.
func (w *world) addScaledObject(t *testing.T, annotations, spec string) {
	t.Helper()
	text := fmt.Sprintf("{metadata: {name: web, annotations: {%s}}, spec: {%s}}", annotations, spec)
	w.others = append(w.others, scaledObject(t, text))
}

// parseIntent reads one intent in YAML's flow style.
func parseIntent(t *testing.T, text string) v1alpha1.Intent {
	t.Helper()
	var in v1alpha1.Intent
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), &in); err != nil {
		t.Fatal(err)
	}
	return in
}

// blockerReason returns the reason of the plan's blocker, or "" if it has none.
func blockerReason(p *Plan) string {
	if p.Blocker == nil {
		return ""
	}
	return p.Blocker.Reason
}

// checkError fails the test unless err mentions want. An empty want stands for no error.
func checkError(t *testing.T, err error, want string) {
	t.Helper()
	switch {
	case want == "" && err != nil:
		t.Fatalf("got the error %q, want none", err)
	case want != "" && (err == nil || !strings.Contains(err.Error(), want)):
		t.Fatalf("got the error %v, want one that mentions %q", err, want)
	}
}
