package fit

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestAgainstScheduler(t *testing.T) {
	sums := newTotals()
	runSeeds(t, *clusters, func(t *testing.T, seed uint64) {
		s := newStage(t, cluster)
		c := stageRandomCluster(s, seed)
		t.Log(c.dice)
		s.settle()
		keepDump(t, fmt.Sprintf("cluster-%d.json", seed), c.home.User)

		var report struct {
			Fit forecast `json:"fit"`
		}
		c.home.Do(fmt.Sprintf("explain %s --replicas %d -o json", c.ref, c.replicas)).WantExit(0).Decode(&report)

		before := s.pods()
		c.home.Scale(c.ref, c.replicas)
		s.settle()
		compared := comparison{forecast: report.Fit, outcome: outcome{
			replicas:     c.replicas,
			bound:        boundPods(c.home, target),
			hasPreempted: hasVictims(before, s.pods()),
			message:      schedulerMessage(c.home, target),
		}}
		compared.report(t, seed, c.ref+" in "+c.home.Name)
		sums.addWorkload(compared)
	})
	t.Log(sums)
}

// hasVictims reports whether a pod has gone. Where nothing shrinks, only the scheduler deletes pods.
func hasVictims(before, after []corev1.Pod) bool {
	remaining := nodesByPod(after)
	return slices.ContainsFunc(before, func(pod corev1.Pod) bool {
		_, remains := remaining[pod.UID]
		return !remains
	})
}
