package failover

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fit"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

const smallPod = `containers: [{name: app, resources: {requests: {cpu: 100m, memory: 1Gi}}}]`

func manifest(kind, name, tier string, size int, podSpec string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %[2]s, labels: {tier: %[3]q}}, status: {replicas: %[4]d},
 spec: {replicas: %[4]d, selector: {matchLabels: {app: %[2]s}}, template: {metadata: {labels: {app: %[2]s}}, spec: {%[5]s}}}}`, kind, name, tier, size, podSpec)
}

func deployment(name, tier string, size int) string {
	return manifest("Deployment", name, tier, size, smallPod)
}

// serviceScale returns the manifest of a Deployment's ServiceScale. observed is its status.observedGeneration.
func serviceScale(name, spec string, generation, observed int) string {
	return fmt.Sprintf(`{apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, metadata: {name: %[1]s, uid: %[1]s, generation: %[3]d},
 spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}, %[2]s}, status: {observedGeneration: %[4]d}}`, name, spec, generation, observed)
}

func load(t *testing.T, objects ...string) *inventory.Inventory {
	t.Helper()
	return loadWith(t, snapshot.Options{}, objects...)
}

func loadWith(t *testing.T, opts snapshot.Options, objects ...string) *inventory.Inventory {
	t.Helper()
	snap, err := snapshot.LoadFiles(t.Context(), []string{"-"}, strings.NewReader("---\n"+strings.Join(objects, "\n---\n")), opts)
	if err != nil {
		t.Fatal(err)
	}
	return snap
}

func schedule(t *testing.T, plan string, objects ...string) *Schedule {
	t.Helper()
	s, err := Failover(load(t, objects...), mustRead(t, plan), Options{Adopt: true})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// newDryRun returns a dry run of a plan, with the nodes and pods that are among the objects.
func newDryRun(t *testing.T, p *Plan, opts Options, objects ...string) *Run {
	t.Helper()
	var scope snapshot.Options
	room := action.RoomInFiles(&scope)
	opts.DryRun = apply.DryRunClient
	s, err := Failover(loadWith(t, scope, objects...), p, opts)
	if err != nil {
		t.Fatal(err)
	}
	return &Run{Schedule: s, Room: room}
}

// previewed returns a dry run of cleanPlan that has made its forecast.
func previewed(t *testing.T, objects ...string) *Run {
	t.Helper()
	r := newDryRun(t, mustRead(t, cleanPlan), Options{Adopt: true}, objects...)
	r.Preview(t.Context())
	if r.FitErr != nil {
		t.Fatal(r.FitErr)
	}
	return r
}

func wantSteps(t *testing.T, s *Schedule, want ...string) {
	t.Helper()
	var got []string
	for _, c := range s.Results() {
		got = append(got, fmt.Sprintf("%s %s %d->%d", c.Ref(), c.Outcome, *c.From, *c.To))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// wantSentences fails unless there are as many sentences as parts, and each sentence contains its part.
func wantSentences(t *testing.T, got []string, parts ...string) {
	t.Helper()
	if !slices.EqualFunc(got, parts, strings.Contains) {
		t.Errorf("got %q, want %q", got, parts)
	}
}

func TestAWorkloadTakesTheFirstTierThatCoversItsKind(t *testing.T) {
	objects := []string{deployment("a", "3", 8), manifest("StatefulSet", "b", "3", 8, smallPod), deployment("c", "2", 8)}
	wantSteps(t, schedule(t, cleanPlan, objects...), "deployment/a Planned 8->2")
	wantSteps(t, schedule(t, cleanPlan+"  - {selector: tier, percent: 50, kinds: [sts, deploy]}\n", objects...),
		"deployment/a Planned 8->2", "statefulset/b Planned 8->4", "deployment/c Planned 8->4")
}

func TestUnadoptedWorkloadsRefuseThePlanUnlessBeyondAdoption(t *testing.T) {
	owned := strings.Replace(deployment("owned", "0", 1), "labels:", "ownerReferences: [{apiVersion: x/v1, kind: Db, name: db, controller: true}], labels:", 1)
	s, err := Failover(load(t, owned), mustRead(t, cleanPlan), Options{})
	if err != nil || s.Refusal != nil {
		t.Fatal(err, s.Refusal)
	}
	wantSteps(t, s, "deployment/owned Skipped 1->1")
	s, err = Failover(load(t, owned, deployment("web", "0", 1)), mustRead(t, cleanPlan), Options{})
	if err != nil || s.Refusal == nil || !strings.Contains(s.Refusal.Error(), "1 workload with no ServiceScale (default/deployment/web)") {
		t.Fatal(err, s.Refusal)
	}
}

func TestEditedPlanNamesWhatItLeavesBehind(t *testing.T) {
	s := schedule(t, cleanPlan, deployment("web", "2", 2), serviceScale("web", "intents: {steady: {replicas: 1}, failover-west-down: {percent: 200}}", 2, 2))
	wantSentences(t, s.Warnings, "stays until failback on 1 workload that no tier matches any more: default/deployment/web")
}

func TestADumpThatLacksAWorkloadSaysSo(t *testing.T) {
	s := schedule(t, cleanPlan, serviceScale("web", "intents: {steady: {replicas: 1}}", 1, 1))
	wantSentences(t, s.Warnings, "no workload for default/deployment/web")
}

func TestFailbackFindsItsIntentAndUnfinishedWork(t *testing.T) {
	unfinished := serviceScale("unfinished", "intents: {steady: {replicas: 5}}", 3, 2)
	unfinished = strings.Replace(unfinished, "metadata: {", "metadata: {annotations: {servicescale.dev/failback: failover-west-down/3}, ", 1)
	snap := load(t,
		deployment("held", "0", 4), serviceScale("held", "intents: {steady: {replicas: 3}, failover-west-down: {percent: 200}}", 2, 2),
		deployment("other", "0", 4), serviceScale("other", "intents: {steady: {replicas: 2}, failover-east-down: {percent: 200}}", 2, 2),
		deployment("stranger", "9", 12), serviceScale("stranger", "intents: {steady: {replicas: 2}}", 1, 0),
		deployment("unfinished", "4", 0), unfinished)
	s, err := Failback(snap, "west-down", FailbackOptions{})
	if err != nil {
		t.Fatal(err)
	}
	wantSteps(t, s, "deployment/held Planned 4->3", "deployment/unfinished Planned 0->5")
	wantSentences(t, s.Warnings, "not carried out yet on default/deployment/stranger")
	s, err = Failback(snap, "wets-down", FailbackOptions{})
	if err != nil {
		t.Fatal(err)
	}
	wantSteps(t, s)
	wantSentences(t, s.Warnings, "these are: east-down and west-down", "not carried out yet on default/deployment/stranger and default/deployment/unfinished")
}

func TestRequestsAreCountedAsTheSchedulerDoes(t *testing.T) {
	const app = `containers: [{name: app, resources: {requests: {cpu: "1"}}}]`
	for name, c := range map[string]struct {
		podSpec string
		want    float64
	}{
		"containers add up":     {`containers: [{name: a, resources: {requests: {cpu: "1"}}}, {name: b, resources: {requests: {cpu: 50m}}}]`, 1050},
		"a limit alone":         {`containers: [{name: a, resources: {limits: {cpu: "2"}}}]`, 2000},
		"small init container":  {app + `, initContainers: [{name: i, resources: {requests: {cpu: 200m}}}]`, 1000},
		"large init container":  {app + `, initContainers: [{name: i, resources: {requests: {cpu: "3"}}}]`, 3000},
		"sidecar":               {app + `, initContainers: [{name: s, restartPolicy: Always, resources: {requests: {cpu: 200m}}}]`, 1200},
		"requests for the pod":  {app + `, resources: {requests: {cpu: "4"}}`, 4000},
		"no requests or limits": {`containers: [{name: a}]`, 0},
	} {
		t.Run(name, func(t *testing.T) {
			if _, sum := previewed(t, manifest("Deployment", "web", "0", 1, c.podSpec)).Totals(); sum.Needed.MilliCPU != c.want {
				t.Errorf("one more pod needs %vm, want %vm", sum.Needed.MilliCPU, c.want)
			}
		})
	}
}

func TestARolloutIsCountedByTheTemplateThatItBorrows(t *testing.T) {
	r := previewed(t, deployment("web", "0", 0), `{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web, labels: {tier: "0"}},
 spec: {replicas: 3, workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
	wantSteps(t, r.Schedule, "rollout/web Planned 3->6")
	if _, sum := r.Totals(); sum.Needed != (plan.Requests{MilliCPU: 300, Memory: 3 << 30}) {
		t.Errorf("needs %+v", sum.Needed)
	}
}

