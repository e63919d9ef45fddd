package plan

import (
	"errors"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// manifestWith returns the world's ServiceScale as a file would have it, with these intents.
func manifestWith(t *testing.T, intents string) *workload.ServiceScale {
	t.Helper()
	w := newWorld(t)
	w.setIntents(t, intents)
	return &workload.ServiceScale{Meta: workload.Meta{Ref: w.serviceScale.Ref}, Spec: w.serviceScale.Spec}
}

func TestAManifestOverAStoredServiceScale(t *testing.T) {
	for name, c := range map[string]struct {
		intents string
		writer  string
		count   int32
	}{
		"nothing changes":              {"steady: {replicas: 4}", "apply", 5},
		"one intent changes":           {"steady: {replicas: 6}", "steady", 7},
		"two intents change":           {"steady: {replicas: 6}, extra: {add: 2}", "apply", 8},
		"the autoscaler's count stays": {"autoscaler: {replicas: 9}", "apply", 5},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.setIntents(t, "steady: {replicas: 4}, extra: {add: 1}, autoscaler: {replicas: 2}")
			e, err := Manifest(w.view(), w.serviceScale, manifestWith(t, c.intents), nil, Options{})
			checkError(t, err, "")
			if count := e.Plan(e.After).Count(); e.Writer != c.writer || count != c.count {
				t.Errorf("got the writer %s and a count of %d, want %s and %d", e.Writer, count, c.writer, c.count)
			}
		})
	}
}

func TestAManifestKeepsOneServiceScaleForOneTarget(t *testing.T) {
	w := newWorld(t)
	second := manifestWith(t, "steady: {replicas: 4}")
	second.Name = "second"
	_, err := Manifest(w.view(), nil, second, nil, Options{})
	checkError(t, err, "already acts")

	retargeted := manifestWith(t, "steady: {replicas: 4}")
	retargeted.Spec.TargetRef.Name = "other"
	_, err = Manifest(w.view(), w.serviceScale, retargeted, nil, Options{})
	checkError(t, err, "cannot be changed")
}

func TestAManifestsAutoscalerIntentStartsAtTheMinimum(t *testing.T) {
	w := newWorld(t)
	w.serviceScale = nil
	wanted := manifestWith(t, "autoscaler: {replicas: 1}")
	autoscalers := []*workload.Autoscaler{{Min: 3}}
	e, err := Manifest(w.view(), nil, wanted, autoscalers, Options{})
	checkError(t, err, "")
	if got := *e.After.Spec.Intents[v1alpha1.IntentAutoscaler].Replicas; got != 3 {
		t.Errorf("it starts at %d, want 3", got)
	}

	w.target.Replicas = 0
	if _, err := Manifest(w.view(), nil, wanted, autoscalers, Options{}); !errors.Is(err, errStopped) {
		t.Errorf("for a stopped workload: got %v", err)
	}
}
