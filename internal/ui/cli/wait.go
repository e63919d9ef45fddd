package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

type waitCommandFlags struct {
	change changeFlags
	intent string
}

type waitCommandOptions struct {
	change *changeRun
	// intent is empty without --intent.
	intent string
	// deadline is shared by all the workloads.
	deadline time.Time
}

func newWaitCommand(a *app) *cobra.Command {
	var flags waitCommandFlags
	cmd := &cobra.Command{
		Use:   "wait WORKLOAD...",
		Short: "Wait until a workload's intents are in force and its pods are ready",
		Long: templates.LongDesc(`
			Changes nothing. Exits 0 once a live read shows the count that the intents give,
			with that many pods ready. For a count of 0, no pod may be left, terminating ones
			included. Exits 1, saying what blocks it, if the time runs out or waiting will not help.`),
		Example: templates.Examples(`
			# Gate a pipeline's next step
			kubectl servicescale wait checkout -n shop --timeout 10m

			# Also fail if the intent is removed, changed or overridden meanwhile
			kubectl servicescale wait checkout -n shop --intent failover`),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := flags.toOptions(cmd, a, args)
			if err != nil {
				return err
			}
			return opts.run(cmd.Context())
		},
	}
	// The command writes nothing, so it has no dry run and asks no question.
	flags.change.write = writeFlags{dryRun: "none", yes: true}
	flags.change.scope.addSelection(cmd)
	flags.change.scope.addContexts(cmd)
	flags.change.output.add(cmd)
	flags.change.waiting.addTimeout(cmd)
	cmd.Flags().StringSliceVarP(&flags.change.scope.filenames, "filename", "f", nil,
		"A file, a directory, or - for standard input, that names the workloads.")
	cmd.Flags().BoolVar(&flags.change.all, "all", false, "Cover every adopted workload in the namespace.")
	cmd.Flags().StringVar(&flags.intent, "intent", "", "Fail unless this intent stays as it is, and Active.")
	return cmd
}

func (f *waitCommandFlags) toOptions(cmd *cobra.Command, a *app, args []string) (*waitCommandOptions, error) {
	if cmd.Flags().Changed("intent") {
		if err := intent.ValidateName(f.intent); err != nil {
			return nil, err
		}
	}
	change, err := f.change.toRun(cmd, a, args, "")
	if err != nil {
		return nil, err
	}
	change.coverage = coversMatching
	change.failsIfNothingMatches = true
	return &waitCommandOptions{change: change, intent: f.intent, deadline: time.Now().Add(f.change.waiting.timeout)}, nil
}

func (o *waitCommandOptions) run(ctx context.Context) error {
	return o.change.runPerSource(ctx, func(_ context.Context, src *source, _ *inventory.Inventory) (action.Op, error) {
		return o.waitIn(src), nil
	})
}

// waitIn returns the Op that waits for a workload of one source, and meanwhile shows on the progress line what is awaited.
func (o *waitCommandOptions) waitIn(src *source) action.Op {
	return func(ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, _ apply.Options) apply.Change {
		defer o.change.progress("")
		return apply.Wait(ctx, c, snap, ref, apply.WaitOptions{
			Intent:   o.intent,
			Timeout:  time.Until(o.deadline),
			Progress: func(awaited string) { src.showAwaited(ref, awaited) },
		})
	}
}
