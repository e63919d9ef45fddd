package evidence

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestWhichWayRoundAConditionIsMeant(t *testing.T) {
	const well, state, trouble, failure = "well", "a state", "trouble", "a failure"
	for _, test := range []struct{ kind, status, reason, message, want string }{
		{"Ready", "True", "", "", well},
		{"Ready", "True", "NoErrors", "0 failed", well},
		{"Succeeded", "Unknown", "Running", "Completed: 1 (Failed: 0)", trouble},
		{"Ready", "False", "", "scheduling failed: 0/3 nodes are available", failure},
		{"Ready", "False", "Creating", "", trouble},
		{"Ready", "False", "NoTraffic", "The target is not receiving traffic.", trouble},
		{"Ready", "Unknown", "Deploying", "", trouble},
		{"Ready", "False", "ReconcileError", "", failure},
		{"Ready", "False", "", "cannot shrink the volume", failure},
		{"Ready", "False", "UpdateFailed", "the object has been modified; please try again", trouble},
		{"NotReady", "True", "InvalidResourceException", "", failure},
		{"NotReady", "False", "", "", well},
		{"Degraded", "True", "PodsStarting", "", trouble},
		{"Degraded", "False", "AsExpected", "", well},
		{"Stalled", "True", "", "", failure},
		{"ReconcileError", "False", "", "", well},
		{"NoErrors", "True", "", "", well},
		{"Progressing", "False", "Complete", "", well},
		{"Progressing", "False", "ProgressDeadlineExceeded", "", failure},
		{"ReconciliationPaused", "True", "", "", state},
		{"Paused", "False", "", "", well},
		{"ScalingDown", "True", "", "", state},
	} {
		statement, isTelling := statementOf(workload.Condition{Type: test.kind, Status: test.status, Reason: test.reason, Message: test.message})
		got := well
		switch {
		case statement.IsFailure:
			got = failure
		case statement.IsTrouble:
			got = trouble
		case isTelling:
			got = state
		}
		if got != test.want {
			t.Errorf("%+v is %s", test, got)
		}
	}
}

func TestAnInformationalConditionIsNoFailure(t *testing.T) {
	if statement, _ := statementOf(workload.Condition{Type: "Active", Status: "False", Reason: "TimedOut", IsInformational: true}); statement.IsFailure {
		t.Errorf("got %+v", statement)
	}
}

func TestPhases(t *testing.T) {
	for phase, want := range map[string]struct{ isTelling, isFailure bool }{
		"":             {},
		"Running":      {},
		"Hibernated":   {isTelling: true},
		"UpdateFailed": {isTelling: true, isFailure: true},
	} {
		statement, isTelling := statementOfPhase(&workload.Generic{Phase: phase})
		if isTelling != want.isTelling || statement.IsFailure != want.isFailure {
			t.Errorf("%q: got %t and %+v", phase, isTelling, statement)
		}
	}
}
