package drift

import (
	"math"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestWhatRunsOnTopOfTheCount(t *testing.T) {
	fixedPreview := func(w *workload.Workload) { w.Rollout.PreviewReplicas = new(int32(1)) }
	switched := func(w *workload.Workload) { w.Rollout.Active = "canary" }
	complete := func(w *workload.Workload) { w.Rollout.Stable = "canary" }
	atLeastFive := func(w *workload.Workload) { w.Rollout.MinPods = 5 }
	scaledToTwo := func(w *workload.Workload) { w.Rollout.CanaryScale.Replicas = new(int32(2)) }
	scaledByHalf := func(w *workload.Workload) { w.Rollout.CanaryScale.Weight = new(int32(50)) }
	for name, test := range map[string]struct {
		rollout     *workload.Workload
		replicaSets []*workload.Workload
		count       int32
		// onTop is "" if nothing is.
		onTop string
		size  int32
	}{
		"a canary that shares the count":  {rollout(), sized(3, 1), 10, "", 0},
		"dynamicStableScale":              {rollout(routed(25), dynamic), sized(3, 1), 10, "", 0},
		"a complete update":               {rollout(blueGreen, switched, complete), sized(4, 4), 10, "", 0},
		"no ReplicaSets":                  {rollout(blueGreen), nil, 10, "", 0},
		"a preview":                       {rollout(blueGreen), sized(4, 4), 10, "canary", 10},
		"a preview at a count of 0":       {rollout(blueGreen), sized(0, 0), 10, "canary", 10},
		"a fixed preview":                 {rollout(blueGreen, fixedPreview), sized(4, 1), 10, "canary", 1},
		"one that is being promoted":      {rollout(blueGreen, fixedPreview), sized(4, 4), 10, "canary", 10},
		"one that is promoted in full":    {rollout(blueGreen, fixedPreview, promoted), sized(4, 1), 10, "canary", 10},
		"an aborted preview":              {rollout(blueGreen, aborted), sized(4, 4), 10, "canary", 4},
		"the stable set after the switch": {rollout(blueGreen, switched), sized(4, 4), 10, "stable", 10},
		"a weight, rounded up":            {rollout(routed(25)), sized(4, 1), 10, "canary", 3},
		"the largest count":               {rollout(routed(100)), sized(4, 4), math.MaxInt32, "canary", math.MaxInt32},
		"no weight yet":                   {rollout(routed(0), atLeastFive), sized(4, 0), 10, "canary", 0},
		"pods ahead of their traffic":     {rollout(routed(0)), sized(4, 2), 10, "canary", 5},
		"minPodsPerReplicaSet":            {rollout(routed(10), atLeastFive), sized(4, 5), 10, "canary", 5},
		"setCanaryScale by replicas":      {rollout(routed(25), scaledToTwo), sized(4, 2), 10, "canary", 2},
		"setCanaryScale by weight":        {rollout(routed(0), scaledByHalf), sized(4, 2), 10, "canary", 5},
		"a canary that is promoted":       {rollout(routed(25), scaledToTwo, promoted), sized(4, 2), 10, "canary", 10},
	} {
		family := NewRolloutFamily(test.rollout, test.replicaSets)
		var onTop string
		var size int32
		if rs := family.OnTop(); rs != nil {
			onTop = rs.Name
			size = family.SizeOnTop(test.count)
		}
		if onTop != test.onTop || size != test.size {
			t.Errorf("%s: got %q of %d, want %q of %d", name, onTop, size, test.onTop, test.size)
		}
	}
}
