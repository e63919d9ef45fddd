package apply

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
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

// conflictingServer returns the client of a server that has one ServiceScale, answers each patch with a conflict,
// and forbids all else.
func conflictingServer(t *testing.T, serviceScaleJSON string) *cluster.Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case request.Method == http.MethodPatch:
			w.WriteHeader(http.StatusConflict)
			_, _ = fmt.Fprint(w, `{"apiVersion":"v1","kind":"Status","status":"Failure","reason":"Conflict","code":409}`)
		case strings.HasSuffix(request.URL.Path, "/servicescales/web"):
			_, _ = fmt.Fprint(w, serviceScaleJSON)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(server.Close)
	client, err := cluster.New(&rest.Config{Host: server.URL}, inventory.Origin{Live: true}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestAnAdoptionThatIsWithheldAfterAConflictIsPlannedAgain(t *testing.T) {
	const authored = `{"apiVersion": "servicescale.dev/v1alpha1", "kind": "ServiceScale",
 "metadata": {"namespace": "default", "name": "web", "uid": "web"},
 "spec": {"targetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
  "intents": {"autoscaler": {"replicas": 9, "author": "ann"}}}}`
	op := begin(conflictingServer(t, authored), load(t, deployment(4), hpaFrom2To40, authored), web, Options{})
	adopter := op.newAdopter(AdoptOptions{Autoscaler: true, Confirmed: true})
	adoption, err := adopter.planAdoption(op.serviceScale)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := adopter.storeInitialSpec(t.Context(), adoption); !errors.Is(err, errPlanAgain) {
		t.Errorf("got %v, want %v", err, errPlanAgain)
	}
}
