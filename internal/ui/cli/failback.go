package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/failover"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
)

func newFailbackCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "failback NAME (-n NAMESPACE | -A)",
		Short: "End a failover, returning each workload to what its other intents say",
		Long: templates.LongDesc(`
			Removes the intent failover-NAME wherever it is, and scales each workload: first
			those that shrink, then those that grow. It needs no plan file; "intents" shows which
			failovers are in force.

			Running it again finishes a run that was cut short.`),
		Example: templates.Examples(`
			# See what would change
			kubectl servicescale failback west-down -A --dry-run

			# End it everywhere, and wait until the pods are ready
			kubectl servicescale failback west-down -A --contexts 'prod-*' --wait`),
	}
	flags := newFailoverFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.checkOneArgument(args, "name one failover, as in: kubectl servicescale failback west-down -A"); err != nil {
			return err
		}
		name := args[0]
		if filepath.Ext(name) != "" {
			return fmt.Errorf(`failback takes the plan's metadata.name, not a file such as %s; `+
				`"intents" shows which failovers are in force`, name)
		}
		if err := failover.CheckName(name); err != nil {
			return err
		}
		r, err := flags.toFailoverRun(cmd, a, "End failover "+name+" on")
		if err != nil {
			return err
		}
		return r.failBack(cmd.Context(), name, failover.FailbackOptions{Options: r.options, HasSelector: flags.scope.selector != ""})
	}
	return cmd
}

// failBack ends the named failover in every cluster, and prints the results.
func (r *failoverRun) failBack(ctx context.Context, name string, opts failover.FailbackOptions) error {
	results := r.runEverywhere(ctx, func(_ *source, snap *inventory.Inventory) (*failover.Schedule, error) {
		return failover.Failback(snap, name, opts)
	})
	if err := r.print(results); err != nil {
		return err
	}
	hasChanges := slices.ContainsFunc(results, func(result failoverResult) bool { return len(result.changes) > 0 })
	if !hasChanges && !r.hasReportedError() {
		where := r.scope.where()
		if opts.HasSelector {
			where = "on any workload that -l selects " + where
		}
		r.note("Nothing to do: failover %s is not in force %s.", name, where)
	}
	return r.conclude(results)
}
