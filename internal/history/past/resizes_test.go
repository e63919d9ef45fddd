package past

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestAResizeIsToldFromAStepOfARollout(t *testing.T) {
	replicaSet := func(name string, created, updated int, replicas int32) *workload.Workload {
		rs := &workload.Workload{Replicas: replicas}
		rs.Name = name
		rs.Created = second(created)
		rs.Updated = second(updated)
		return rs
	}
	step := func(name string, seconds int, from, to int32) occurrence {
		scaling := workload.Scaling{Event: &workload.Event{}, ReplicaSet: name, From: &from, To: to, IsDown: to < from}
		return occurrence{Scaling: scaling, at: second(seconds)}
	}
	type replicaSets = []*workload.Workload
	current := replicaSet("b", 10, 100, 5)
	grow := step("b", 100, 3, 5)
	// The last step is the one in question.
	for name, test := range map[string]struct {
		replicaSets replicaSets
		steps       []occurrence
		want        bool
	}{
		"the only ReplicaSet":            {replicaSets{current}, []occurrence{grow}, true},
		"the old one has long been idle": {replicaSets{replicaSet("a", 0, 20, 0), current}, []occurrence{grow}, true},
		"the next one came later":        {replicaSets{current, replicaSet("c", 200, 200, 5)}, []occurrence{grow}, true},
		"the old one has pods":           {replicaSets{replicaSet("a", 0, 20, 2), current}, []occurrence{grow}, false},
		"the old one was emptied then":   {replicaSets{replicaSet("a", 0, 100, 0), current}, []occurrence{grow}, false},
		"a new one is filled":            {replicaSets{current}, []occurrence{step("b", 10, 0, 5)}, false},
		"a deleted one was scaled then":  {replicaSets{current}, []occurrence{step("a", 99, 1, 0), grow}, false},
		"emptied for a Recreate":         {replicaSets{current}, []occurrence{step("b", 100, 5, 0)}, false},
		"filled after a Recreate":        {replicaSets{current}, []occurrence{step("a", 50, 5, 0), step("b", 100, 0, 5)}, false},
	} {
		f := family{Workload: &workload.Workload{Replicas: 5}, replicaSets: test.replicaSets, steps: test.steps}
		if got := f.isResize(len(test.steps) - 1); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
