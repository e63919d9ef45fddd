package fit

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestFailoversAgainstScheduler(t *testing.T) {
	sums := newTotals()
	runSeeds(t, *failovers, func(t *testing.T, seed uint64) {
		s := newStage(t, cluster)
		f := stageRandomFailover(s, seed)
		t.Log(f.dice)
		s.settle()

		plan := planOf("drill", f.tiers)
		path := filepath.Join(t.TempDir(), "plan.yaml")
		rig.Check(t, os.WriteFile(path, []byte(plan), 0o600))
		keep(t, fmt.Sprintf("failover-%d-plan.yaml", seed), plan)
		keepDump(t, fmt.Sprintf("failover-%d.json", seed), f.ns.User)

		forecasts := forecastsOf(f.ns.Run("failover", path, "-A", "--adopt", "--dry-run", "-o", "json").WantExit(0))
		history := rig.Record[corev1.Pod](f.ns, "pod")
		f.ns.Run("failover", path, "-A", "--adopt", "--yes").WantExit(0)
		s.settle()

		run := failoverRun{ns: f.ns, seed: seed, forecasts: forecasts, preemptors: preemptorsIn(history)}
		worst := same
		for _, tier := range f.tiers {
			if tier.grows() {
				worst = max(worst, run.compareTier(t, tier, sums))
			}
		}
		sums.add("every count of a failover", worst)
	})
	t.Log(sums)
}

// failoverRun is a failover that has settled, and what its dry run said.
type failoverRun struct {
	ns         *rig.Namespace
	seed       uint64
	forecasts  map[string]forecast
	preemptors []string
}

// compareTier compares each workload of a growing tier, and then their sum. It returns the worst grade of a count.
func (r failoverRun) compareTier(t *testing.T, growing tier, sums *totals) (worst grade) {
	t.Helper()
	var comparisons []comparison
	for _, name := range growing.workloads {
		replicas := r.ns.Replicas("deployment/" + name)
		if replicas == 0 {
			continue // no node had room for its first pod, so there was nothing to multiply
		}
		compared := comparison{forecast: r.forecasts[name], outcome: outcome{
			replicas:     replicas,
			bound:        boundPods(r.ns, name),
			hasPreempted: slices.Contains(r.preemptors, name),
			message:      schedulerMessage(r.ns, name),
		}}
		compared.report(t, r.seed, "deployment/"+name)
		sums.addWorkload(compared)
		worst = max(worst, gradeCount(compared))
		comparisons = append(comparisons, compared)
	}
	// A wrong sum has a wrong workload in it, which has failed the test.
	if len(comparisons) > 0 {
		sums.add("sum of a tier", gradeCount(comparisons...))
	}
	return worst
}

// forecastsOf returns the forecasts in a List of ScaleChange, by the workload's name.
func forecastsOf(result rig.Result) map[string]forecast {
	type change struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Fit      forecast          `json:"fit"`
	}
	forecasts := map[string]forecast{}
	for _, item := range rig.Items[change](result) {
		forecasts[item.Metadata.Name] = item.Fit
	}
	return forecasts
}

// preemptorsIn names the workloads that had a pod nominated for a node. A pod that has gone does not say who preempted it.
func preemptorsIn(history *rig.Recorder[corev1.Pod]) (workloads []string) {
	for _, version := range history.Versions() {
		if pod := *version.Object; isNominated(pod) {
			workloads = append(workloads, pod.Labels[appLabel])
		}
	}
	return workloads
}
