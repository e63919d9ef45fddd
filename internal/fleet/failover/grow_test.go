package failover

import (
	"fmt"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

func TestWhenTheSchedulerHasTriedAllOfAWorkloadsPods(t *testing.T) {
	// statefulSet returns web at a count of 3, in its second generation.
	statefulSet := func(policy string, observed, pods int) string {
		return fmt.Sprintf(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web, uid: web, generation: 2},
 spec: {replicas: 3, podManagementPolicy: %s, selector: {matchLabels: {app: web}}}, status: {observedGeneration: %d, replicas: %d}}`, policy, observed, pods)
	}
	unboundPod := func(conditions string) string {
		return `{apiVersion: v1, kind: Pod, status: {phase: Pending, conditions: [` + conditions + `]}, metadata: {name: web-1, labels: {app: web},
 ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: web, uid: web, controller: true}]}}`
	}
	queued := unboundPod("")
	unschedulable := unboundPod(`{type: PodScheduled, status: "False", reason: Unschedulable, message: no room}`)
	for name, c := range map[string]struct {
		objects []string
		want    bool
	}{
		"all are bound":                      {[]string{statefulSet("Parallel", 2, 3)}, true},
		"the count has not been observed":    {[]string{statefulSet("Parallel", 1, 3)}, false},
		"one is yet to be created":           {[]string{statefulSet("Parallel", 2, 2)}, false},
		"one is in the queue":                {[]string{statefulSet("Parallel", 2, 3), queued}, false},
		"one is unschedulable":               {[]string{statefulSet("Parallel", 2, 3), unschedulable}, true},
		"more follow an unschedulable one":   {[]string{statefulSet("Parallel", 2, 2), unschedulable}, false},
		"an unschedulable one holds them up": {[]string{statefulSet("OrderedReady", 2, 2), unschedulable}, true},
		"the workload has been deleted":      {[]string{queued}, true},
	} {
		t.Run(name, func(t *testing.T) {
			snap := load(t, c.objects...)
			ref := workload.StatefulSet.Ref("default", "web")
			step := &Step{ref: ref, Change: apply.NewChange(snap, ref, apply.Result{To: new(int32(3))})}
			if got := isScheduled(snap, step); got != c.want {
				t.Errorf("got %t, want %t", got, c.want)
			}
		})
	}
}
