package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// changeFlags are common to the commands that print ScaleChanges.
type changeFlags struct {
	scope  scopeFlags
	output outputFlags
	write  writeFlags
	all    bool
	// options and reconcile are bound by addReconcile.
	options   apply.Options
	reconcile bool
	waiting   waitFlags
}

func newChangeFlags(cmd *cobra.Command) *changeFlags {
	f := &changeFlags{reconcile: true}
	f.scope.addSelection(cmd)
	f.scope.addFiles(cmd)
	f.output.add(cmd)
	f.write.add(cmd)
	cmd.Flags().BoolVar(&f.all, "all", false, "Cover every workload in the namespace.")
	return f
}

// addReconcile is for the commands that may resize.
func (f *changeFlags) addReconcile(cmd *cobra.Command) {
	addPermissionFlags(cmd, &f.options)
	cmd.Flags().BoolVar(&f.reconcile, "reconcile", true, "Write the workload too. With false, that is left to the controller.")
	cmd.Flags().StringVar(&f.options.FieldManager, "field-manager", "", `The name recorded as the writer, in place of "servicescale-<intent>".`)
	f.waiting.add(cmd)
}

// addPermissionFlags binds a flag for each write that is withheld by default.
func addPermissionFlags(cmd *cobra.Command, opts *apply.Options) {
	cmd.Flags().BoolVar(&opts.AllowDowntime, "allow-downtime", false, "Resize even if that releases a stuck rollout that may stop every pod, as a Recreate one does.")
	cmd.Flags().BoolVar(&opts.Overwrite, "overwrite", false, "Lower a person's count, end their stop, change a break-glass write, or replace another author's intent.")
	cmd.Flags().BoolVar(&opts.AllowDataLoss, "allow-data-loss", false, "Shrink even a StatefulSet or CloneSet whose volume claims are deleted with its pods. A change of intents stores this consent.")
}

type waitFlags struct {
	wait    bool
	timeout time.Duration
}

func (f *waitFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.wait, "wait", false, "Wait until the change is in force and the pods are ready; exit 1 if not.")
	f.addTimeout(cmd)
}

func (f *waitFlags) addTimeout(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&f.timeout, "timeout", 5*time.Minute, "How long to wait. 0 looks once.")
}

func (f *waitFlags) check(dryRun apply.DryRun) error {
	switch {
	case f.timeout < 0:
		return errors.New("--timeout must not be negative")
	case f.wait && dryRun != apply.DryRunNone:
		return errors.New("a dry run changes nothing, so there is nothing to --wait for")
	}
	return nil
}

// toRun refuses to change a whole namespace unless that was asked for.
func (f *changeFlags) toRun(cmd *cobra.Command, a *app, args []string, verb string) (*changeRun, error) {
	names, err := parseNames(args)
	if err != nil {
		return nil, err
	}
	named := len(names) > 0 && names[0].Name != "" || len(f.scope.filenames) > 0 && !f.scope.local
	switch {
	case named && (f.all || f.scope.selector != ""):
		return nil, errors.New("--all and -l cannot go with named workloads")
	case !named && !f.all && f.scope.selector == "":
		return nil, errors.New("name a workload, or choose several with -l or --all")
	}
	return f.toRunOverNamespace(cmd, a, args, verb)
}

func (f *changeFlags) toRunOverNamespace(cmd *cobra.Command, a *app, args []string, verb string) (r *changeRun, err error) {
	if f.options.DryRun, err = f.write.toDryRun(args, f.scope.local); err != nil {
		return nil, err
	}
	f.options.Defer, f.options.OverwriteOnlySnapshot = !f.reconcile, true
	r = &changeRun{writeRun: &writeRun{app: a, dryRun: f.options.DryRun, yes: f.write.yes, verb: verb, noun: "workload"}, options: f.options, waiting: f.waiting, coverage: coversAdopted}
	if err := f.waiting.check(f.options.DryRun); err != nil {
		return nil, err
	}
	if r.output, err = f.output.toOutput(a.Out); err != nil {
		return nil, err
	}
	r.scope, err = f.scope.toScope(cmd, a, args)
	return r, err
}

// running is the RunE of a command that needs nothing but these flags.
func (f *changeFlags) running(a *app, verb string, op action.Op) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		r, err := f.toRun(cmd, a, args, verb)
		if err != nil {
			return err
		}
		return r.run(cmd.Context(), op)
	}
}
