package cli

import (
	"context"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/install"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

func newUninstallCommand(a *app) *cobra.Command {
	var write writeFlags
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the controller and the ServiceScale CRD",
		Long: templates.LongDesc(`
			Deletes the controller, its roles and the ServiceScale CRD. It refuses while any
			ServiceScale exists, and changes no workload. The namespace servicescale-system
			stays, with anything else that was put in it.`),
		Example: templates.Examples(`
			kubectl servicescale release --all -A
			kubectl servicescale uninstall`),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			dryRun, err := write.toDryRun(args, false)
			if err != nil {
				return err
			}
			return a.uninstall(cmd.Context(), dryRun)
		},
	}
	write.addDryRun(cmd)
	return cmd
}

func (a *app) uninstall(ctx context.Context, dryRun apply.DryRun) error {
	c, err := a.connect("")
	if err != nil {
		return err
	}
	if err := install.CheckUnused(ctx, c.client()); err != nil {
		return err
	}
	report := a.reportInstalled(dryRun)
	hadController, err := install.DeleteController(ctx, c.client(), dryRun != apply.DryRunNone, report)
	if err != nil {
		return err
	}
	// Someone may have adopted a workload meanwhile.
	if err := install.CheckUnused(ctx, c.client()); err != nil {
		return err
	}
	switch existed, err := install.DeleteCRD(ctx, c.client(), dryRun != apply.DryRunNone); {
	case err != nil:
		return err
	case existed:
		report(crdName, "deleted")
	default:
		report(crdName, "is not installed")
	}
	if hadController {
		a.note("The namespace stays. If nothing else is in it, remove it with: %s", c.client().Origin().Command("", "delete", "namespace", cluster.SystemNamespace))
	}
	return nil
}
