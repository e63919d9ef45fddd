package cli

import (
	"errors"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
)

func newUnsetCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unset WORKLOAD --intent NAME",
		Short: "Remove one intent and scale the workload",
		Long: templates.LongDesc(`
			Removes one intent, then writes the count that the others give. It reconciles
			even if the intent was already gone, so it is safe to run again.`),
		Example: templates.Examples(`
			# End a failover
			kubectl servicescale unset checkout --intent failover

			# Remove every pin in a namespace
			kubectl servicescale unset --all -n shop --intent pin`),
	}
	var name string
	cmd.Flags().StringVar(&name, "intent", "", "The intent to remove.")
	flags := newChangeFlags(cmd)
	flags.addReconcile(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if name == "" {
			return errors.New(`name the intent with --intent; "kubectl servicescale get" lists them`)
		}
		if err := intent.ValidateName(name); err != nil {
			return err
		}
		r, err := flags.toRun(cmd, a, args, "Remove intent "+name+" from")
		if err != nil {
			return err
		}
		return r.run(cmd.Context(), action.Unset(name))
	}
	return cmd
}
