package bounds

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func decode[T workload.Object](t failer, apiVersion, kind, text string) T {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatalf("%v", err)
	}
	object, err := workload.Decode(workload.Encoded{APIVersion: apiVersion, Kind: kind, Data: data, DefaultNamespace: "shop"})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return object.(T)
}

func hpa(t failer, spec string) *workload.Autoscaler {
	return decode[*workload.Autoscaler](t, "autoscaling/v2", "HorizontalPodAutoscaler",
		"{metadata: {name: web}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, "+spec+"}}")
}

func scaledObject(t failer, annotations, spec string) *workload.Autoscaler {
	return decode[*workload.Autoscaler](t, "keda.sh/v1alpha1", "ScaledObject",
		"{metadata: {name: web, annotations: {"+annotations+"}}, spec: {scaleTargetRef: {name: web}, "+spec+"}}")
}

// serviceScaleWith returns the ServiceScale of deployment/web. The intents are in YAML's flow style.
func serviceScaleWith(t failer, intents string) *workload.ServiceScale {
	return decode[*workload.ServiceScale](t, v1alpha1.APIVersion, v1alpha1.Kind,
		"{metadata: {name: web, uid: s}, spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, intents: {"+intents+"}}}")
}

// viewOf holds a ServiceScale, its workload at the live count, and the other objects. No kind counts as listed.
func viewOf(serviceScale *workload.ServiceScale, live int32, others ...workload.Object) *inventory.Inventory {
	view := inventory.New(inventory.Origin{Live: true}, time.Unix(2e9, 0))
	view.Put(serviceScale, &workload.Workload{Meta: workload.Meta{Ref: serviceScale.Target()}, Replicas: live})
	view.Put(others...)
	return view
}

func decide(t failer, a *workload.Autoscaler, live int32, intents string, others ...workload.Object) Decision {
	serviceScale := serviceScaleWith(t, intents)
	view := viewOf(serviceScale, live, a)
	view.Put(others...)
	return Decide(view, serviceScale, view.Now())
}

func TestBoundsAndCount(t *testing.T) {
	plain := hpa(t, "minReplicas: 3, maxReplicas: 30")
	idles := scaledObject(t, "", "idleReplicaCount: 0, minReplicaCount: 2, maxReplicaCount: 9")
	for name, c := range map[string]struct {
		autoscaler *workload.Autoscaler
		live       int32
		intents    string
		want       string
	}{
		"no intent":                    {plain, 12, "", "3 to 30, 12"},
		"no intent, and out of bounds": {plain, 50, "", "3 to 30, 50"},
		"a floor":                      {plain, 5, "a: {atLeast: 8}", "8 to 30, 8"},
		"above a floor":                {plain, 12, "a: {atLeast: 8}", "8 to 30, 12"},
		"a floor above the maximum":    {plain, 12, "a: {atLeast: 40}", "40 to 40, 40"},
		"a cap below the minimum":      {plain, 12, "a: {atMost: 2}", "2 to 2, 2"},
		"a cap above the maximum":      {plain, 50, "a: {atMost: 40}", "3 to 30, 30"},
		"a pin":                        {plain, 12, "a: {replicas: 20, priority: 1000}, b: {atLeast: 25}", "20 to 20, 20"},
		"a baseline":                   {plain, 12, "a: {replicas: 5}, b: {percent: 200}", "10 to 30, 12"},
		"a stop":                       {plain, 12, "a: {atMost: 0}", "0 to 0, 0"},
		"an expired intent":            {plain, 12, "a: {atMost: 0, expiresAt: '2020-01-01T00:00:00Z'}", "3 to 30, 12"},
		"a stored autoscaler intent":   {plain, 12, "autoscaler: {replicas: 25}", "3 to 30, 12"},
		"a cap on someone's 0":         {plain, 0, "a: {atMost: 10}", "3 to 10, 0"},
		"a maximum that is no limit":   {hpa(t, "maxReplicas: 2147483647"), 1, "a: {atLeast: 2}", "2 to 2147483647, 2"},
		"KEDA's defaults":              {scaledObject(t, "", ""), 0, "a: {atMost: 5}", "0 to 5, 0"},
		"idle under a cap":             {idles, 0, "a: {atMost: 5}", "2 to 5, 0"},
		"idle under a floor":           {idles, 0, "a: {atLeast: 1}", "2 to 9, 2, idle lifted"},
		"paused where it is":           {scaledObject(t, "autoscaling.keda.sh/paused: 'true'", "minReplicaCount: 4"), 1, "a: {atMost: 5}", "4 to 5, 1"},
		"paused at 0 under a cap":      {scaledObject(t, "autoscaling.keda.sh/paused-replicas: '0'", "minReplicaCount: 4"), 0, "a: {atMost: 5}", "4 to 5, 0"},
	} {
		d := decide(t, c.autoscaler, c.live, c.intents)
		got := fmt.Sprintf("%s, %d", d.BoundsPlan.Wanted, d.Resolution.Count)
		if d.BoundsPlan.LiftsIdle() {
			got += ", idle lifted"
		}
		if got != c.want || d.Resolution.Err != nil {
			t.Errorf("%s: got %s (%v), want %s", name, got, d.Resolution.Err, c.want)
		}
	}
}