func TestTotalsLeaveOutWhatIsWithheld(t *testing.T) {
	tiers, sum := previewed(t, deployment("a", "4", 3), deployment("b", "4", 7), deployment("c", "0", 2),
		serviceScale("b", "suspend: true, intents: {steady: {replicas: 7}}", 1, 1)).Totals()
	want := plan.Capacity{Workloads: 3, PodsBefore: 12, PodsAfter: 11, Freed: plan.Requests{MilliCPU: 300, Memory: 3 << 30}, Needed: plan.Requests{MilliCPU: 200, Memory: 2 << 30}}
	if sum != want || tiers[0].PodsAfter != 7 || tiers[1].Workloads != 0 || tiers[2].PodsAfter != 4 {
		t.Errorf("got %+v in all, of %+v", sum, tiers)
	}
}

func TestForecast(t *testing.T) {
	quota := func(spec, used string) string {
		return "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {" + spec + "}, status: {used: {" + used + "}}}"
	}
	budget := func(spec string) string {
		return "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {" + spec + "}}"
	}
	const ofBatch = "selector: {matchLabels: {app: batch}}, "
	ofClass := func(operator string) string {
		return "hard: {pods: 8}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: " + operator + ", values: [high]}]}"
	}
	// Batch goes from 8 to 2 and web from 6 to 12, so that the balance is even.
	base := []string{
		deployment("batch", "3", 8), manifest("Deployment", "web", "0", 6, smallPod+", priorityClassName: high"),
		"{apiVersion: v1, kind: ResourceQuotaList, items: []}", "{apiVersion: policy/v1, kind: PodDisruptionBudgetList, items: []}",
	}
	for name, c := range map[string]struct {
		objects, want []string
	}{
		"even":                       {nil, nil},
		"quota freed by shrinking":   {[]string{quota("hard: {cpu: 1400m}", "cpu: 1400m")}, nil},
		"quota too small":            {[]string{quota("hard: {requests.memory: 13Gi}", "requests.memory: 14Gi")}, []string{"requests.memory would reach 14Gi"}},
		"quota of something else":    {[]string{quota("hard: {secrets: 1}", "secrets: 2")}, nil},
		"quota of the growing class": {[]string{quota(ofClass("In"), "pods: 6")}, []string{"pods would reach 12, and the limit is 8"}},
		"quota of the other classes": {[]string{quota(ofClass("NotIn"), "pods: 8")}, nil},
		"quota of best-effort pods":  {[]string{quota("hard: {pods: 0}, scopes: [BestEffort]", "")}, nil},
		"budget met":                 {[]string{budget(ofBatch + "minAvailable: 2")}, nil},
		"budget unmet":               {[]string{budget(ofBatch + "minAvailable: 3")}, []string{"wants 3 available and will have 2 pods"}},
		"budget in percent":          {[]string{budget(ofBatch + "minAvailable: 90%")}, nil},
		"budget over all pods":       {[]string{budget("selector: {}, minAvailable: 14")}, nil},
		"budget with no selector":    {[]string{budget("minAvailable: 99")}, nil},
		"pin": {
			[]string{deployment("p", "0", 1), serviceScale("p", "intents: {steady: {replicas: 4}, pin: {replicas: 1, priority: 1000}}", 1, 1)},
			[]string{"default/deployment/p: pin defeats the plan, and holds it at 1"},
		},
		"bound": {
			[]string{deployment("p", "4", 4), serviceScale("p", "minReplicas: 2, intents: {steady: {replicas: 4}}", 1, 1)},
			[]string{"minReplicas defeats the plan, and holds it at 2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			wantSentences(t, previewed(t, append(c.objects, base...)...).ForecastWarnings(), c.want...)
		})
	}
	wantSentences(t, previewed(t, base[:2]...).ForecastWarnings(), "resourcequotas were not checked", "poddisruptionbudgets were not checked")
}

