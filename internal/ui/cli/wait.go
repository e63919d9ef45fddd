package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

func newWaitCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "wait WORKLOAD...",
		Short: "Wait until a workload's intents are in force and its pods are ready",
		Long: templates.LongDesc(`
			Changes nothing. Exits 0 once a live read shows the count that the intents give,
			with that many pods ready. Exits 1, saying what blocks it, if the time runs out or
			waiting will not help.`),
		Example: templates.Examples(`
			# Gate a pipeline's next step
			kubectl servicescale wait checkout -n shop --timeout 10m

			# Also fail if the intent is removed, changed or overridden meanwhile
			kubectl servicescale wait checkout -n shop --intent failover`),
	}
	flags := &changeFlags{write: writeFlags{dryRun: "none", yes: true}}
	var name string
	flags.scope.addSelection(cmd)
	cmd.Flags().StringSliceVarP(&flags.scope.filenames, "filename", "f", nil, "A file, a directory, or - for standard input, that names the workloads.")
	flags.output.add(cmd)
	flags.waiting.addTimeout(cmd)
	cmd.Flags().BoolVar(&flags.all, "all", false, "Cover every adopted workload in the namespace.")
	cmd.Flags().StringVar(&name, "intent", "", "Fail unless this intent stays as it is, and Active.")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("intent") {
			if err := intent.ValidateName(name); err != nil {
				return err
			}
		}
		r, err := flags.toRun(cmd, a, args, "")
		if err != nil {
			return err
		}
		r.coverage, r.isGate = coversMatching, true
		deadline := time.Now().Add(flags.waiting.timeout)
		return r.run(cmd.Context(), func(ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, _ apply.Options) apply.Change {
			defer a.progress("")
			return apply.Wait(ctx, c, snap, ref, apply.WaitOptions{Intent: name, Timeout: time.Until(deadline), Progress: func(awaited string) { a.showAwaited(ref, awaited) }})
		})
	}
	return cmd
}
