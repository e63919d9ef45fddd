package hold

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func count(n int32) *int32 { return &n }

func TestCount(t *testing.T) {
	holdOf := func(atLeast, atMost *int32, note int32) *workload.Hold {
		return &workload.Hold{AtLeast: atLeast, AtMost: atMost, Asked: map[string]*int32{workload.ReplicasField: &note}}
	}
	for name, test := range map[string]struct {
		live    int32
		hold    *workload.Hold
		request Request
		want    int32
	}{
		"no hold":             {10, nil, Request{Replicas: 3}, 3},
		"a pin":               {10, holdOf(count(10), count(10), 3), Request{Replicas: 4}, 10},
		"above a floor":       {8, holdOf(count(8), nil, 3), Request{Replicas: 12}, 12},
		"back below a floor":  {12, holdOf(count(8), nil, 12), Request{Replicas: 5}, 8},
		"a stop":              {0, holdOf(count(0), count(0), 3), Request{Replicas: 4}, 0},
		"an autoscaled count": {25, holdOf(nil, nil, 3), Request{Replicas: 3}, 25},
		"a person's count":    {12, holdOf(count(8), nil, 3), Request{Replicas: 5}, 12},
		"a person's 0":        {0, holdOf(count(8), nil, 3), Request{Replicas: 5}, 0},
		"a dropped count":     {12, holdOf(count(8), nil, 12), Request{Replicas: 1}, 12},
		"a stated 1":          {12, holdOf(count(8), nil, 12), Request{Replicas: 1, IsStated: true}, 8},
	} {
		if got := Count(&workload.Workload{Replicas: test.live}, test.hold, test.request); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestBounds(t *testing.T) {
	bounds := func(minimum, maximum int32) workload.Bounds { return workload.Bounds{Min: &minimum, Max: &maximum} }
	notes := map[string]*int32{"minReplicaCount": count(3), "maxReplicaCount": count(30)}
	floor := &workload.Hold{AtLeast: count(8), Asked: notes}
	stop := &workload.Hold{AtLeast: count(0), AtMost: count(0), Asked: notes}
	for name, test := range map[string]struct {
		live            workload.Bounds
		hold            *workload.Hold
		requested, want workload.Bounds
	}{
		"no hold":                 {bounds(8, 30), nil, bounds(3, 30), bounds(3, 30)},
		"a floor":                 {bounds(8, 30), floor, bounds(3, 40), bounds(8, 40)},
		"a maximum below a floor": {bounds(8, 30), floor, bounds(8, 5), bounds(8, 8)},
		"bounds left out":         {bounds(8, 30), floor, workload.Bounds{Idle: count(0)}, workload.Bounds{Min: count(8)}},
		"a person's bounds":       {bounds(20, 30), floor, bounds(3, 10), bounds(20, 30)},
		"an invalid manifest":     {bounds(8, 30), floor, bounds(20, 10), bounds(8, 30)},
		"a stop":                  {bounds(3, 30), stop, bounds(2, 20), bounds(2, 20)},
	} {
		live := &workload.Autoscaler{Bounds: test.live}
		live.Ref = workload.ScaledObjectKind.Ref("shop", "web")
		if diff := cmp.Diff(test.want, Bounds(live, test.hold, test.requested)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