func TestWithoutNodesTheForecastIsTheSumOfRequests(t *testing.T) {
	const noNodes = "the files have no nodes"
	even := []string{deployment("batch", "3", 8), deployment("web", "0", 6)}
	for name, c := range map[string]struct {
		objects []string
		want    string
	}{
		"even":        {nil, noNodes},
		"shortfall":   {[]string{deployment("more", "1", 1)}, noNodes + ". This is only the sum of requests, freed less needed: CPU 100m short, memory 1Gi short"},
		"no requests": {[]string{manifest("Deployment", "bare", "1", 1, "")}, noNodes + ". No requests are known for default/deployment/bare"},
	} {
		t.Run(name, func(t *testing.T) {
			got := previewed(t, append(c.objects, even...)...).Fit
			if got.Verdict != fit.Unknown || got.Message != c.want {
				t.Errorf("got %s: %s; want Unknown: %s", got.Verdict, got.Message, c.want)
			}
		})
	}
}

func TestSurplusCountsTheWorkloadsOwnPods(t *testing.T) {
	owner := func(kind, name string) string {
		return fmt.Sprintf("ownerReferences: [{apiVersion: apps/v1, kind: %s, name: %s, controller: true}]", kind, name)
	}
	pod := func(name, replicaSet string) string {
		return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: web}, deletionTimestamp: "2030-01-01T00:00:00Z", %s}}`, name, owner("ReplicaSet", replicaSet))
	}
	replicaSet := func(deployment string) string {
		return fmt.Sprintf("{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: %s-1, %s}}", deployment, owner("Deployment", deployment))
	}
	settled := strings.Replace(deployment("web", "3", 1), "status: {", "status: {updatedReplicas: 1, ", 1)
	for name, c := range map[string]struct {
		objects []string
		want    int32
	}{
		"terminating pods":        {[]string{settled, pod("a", "web-1"), pod("b", "web-1")}, 1},
		"a canary's pods":         {[]string{settled, pod("a", "web-1"), pod("b", "canary-1")}, 0},
		"a new ReplicaSet's pods": {[]string{settled, pod("a", "web-1"), pod("b", "web-2")}, 1},
		"a rollout's surge":       {[]string{deployment("web", "3", 2)}, 0},
		"the status alone":        {[]string{deployment("web", "3", 5)}, 3},
		"deleted since":           {nil, 0},
	} {
		t.Run(name, func(t *testing.T) {
			inv := load(t, append(c.objects, replicaSet("web"), replicaSet("canary"))...)
			if got := plan.Surplus(inv, inv, workload.Deployment.Ref("default", "web"), 1); got != c.want {
				t.Errorf("got %d, want %d", got, c.want)
			}
		})
	}
}
