package controller

import (
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
)

func TestOneWorkerChecksThePodsUntilTheWaitIsOver(t *testing.T) {
	waits := &shrinkWaits{all: map[plan.ExpiredFailover]*shrinkWait{}}
	west := plan.ExpiredFailover{Intent: "failover-west", At: 1}
	start := time.Unix(1e9, 0)
	wantStep := func(after time.Duration, want waitStep) {
		t.Helper()
		if got := waits.claimNextStep(west, start.Add(after)); got != want {
			t.Fatalf("after %s the step is %d, want %d", after, got, want)
		}
	}
	wantStep(0, checkPods)
	wantStep(2*shrinkCheckInterval, keepWaiting)
	if waits.recordCheck(west, 1, start.Add(2*shrinkCheckInterval)) {
		t.Fatal("it is over with pods still to go")
	}
	wantStep(2*shrinkCheckInterval, keepWaiting)
	wantStep(shrinkTimeout, checkPods)
	if !waits.recordCheck(west, 1, start.Add(shrinkTimeout)) {
		t.Fatal("it outlasts its timeout")
	}
	wantStep(2*shrinkTimeout, stopWaiting)

	// A later expiry of the same failover has a wait of its own.
	west.At++
	wantStep(2*shrinkTimeout, checkPods)
	if !waits.recordCheck(west, 0, start.Add(2*shrinkTimeout)) {
		t.Fatal("it goes on after the pods have gone")
	}
}