// patched returns the autoscaler as a write leaves it, apart from its managedFields.
func patched(w *Write) *workload.Autoscaler {
	a := *w.BoundsObject
	a.Annotations = maps.Collect(maps.All(a.Annotations))
	for key, value := range w.Annotations() {
		delete(a.Annotations, key)
		if value != nil {
			a.Annotations[key] = *value
		}
	}
	a.KEDA.PausedAt = nil
	if pausedAt, isPaused := workload.ParseCount(a.Annotations[workload.PausedReplicasAnnotation]); isPaused {
		a.KEDA.PausedAt = &pausedAt
	}
	if w.Record != nil {
		a.Bounds = w.Record.Written
	}
	return &a
}

// hasValidBounds reports whether the API server, or KEDA, would accept the autoscaler's bounds.
func hasValidBounds(a *workload.Autoscaler) bool {
	r := rangeOf(a, a.Bounds)
	if a.Is(workload.HPAKind) && r.Min < 1 {
		return false
	}
	if a.Bounds.Idle != nil && *a.Bounds.Idle >= r.Min {
		return false
	}
	return r.Min <= r.Max && r.Max >= 1
}

func TestOwnBoundsComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		counts := rapid.Int32Range(1, 12)
		minimum := counts.Draw(t, "minimum")
		maximum := minimum + counts.Draw(t, "room") - 1
		a := rapid.SampledFrom([]*workload.Autoscaler{
			hpa(t, fmt.Sprintf("minReplicas: %d, maxReplicas: %d", minimum, maximum)),
			scaledObject(t, "", fmt.Sprintf("maxReplicaCount: %d", maximum)),
			scaledObject(t, "", fmt.Sprintf("idleReplicaCount: %d, minReplicaCount: %d", minimum-1, minimum)),
		}).Draw(t, "autoscaler")
		own, live := a.Bounds, minimum
		// reconcile is killed after this many of its three writes.
		reconcile := func(intents string, writes int) {
			d := decide(t, a, live, intents)
			if w := d.BoundsPlan.Start(); w != nil && writes > 0 {
				a = patched(w)
			}
			if !hasValidBounds(a) {
				t.Fatalf("no autoscaler takes %+v", a.Annotations)
			}
			if writes > 1 {
				live = d.Resolution.Count
			}
			if writes > 2 {
				if w := decide(t, a, live, intents).BoundsPlan.Finish(); w != nil {
					a = patched(w)
				}
				d = decide(t, a, live, intents)
				if d.BoundsPlan.Start() != nil || d.BoundsPlan.Finish() != nil || d.Resolution.Count != live {
					t.Fatalf("it has not settled at %d with %v", live, a.Annotations)
				}
			}
		}
		for range rapid.IntRange(1, 6).Draw(t, "edits") {
			verb := rapid.SampledFrom([]string{"atLeast", "atMost", "priority: 9, replicas"}).Draw(t, "verb")
			reconcile(fmt.Sprintf("a: {%s: %d}", verb, rapid.Int32Range(0, 30).Draw(t, "number")), rapid.IntRange(0, 3).Draw(t, "writes"))
		}
		reconcile("", 3)
		isHPALeftOff := a.Is(workload.HPAKind) && live == 0
		if !a.Bounds.Equal(own) || len(a.Annotations) > 0 || isHPALeftOff {
			t.Fatalf("it ends at %d, with the bounds %s and %v", live, rangeOf(a, a.Bounds), a.Annotations)
		}
	})
}

