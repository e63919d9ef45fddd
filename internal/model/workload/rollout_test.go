package workload

import (
	"fmt"
	"testing"
)

func TestTheCanaryScaleAtEachStep(t *testing.T) {
	const rollout = `{"metadata":{"name":"web"},"status":{"currentStepIndex":%d},
		"spec":{"strategy":{"canary":{"minPodsPerReplicaSet":2,"trafficRouting":{"maxTrafficWeight":1000},"steps":[
			{"setWeight":5},
			{"setCanaryScale":{"replicas":3}},
			{"pause":{}},
			{"setCanaryScale":{"matchTrafficWeight":true}},
			{"setCanaryScale":{"weight":255}}]}}}}`
	for name, test := range map[string]struct {
		step int
		want CanaryScale
	}{
		"before the first":         {0, CanaryScale{}},
		"at its step":              {1, CanaryScale{Replicas: new(int32(3))}},
		"at a later step":          {2, CanaryScale{Replicas: new(int32(3))}},
		"after matchTrafficWeight": {3, CanaryScale{}},
		"a weight, in percent":     {4, CanaryScale{Weight: new(int32(26))}},
		"after the last step":      {5, CanaryScale{}},
	} {
		t.Run(name, func(t *testing.T) {
			state := decodeAs[*Workload](t, Rollout, fmt.Sprintf(rollout, test.step)).Rollout
			wantEqual(t, state.CanaryScale, test.want)
			wantEqual(t, state.MinPods, 2)
		})
	}
}

func TestARolloutsGenerationIsAString(t *testing.T) {
	for observed, want := range map[string]bool{`"3"`: true, `"2"`: false, `"5d9c7b"`: false, `3`: true} {
		w := decodeAs[*Workload](t, Rollout, `{"metadata":{"name":"a","generation":3},"status":{"observedGeneration":`+observed+`}}`)
		if w.Observed != want {
			t.Errorf("observedGeneration %s: Observed is %t", observed, w.Observed)
		}
	}
}
