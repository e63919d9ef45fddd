package cli

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/undo"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

type undoFlags struct {
	change  *changeFlags
	request undo.Request
}

type undoOptions struct {
	change  *changeRun
	request undo.Request
}

func newUndoCommand(a *app) *cobra.Command {
	var flags undoFlags
	cmd := &cobra.Command{
		Use:   "undo WORKLOAD",
		Short: "Put back what the last change of size took",
		Long: templates.LongDesc(`
			Reverses the last change of count that was not an autoscaler following its metrics.
			Where someone changed the autoscaler's bounds, it reverses that.

			A person's change is written back, which needs nothing installed. A deploy's change
			is covered by an intent named undo, until the manifest is corrected. For an intent's
			change, it names the command that ends the intent.

			With --all or -l it covers only the workloads that have the finding ReplicasDropped,
			and gives each the count from before its drop.`),
		Example: templates.Examples(`
			# See what would be put back, and then do it
			kubectl servicescale undo catalog -n shop --dry-run
			kubectl servicescale undo catalog -n shop --wait

			# The earlier count is no longer on record
			kubectl servicescale undo catalog -n shop --to 20

			# Every drop in a namespace, in every production cluster
			kubectl servicescale undo --all -n shop --contexts 'prod-*'`),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := flags.toOptions(cmd, a, args)
			if err != nil {
				return err
			}
			return opts.run(cmd.Context())
		},
	}
	flags.change = newChangeFlags(cmd)
	flags.change.scope.follows = true
	flags.change.scope.addContexts(cmd)
	flags.change.addReconcile(cmd)
	set := cmd.Flags()
	set.Var(optionalNumber{value: &flags.request.To}, "to", "The count to go back to, in place of the one on record.")
	set.StringVar(&flags.request.Reason, "reason", "", "Why, for whoever is on call, if an intent is set.")
	set.DurationVar(&flags.request.Lifetime, "for", 0, "Let the intent expire after this long, such as 2h. It takes a running controller.")
	set.BoolVar(&flags.change.options.Adopt, "adopt", true, "Adopt the workload if it needs an intent and has no ServiceScale.")
	return cmd
}

func (f *undoFlags) toOptions(cmd *cobra.Command, a *app, args []string) (*undoOptions, error) {
	change, err := f.change.toRun(cmd, a, args, "Undo the last change of")
	if err != nil {
		return nil, err
	}
	request := f.request
	namesOneWorkload := len(change.scope.names) == 1 && namesWorkloads(change.scope.names)
	switch {
	case request.To != nil && (*request.To < 0 || *request.To > intent.MaxCount):
		return nil, errors.New("--to must be from 0 to 150000")
	case request.To != nil && !namesOneWorkload:
		return nil, errors.New("--to gives the count of one workload; name only that one")
	case cmd.Flags().Changed("for") && request.Lifetime < time.Second:
		return nil, errShortLifetime
	}
	request.CoversDrop = !namesWorkloads(change.scope.names)
	request.IsOneOfSeveral = len(change.scope.sources) > 1
	change.expires = request.Lifetime > 0
	change.forecasts = true
	change.choose = droppedWorkloads
	change.nothingToDo = func() string {
		return "Nothing to do: there has been no drop in the last hour " + change.scope.whereSelected() + "."
	}
	return &undoOptions{change: change, request: request}, nil
}

func (o *undoOptions) run(ctx context.Context) error {
	return o.change.run(ctx, undo.Op(o.request))
}

// droppedWorkloads returns the workloads of a snapshot that are in a drop.
func droppedWorkloads(ctx context.Context, src *source, snap *inventory.Inventory) []workload.Ref {
	falls := past.ReadFalls(ctx, src.cluster, snap)
	if falls.Partial != "" {
		src.reportError(errors.New(falls.Partial + ", so a drop may be left out. Name the workloads to undo"))
	}
	return slices.SortedFunc(maps.Keys(falls.Drops()), workload.CompareRefs)
}
