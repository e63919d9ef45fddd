package intent

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

var now = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func parse(t *testing.T, text string) v1alpha1.ServiceScaleSpec {
	t.Helper()
	spec := v1alpha1.ServiceScaleSpec{TargetRef: target}
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), &spec); err != nil {
		t.Fatal(err)
	}
	return spec
}

var target = v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}

// ledger gives the steps in order, as name=result, with any state but Active.
func ledger(r Resolution) string {
	var steps []string
	for _, step := range r.Steps {
		s := step.Name
		if step.Result != nil {
			s += fmt.Sprint("=", *step.Result)
		}
		if step.State != Active {
			s += "(" + strings.TrimSpace(string(step.State)+" "+step.By) + ")"
		}
		steps = append(steps, s)
	}
	return strings.Join(steps, " ")
}

func TestResolve(t *testing.T) {
	const steady, doubled = "steady: {replicas: 10}, ", "steady: {replicas: 10}, failover: {percent: 200}, "
	for _, c := range []struct {
		name, intents, bounds string
		count                 int32
		err                   error
		ledger                string
	}{
		{name: "a percentage", intents: steady + "failover: {percent: 150}", count: 15, ledger: "steady=10 failover=15"},
		{name: "rounding up", intents: "steady: {replicas: 5}, shed: {percent: 25}", count: 2, ledger: "steady=5 shed=2"},
		{name: "autoscaler below", intents: doubled + "autoscaler: {replicas: 14}", count: 20, ledger: "steady=10 failover=20 autoscaler=20"},
		{name: "autoscaler above", intents: doubled + "autoscaler: {replicas: 24}", count: 24, ledger: "steady=10 failover=20 autoscaler=24"},
		{name: "a cap beats a floor", intents: steady + "event: {atLeast: 30}, budget: {atMost: 12}", count: 12, ledger: "steady=10 event=30(Limited budget) budget=12"},
		{
			name: "unless the floor has priority", intents: steady + "event: {atLeast: 30, priority: 5}, budget: {atMost: 12}",
			count: 30, ledger: "steady=10 budget=10(Limited event) event=30",
		},
		{name: "a pin", intents: doubled + "oncall: {replicas: 3, priority: 100}", count: 3, ledger: "oncall=3 failover(Overridden oncall) steady(Overridden oncall)"},
		{name: "no arithmetic on an autoscaler", intents: "autoscaler: {replicas: 8}, failover: {percent: 200}", count: 8, ledger: "autoscaler=8 failover(Ignored)"},

		{name: "zero", intents: steady + "shed: {percent: 0}", count: 0, ledger: "steady=10 shed=0"},
		{name: "each percentage rounds", intents: "steady: {replicas: 1}, a: {percent: 10}, b: {percent: 1000}", count: 10, ledger: "steady=1 a=1 b=10"},
		{name: "adds follow percentages", intents: doubled + "a: {add: 1}", count: 21, ledger: "steady=10 failover=20 a=21"},
		{name: "only the sum of adds stops at 0", intents: steady + "a: {add: -15}, b: {add: 7}", count: 2, ledger: "steady=10 a=0 b=2"},
		{name: "the larger wins a tie", intents: steady + "deploy: {replicas: 7}", count: 10, ledger: "steady=10 deploy(Overridden steady)"},
		{name: "a pin overrides the autoscaler", intents: "autoscaler: {replicas: 8}, pin: {replicas: 0, priority: 1000}", count: 0, ledger: "pin=0 autoscaler(Overridden pin)"},
		{name: "a cap on the autoscaler", intents: "autoscaler: {replicas: 8}, shed: {atMost: 2}", count: 2, ledger: "autoscaler=8(Limited shed) shed=2"},
		{name: "a cap does not limit a baseline", intents: steady + "budget: {atMost: 4}", count: 4, ledger: "steady=10 budget=4"},
		{name: "a bound does", intents: steady, bounds: "maxReplicas: 4", count: 4, ledger: "steady=10(Limited maxReplicas)"},
		{name: "bounds beat a pin", intents: "pin: {replicas: 0, priority: 1000}", bounds: "minReplicas: 2", count: 2, ledger: "pin=0(Limited minReplicas)"},
		{name: "at its expiry", intents: steady + `a: {add: 1, expiresAt: "2030-01-01T12:00:00Z"}`, count: 10, ledger: "steady=10 a(Expired)"},
		{name: "a second before", intents: steady + `a: {add: 1, expiresAt: "2030-01-01T13:00:01+01:00"}`, count: 11, ledger: "steady=10 a=11"},
		{name: "a floor is no baseline", intents: "a: {atLeast: 3}", bounds: "minReplicas: 2", err: ErrNoBaseline, ledger: "a(Ignored)"},
		{name: "the largest count", intents: "steady: {replicas: 150000}", count: MaxCount, ledger: "steady=150000"},
		{name: "one more", intents: "steady: {replicas: 150001}", err: ErrTooLarge, ledger: "steady=150001"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := Resolve(parse(t, "intents: {"+c.intents+"}, "+c.bounds), now)
			if r.Count != c.count || !errors.Is(r.Err, c.err) || ledger(r) != c.ledger {
				t.Errorf("got %d, %v: %s\nwant %d, %v: %s", r.Count, r.Err, ledger(r), c.count, c.err, c.ledger)
			}
		})
	}
}

func TestNextExpiryIsTheEarliestStillToCome(t *testing.T) {
	r := Resolve(parse(t, `intents: {a: {add: 1, expiresAt: "2030-01-01T11:00:00Z"}, b: {add: 1, expiresAt: "2030-01-01T14:00:00Z"},
		c: {add: 1, expiresAt: "2030-01-01T13:00:00Z"}}`), now)
	if want := now.Add(time.Hour); !r.NextExpiry.Equal(want) {
		t.Errorf("got %s, want %s", r.NextExpiry, want)
	}
}

func TestAsLimit(t *testing.T) {
	for asks, want := range map[string]string{"percent: 150": "at least 8", "percent: 25": "at most 2", "percent: 100": "at least 5", "add: 2": "at least 7", "add: -9": "at most 0"} {
		if got := Describe(AsLimit(parse(t, "intents: {a: {"+asks+"}}").Intents["a"], 5)); got != want {
			t.Errorf("%s of 5 is %s, want %s", asks, got, want)
		}
	}
}

func TestMergeRemovesNothingAndOnlySeedsTheAutoscaler(t *testing.T) {
	const stored = "minReplicas: 1, maxReplicas: 5, suspend: true, intents: {a: {add: 1, reason: old}, b: {add: 2}, autoscaler: {replicas: 4}}"
	before := parse(t, stored)
	got := Merge(before, parse(t, "maxReplicas: 9, intents: {a: {percent: 50}, autoscaler: {replicas: 1}}"))
	want := parse(t, "minReplicas: 1, maxReplicas: 9, suspend: true, intents: {a: {percent: 50}, b: {add: 2}, autoscaler: {replicas: 4}}")
	if diff := cmp.Diff(want, got) + cmp.Diff(parse(t, stored), before); diff != "" {
		t.Error(diff)
	}
}

func TestAnExpiryIsNeverEarly(t *testing.T) {
	got := ExpiryAfter(now.Add(time.Millisecond), time.Minute)
	if want := now.Add(time.Minute + time.Second); !got.Time.Equal(want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
