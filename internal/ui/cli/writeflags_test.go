package cli

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

func TestDryRunModes(t *testing.T) {
	for name, tc := range map[string]struct {
		value     string
		args      []string
		local     bool
		want      apply.DryRun
		isRefused bool
	}{
		"a write":                       {value: "none", want: apply.DryRunNone},
		"on the server":                 {value: "server", want: apply.DryRunServer},
		"of files":                      {value: "client", local: true, want: apply.DryRunClient},
		"a write to a workload server":  {value: "none", args: []string{"server"}, want: apply.DryRunNone},
		"of a Deployment called server": {value: "client", args: []string{"deploy", "server"}, want: apply.DryRunClient},

		"an unknown mode":             {value: "true", isRefused: true},
		"a mode with no equals sign":  {value: "client", args: []string{"web", "server"}, isRefused: true},
		"a write to files":            {value: "none", local: true, isRefused: true},
		"a server's dry run of files": {value: "server", local: true, isRefused: true},
	} {
		t.Run(name, func(t *testing.T) {
			flags := writeFlags{dryRun: tc.value}
			got, err := flags.toDryRun(tc.args, tc.local)
			if isRefused := err != nil; isRefused != tc.isRefused || got != tc.want {
				t.Errorf("got %v and %v, want %v and refused: %t", got, err, tc.want, tc.isRefused)
			}
		})
	}
}
