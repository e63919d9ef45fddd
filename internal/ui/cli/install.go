package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/controller/install"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

type installOptions struct {
	*app
	writeFlags    writeFlags
	format, image string
	dryRun        apply.DryRun
	// controller is nil without --image.
	controller *install.Controller
	// guard is empty without --guard.
	guard install.Guard
}

func newInstallCommand(a *app) *cobra.Command {
	o := &installOptions{app: a}
	cmd := &cobra.Command{
		Use:   "install [--guard warn|deny|off] [--image IMAGE [-- CONTROLLER-FLAG...]]",
		Short: "Install the ServiceScale CRD, and with --image the controller",
		Long: templates.LongDesc(`
			Creates or updates the ServiceScale CRD and waits until it is served. It needs
			Kubernetes 1.25 or later, and is safe to run again. If the cluster has a newer CRD
			than this plugin's, it installs nothing and exits 2.

			With --image it also installs the controller in namespace servicescale-system,
			with its RBAC and with roles for viewers and orchestrators. Flags after "--" are
			the controller's. Without "--", an installed controller keeps the flags it has.

			With --guard, the API server warns of or denies a write that changes the count of a
			workload while an intent is in force, such as "kubectl scale". Under deny, a
			manifest with another count fails the whole deploy. The guard needs Kubernetes 1.30
			or later. Without the flag, it stays as it is.`),
		Example: templates.Examples(`
			kubectl servicescale install

			# With the controller, at first in shadow mode
			kubectl servicescale install --image registry.example/servicescale:v1 -- --dry-run

			# Warn whoever scales a workload that has an intent in force
			kubectl servicescale install --guard warn

			# Print the manifests, for Git
			kubectl servicescale install --dry-run -o yaml`),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.complete(cmd, args); err != nil {
				return err
			}
			return o.run(cmd.Context(), cmd.ArgsLenAtDash() < 0)
		},
	}
	o.writeFlags.addDryRun(cmd)
	cmd.Flags().StringVarP(&o.format, "output", "o", "", "With --dry-run, yaml prints the manifests.")
	setChoices(cmd, "output", "yaml")
	cmd.Flags().StringVar(&o.image, "image", "", "Install the controller too, running this image.")
	cmd.Flags().StringVar((*string)(&o.guard), "guard", "", "What happens to a direct change of a count while an intent is in force: warn, deny, or off to remove the guard.")
	setChoices(cmd, "guard", string(install.GuardWarn), string(install.GuardDeny), string(install.GuardOff))
	return cmd
}

func (o *installOptions) complete(cmd *cobra.Command, args []string) (err error) {
	dash := cmd.ArgsLenAtDash()
	own := args
	if dash >= 0 {
		own = args[:dash]
	}
	switch o.dryRun, err = o.writeFlags.toDryRun(own, false); {
	case err != nil:
		return err
	case len(own) > 0:
		return fmt.Errorf("install takes no argument such as %q; the controller's flags go after \"--\"", own[0])
	case o.format != "" && (o.format != "yaml" || o.dryRun != apply.DryRunClient):
		return errors.New("-o takes only yaml, together with --dry-run")
	case cmd.Flags().Changed("guard") && !o.wantsGuard() && o.guard != install.GuardOff:
		return fmt.Errorf("--guard takes warn, deny or off, not %q", o.guard)
	case o.guard != "" && cmd.Flags().Changed("namespace"):
		return errors.New("the guard covers the whole cluster, so leave out -n; the label servicescale.dev/guard=off keeps it out of a namespace")
	case !cmd.Flags().Changed("image") && dash >= 0:
		return errors.New("the flags after \"--\" are for the controller; install it with --image")
	case !cmd.Flags().Changed("image"):
		return nil
	case o.image == "" || strings.ContainsFunc(o.image, func(r rune) bool { return r <= ' ' || r > '~' }):
		return fmt.Errorf("--image must name an image, such as registry.example/servicescale:v1, not %q", o.image)
	case cmd.Flags().Changed("namespace"):
		return fmt.Errorf("the controller is always installed in %s; to limit what it owns, give -n after \"--\"", cluster.SystemNamespace)
	}
	o.controller = &install.Controller{Image: o.image}
	return o.setControllerFlags(args)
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

func (o *installOptions) run(ctx context.Context, keepsFlags bool) error {
	if o.dryRun == apply.DryRunClient {
		return o.preview()
	}
	c, err := o.connect("")
	if err != nil {
		return err
	}
	in, err := install.New(c.cluster, o.dryRun == apply.DryRunServer, o.reportInstalled(o.dryRun))
	if err != nil {
		return err
	}
	if o.wantsGuard() {
		err = in.CheckGuard(ctx)
	} else if o.guard == install.GuardOff {
		// First, so that trouble with the CRD cannot keep the guard on.
		err = in.SetGuard(ctx, o.guard)
	}
	if err != nil {
		return err
	}
	// An upgrade must not turn a shadow or a canary loose on the whole cluster.
	if o.controller != nil && keepsFlags {
		kept, err := in.InstalledFlags(ctx)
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
	if err := in.ApplyCRD(ctx); err != nil {
		return err
	}
	if o.controller != nil {
		if err := in.ApplyController(ctx, o.controller); err != nil {
			return err
		}
	}
	return o.setGuard(ctx, in)
}

func (o *installOptions) wantsGuard() bool {
	return o.guard == install.GuardWarn || o.guard == install.GuardDeny
}

func (o *installOptions) setGuard(ctx context.Context, in *install.Installer) error {
	if !o.wantsGuard() {
		return nil
	}
	if err := in.SetGuard(ctx, o.guard); err != nil {
		return err
	}
	if warning, err := in.GuardCost(ctx); warning != "" {
		o.warn("%s", warning)
	} else if err != nil && !apierrors.IsNotFound(err) {
		o.warn("cannot tell whether a namespace has too many ServiceScales for the guard: %v", err)
	}
	return nil
}

// manifests returns what is applied after the CRD, and what is deleted.
func (o *installOptions) manifests() (applied, deleted install.Manifests, err error) {
	if o.controller != nil {
		applied, err = o.controller.Manifests()
	}
	if err != nil || o.guard == "" {
		return applied, nil, err
	}
	guard, err := o.guard.Manifests()
	if o.wantsGuard() {
		return append(applied, guard...), nil, err
	}
	return applied, guard, err
}

// preview contacts no cluster.
func (o *installOptions) preview() error {
	applied, deleted, err := o.manifests()
	if err != nil {
		return err
	}
	if o.format != "" {
		if _, err := io.WriteString(o.Out, install.CRD); err != nil {
			return err
		}
		return applied.WriteYAML(o.Out)
	}
	report := o.reportInstalled(o.dryRun)
	for _, name := range append([]string{install.CRDObject}, applied.Names()...) {
		report(name, "applied")
	}
	for _, name := range deleted.Names() {
		report(name, "deleted")
	}
	return nil
}

func (a *app) reportInstalled(dryRun apply.DryRun) func(name, result string) {
	suffix := map[apply.DryRun]string{apply.DryRunClient: " (dry run)", apply.DryRunServer: " (server dry run)"}
	return func(name, result string) {
		_, _ = fmt.Fprintf(a.Out, "%s %s%s\n", text.Line(name), result, suffix[dryRun])
	}
}
