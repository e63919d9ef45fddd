package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/install"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

type installFlags struct {
	write         writeFlags
	format, image string
}

type installOptions struct {
	*app
	dryRun apply.DryRun
	asYAML bool
	// controller is nil without --image.
	controller *install.Controller
	// keepsFlags is set unless the command line gave the controller's.
	keepsFlags bool
}

func newInstallCommand(a *app) *cobra.Command {
	var flags installFlags
	cmd := &cobra.Command{
		Use:   "install [--image IMAGE [-- CONTROLLER-FLAG...]]",
		Short: "Install the ServiceScale CRD, and with --image the controller",
		Long: templates.LongDesc(`
			Creates or updates the ServiceScale CRD and waits until it is served. It needs
			Kubernetes 1.25 or later, and is safe to run again. If the cluster has a newer CRD
			than this plugin's, it installs nothing and exits 2.

			With --image it also installs the controller in namespace servicescale-system,
			with its RBAC and with roles for viewers and orchestrators. Flags after "--" are
			the controller's. Without "--", an installed controller keeps the flags it has.`),
		Example: templates.Examples(`
			kubectl servicescale install

			# With the controller, at first in shadow mode
			kubectl servicescale install --image registry.example/servicescale:v1 -- --dry-run

			# Print the manifests, for Git
			kubectl servicescale install --dry-run -o yaml`),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := flags.toOptions(cmd, a, args)
			if err != nil {
				return err
			}
			return opts.run(cmd.Context())
		},
	}
	flags.write.addDryRun(cmd)
	cmd.Flags().StringVarP(&flags.format, "output", "o", "", "With --dry-run, yaml prints the manifests.")
	setChoices(cmd, "output", "yaml")
	cmd.Flags().StringVar(&flags.image, "image", "", "Install the controller too, running this image.")
	return cmd
}

func (f *installFlags) toOptions(cmd *cobra.Command, a *app, args []string) (*installOptions, error) {
	dash := cmd.ArgsLenAtDash()
	own := args
	if dash >= 0 {
		own = args[:dash]
	}
	dryRun, err := f.write.toDryRun(own, false)
	opts := &installOptions{app: a, dryRun: dryRun, asYAML: f.format != "", keepsFlags: dash < 0}
	switch {
	case err != nil:
		return nil, err
	case len(own) > 0:
		return nil, fmt.Errorf("install takes no argument such as %q; the controller's flags go after \"--\"", own[0])
	case opts.asYAML && (f.format != "yaml" || dryRun != apply.DryRunClient):
		return nil, errors.New("-o takes only yaml, together with --dry-run")
	case !cmd.Flags().Changed("image") && dash >= 0:
		return nil, errors.New("the flags after \"--\" are for the controller; install it with --image")
	case !cmd.Flags().Changed("image"):
		return opts, nil
	case f.image == "" || strings.ContainsFunc(f.image, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, fmt.Errorf("--image must name an image, such as registry.example/servicescale:v1, not %q", f.image)
	case cmd.Flags().Changed("namespace"):
		return nil, fmt.Errorf("the controller is always installed in %s; to limit what it owns, give -n after \"--\"", cluster.SystemNamespace)
	}
	opts.controller = &install.Controller{Image: f.image}
	return opts, opts.setControllerFlags(args)
}

// setControllerFlags refuses here what would otherwise be a crash loop.
func (o *installOptions) setControllerFlags(args []string) error {
	opts, err := parseControllerFlags(args)
	if err != nil {
		return fmt.Errorf("the controller would refuse the flags %s: %w", text.Command(args...), err)
	}
	o.controller.Flags, o.controller.Lease = args, cluster.LeaseFor(opts.Namespace, opts.Selector)
	return nil
}

func (o *installOptions) run(ctx context.Context) error {
	if o.dryRun == apply.DryRunClient {
		return o.preview()
	}
	c, err := o.connect("")
	if err != nil {
		return err
	}
	// An upgrade must not turn a shadow or a canary loose on the whole cluster.
	if o.controller != nil && o.keepsFlags {
		// A newer controller's flags would be refused with the wrong advice.
		if err := install.CheckNotNewer(ctx, c.client()); err != nil {
			return err
		}
		kept, err := install.InstalledFlags(ctx, c.client())
		if err != nil {
			return err
		}
		if err := o.setControllerFlags(kept); err != nil {
			return fmt.Errorf("%w; give new ones after \"--\"", err)
		}
		if len(kept) > 0 {
			o.note("The controller keeps its flags, %s; to drop them, end the command with \"--\".", text.Command(kept...))
		}
	}
	report := o.reportInstalled(o.dryRun)
	result, err := install.ApplyCRD(ctx, c.client(), o.dryRun == apply.DryRunServer)
	if err != nil {
		return err
	}
	if report(install.CRDObject, result); o.controller == nil {
		return nil
	}
	return o.controller.Apply(ctx, c.client(), o.dryRun == apply.DryRunServer, report)
}

// preview contacts no cluster.
func (o *installOptions) preview() error {
	if o.asYAML {
		if _, err := io.WriteString(o.Out, install.CRD); err != nil || o.controller == nil {
			return err
		}
		return o.controller.WriteYAML(o.Out)
	}
	names := []string{install.CRDObject}
	if o.controller != nil {
		more, err := o.controller.Names()
		if err != nil {
			return err
		}
		names = append(names, more...)
	}
	for _, name := range names {
		o.reportInstalled(o.dryRun)(name, "applied")
	}
	return nil
}

func (a *app) reportInstalled(dryRun apply.DryRun) install.Report {
	suffix := map[apply.DryRun]string{apply.DryRunClient: " (dry run)", apply.DryRunServer: " (server dry run)"}
	return func(name, result string) {
		_, _ = fmt.Fprintf(a.Out, "%s %s%s\n", text.Line(name), result, suffix[dryRun])
	}
}
