package fight

import (
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestInEvents(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	type events = []*workload.Event
	at := func(reason, message string, count int32, first, last time.Duration) *workload.Event {
		return &workload.Event{Reason: reason, Message: message, Count: count, First: now.Add(-first), Time: now.Add(-last)}
	}
	const minute, day = time.Minute, 24 * time.Hour
	scaled := func(message string, count int32) *workload.Event {
		return at(workload.ScalingReason, "Scaled "+message, count, 20*minute, minute+5*time.Second)
	}
	rescaled := func(message string, count int32) *workload.Event {
		return at(workload.RescaleReason, "New size: "+message, count, 20*minute, minute)
	}
	const belowMinimum, onLoad = "3; reason: Current number of replicas below Spec.MinReplicas", "8; reason: cpu above target"
	for name, test := range map[string]struct {
		kind            *workload.Kind
		ofWorkload, hpa events
		pushed, times   int32
	}{
		"below the minimum":           {workload.Deployment, events{scaled("down replica set a from 5 to 1", 1)}, events{rescaled(belowMinimum, 1)}, 1, 1},
		"in the words of 1.25":        {workload.Deployment, events{scaled("down replica set a to 1 from 5", 2)}, events{rescaled(belowMinimum, 2)}, 1, 2},
		"created small":               {workload.Deployment, events{scaled("up replica set a from 0 to 1", 1)}, events{rescaled(belowMinimum, 1)}, 0, 0},
		"a minimum that was raised":   {workload.Deployment, events{scaled("down replica set a from 2 to 1", 1)}, events{rescaled(belowMinimum, 1)}, 0, 0},
		"an earlier rollout":          {workload.Deployment, events{at(workload.ScalingReason, "Scaled down replica set a from 5 to 1", 1, 9*minute, 9*minute)}, events{rescaled(belowMinimum, 1)}, 0, 0},
		"over an hour ago":            {workload.StatefulSet, nil, events{at(workload.RescaleReason, "New size: "+belowMinimum, 9, 90*minute, 61*minute)}, 0, 0},
		"a StatefulSet, twice":        {workload.StatefulSet, nil, events{rescaled(belowMinimum, 2)}, 0, 2},
		"once a day":                  {workload.StatefulSet, nil, events{at(workload.RescaleReason, "New size: "+belowMinimum, 9, 8*day, minute)}, 0, 0},
		"back and forth":              {workload.Deployment, events{scaled("down replica set a from 8 to 4", 2), scaled("down replica set a from 7 to 4", 1)}, events{rescaled(onLoad, 3)}, 4, 3},
		"pushed up":                   {workload.Deployment, events{scaled("up replica set a from 8 to 12", 3)}, events{rescaled("8; reason: below target", 3)}, 12, 3},
		"the HPA's own flapping":      {workload.Deployment, events{scaled("down replica set a from 8 to 4", 3)}, events{rescaled(onLoad, 3), rescaled("4; reason: below target", 3)}, 0, 0},
		"sizes that were combined":    {workload.Deployment, events{scaled("down replica set a from 8 to 4", 3)}, events{rescaled(onLoad, 3), at(workload.RescaleReason, "(combined from similar events): New size: 5; x", 9, 9*minute, 0)}, 0, 0},
		"three rollouts":              {workload.Deployment, events{scaled("down replica set a from 8 to 6", 1), scaled("down replica set b from 8 to 6", 1), scaled("down replica set c from 8 to 6", 1)}, events{rescaled(onLoad, 3)}, 0, 0},
		"KEDA's starts and its stops": {workload.Deployment, events{scaled("up replica set a from 0 to 9", 3), scaled("down replica set a from 8 to 0", 3)}, events{rescaled(onLoad, 3)}, 0, 0},
	} {
		w := &workload.Workload{Meta: workload.Meta{Ref: test.kind.Ref("shop", "web"), Created: now.Add(-30 * day)}}
		got, ok := InEvents(w, test.ofWorkload, test.hpa, now)
		if ok != (test.times > 0) {
			t.Errorf("%s: got %+v, %t", name, got, ok)
		}
		if !ok {
			continue
		}
		if got.Pushed != test.pushed || got.Times != test.times {
			t.Errorf("%s: got %+v", name, got)
		}
		if !MayShowInEvents(test.hpa, now) {
			t.Errorf("%s: the HPA's own Events give no sign of it", name)
		}
	}
}
