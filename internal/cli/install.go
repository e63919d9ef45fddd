package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/install"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

const crdName = "customresourcedefinition.apiextensions.k8s.io/" + install.CRDName

func newInstallCommand(a *app) *cobra.Command {
	var write writeFlags
	var format string
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Install the ServiceScale CRD",
		Long: templates.LongDesc(`
			Creates or updates the ServiceScale CRD and waits until it is served. It needs
			Kubernetes 1.25 or later, and is safe to run again.`),
		Example: templates.Examples(`
			kubectl servicescale install

			# Print the manifests, for Git
			kubectl servicescale install --dry-run -o yaml`),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			dryRun, err := write.toDryRun(args, false)
			switch {
			case err != nil:
				return err
			case format == "yaml" && dryRun == apply.DryRunClient:
				_, err = io.WriteString(a.Out, install.CRD)
				return err
			case format != "":
				return fmt.Errorf("-o takes only yaml, together with --dry-run")
			}
			return a.install(cmd.Context(), dryRun)
		},
	}
	write.addDryRun(cmd)
	cmd.Flags().StringVarP(&format, "output", "o", "", "With --dry-run, yaml prints the manifests.")
	return cmd
}

func (a *app) install(ctx context.Context, dryRun apply.DryRun) error {
	result := "applied"
	if dryRun != apply.DryRunClient {
		c, err := a.connect("")
		if err != nil {
			return err
		}
		if result, err = install.ApplyCRD(ctx, c.client(), dryRun == apply.DryRunServer); err != nil {
			return err
		}
	}
	return a.printInstalled(crdName, result, dryRun)
}

func (a *app) printInstalled(name, result string, dryRun apply.DryRun) error {
	suffix := map[apply.DryRun]string{apply.DryRunClient: " (dry run)", apply.DryRunServer: " (server dry run)"}
	_, err := fmt.Fprintf(a.Out, "%s %s%s\n", name, result, suffix[dryRun])
	return err
}

func newUninstallCommand(a *app) *cobra.Command {
	var write writeFlags
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the ServiceScale CRD",
		Long: templates.LongDesc(`
			Deletes the ServiceScale CRD. It refuses while any ServiceScale exists, and
			changes no workload.`),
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
	existed, err := install.DeleteCRD(ctx, c.client(), dryRun != apply.DryRunNone)
	if err != nil {
		return err
	}
	if !existed {
		return a.printInstalled(crdName, "is not installed", dryRun)
	}
	return a.printInstalled(crdName, "deleted", dryRun)
}
