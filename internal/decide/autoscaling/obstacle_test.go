package autoscaling

import (
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// settledWeb returns a Deployment that has had its count since it was created.
func settledWeb(replicas int32, created time.Time) *workload.Workload {
	meta := workload.Meta{Ref: workload.Deployment.Ref("shop", "web"), Created: created, Updated: created}
	return &workload.Workload{Meta: meta, Replicas: replicas, WasObserved: true, Observed: true}
}

// settledAutoscaler returns an autoscaler of that Deployment, which was last written an hour ago.
func settledAutoscaler(kind *workload.Kind, minimum int32) *workload.Autoscaler {
	written := minutesAgo(60)
	return &workload.Autoscaler{
		Meta:   workload.Meta{Ref: kind.Ref("shop", "web"), Created: written, Updated: written},
		Target: workload.Deployment.Ref("shop", "web"), Min: minimum, Max: 9, SpecWritten: written,
	}
}

func withBounds(a *workload.Autoscaler, minimum, maximum int32) *workload.Autoscaler {
	return a.WithSpec(workload.AutoscalerSpec{Target: a.Target, Bounds: workload.Bounds{Min: &minimum, Max: &maximum}})
}

func TestWhetherAnObstacleLasts(t *testing.T) {
	const none, passing, lasting = "none", "passing", "lasting"
	hpa := func(minimum int32) *workload.Autoscaler { return settledAutoscaler(workload.HPAKind, minimum) }
	reporting := func(reason, message string) *workload.Autoscaler {
		a := hpa(2)
		a.Obstacle = workload.Obstacle{Type: workload.AbleToScale, Reason: reason, Message: message}
		return a
	}
	scaledObject := func(minimum int32) *workload.Autoscaler {
		a := settledAutoscaler(workload.ScaledObjectKind, minimum)
		a.ScaledObject = "web"
		a.KEDA = workload.KEDA{IsReady: true, Active: new(false), Polling: &workload.Polling{}}
		return a
	}
	merged := func(scaledObject *workload.Autoscaler) *workload.Autoscaler {
		itsHPA := hpa(1)
		itsHPA.ScaledObject = "web"
		return tools.MergeKEDA([]*workload.Autoscaler{scaledObject, itsHPA})[0]
	}
	writtenAt := func(a *workload.Autoscaler, written time.Time) *workload.Autoscaler {
		a.SpecWritten = written
		return a
	}
	old := func(replicas int32) *workload.Workload { return settledWeb(replicas, minutesAgo(60)) }
	for name, test := range map[string]struct {
		autoscaler *workload.Autoscaler
		target     *workload.Workload
		want       string
	}{
		"below its minimum":             {hpa(5), old(3), lasting},
		"a manifest raises the minimum": {withBounds(hpa(2), 5, 9), old(3), none},
		"a manifest cuts the maximum":   {withBounds(hpa(2), 1, 2), old(3), none},
		"a manifest changes nothing":    {withBounds(hpa(5), 5, 9), old(3), lasting},
		"no managedFields":              {writtenAt(hpa(5), time.Time{}), old(3), passing},

		"left at 0":                        {merged(scaledObject(1)), old(0), lasting},
		"a manifest raises KEDA's minimum": {merged(withBounds(scaledObject(0), 1, 9)), old(0), none},
		"KEDA's minimum was just raised":   {merged(writtenAt(scaledObject(1), noon)), old(0), none},
		"left at 0 without managedFields":  {writtenAt(scaledObject(1), time.Time{}), old(0), passing},

		"a conflict":                      {reporting(workload.FailedUpdateScale, "the object has been modified"), old(3), passing},
		"a conflict, and out of bounds":   {reporting(workload.FailedUpdateScale, "the object has been modified"), old(1), lasting},
		"a new target below the minimum":  {reporting(workload.FailedGetScale, "not found"), settledWeb(1, noon), passing},
		"an old target that is not found": {reporting(workload.FailedGetScale, "not found"), old(3), lasting},
	} {
		inv := inventory.New(inventory.Origin{Live: true}, noon)
		obstacle, isThere := FindObstacle(inv, test.autoscaler, test.target)
		got := none
		switch {
		case obstacle.MayPass:
			got = passing
		case isThere:
			got = lasting
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s: %+v", name, got, test.want, obstacle)
		}
	}
}
