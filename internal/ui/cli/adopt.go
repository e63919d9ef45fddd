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

type adoptFlags struct {
	change     *changeFlags
	autoscaler bool
}

type adoptOptions struct {
	change     *changeRun
	autoscaler bool
	// confirmed allows --autoscaler while no controller is running.
	confirmed bool
}

func newAdoptCommand(a *app) *cobra.Command {
	var flags adoptFlags
	cmd := &cobra.Command{
		Use:   "adopt WORKLOAD...",
		Short: "Put a workload under a ServiceScale, at its present size",
		Long: templates.LongDesc(`
			Creates a ServiceScale that records the workload's size as the intent "steady".
			It leaves the workload as it is. Until another intent is set nothing is enforced,
			and "steady" follows whoever deploys or scales the workload.

			A workload with an HPA or a ScaledObject gets no intent. Its
			autoscaler stays in charge, and later intents move that one's bounds.

			With --autoscaler, the HPA is pointed at the ServiceScale instead. Autoscaling
			then depends on a running controller.`),
		Example: templates.Examples(`
			kubectl servicescale adopt deployment/checkout -n shop

			# See what adopting a whole tier would do
			kubectl servicescale adopt -l tier=0 -n shop --dry-run`),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := flags.toOptions(cmd, a, args)
			if err != nil {
				return err
			}
			return opts.run(cmd.Context())
		},
	}
	flags.change = newChangeFlags(cmd)
	cmd.Flags().Lookup("yes").Usage = "Do not ask before adopting several workloads, and allow --autoscaler while no controller is running."
	cmd.Flags().BoolVar(&flags.autoscaler, "autoscaler", false,
		`Seed the intent "autoscaler" in place of "steady", and point the HPA at the ServiceScale.`)
	return cmd
}

func (f *adoptFlags) toOptions(cmd *cobra.Command, a *app, args []string) (*adoptOptions, error) {
	change, err := f.change.toRun(cmd, a, args, "Adopt")
	if err != nil {
		return nil, err
	}
	change.coverage = coversAll
	return &adoptOptions{change: change, autoscaler: f.autoscaler, confirmed: f.change.write.yes}, nil
}

func (o *adoptOptions) run(ctx context.Context) error {
	o.change.writesSteady = true
	return o.change.run(ctx, o.adopt)
}

func (o *adoptOptions) adopt(
	ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, opts apply.Options,
) apply.Change {
	return apply.Adopt(ctx, c, snap, ref, apply.AdoptOptions{DryRun: opts.DryRun, Autoscaler: o.autoscaler, Confirmed: o.confirmed})
}
