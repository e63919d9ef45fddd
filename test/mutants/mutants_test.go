// Package mutants lists the safeguards whose removal a test must notice.
// "make mutants" removes each and runs that test.
package mutants

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/mutant"
)

type safeguard struct {
	mutant.Mutant
	// Without the safeguard, test in the folder pkg of test/ must fail and print
	// symptom. A failure for any other reason proves nothing.
	pkg, test, symptom string
}

func safeguards() []safeguard {
	return []safeguard{
		{
			Mutant: mutant.Mutant{Name: "read-your-own-write", File: "pkg/apply/judge.go", Old: "case !p.showsOwnWrite():", New: "case false:"},
			pkg:    "intents", test: "TestStaleReadsNeverGiveSucceeded", symptom: "false Succeeded",
		},
		{
			Mutant: mutant.Mutant{Name: "judge-by-replicasets", File: "pkg/apply/judge.go", Old: "case w.Is(workload.Deployment):", New: "case w.Is(workload.Deployment) && false:"},
			pkg:    "intents", test: "TestAStalledRolloutScaledDownNeverGivesSucceeded", symptom: "false Succeeded",
		},
		{
			Mutant: mutant.Mutant{Name: "repair-after-resize", File: "pkg/apply/status.go", Old: "return p.obstacle == nil && p.target.Is(", New: "return false && p.target.Is("},
			pkg:    "intents", test: "TestScalingInTheLastStepOfARolloutLeavesNoDrift", symptom: "left drift behind",
		},
	}
}

// This runs with every test, so that a mutant does not rot between runs.
func TestMutantsStillApply(t *testing.T) {
	for _, s := range safeguards() {
		if err := s.Check(t.Context()); err != nil {
			t.Errorf("%v (it is for %s/%s, which reports %q)", err, s.pkg, s.test, s.symptom)
		}
	}
}
