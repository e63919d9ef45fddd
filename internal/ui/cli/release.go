package cli

import (
	"context"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

type releaseFlags struct {
	change *changeFlags
}

type releaseOptions struct {
	change *changeRun
}

func newReleaseCommand(a *app) *cobra.Command {
	var flags releaseFlags
	cmd := &cobra.Command{
		Use:   "release WORKLOAD...",
		Short: "Take a workload out from under its ServiceScale, at its present size",
		Long: templates.LongDesc(`
			Deletes the workload's ServiceScale with all its intents, gives its autoscaler its
			own bounds and target back, and removes the annotations. It writes no count, except
			to start a workload that an intent has stopped. If any other temporary intent is in
			force, it first prints every intent and the command that restores the size.`),
		Example: templates.Examples(`
			kubectl servicescale release deployment/checkout -n shop`),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := flags.toOptions(cmd, a, args)
			if err != nil {
				return err
			}
			return opts.run(cmd.Context())
		},
	}
	flags.change = newChangeFlags(cmd)
	flags.change.scope.addContexts(cmd)
	cmd.Flags().BoolVar(&flags.change.options.AllowDataLoss, "allow-data-loss", false,
		"Give an autoscaler its own maximum back even if that deletes volume claims.")
	cmd.Flags().BoolVar(&flags.change.options.Overwrite, "overwrite", false,
		"Release it even if that repeats a drop which an intent repaired.")
	return cmd
}

func (f *releaseFlags) toOptions(cmd *cobra.Command, a *app, args []string) (*releaseOptions, error) {
	change, err := f.change.toRun(cmd, a, args, "Release")
	if err != nil {
		return nil, err
	}
	change.coverage = coversAnnotated
	change.warnsFirst = true
	return &releaseOptions{change: change}, nil
}

func (o *releaseOptions) run(ctx context.Context) error {
	return o.change.run(ctx, releaseWorkload)
}

func releaseWorkload(ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, opts apply.Options) apply.Change {
	permitted := apply.ReleaseOptions{DryRun: opts.DryRun, AllowDataLoss: opts.AllowDataLoss, Overwrite: opts.Overwrite}
	return apply.Release(ctx, c, snap, ref, permitted)
}
