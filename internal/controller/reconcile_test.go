package controller

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

func TestAWriteThatWaitsForARecordIsNotCheckedEachSecond(t *testing.T) {
	expiring := &workload.ServiceScale{}
	expiring.Spec.TargetRef = v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}
	expiring.Spec.Intents = map[string]v1alpha1.Intent{"pin": {Replicas: new(int32(5)), ExpiresAt: &metav1.Time{Time: time.Unix(1, 0)}}}
	for name, tc := range map[string]struct {
		outcome      apply.Outcome
		serviceScale *workload.ServiceScale
		needsRecords bool
		want         time.Duration
	}{
		"nothing is awaited":        {outcome: apply.Scaled, serviceScale: &workload.ServiceScale{}, needsRecords: true},
		"an expiry may be due":      {outcome: apply.Unchanged, serviceScale: expiring, needsRecords: true, want: time.Second},
		"withheld for a record":     {outcome: apply.Skipped, serviceScale: &workload.ServiceScale{}, needsRecords: true, want: recordInterval},
		"the same, after an expiry": {outcome: apply.Skipped, serviceScale: expiring, needsRecords: true, want: recordInterval},
	} {
		change := apply.Change{Result: apply.Result{Outcome: tc.outcome}}
		if got := untilRecheck(&change, tc.serviceScale, tc.needsRecords); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestWhichChangesAreTriedAgain(t *testing.T) {
	for name, tc := range map[string]struct {
		result apply.Result
		want   bool
	}{
		"a success":                    {result: apply.Result{Outcome: apply.Scaled}},
		"a withheld write":             {result: apply.Result{Outcome: apply.Skipped}},
		"a failed request":             {result: apply.Result{Outcome: apply.Failed}, want: true},
		"a rejection by admission":     {result: apply.Result{Outcome: apply.Failed, Reason: plan.ReasonWriteRefused}, want: true},
		"a failure that takes an edit": {result: apply.Result{Outcome: apply.Failed, Reason: plan.ReasonCountRefused}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := isWorthRetrying(&apply.Change{Result: tc.result}); got != tc.want {
				t.Errorf("got %t, want %t", got, tc.want)
			}
		})
	}
}

func TestRequeueTakesTheShortestWaitThatIsNotZero(t *testing.T) {
	if got := requeue(priorityCount, 0, time.Minute, time.Second); got.RequeueAfter != time.Second {
		t.Errorf("it waits %s, want 1s", got.RequeueAfter)
	}
	if got := requeue(priorityCount, 0, 0); !got.IsZero() {
		t.Errorf("with nothing to wait for, it asks for %+v", got)
	}
}

func TestTheBoundThatAFightIsAbout(t *testing.T) {
	desired := inspect.Range{Min: 5, Max: 20}
	for name, tc := range map[string]struct {
		current      inspect.Range
		theirs, ours int32
	}{
		"the minimum":    {current: inspect.Range{Min: 2, Max: 10}, theirs: 2, ours: 5},
		"the maximum":    {current: inspect.Range{Min: 5, Max: 10}, theirs: 10, ours: 20},
		"the idle count": {current: desired, theirs: 0, ours: 20},
	} {
		t.Run(name, func(t *testing.T) {
			theirs, ours := contestedBound(&inspect.Bounds{Current: tc.current, Desired: desired})
			if theirs != tc.theirs || ours != tc.ours {
				t.Errorf("got %d against %d, want %d against %d", theirs, ours, tc.theirs, tc.ours)
			}
		})
	}
}
