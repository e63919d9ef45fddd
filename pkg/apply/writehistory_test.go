package apply

import (
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestViewsFromBeforeTheLatestWriteAreRecognised(t *testing.T) {
	target := func(uid types.UID, resourceVersion string, generation int64) *workload.Workload {
		return &workload.Workload{Meta: workload.Meta{UID: uid, ResourceVersion: resourceVersion, Generation: generation}}
	}
	autoscaler := func(uid types.UID, resourceVersion string) *workload.Autoscaler {
		return &workload.Autoscaler{Meta: workload.Meta{UID: uid, ResourceVersion: resourceVersion}}
	}
	before, after := "10", "11"
	wroteTarget := writeHistory{last: &completedWrite{before: target("a", before, 2), after: target("a", after, 3)}}
	wroteBounds := writeHistory{last: &completedWrite{before: target("a", before, 2)}, autoscalerBefore: autoscaler("h", before)}

	for name, tc := range map[string]struct {
		history    writeHistory
		target     *workload.Workload
		autoscaler *workload.Autoscaler
		isStale    bool
	}{
		"no write yet":                    {target: target("a", before, 2)},
		"the target as it was read":       {history: wroteTarget, target: target("a", before, 2), isStale: true},
		"an even older target":            {history: wroteTarget, target: target("a", "7", 1), isStale: true},
		"the target as it was written":    {history: wroteTarget, target: target("a", after, 3)},
		"a target that was created again": {history: wroteTarget, target: target("b", "12", 1)},
		"a target that was deleted":       {history: wroteTarget},
		"the autoscaler as it was read":   {history: wroteBounds, autoscaler: autoscaler("h", before), isStale: true},
		"a target that needed no write":   {history: wroteBounds, target: target("a", before, 2), autoscaler: autoscaler("h", after)},
		"an autoscaler that was replaced": {history: wroteBounds, autoscaler: autoscaler("i", before)},
	} {
		t.Run(name, func(t *testing.T) {
			p := &plan.Plan{Target: tc.target}
			if tc.autoscaler != nil {
				p.BoundsPlan = &bounds.Plan{BoundsObject: tc.autoscaler}
			}
			if got := tc.history.isNewerThan(p); got != tc.isStale {
				t.Errorf("got %t, want %t", got, tc.isStale)
			}
		})
	}
}

func TestOnlyWritesOfOneDecisionCountAsRepeats(t *testing.T) {
	written := workload.AppliedAnnotations{Generation: "1", Replicas: "4"}
	history := writeHistory{last: &completedWrite{annotations: written, repeats: 2}}
	if got := history.repeatsOf(written); got != 2 {
		t.Errorf("the same decision has %d repeats, want 2", got)
	}
	if got := history.repeatsOf(workload.AppliedAnnotations{Generation: "2", Replicas: "4"}); got != 0 {
		t.Errorf("a newer decision has %d repeats, want 0", got)
	}
}
