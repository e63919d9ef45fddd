package cli

import (
	"context"
	"errors"
	"sync"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/decide/override"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

type unsetFlags struct {
	change *changeFlags
	intent string
}

type unsetOptions struct {
	change *changeRun
	intent string

	// mutex guards otherIntents, which are those seen in any cluster.
	mutex        sync.Mutex
	otherIntents sets.Set[string]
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
	opts := &unsetOptions{change: change, intent: f.intent, otherIntents: sets.New[string]()}
	change.hasWorkOn = opts.hasWorkOn
	change.nothingToDo = opts.describeNothingToDo
	return opts, nil
}

// hasWorkOn reports whether a workload has the intent, or its count is still to be given back. It notes the workload's other intents.
func (o *unsetOptions) hasWorkOn(snap *inventory.Inventory, ref workload.Ref) bool {
	if serviceScale := snap.ServiceScale(ref); serviceScale != nil {
		o.mutex.Lock()
		o.otherIntents.Insert(intent.OtherThanSteady(serviceScale.Spec)...)
		o.mutex.Unlock()
	}
	return override.IsLeftToEnd(snap, ref, o.intent)
}

// describeNothingToDo names the intents that there are, since the one that was asked for may be mistyped.
func (o *unsetOptions) describeNothingToDo() string {
	nothing := "Nothing to do: there is no intent " + o.intent + " " + o.change.scope.whereSelected() + "."
	if o.otherIntents.Len() == 0 {
		return nothing
	}
	return nothing + " Still set: " + text.Several(sets.List(o.otherIntents)) + "."
}

func (o *unsetOptions) run(ctx context.Context) error {
	return o.change.run(ctx, action.Unset(o.intent))
}
