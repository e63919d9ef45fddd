package apply

import (
	"testing"
)

// With --autoscaler, the HPA of an adopted workload can be deleted after the snapshot. The new plan then has nothing to store.
func TestAnAdoptionWhoseAutoscalerHasGoneFails(t *testing.T) {
	op := begin(nil, load(t, deployment(4), serviceScale("intents: {steady: {replicas: 4}}")), web, Options{})
	adopter := op.newAdopter(AdoptOptions{Autoscaler: true})
	adoption, err := adopter.planAdoption(op.serviceScale)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := adopter.storeInitialSpec(t.Context(), adoption); err == nil {
		t.Error("it went ahead")
	}
}
