package plan

import (
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestACapOnAnUnreadStatefulSetRestsOnTheOtherIntents(t *testing.T) {
	w := newWorld(t)
	w.becomeStatefulSet(true)
	view := inventory.New(inventory.Origin{Live: true}, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	view.MarkUnread(workload.StatefulSet, "forbidden")
	view.Put(w.serviceScale)
	e, err := Set(view, w.serviceScale, "budget", v1alpha1.Intent{AtMost: new(int32(4))}, Options{})
	if err != nil || e.IsWithheld() {
		t.Fatalf("a cap at its count: got %+v, %v", e, err)
	}
	if !e.GuardsClaims() {
		t.Error("it would land on a rival's growth")
	}
	growth := intent.Set(v1alpha1.IntentSteady, v1alpha1.Intent{Replicas: new(int32(6))})
	if e.CheckClaimsAgain(w.serviceScale.WithSpec(growth.Apply(w.serviceScale.Spec))); !e.IsWithheld() {
		t.Error("after that growth, it is not withheld")
	}
}
