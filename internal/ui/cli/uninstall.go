package cli

import (
	"context"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/controller/install"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

func newUninstallCommand(a *app) *cobra.Command {
	var write writeFlags
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the guard, the controller and the ServiceScale CRD",
		Long: templates.LongDesc(`
			Deletes the guard, the controller, their roles and the ServiceScale CRD. It refuses
			while any ServiceScale exists, and changes no workload. The namespace
			servicescale-system stays, with anything else that was put in it.

			A ServiceScale that someone creates just as the CRD is deleted goes with it. It is
			then printed as YAML that can be applied again, and the exit code is 2.`),
		Example: templates.Examples(`
			# See what has to be released first
			kubectl servicescale release --all -A --dry-run

			# Once nothing is adopted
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
	in, err := install.New(c.cluster, dryRun != apply.DryRunNone, a.reportInstalled(dryRun))
	if err != nil {
		return err
	}
	if err := in.CheckUnused(ctx); err != nil {
		return err
	}
	if err := in.SetGuard(ctx, install.GuardOff); err != nil {
		return err
	}
	hadController, err := in.DeleteController(ctx)
	if err != nil {
		return err
	}
	if hadController {
		a.note("The namespace stays. Before you delete it, see what else it holds with: %s",
			c.cluster.Origin().Command(cluster.SystemNamespace, "get", "all,configmaps,secrets,persistentvolumeclaims"))
	}
	return in.DeleteCRD(ctx, a.Out)
}
