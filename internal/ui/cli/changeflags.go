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
	// options, reconcile and waiting are bound by addReconcile.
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

// addReconcile adds the flags of a command that may resize.
func (f *changeFlags) addReconcile(cmd *cobra.Command) {
	addPermissionFlags(cmd, &f.options)
	flags := cmd.Flags()
	flags.BoolVar(&f.reconcile, "reconcile", true, "Write the workload too. With false, that is left to the controller.")
	flags.StringVar(&f.options.FieldManager, "field-manager", "", `The name recorded as the writer, in place of "servicescale-<intent>".`)
	f.waiting.add(cmd)
}

// addPermissionFlags adds a flag for each write that is withheld by default.
func addPermissionFlags(cmd *cobra.Command, opts *apply.Options) {
	flags := cmd.Flags()
	flags.BoolVar(&opts.AllowDowntime, "allow-downtime", false,
		"Resize even if that releases a stuck rollout that may stop every pod, as a Recreate one does.")
	flags.BoolVar(&opts.Overwrite, "overwrite", false,
		"Lower a person's count, end their stop, change a break-glass write, repeat a drop, or replace another author's intent.")
	flags.BoolVar(&opts.AllowDataLoss, "allow-data-loss", false,
		"Shrink even a StatefulSet or CloneSet whose volume claims are deleted with its pods. A change of intents stores this consent.")
	flags.BoolVar(&opts.AllowReset, "allow-reset", false,
		"Write even what Argo CD or Flux will undo by itself, or what stops it or Helm from deploying. "+
			"A change of intents stores this consent.")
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

// toRun checks the flags and returns the run. The workloads must be either named or chosen with -l or --all,
// so that no command changes a whole namespace unasked. verb begins the question, as in "Adopt 3 workloads?".
func (f *changeFlags) toRun(cmd *cobra.Command, a *app, args []string, verb string) (*changeRun, error) {
	names, err := parseNames(args)
	if err != nil {
		return nil, err
	}
	areNamed := namesWorkloads(names) || f.scope.filesNameWorkloads()
	areChosen := f.all || f.scope.selector != ""
	switch {
	case areNamed && areChosen:
		return nil, errors.New("--all and -l cannot go with named workloads")
	case !areNamed && !areChosen:
		return nil, errors.New("name a workload, or choose several with -l or --all")
	}
	return f.toRunOverNamespace(cmd, a, args, verb)
}

// toRunOverNamespace checks the flags and returns the run. With no names, the run covers the whole namespace.
func (f *changeFlags) toRunOverNamespace(cmd *cobra.Command, a *app, args []string, verb string) (*changeRun, error) {
	dryRun, err := f.write.toDryRun(args, f.scope.local)
	if err != nil {
		return nil, err
	}
	if err := f.waiting.check(dryRun); err != nil {
		return nil, err
	}
	output, err := f.output.toOutput(a.Out)
	if err != nil {
		return nil, err
	}
	scope, err := f.scope.toScope(cmd, a, args)
	if err != nil {
		return nil, err
	}

	options := f.options
	options.DryRun = dryRun
	options.Defer = !f.reconcile
	options.Internal.OverwriteOnlySnapshot = true
	return &changeRun{
		writeRun: &writeRun{app: a, scope: scope, output: output, dryRun: dryRun, yes: f.write.yes, verb: verb},
		options:  options,
		waiting:  f.waiting,
		coverage: coversAdopted,
	}, nil
}

// toRunE returns the RunE of a command that needs nothing but these flags.
func (f *changeFlags) toRunE(a *app, verb string, op action.Op) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		r, err := f.toRun(cmd, a, args, verb)
		if err != nil {
			return err
		}
		return r.run(cmd.Context(), op)
	}
}
