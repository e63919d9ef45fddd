package override_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/decide/override"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

var (
	now = time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
	web = workload.Deployment.Ref("shop", "web")
)

// state is web and its ServiceScale, whose recorded steady is 3.
type state struct {
	// live is the count now, and written the count that a reconcile wrote for generation 2.
	live, written int
	// writer is the count's field manager; the reconciler's if it is empty.
	writer string
	// edits is how often the ServiceScale has been edited since that reconcile.
	edits int
	// intents and spec are entries of YAML maps.
	intents, spec string
	// heldFor is the intent that the hold's labels name.
	heldFor string
	// failback is the ServiceScale's annotation of that name.
	failback string
}

func (s state) load(t *testing.T) *inventory.Inventory {
	t.Helper()
	writer := s.writer
	if writer == "" {
		writer = "servicescale"
	}
	labels := ""
	if s.heldFor != "" {
		labels = `servicescale.dev/held: w, servicescale.dev/asked-replicas: "3", servicescale.dev/intent: ` + s.heldFor
	}
	dump := fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: shop
  name: web
  uid: w
  generation: 5
  labels: {%s}
  annotations: {servicescale.dev/generation: s/2, servicescale.dev/replicas: "%d"}
  managedFields:
  - manager: servicescale
    operation: Update
    time: "2026-12-25T08:00:00Z"
    fieldsV1: {f:metadata: {f:annotations: {f:servicescale.dev/generation: {}, f:servicescale.dev/replicas: {}}}}
  - {manager: %s, operation: Update, time: "2026-12-25T08:30:00Z", fieldsV1: {f:spec: {f:replicas: {}}}}
spec: {replicas: %d}
status: {observedGeneration: 5}
---
apiVersion: servicescale.dev/v1alpha1
kind: ServiceScale
metadata: {namespace: shop, name: web, uid: s, generation: %d, annotations: {servicescale.dev/failback: %q}}
spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, intents: {steady: {replicas: 3, recordedReplicas: 3}, %s}, %s}
status: {observedGeneration: 2, desiredReplicas: %[2]d}
`, labels, s.written, writer, s.live, 2+s.edits, s.failback, s.intents, s.spec)
	inv, err := snapshot.LoadFiles(t.Context(), []string{"-"}, strings.NewReader(dump), snapshot.Options{Now: now})
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

const (
	atNine        = `expiresAt: "2026-12-25T09:00:00Z"`
	atHalfPastTen = `expiresAt: "2026-12-25T10:30:00Z"`
)

func TestNothingThatHoldsAWorkloadIsLeftOut(t *testing.T) {
	for name, tc := range map[string]struct {
		state
		want      []string
		remainder string
	}{
		"only steady": {state: state{live: 3, written: 3}},
		"a pin over a percentage": {
			state: state{live: 20, written: 20, intents: "pin: {replicas: 20, priority: 1000}, sale: {percent: 200}"},
			want:  []string{"pin Active 20->6", "sale Overridden 20->20"},
		},
		"a person's larger count is kept": {
			state: state{live: 15, written: 10, writer: "kubectl-edit", intents: "sale: {atLeast: 10}"},
			want:  []string{"sale Active 15->15 OverwriteWithheld"},
		},
		"a deploy's count is the one to return to": {
			state: state{live: 6, written: 10, writer: "kubectl-client-side-apply", intents: "sale: {atLeast: 10}"},
			want:  []string{"sale Active 6->6"},
		},
		"suspended": {
			state: state{live: 5, written: 5, edits: 1, intents: "sale: {add: 2}", spec: "suspend: true"},
			want:  []string{"sale Active 5->3 Suspended"},
		},
		"expired and given back": {state: state{live: 3, written: 3, intents: "sale: {add: 2, " + atNine + "}"}},
		"expired and still in place": {
			state: state{live: 5, written: 5, intents: "sale: {add: 2, " + atNine + "}"},
			want:  []string{"sale Expired 5->3"},
		},
		"two expiries were missed": {
			state: state{live: 6, written: 6, intents: "a: {add: 1, " + atNine + "}, b: {add: 2, " + atHalfPastTen + "}"},
			want:  []string{"a Expired 6->3", "b Expired 6->3"},
		},
		"only the later expiry was missed": {
			state: state{live: 5, written: 5, intents: "a: {add: 1, " + atNine + "}, b: {add: 2, " + atHalfPastTen + "}"},
			want:  []string{"b Expired 5->3"},
		},
		"expired at the normal size, and still held": {
			state: state{live: 3, written: 3, heldFor: "sale", intents: "sale: {atLeast: 3, " + atNine + "}"},
			want:  []string{"sale Expired 3->3"},
		},
		"suspended with no intent":    {state: state{live: 3, written: 3, spec: "suspend: true"}, remainder: "suspended"},
		"removed, and not given back": {state: state{live: 5, written: 5, edits: 1}, remainder: "set to 5 but its intents give 3"},
		"removed, and still held":     {state: state{live: 3, written: 3, edits: 1, heldFor: "sale"}, remainder: "intent sale has ended"},
		"scaled by hand at rest":      {state: state{live: 9, written: 3, writer: "kubectl-edit"}},
	} {
		t.Run(name, func(t *testing.T) {
			inv := tc.load(t)
			overrides := override.Of(inv, web)
			var got []string
			for _, o := range overrides {
				got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %d->%d %s", o.Name, o.State, *o.Replicas, *o.Without, o.Withheld)))
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("overrides (-want +got):\n%s", diff)
			}
			message := ""
			if remainder := override.RemainderOf(inv, web, overrides); remainder != nil {
				message = remainder.Message
			}
			if (message == "") != (tc.remainder == "") || !strings.Contains(message, tc.remainder) {
				t.Errorf("got the remainder %q, want %q", message, tc.remainder)
			}
		})
	}
}

func TestWhatIsLeftForUnsetOfOncall(t *testing.T) {
	for name, tc := range map[string]struct {
		state
		want bool
	}{
		"it is in force":                   {state{live: 5, written: 5, intents: "oncall: {add: 2}"}, true},
		"it has expired":                   {state{live: 3, written: 3, intents: "oncall: {add: 2, " + atNine + "}"}, true},
		"its count is not given back":      {state{live: 5, written: 5, edits: 1}, true},
		"the same, beside another intent":  {state{live: 8, written: 8, edits: 1, intents: "sale: {percent: 200}"}, true},
		"only its labels are left":         {state{live: 3, written: 3, edits: 1, heldFor: "oncall"}, true},
		"another intent is in force":       {state{live: 6, written: 6, intents: "sale: {percent: 200}"}, false},
		"another intent is not written":    {state{live: 3, written: 3, edits: 1, intents: "sale: {percent: 200}"}, false},
		"another intent has expired":       {state{live: 6, written: 6, edits: 1, intents: "sale: {percent: 200, " + atNine + "}"}, false},
		"another intent's hold is left":    {state{live: 5, written: 5, edits: 1, heldFor: "pin"}, false},
		"a failback is unfinished":         {state{live: 6, written: 6, edits: 1, failback: "failover-west/3"}, false},
		"a person has lowered another one": {state{live: 4, written: 6, writer: "kubectl-edit", intents: "sale: {percent: 200}"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			if got := override.IsLeftToEnd(tc.load(t), web, "oncall"); got != tc.want {
				t.Errorf("got %v, want %v", got, tc.want)
			}
		})
	}
}

// TestWithoutIsWhatTheOtherIntentsGive checks the count against the merge itself, for random intents that are in sync.
func TestWithoutIsWhatTheOtherIntentsGive(t *testing.T) {
	random := rand.New(rand.NewPCG(24, 1))
	rules := []string{"replicas", "percent", "add", "atLeast", "atMost"}
	for range 200 {
		var intents []string
		for i := range 1 + random.IntN(4) {
			rule := rules[random.IntN(len(rules))]
			intents = append(intents, fmt.Sprintf("i%d: {%s: %d, priority: %d}", i, rule, random.IntN(200), random.IntN(3)-1))
		}
		s := state{intents: strings.Join(intents, ", ")}
		spec := s.load(t).ServiceScale(web).Spec
		s.live = int(intent.Resolve(spec, now).Count)
		s.written = s.live

		overrides := override.Of(s.load(t), web)
		if len(overrides) != len(intents) {
			t.Fatalf("%s: got %d overrides", s.intents, len(overrides))
		}
		for _, o := range overrides {
			if want := intent.Resolve(intent.Unset(o.Name).Apply(spec), now).Count; *o.Without != want {
				t.Errorf("%s: without %s the count is %d, want %d", s.intents, o.Name, *o.Without, want)
			}
		}
	}
}

func TestAnIntentIsUnmetOnlyIfTheCountGoesAgainstIt(t *testing.T) {
	for name, tc := range map[string]struct {
		state
		want bool
	}{
		"at its floor":        {state{live: 20, written: 20, intents: "a: {atLeast: 20}"}, false},
		"below its floor":     {state{live: 3, written: 20, writer: "kubectl", intents: "a: {atLeast: 20}"}, true},
		"above its floor":     {state{live: 25, written: 20, writer: "kubectl", intents: "a: {atLeast: 20}"}, false},
		"above its cap":       {state{live: 3, written: 1, writer: "kubectl", intents: "a: {atMost: 1}"}, true},
		"off its pin":         {state{live: 6, written: 5, writer: "kubectl", intents: "a: {replicas: 5, priority: 1000}"}, true},
		"another outranks it": {state{live: 5, written: 5, intents: "a: {atLeast: 20}, b: {replicas: 5, priority: 1000}"}, false},
	} {
		if got := override.Of(tc.load(t), web)[0].Unmet; got != tc.want {
			t.Errorf("%s: unmet is %t, want %t", name, got, tc.want)
		}
	}
}
