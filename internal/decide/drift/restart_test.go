package drift

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestARestartNeedsAvailablePods(t *testing.T) {
	scaledTo := func(count int32, maxUnavailable string) edit {
		return func(w *workload.Workload) {
			w.Replicas = count
			w.Rollout.MaxUnavailable = intstr.Parse(maxUnavailable)
		}
	}
	due := restartIn(0)
	const lacksTwo = "more than 5 are available (6 less a maxUnavailable of 1), and it has 4"
	for name, test := range map[string]struct {
		rollout         *workload.Workload
		releases, waits string
	}{
		"after a shrink":             {rollout(inconclusive, due, scaledTo(3, "25%")), theRestart, ""},
		"after growth":               {rollout(inconclusive, due, scaledTo(6, "25%")), "", lacksTwo},
		"at the edge":                {rollout(inconclusive, due, scaledTo(6, "2")), "", "more than 4 are"},
		"within maxUnavailable":      {rollout(inconclusive, due, scaledTo(6, "50%")), theRestart, ""},
		"a maxUnavailable of 0 is 1": {rollout(inconclusive, due, scaledTo(3, "0")), theRestart, ""},
		"the surplus counts":         {rollout(inconclusive, due, scaledTo(3, "1"), available(3)), "", "(4 less a maxUnavailable of 1), and it has 3"},
		"not yet due":                {rollout(inconclusive, restartIn(time.Hour), scaledTo(6, "25%")), "", ""},
		"an abort ends the halt":     {rollout(inconclusive, due, aborted, scaledTo(6, "25%")), "the abort and the restart", ""},
		"a pause outlasts the abort": {rollout(paused, due, aborted, routed(20), scaledTo(6, "25%")), theAbort, lacksTwo},
	} {
		t.Run(name, func(t *testing.T) {
			got := classifyRollout(test.rollout, sized(3, 1), now)
			if got.Waiting != test.releases {
				t.Errorf("it releases %q, want %q", got.Waiting, test.releases)
			}
			saysItWaits := strings.Contains(got.Remains, "restart waits")
			if saysItWaits != (test.waits != "") || !strings.Contains(got.Remains, test.waits) {
				t.Errorf("what remains is %q, want %q in it", got.Remains, test.waits)
			}
		})
	}
}
