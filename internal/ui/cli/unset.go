package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/decide/override"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

type unsetFlags struct {
	change *changeFlags
	intent string
}

type unsetOptions struct {
	change *changeRun
	intent string
}

func newUnsetCommand(a *app) *cobra.Command {
	var flags unsetFlags
	cmd := &cobra.Command{
		Use:   "unset WORKLOAD --intent NAME",
		Short: "Remove one intent and scale the workload",
		Long: templates.LongDesc(`
			Removes one intent, then writes the count that the others give. It reconciles
			even if the intent was already gone, so it is safe to run again.

			With --all or -l it covers only the workloads that have the intent, or whose
			count is still to be given back.`),
		Example: templates.Examples(`
			# End a failover
			kubectl servicescale unset checkout --intent failover

			# Remove every pin in a namespace
			kubectl servicescale unset --all -n shop --intent pin

			# End an override in every production cluster
			kubectl servicescale unset --all -A --contexts 'prod-*' --intent oncall`),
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
	flags.change.addReconcile(cmd)
	cmd.Flags().StringVar(&flags.intent, "intent", "", "The intent to remove.")
	return cmd
}

func (f *unsetFlags) toOptions(cmd *cobra.Command, a *app, args []string) (*unsetOptions, error) {
	if f.intent == "" {
		return nil, errors.New(`name the intent with --intent; "kubectl servicescale intents" lists them`)
	}
	if err := intent.ValidateName(f.intent); err != nil {
		return nil, err
	}
	change, err := f.change.toRun(cmd, a, args, "Remove intent "+f.intent+" from")
	if err != nil {
		return nil, err
	}
	change.hasWorkOn = func(snap *inventory.Inventory, ref workload.Ref) bool {
		return override.IsLeftToEnd(snap, ref, f.intent)
	}
	change.nothingToDo = "Nothing to do: there is no intent " + f.intent + " " + change.scope.whereSelected() + "."
	return &unsetOptions{change: change, intent: f.intent}, nil
}

func (o *unsetOptions) run(ctx context.Context) error {
	return o.change.run(ctx, action.Unset(o.intent))
}
