package cli

import (
	"fmt"
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

func TestAWarningThatManyShareIsGivenOnce(t *testing.T) {
	for name, tc := range map[string]struct{ workloads, wantShared int }{
		"four workloads": {workloads: 4, wantShared: 4},
		"five workloads": {workloads: 5, wantShared: 1},
	} {
		t.Run(name, func(t *testing.T) {
			changes := make([]apply.Change, tc.workloads)
			for i := range changes {
				changes[i].Target.Name = fmt.Sprint("web-", i)
				changes[i].Warnings = []string{"shared"}
			}
			changes[2].Warnings = append(changes[2].Warnings, "its own")

			warnings := (&scope{}).warningsOf(changes)
			if len(warnings) != tc.wantShared+1 {
				t.Errorf("got %q, want %d shared warnings and one more", warnings, tc.wantShared)
			}
		})
	}
}
