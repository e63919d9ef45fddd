package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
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
		return r.run(cmd.Context(), func(ctx context.Context, c *snapshot.Cluster, seen *snapshot.Snapshot, ref snapshot.Ref, opts apply.Options) apply.Change {
			return apply.Unset(ctx, c, seen, ref, name, opts)
		})
	}
	return cmd
}