func TestAChangedBoundIsTheNewOwnBound(t *testing.T) {
	moved := patched(decide(t, hpa(t, "minReplicas: 3, maxReplicas: 30"), 5, "a: {atLeast: 40}").BoundsPlan.Start())
	for _, c := range []struct{ changed, want Range }{
		{Range{40, 40}, Range{3, 30}},
		{Range{5, 40}, Range{5, 30}},
		{Range{40, 50}, Range{3, 50}},
		{Range{35, 40}, Range{35, 35}},
		{Range{1, 2}, Range{1, 2}},
	} {
		changed := *moved
		changed.Bounds = workload.Bounds{Min: &c.changed.Min, Max: &c.changed.Max}
		if got := OwnRange(noRecords, &changed); got != c.want {
			t.Errorf("after a change to %s its own bounds are %s, want %s", c.changed, got, c.want)
		}
	}
}

// owning returns an entry of managedFields. A field with a slash is an annotation, and any other is of the spec.
func owning(manager string, fields ...string) metav1.ManagedFieldsEntry {
	var spec, annotations []string
	for _, field := range fields {
		key := `"f:` + field + `":{}`
		if strings.Contains(field, "/") {
			annotations = append(annotations, key)
		} else {
			spec = append(spec, key)
		}
	}
	raw := fmt.Sprintf(`{"f:metadata":{"f:annotations":{%s}},"f:spec":{%s}}`, strings.Join(annotations, ","), strings.Join(spec, ","))
	return metav1.ManagedFieldsEntry{Manager: manager, FieldsV1: metav1.NewFieldsV1(raw)}
}

func TestWhosePauseItIs(t *testing.T) {
	const pause, stop = workload.PausedReplicasAnnotation, "a: {atMost: 0}"
	for name, c := range map[string]struct {
		other  metav1.ManagedFieldsEntry
		theirs bool
	}{
		"applied by nobody else":   {owning("kubectl", "maxReplicaCount"), false},
		"applied from a manifest":  {owning("kubectl", pause), true},
		"kept by Flux":             {owning("kustomize-controller", pause), false},
		"kept by Argo CD":          {owning("argocd-controller", pause), false},
		"copied with all the rest": {owning("kubectl", pause, v1alpha1.BoundsAnnotation), false},
	} {
		paused := patched(decide(t, scaledObject(t, "", "maxReplicaCount: 9"), 3, stop).BoundsPlan.Start())
		paused.ManagedFields = workload.ManagedFields{owning(v1alpha1.FieldManager, pause, v1alpha1.BoundsAnnotation), c.other}
		if theirs := decide(t, paused, 0, "").BoundsPlan.PausedByOther() != nil; theirs != c.theirs {
			t.Errorf("%s: that it is someone else's is %t", name, theirs)
		}
	}
}

func TestTheCountThatEndsAPause(t *testing.T) {
	for name, c := range map[string]struct {
		spec       string
		from, want int32
	}{
		"it ran":                     {"maxReplicaCount: 9", 5, 5},
		"it ran above a minimum":     {"minReplicaCount: 2", 5, 5},
		"it ran, and may idle":       {"idleReplicaCount: 0, minReplicaCount: 2", 5, 5},
		"it was at its minimum of 0": {"maxReplicaCount: 9", 0, 0},
		"it was idle":                {"idleReplicaCount: 0, minReplicaCount: 2", 0, 0},
	} {
		paused := patched(decide(t, scaledObject(t, "", c.spec), c.from, "a: {atMost: 0}").BoundsPlan.Start())
		if got := decide(t, paused, 0, "").Resolution.Count; got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestWhatKEDAIdlesAfterAPauseIsNotStartedAgain(t *testing.T) {
	paused := patched(decide(t, scaledObject(t, "", "maxReplicaCount: 9"), 5, "a: {atMost: 0}").BoundsPlan.Start())
	unpaused := patched(decide(t, paused, 0, "").BoundsPlan.Start())
	kedasHPA := hpa(t, "minReplicas: 1, maxReplicas: 9")
	kedasHPA.ScaledObject = unpaused.Name
	for active, want := range map[bool]int32{true: 5, false: 0} {
		unpaused.KEDA.Active = &active
		if got := decide(t, unpaused, 0, "", kedasHPA).Resolution.Count; got != want {
			t.Errorf("with Active %t: got %d, want %d", active, got, want)
		}
	}
}

// noRecords is a view without Helm releases or GitOps objects, which only a held autoscaler needs.
var noRecords = inventory.New(inventory.Origin{Live: true}, time.Unix(2e9, 0))
