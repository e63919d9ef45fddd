package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// writeFlags are common to the commands that write.
type writeFlags struct {
	dryRun string
	yes    bool
}

func (f *writeFlags) addDryRun(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dryRun, "dry-run", "none", `Write nothing: "client" shows the plan, and "server" also has the cluster check it.`)
	cmd.Flags().Lookup("dry-run").NoOptDefVal = "client"
	setChoices(cmd, "dry-run", "none", "client", "server")
}

func (f *writeFlags) add(cmd *cobra.Command) {
	f.addDryRun(cmd)
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "Do not ask before changing more than one workload.")
}

func (f *writeFlags) toDryRun(args []string, local bool) (apply.DryRun, error) {
	modes := map[string]apply.DryRun{"none": apply.DryRunNone, "client": apply.DryRunClient, "server": apply.DryRunServer}
	mode, ok := modes[f.dryRun]
	stray := slices.IndexFunc(args, func(arg string) bool { _, isMode := modes[arg]; return isMode })
	switch {
	case !ok:
		return 0, fmt.Errorf("--dry-run must be none, client or server, not %q", f.dryRun)
	case mode == apply.DryRunClient && stray >= 0 && !isTyped(args):
		return 0, fmt.Errorf("write --dry-run=%[1]s with its equals sign; for a workload called %[1]s, write TYPE/%[1]s", args[stray])
	case local && mode != apply.DryRunClient:
		return 0, errors.New("--local has no cluster to write to; add --dry-run")
	}
	return mode, nil
}

// isTyped reports whether the arguments are exactly TYPE NAME.
func isTyped(args []string) bool {
	return len(args) == 2 && workload.KindCalled(args[0]) != nil
}
