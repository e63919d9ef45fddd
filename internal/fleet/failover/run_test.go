package failover

import (
	"errors"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

func TestARunStopsWhenItsEditIsReversed(t *testing.T) {
	const withIntent = "intents: {steady: {replicas: 4}, failover-west-down: {percent: 200}}"
	const withoutIntent = "intents: {steady: {replicas: 4}}"
	// The step's own edit made generation 2.
	for name, tc := range map[string]struct {
		verb         verb
		serviceScale string
		isUndone     bool
	}{
		"a failover that stands":        {verb: setIntent, serviceScale: serviceScale("web", withIntent, 3, 3)},
		"a failover that was ended":     {verb: setIntent, serviceScale: serviceScale("web", withoutIntent, 3, 3), isUndone: true},
		"a failover that was released":  {verb: setIntent, isUndone: true},
		"a list from before the edit":   {verb: setIntent, serviceScale: serviceScale("web", withoutIntent, 1, 1)},
		"a failback that stands":        {verb: unsetIntent, serviceScale: serviceScale("web", withoutIntent, 3, 3)},
		"a failback that was released":  {verb: unsetIntent},
		"a failback that was overtaken": {verb: unsetIntent, serviceScale: serviceScale("web", withIntent, 3, 3), isUndone: true},
	} {
		t.Run(name, func(t *testing.T) {
			web := deployment("web", "0", 4)
			s := schedule(t, cleanPlan, web, serviceScale("web", withoutIntent, 1, 1))
			step := &s.Steps[0]
			step.verb = tc.verb
			step.Change.Generation = 2
			r := &Run{Schedule: s, Batch: action.Changes{Warn: t.Logf}, written: []*Step{step}}

			r.failUndoneSteps(load(t, web, tc.serviceScale))
			hasFailed := step.Change.Outcome == apply.Failed && step.Change.Reason == plan.ReasonIntentNotInForce
			if r.isUndone != tc.isUndone || hasFailed != tc.isUndone {
				t.Errorf("undone is %t and the step is %s; want undone to be %t", r.isUndone, step.Change.Outcome, tc.isUndone)
			}
		})
	}
}

// The run has no cluster, so a step that went ahead would fail with another error.
func TestARefusedRunAttemptsNothing(t *testing.T) {
	snap := load(t, deployment("adopted", "0", 4), serviceScale("adopted", "intents: {steady: {replicas: 4}}", 1, 1), deployment("bare", "0", 4))
	s, err := Failover(snap, mustRead(t, cleanPlan), Options{})
	if err != nil {
		t.Fatal(err)
	}
	r := &Run{Schedule: s}
	if pending := r.Pending(); pending != 0 {
		t.Errorf("%d steps are pending", pending)
	}
	changes := r.Run(t.Context())
	if s.Refusal == nil || !errors.Is(r.Stopped, s.Refusal) {
		t.Fatalf("it was stopped by %v, want the refusal %v", r.Stopped, s.Refusal)
	}
	if !errors.Is(changes[0].Err, s.Refusal) || !errors.Is(changes[1].Err, apply.ErrNotAdopted) {
		t.Errorf("got the errors %v and %v", changes[0].Err, changes[1].Err)
	}
}

func TestAChangeIsUpdatedByTheReconcileThatVerifiesIt(t *testing.T) {
	errLost := errors.New("lost")
	written := apply.Change{
		Result:     apply.Result{Outcome: apply.Scaled, To: new(int32(8)), Notes: []string{"written"}, Warnings: []string{"shared"}},
		Generation: 2,
	}
	for name, tc := range map[string]struct {
		later   apply.Change
		outcome apply.Outcome
		to      int32
		message string
	}{
		"nothing more to do": {
			later:   apply.Change{Result: apply.Result{Outcome: apply.Unchanged, To: new(int32(8)), Warnings: []string{"shared"}}, Generation: 2},
			outcome: apply.Scaled, to: 8, message: "written",
		},
		"a newer intent that is withheld": {
			later:   apply.Change{Result: apply.Result{Outcome: apply.Skipped, To: new(int32(3)), Notes: []string{"withheld"}}, Generation: 3},
			outcome: apply.Skipped, to: 3, message: "written. Withheld",
		},
		"a failure before any read": {
			later:   apply.Change{Result: apply.Result{Outcome: apply.Failed, To: new(int32(4)), Err: errLost}},
			outcome: apply.Failed, to: 8, message: "written. Lost",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := updatedBy(written, tc.later)
			if got.Outcome != tc.outcome || *got.To != tc.to || got.Message != tc.message {
				t.Errorf("got %s to %d: %s; want %s to %d: %s", got.Outcome, *got.To, got.Message, tc.outcome, tc.to, tc.message)
			}
			wantSentences(t, got.Warnings, "shared")
		})
	}
}

func TestWhichUnchangedWorkloadsMayStillBeLosingPods(t *testing.T) {
	at4UnderMax := func(maximum int32) apply.Change {
		return apply.Change{Result: apply.Result{To: new(int32(4))}, Bounds: &inspect.Bounds{Desired: inspect.Range{Max: maximum}}}
	}
	for name, tc := range map[string]struct {
		step Step
		want bool
	}{
		"a tier that shrinks":         {step: Step{Tier: &Tier{Percent: 25}}, want: true},
		"a tier that keeps its size":  {step: Step{Tier: &Tier{Percent: 100}}},
		"a failback":                  {want: true},
		"an autoscaler at its cap":    {step: Step{Change: at4UnderMax(4)}, want: true},
		"an autoscaler that may grow": {step: Step{Change: at4UnderMax(9)}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := tc.step.mayHaveShrunkEarlier(); got != tc.want {
				t.Errorf("got %t, want %t", got, tc.want)
			}
		})
	}
}

func TestNamespacesAreListedOneByOneOnlyWhileTheyAreFew(t *testing.T) {
	for name, tc := range map[string]struct{ namespaces, want []string }{
		"few":  {namespaces: []string{"b", "a", "b", "c", "d"}, want: []string{"a", "b", "c", "d"}},
		"many": {namespaces: []string{"a", "b", "c", "d", "e"}, want: []string{""}},
	} {
		t.Run(name, func(t *testing.T) {
			var steps []*Step
			for _, namespace := range tc.namespaces {
				steps = append(steps, &Step{ref: workload.Deployment.Ref(namespace, "web")})
			}
			if got := namespacesToList(steps); !slices.Equal(got, tc.want) {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestMatchingForLackOfALabel(t *testing.T) {
	for name, tc := range map[string]struct {
		selector string
		labels   labels.Set
		want     bool
	}{
		"notin, with the label":       {selector: "tier notin (0,1)", labels: labels.Set{"tier": "3"}},
		"notin, without the label":    {selector: "tier notin (0,1)", want: true},
		"an exemption beside a label": {selector: "tier=3,!exempt", labels: labels.Set{"tier": "3"}},
		"an exemption alone":          {selector: "!exempt", want: true},
	} {
		t.Run(name, func(t *testing.T) {
			selector, err := labels.Parse(tc.selector)
			if err != nil {
				t.Fatal(err)
			}
			tier := &Tier{Selector: selector}
			if got := tier.matchesForLackOfLabel(&workload.Workload{Meta: workload.Meta{Labels: tc.labels}}); got != tc.want {
				t.Errorf("got %t, want %t", got, tc.want)
			}
		})
	}
}
