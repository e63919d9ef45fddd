package plan

import (
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestASecondFailoverStartsFromTheBaseOfTheFirst(t *testing.T) {
	w := newWorld(t)
	w.addHPA(t, "", toWorkload+", maxReplicas: 30")
	w.serviceScale.Spec.Intents = map[string]v1alpha1.Intent{"failover-west": intent.FailoverLimit(200, 2)}
	// The workload has 4 by now, which is what the second failover reads.
	e, err := Set(w.view(), w.serviceScale, "failover-east", intent.FailoverLimit(200, 4), Options{})
	checkError(t, err, "")
	if base := e.Set["failover-east"].Failover.Base; base != 2 || !e.IfUnchanged {
		t.Errorf("its base is %d, and IfUnchanged is %t", base, e.IfUnchanged)
	}
	if got := e.Plan(e.After).Count(); got != 8 {
		t.Errorf("together they give %d, want 8", got)
	}
}

func TestTheOrderOfAFailoversExpiry(t *testing.T) {
	const expired = ", expiresAt: '2029-12-31T23:59:00Z'}"
	for name, c := range map[string]struct {
		intents        string
		waits, shrinks bool
	}{
		"it was shed":           {"steady: {replicas: 8}, failover-west: {percent: 50" + expired, true, false},
		"it was grown":          {"steady: {replicas: 2}, failover-west: {percent: 200" + expired, false, true},
		"a new floor is urgent": {"steady: {replicas: 8}, floor: {atLeast: 6}, failover-west: {percent: 50" + expired, false, false},
		"it is no failover":     {"steady: {replicas: 8}, shed: {percent: 50" + expired, false, false},
		"it is in force":        {"steady: {replicas: 2}, failover-west: {percent: 200}", false, false},
	} {
		w := newWorld(t)
		w.setIntents(t, c.intents)
		view := w.view()
		_, waits := ExpiredFailoverThatGrows(view, w.serviceScale)
		sizes := ExpiredFailover{Intent: "failover-west"}.Shrinks(view, view.Now().Add(time.Second), func(workload.Ref) bool { return true })
		if waits != c.waits || (len(sizes) > 0) != c.shrinks {
			t.Errorf("%s: it waits: %t; the expiry shrinks %v", name, waits, sizes)
		}
	}
}
