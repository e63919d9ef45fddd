package failover

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fit"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

const takeOverPlan = `apiVersion: servicescale.dev/v1alpha1
kind: FailoverPlan
metadata: {name: west-down}
spec:
  tiers:
  - {selector: tier=4, percent: 0}
  - {selector: tier=0, takeOver: true}
  - {selector: tier=1, takeOver: true}
`

// nodeFor returns a node whose CPU holds so many of smallPod.
func nodeFor(pods int) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: node}, status: {allocatable: {cpu: %dm, memory: 1Ti, pods: "110"}}}`, 100*pods)
}

// adopted returns a Deployment of tier 0 and its ServiceScale, as two YAML documents.
func adopted(name string, size int, spec string) string {
	return deployment(name, "0", size) + "\n---\n" + serviceScale(name, spec, 1, 1)
}

// webWithShare returns web after a run has added some pods to its 2.
func webWithShare(share int) string {
	return adopted("web", 2+share, fmt.Sprintf("intents: {steady: {replicas: 2}, failover-west-down: {add: %d, reason: takes over %[1]d pods}}", share))
}

// divided returns the survivors' dry runs, once they have their shares of a lost cluster. Each cluster is given by its objects.
func divided(t *testing.T, opts Options, lost []string, survivors ...[]string) (TakeOver, []*Run) {
	t.Helper()
	p := mustRead(t, takeOverPlan)
	var runs []*Run
	for _, objects := range survivors {
		runs = append(runs, newDryRun(t, p, opts, objects...))
	}
	result, err := p.Divide(t.Context(), load(t, lost...), runs)
	if err != nil {
		t.Fatal(err)
	}
	return result, runs
}

// describeShares returns "web +3 Planned 2->5" for each step of a run, joined by commas.
func describeShares(r *Run) string {
	var steps []string
	for _, step := range r.Steps {
		before, after := step.sizes()
		steps = append(steps, fmt.Sprintf("%s +%d %s %d->%d", step.ref.Name, step.share, step.Change.Outcome, before, after))
	}
	return strings.Join(steps, ", ")
}

func TestDividingALostCluster(t *testing.T) {
	lostWeb := []string{deployment("web", "0", 12)}
	web := deployment("web", "0", 2)
	pinned := adopted("web", 2, "intents: {steady: {replicas: 2}, pin: {replicas: 2, priority: 1000}}")
	suspended := adopted("web", 2, "suspend: true, intents: {steady: {replicas: 2}}")
	// The nodes have no pods yet, so a survivor's own count takes room too.
	for name, c := range map[string]struct {
		lost, east, north []string
		want              []string
	}{
		"by the free room": {
			lostWeb, []string{web, nodeFor(2 + 30)}, []string{web, nodeFor(2 + 10)},
			[]string{"web +9 Planned 2->11", "web +3 Planned 2->5"},
		},
		"a full cluster gets none, and no intent": {
			lostWeb, []string{web, nodeFor(2)}, []string{web, nodeFor(2 + 12)},
			[]string{"", "web +12 Planned 2->14"},
		},
		"what fits nowhere is still asked for": {
			lostWeb, []string{web, nodeFor(2 + 6)}, []string{web, nodeFor(2 + 2)},
			[]string{"web +8 Planned 2->10", "web +4 Planned 2->6"},
		},
		"unknown room gets what is not known to fit": {
			lostWeb, []string{web}, []string{web, nodeFor(2 + 5)},
			[]string{"web +7 Planned 2->9", "web +5 Planned 2->7"},
		},
		"equally where no room is known": {
			lostWeb, []string{web}, []string{web},
			[]string{"web +6 Planned 2->8", "web +6 Planned 2->8"},
		},
		"the room goes to the tier that is listed first": {
			[]string{deployment("api", "1", 4), deployment("web", "0", 4)},
			[]string{deployment("api", "1", 0), deployment("web", "0", 0), nodeFor(4)},
			[]string{deployment("api", "1", 0), deployment("web", "0", 0)},
			[]string{"web +4 Planned 0->4", "api +4 Planned 0->4"},
		},
		"a second run keeps the shares, wherever the room is now": {
			lostWeb, []string{webWithShare(9), nodeFor(11)}, []string{webWithShare(3), nodeFor(99)},
			[]string{"web +9 Unchanged 11->11", "web +3 Unchanged 5->5"},
		},
		"after a killed run only the rest is divided": {
			lostWeb, []string{webWithShare(8), nodeFor(10 + 10)}, []string{web, nodeFor(2 + 30)},
			[]string{"web +9 Planned 10->11", "web +3 Planned 2->5"},
		},
		"a stored share whose count was never written": {
			lostWeb, []string{strings.Replace(webWithShare(12), "spec: {replicas: 14", "spec: {replicas: 2", 1)}, []string{web},
			[]string{"web +12 Planned 2->14", ""},
		},
		"a pinned namesake": {
			lostWeb, []string{pinned, nodeFor(99)}, []string{web, nodeFor(3)},
			[]string{"", "web +12 Planned 2->14"},
		},
		"a suspended namesake": {
			lostWeb, []string{suspended, nodeFor(99)}, []string{web, nodeFor(3)},
			[]string{"", "web +12 Planned 2->14"},
		},
		"a namesake with a maximum": {
			lostWeb, []string{adopted("web", 2, "maxReplicas: 5, intents: {steady: {replicas: 2}}"), nodeFor(99)}, []string{web, nodeFor(12)},
			[]string{"web +3 Planned 2->5", "web +9 Planned 2->11"},
		},
		"if none can grow, the first is asked, and says why not": {
			lostWeb, []string{suspended}, []string{pinned},
			[]string{"web +12 Skipped 2->2", ""},
		},
		"a namesake's labels do for a lost workload that has none": {
			[]string{deployment("web", "none", 12)}, []string{web}, []string{web},
			[]string{"web +6 Planned 2->8", "web +6 Planned 2->8"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, runs := divided(t, Options{Adopt: true}, c.lost, c.east, c.north)
			if diff := cmp.Diff(c.want, []string{describeShares(runs[0]), describeShares(runs[1])}); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestATakeOverNamesWhatItCannotPlace(t *testing.T) {
	uncounted := strings.Replace(deployment("uncounted", "0", 1), "spec: {replicas: 1, ", "spec: {", 1)
	lost := []string{
		deployment("web", "0", 3), deployment("cart", "0", 4), deployment("mail", "1", 5), uncounted,
		deployment("idle", "0", 0), deployment("batch", "4", 9),
	}
	east := []string{webWithShare(8), deployment("cart", "0", 1), nodeFor(99)}
	north := []string{deployment("web", "0", 2), deployment("mail", "2", 1)}
	result, runs := divided(t, Options{Adopt: true}, lost, east, north)

	if result.Workloads != 3 || result.Pods != 12 {
		t.Errorf("got %d pods of %d workloads, want 12 of 3", result.Pods, result.Workloads)
	}
	wantSentences(t, result.Homeless, "default/deployment/mail (5 pods)")
	wantSentences(t, result.Warnings, "nothing is taken over of default/deployment/uncounted", "more pods of default/deployment/web than the lost cluster has now")
	wantSteps(t, runs[0].Schedule, "deployment/cart Planned 1->5", "deployment/web Unchanged 10->10")
	wantSentences(t, runs[0].Warnings, "ReplicaSets were not read")
	wantSentences(t, runs[1].Warnings,
		"ReplicaSets were not read", "no takeOver tier has a namesake here of default/deployment/cart", "its room is not known (the files have no nodes)")
}

func TestALostClusterWithNothingToTakeOver(t *testing.T) {
	for name, lost := range map[string]string{
		"no pods":           deployment("web", "0", 0),
		"a tier of percent": deployment("batch", "4", 3),
		"a StatefulSet":     manifest("StatefulSet", "web", "0", 3, smallPod),
		"kube-system":       strings.Replace(deployment("dns", "0", 3), "metadata: {", "metadata: {namespace: kube-system, ", 1),
	} {
		t.Run(name, func(t *testing.T) {
			p := mustRead(t, takeOverPlan)
			survivor := newDryRun(t, p, Options{Adopt: true}, deployment("web", "0", 2), deployment("batch", "4", 2))
			if _, err := p.Divide(t.Context(), load(t, lost), []*Run{survivor}); !errors.Is(err, ErrNothingToTakeOver) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestOnlyANamesakeThatGetsAShareMustBeAdopted(t *testing.T) {
	web := deployment("web", "0", 2)
	_, runs := divided(t, Options{}, []string{deployment("web", "0", 4)}, []string{web, nodeFor(2)}, []string{web, nodeFor(9)})
	if refusal := runs[0].Refusal; refusal != nil {
		t.Errorf("the cluster with no share is refused: %v", refusal)
	}
	if runs[1].Refusal == nil || !errors.Is(runs[1].Steps[0].Change.Err, apply.ErrNotAdopted) {
		t.Errorf("the cluster with a share has the refusal %v, and the steps %s", runs[1].Refusal, describeShares(runs[1]))
	}
}

func TestAnAutoscaledNamesakeGetsAFloor(t *testing.T) {
	const floor = "failover-west-down: {atLeast: 10, failover: {percent: 100, base: 4}, reason: takes over 6 pods on top of 4}"
	for name, c := range map[string]struct {
		namesake    string
		lostPods    int
		want, floor string
	}{
		"the first run": {
			adopted("web", 4, "intents: {autoscaler: {replicas: 4}}"), 6, "web +6 Planned 4->10", "at least 10",
		},
		"a second run, after the autoscaler has passed the floor": {
			adopted("web", 13, "intents: {autoscaler: {replicas: 13}, "+floor+"}"), 6, "web +6 Unchanged 13->13", "at least 10",
		},
		"a second run with more to take over": {
			adopted("web", 10, "intents: {autoscaler: {replicas: 10}, "+floor+"}"), 8, "web +8 Planned 10->12", "at least 12",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, runs := divided(t, Options{}, []string{deployment("web", "0", c.lostPods)}, []string{c.namesake})
			if got := describeShares(runs[0]); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			in := runs[0].Steps[0].intent
			hasBase := in.Failover != nil && in.Failover.Base == 4
			if got := intent.Describe(in); got != c.floor || !hasBase {
				t.Errorf("got %s from %+v, want %s from a base of 4", got, in.Failover, c.floor)
			}
		})
	}
}

func TestStoredShare(t *testing.T) {
	for name, c := range map[string]struct {
		intent string
		want   int32
	}{
		"added pods":             {"failover-west-down: {add: 3}", 3},
		"a floor":                {"failover-west-down: {atLeast: 7, failover: {percent: 100, base: 4}}", 3},
		"another failover's":     {"failover-east-down: {add: 3}", 0},
		"one that has expired":   {`failover-west-down: {add: 3, expiresAt: "2001-01-01T00:00:00Z"}`, 0},
		"pods taken away":        {"failover-west-down: {add: -1}", 0},
		"a percentage":           {"failover-west-down: {percent: 200}", 0},
		"a percentage's floor":   {"failover-west-down: {atLeast: 8, failover: {percent: 200, base: 4}}", 0},
		"a floor without a base": {"failover-west-down: {atLeast: 8}", 0},
	} {
		t.Run(name, func(t *testing.T) {
			scope := snapshot.Options{Now: time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)}
			snap := loadWith(t, scope, adopted("web", 4, "intents: {steady: {replicas: 4}, "+c.intent+"}"))
			s, err := Failover(snap, mustRead(t, takeOverPlan), Options{})
			if err != nil {
				t.Fatal(err)
			}
			if got := s.Steps[0].share; got != c.want {
				t.Errorf("got %d, want %d", got, c.want)
			}
		})
	}
}

func TestTheForecastOfATakeOverGoesTierByTier(t *testing.T) {
	lost := []string{deployment("api", "1", 4), deployment("web", "0", 4)}
	_, runs := divided(t, Options{Adopt: true}, lost, []string{deployment("api", "1", 0), deployment("web", "0", 0), nodeFor(5)})
	r := runs[0]
	r.Preview(t.Context())

	tiers, _ := r.Totals()
	var got []string
	for _, tier := range tiers[1:] {
		got = append(got, fmt.Sprintf("%s %d/%d", tier.Tier, tier.PodsThatFit, tier.PodsPlaced))
	}
	if want := []string{"tier=0 4/4", "tier=1 1/4"}; !slices.Equal(got, want) || r.Fit.Verdict != fit.DoesNotFit {
		t.Errorf("got %s with %q, want DoesNotFit with %q", r.Fit.Verdict, got, want)
	}
	wantSentences(t, r.ForecastWarnings(), "shortfall", "resourcequotas were not checked")
}
