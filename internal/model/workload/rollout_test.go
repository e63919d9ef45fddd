package workload

import (
	"fmt"
	"reflect"
	"testing"
)

func rolloutState(t *testing.T, spec, status string) *RolloutState {
	t.Helper()
	object, err := Decode(Encoded{APIVersion: "argoproj.io/v1alpha1", Kind: "Rollout", Data: fmt.Appendf(nil, `{"metadata":{"name":"web"},"spec":{%s},"status":{%s}}`, spec, status)})
	w, ok := object.(*Workload)
	if !ok {
		t.Fatal(err)
	}
	return w.Rollout
}

func TestTheCanaryScaleInForce(t *testing.T) {
	const spec = `"strategy":{"canary":{"minPodsPerReplicaSet":2,"trafficRouting":{"maxTrafficWeight":1000},"steps":[{"setWeight":5},
		{"setCanaryScale":{"replicas":3}},{"pause":{}},{"setCanaryScale":{"matchTrafficWeight":true}},{"setCanaryScale":{"weight":255}}]}}`
	for index, want := range []CanaryScale{{}, {Replicas: new(int32(3))}, {Replicas: new(int32(3))}, {}, {Weight: new(int32(26))}, {}} {
		if r := rolloutState(t, spec, fmt.Sprintf(`"currentStepIndex":%d`, index)); !reflect.DeepEqual(r.CanaryScale, want) || r.MinPods != 2 {
			t.Errorf("at step %d: got %+v", index, r)
		}
	}
}
