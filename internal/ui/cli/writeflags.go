package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// writeFlags are common to the commands that write.
type writeFlags struct {
	dryRun string
	yes    bool
}

func (f *writeFlags) addDryRun(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dryRun, "dry-run", "none",
		`Write nothing: "client" shows the plan, and "server" also has the cluster check it.`)
	cmd.Flags().Lookup("dry-run").NoOptDefVal = "client"
	setChoices(cmd, "dry-run", "none", "client", "server")
}

func (f *writeFlags) add(cmd *cobra.Command) {
	f.addDryRun(cmd)
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "Do not ask before changing more than one workload.")
}

// toDryRun returns the mode of --dry-run for a command that has --local, which allows only a client dry run.
func (f *writeFlags) toDryRun(args []string, local bool) (apply.DryRun, error) {
	mode, err := f.toClusterDryRun(args)
	if err != nil {
		return 0, err
	}
	if local && mode != apply.DryRunClient {
		return 0, errors.New("--local has no cluster to write to; add --dry-run")
	}
	return mode, nil
}

// toClusterDryRun returns the mode of --dry-run. It refuses "--dry-run server", which would
// make a client dry run of a workload called "server".
func (f *writeFlags) toClusterDryRun(args []string) (apply.DryRun, error) {
	modes := map[string]apply.DryRun{"none": apply.DryRunNone, "client": apply.DryRunClient, "server": apply.DryRunServer}
	mode, isKnown := modes[f.dryRun]
	if !isKnown {
		return 0, fmt.Errorf("--dry-run must be none, client or server, not %q", f.dryRun)
	}
	mayHaveDetachedValue := mode == apply.DryRunClient && !isTypeAndName(args)
	for _, arg := range args {
		if _, isMode := modes[arg]; isMode && mayHaveDetachedValue {
			return 0, fmt.Errorf("write --dry-run=%[1]s with its equals sign; for a workload called %[1]s, write TYPE/%[1]s", arg)
		}
	}
	return mode, nil
}
