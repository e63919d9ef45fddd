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
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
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

// adoptedWeb returns the Deployment web of tier 0 and its ServiceScale, as two YAML documents.
func adoptedWeb(size int, spec string) string {
	return deployment("web", "0", size) + "\n---\n" + serviceScale("web", spec, 1, 1)
}

// webWithShare returns web after a run has added some pods to its 2.
func webWithShare(share int) string {
	return adoptedWeb(2+share, fmt.Sprintf("intents: {steady: {replicas: 2}, failover-west-down: {add: %d, takeOver: {replicas: %[1]d}, reason: takes over %[1]d pods}}", share))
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
		steps = append(steps, fmt.Sprintf("%s +%d %s %d->%d", step.ref.Name, step.share.Replicas, step.Change.Outcome, before, after))
	}
	return strings.Join(steps, ", ")
}

func TestDividingALostCluster(t *testing.T) {
	lostWeb := []string{deployment("web", "0", 12)}
	web := deployment("web", "0", 2)
	pinned := adoptedWeb(2, "intents: {steady: {replicas: 2}, pin: {replicas: 2, priority: 1000}}")
	suspended := adoptedWeb(2, "suspend: true, intents: {steady: {replicas: 2}}")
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
		"a floor that would swallow the share": {
			lostWeb, []string{adoptedWeb(14, "intents: {steady: {replicas: 4}, oncall: {atLeast: 14}}")}, []string{web},
			[]string{"web +6 Planned 14->20", "web +6 Planned 2->8"},
		},
		"a namesake with a maximum": {
			lostWeb, []string{adoptedWeb(2, "maxReplicas: 5, intents: {steady: {replicas: 2}}"), nodeFor(99)}, []string{web, nodeFor(12)},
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
	if !result.IsIncomplete {
		t.Error("it passes for complete")
	}
	wantSentences(t, result.Warnings,
		"nothing is taken over of default/deployment/uncounted", "nothing takes over default/deployment/mail (5 pods)",
		"more pods of default/deployment/web than the lost cluster has now")
	wantSteps(t, runs[0].Schedule, "deployment/cart Planned 1->5", "deployment/web Unchanged 10->10")
	wantSentences(t, runs[0].Warnings, "ReplicaSets were not read")
	wantSentences(t, runs[1].Warnings,
		"ReplicaSets were not read", "no takeOver tier has a namesake here of default/deployment/cart")
}

func TestTheRoomIsAwaitedOnlyIfThereIsAChoice(t *testing.T) {
	web := []string{deployment("web", "0", 2)}
	_, runs := divided(t, Options{Adopt: true}, web, web)
	wantSentences(t, runs[0].Warnings, "ReplicaSets were not read")
	_, runs = divided(t, Options{Adopt: true}, web, web, web)
	wantSentences(t, runs[0].Warnings, "ReplicaSets were not read", "its room is not known (the files have no nodes)")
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
	const floor = "failover-west-down: {atLeast: 10, failover: {percent: 100, base: 4}, takeOver: {replicas: 6}, reason: takes over 6 pods on top of 4}"
	for name, c := range map[string]struct {
		namesake    string
		lostPods    int
		want, floor string
	}{
		"the first run": {
			adoptedWeb(4, "intents: {autoscaler: {replicas: 4}}"), 6, "web +6 Planned 4->10", "at least 10",
		},
		"a second run, after the autoscaler has passed the floor": {
			adoptedWeb(13, "intents: {autoscaler: {replicas: 13}, "+floor+"}"), 6, "web +6 Unchanged 13->13", "at least 10",
		},
		"a second run with more to take over": {
			adoptedWeb(10, "intents: {autoscaler: {replicas: 10}, "+floor+"}"), 8, "web +8 Planned 10->12", "at least 12",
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
		"added pods":           {"failover-west-down: {add: 3, takeOver: {replicas: 3}}", 3},
		"a floor":              {"failover-west-down: {atLeast: 7, failover: {percent: 100, base: 4}, takeOver: {replicas: 3}}", 3},
		"another failover's":   {"failover-east-down: {add: 3, takeOver: {replicas: 3}}", 0},
		"one that has expired": {`failover-west-down: {add: 3, takeOver: {replicas: 3}, expiresAt: "2001-01-01T00:00:00Z"}`, 0},
	} {
		t.Run(name, func(t *testing.T) {
			scope := snapshot.Options{Now: time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)}
			snap := loadWith(t, scope, adoptedWeb(4, "intents: {steady: {replicas: 4}, "+c.intent+"}"))
			s, err := Failover(snap, mustRead(t, takeOverPlan), Options{})
			if err != nil {
				t.Fatal(err)
			}
			if got := s.Steps[0].share.Replicas; got != c.want {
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

func TestAShareIsNotTakenTwiceUnderAnAutoscaler(t *testing.T) {
	const share = "takeOver: {replicas: 5}"
	const hpa = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web, uid: web, annotations: {%s}},
 spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: %d, maxReplicas: 20}}`
	const record = `servicescale.dev/bounds: '{"own": {"min": 2, "max": 20}, "written": {"min": 9, "max": 20}}'`
	for name, c := range map[string]struct{ intents, autoscaler string }{
		"the autoscaler came after the first run": {
			"steady: {replicas: 4, recordedReplicas: 4}, failover-west-down: {add: 5, " + share + "}", fmt.Sprintf(hpa, "", 2),
		},
		"the floor has expired, and is still in the bounds": {
			`failover-west-down: {atLeast: 9, failover: {percent: 100, base: 4}, expiresAt: "2001-01-01T00:00:00Z", ` + share + "}",
			fmt.Sprintf(hpa, record, 9),
		},
		"the floor has lost its base": {"failover-west-down: {atLeast: 9, " + share + "}", fmt.Sprintf(hpa, record, 9)},
	} {
		t.Run(name, func(t *testing.T) {
			_, runs := divided(t, Options{}, []string{deployment("web", "0", 5)}, []string{adoptedWeb(9, "intents: {"+c.intents+"}"), c.autoscaler})
			if got := intent.Describe(runs[0].Steps[0].intent); got != "at least 9" {
				t.Errorf("got %s, want at least 9", got)
			}
		})
	}
}

func TestSharesComeOnTopOfOtherFailovers(t *testing.T) {
	for other, want := range map[string]string{
		"{atLeast: 8, failover: {percent: 200, base: 4}}":                          "web +5 Planned 8->13",
		"{atLeast: 8, failover: {percent: 100, base: 4}, takeOver: {replicas: 4}}": "web +5 Planned 8->13",
		"{atMost: 2, failover: {percent: 50, base: 4}}":                            "web +5 Planned 8->7",
	} {
		namesake := adoptedWeb(8, "intents: {autoscaler: {replicas: 8}, failover-other: "+other+"}")
		_, runs := divided(t, Options{}, []string{deployment("web", "0", 5)}, []string{namesake})
		if got := describeShares(runs[0]); got != want {
			t.Errorf("beside %s: got %s, want %s", other, got, want)
		}
		// The floor does not include the other's pods, so it is right once that has ended.
		if got := intent.Describe(runs[0].Steps[0].intent); got != "at least 9" {
			t.Errorf("beside %s: got %s, want at least 9", other, got)
		}
	}
}

func TestOnePlanTakesOverOneCluster(t *testing.T) {
	lostWith := func(uid string) *inventory.Inventory {
		return load(t, strings.Replace(deployment("web", "0", 3), "metadata: {", "metadata: {uid: "+uid+", ", 1))
	}
	namesake := adoptedWeb(5, "intents: {steady: {replicas: 2}, failover-west-down: {add: 3, takeOver: {replicas: 3, from: in-west}}}")
	for uid, want := range map[string]error{"in-west": nil, `""`: nil, "in-north": ErrOtherLostCluster} {
		p := mustRead(t, takeOverPlan)
		if _, err := p.Divide(t.Context(), lostWith(uid), []*Run{newDryRun(t, p, Options{}, namesake)}); !errors.Is(err, want) {
			t.Errorf("with the uid %s: got %v, want %v", uid, err, want)
		}
	}
}

func TestAShareDoesNotReplaceAPercentage(t *testing.T) {
	doubled := adoptedWeb(20, "intents: {steady: {replicas: 10}, failover-west-down: {percent: 200}}")
	_, runs := divided(t, Options{}, []string{deployment("web", "0", 5)}, []string{doubled})
	wantSteps(t, runs[0].Schedule, "deployment/web Skipped 20->20")
	wantSentences(t, runs[0].Steps[0].Change.Notes, "is not from a take-over")
}

func TestWhatTheLostClusterLacksIsNamed(t *testing.T) {
	const rollout = `{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: pay, labels: {tier: "0"}}, spec: {replicas: 3}}`
	lost := []string{deployment("web", "0", 3)}
	result, runs := divided(t, Options{Adopt: true}, lost, []string{deployment("web", "0", 1), deployment("api", "1", 1)})
	wantSentences(t, result.Warnings, "nothing is added to default/deployment/api: the lost cluster has no namesake")
	if result.IsIncomplete || len(runs[0].matchedTiers) != 2 {
		t.Errorf("got %+v, with %d tiers matched", result, len(runs[0].matchedTiers))
	}
	result, _ = divided(t, Options{Adopt: true}, lost, []string{deployment("web", "0", 1), rollout})
	wantSentences(t, result.Warnings, "default/rollout/pay: the dump has no workload of that kind")
	if !result.IsIncomplete {
		t.Error("a dump that lacks a kind passes for complete")
	}
}

func TestARefusedSurvivorLeavesItsShareOut(t *testing.T) {
	east := []string{deployment("web", "0", 2)}
	north := []string{adoptedWeb(2, "intents: {steady: {replicas: 2}}")}
	opts := Options{Options: apply.Options{DryRun: apply.DryRunClient}}
	_, runs := divided(t, opts, []string{deployment("web", "0", 8)}, east, north)
	if got := []int64{runs[0].PodsLeftOut(), runs[1].PodsLeftOut()}; !slices.Equal(got, []int64{4, 0}) {
		t.Errorf("got %v, want 4 and 0", got)
	}
}

func TestAPercentageDoesNotReplaceAShare(t *testing.T) {
	wantSteps(t, schedule(t, cleanPlan, webWithShare(5)), "deployment/web Skipped 7->7")
}

func TestASecondRunAfterTheIntentsHaveChanged(t *testing.T) {
	const floor = "{atLeast: 15, failover: {percent: 100, base: 10}, takeOver: {replicas: 5}, reason: takes over 5 pods on top of 10}"
	for name, c := range map[string]struct{ namesake, want string }{
		"an edited share is kept": {
			adoptedWeb(22, "intents: {steady: {replicas: 2}, failover-west-down: {add: 20, takeOver: {replicas: 5}}}"), "web +5 Unchanged 22->22",
		},
		"a floor stays while it is needed": {
			adoptedWeb(15, "intents: {steady: {replicas: 8}, oncall: {atLeast: 10}, failover-west-down: "+floor+"}"), "web +5 Unchanged 15->15",
		},
		"a floor outlasts the one that made it necessary": {
			adoptedWeb(15, "intents: {steady: {replicas: 2}, failover-west-down: "+floor+"}"), "web +5 Unchanged 15->15",
		},
		"a floor keeps its priority over a cap": {
			adoptedWeb(15, "intents: {steady: {replicas: 8}, cap: {atMost: 12}, failover-west-down: {priority: 10, "+floor[1:]+"}"), "web +5 Unchanged 15->15",
		},
		"a lower floor has come under an autoscaler": {
			adoptedWeb(15, "intents: {autoscaler: {replicas: 15}, oncall: {atLeast: 12}, failover-west-down: "+floor+"}"), "web +5 Unchanged 15->15",
		},
		"a floor follows a larger steady": {
			adoptedWeb(20, "intents: {steady: {replicas: 20}, oncall: {atLeast: 10}, failover-west-down: "+floor+"}"), "web +5 Planned 20->25",
		},
	} {
		t.Run(name, func(t *testing.T) {
			result, runs := divided(t, Options{}, []string{deployment("web", "0", 5)}, []string{c.namesake})
			if got := describeShares(runs[0]); got != c.want || result.IsIncomplete {
				t.Errorf("got %s and %+v, want %s", got, result, c.want)
			}
		})
	}
}

func TestAShareThatAddsNoPodGoesElsewhere(t *testing.T) {
	lost := []string{deployment("web", "0", 5)}
	const other = "failover-other: {atLeast: 8, failover: {percent: 200, base: 4}}"
	underFloor := []string{adoptedWeb(15, "intents: {autoscaler: {replicas: 8}, oncall: {atLeast: 15}, "+other+"}")}
	_, runs := divided(t, Options{Adopt: true}, lost, underFloor, []string{deployment("web", "0", 2)})
	if got := []string{describeShares(runs[0]), describeShares(runs[1])}; !slices.Equal(got, []string{"", "web +5 Planned 2->7"}) {
		t.Errorf("got %q", got)
	}
	result, runs := divided(t, Options{}, lost, underFloor)
	wantSentences(t, runs[0].Warnings, "ReplicaSets were not read", "keeps default/deployment/web from growing by the whole share")
	if !result.IsIncomplete {
		t.Error("it passes for complete")
	}
}

func TestAShareGoesByTheCountThatADeployHasSetSince(t *testing.T) {
	for name, c := range map[string]struct {
		recorded, live int
		want           string
		isIncomplete   bool
	}{
		"it has grown":  {4, 10, "web +5 Planned 10->12", true},
		"it has shrunk": {10, 4, "web +5 Planned 4->9", false},
	} {
		t.Run(name, func(t *testing.T) {
			spec := fmt.Sprintf("maxReplicas: 12, intents: {steady: {replicas: %d, recordedReplicas: %[1]d}}", c.recorded)
			result, runs := divided(t, Options{}, []string{deployment("web", "0", 5)}, []string{adoptedWeb(c.live, spec)})
			if got := describeShares(runs[0]); got != c.want || result.IsIncomplete != c.isIncomplete {
				t.Errorf("got %s and %+v, want %s", got, result, c.want)
			}
		})
	}
}
