package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/failover"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

func newFailoverCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "failover PLAN (-n NAMESPACE | -A)",
		Short: "Shrink some tiers of workloads, and grow others into the room",
		Long: templates.LongDesc(`
			Writes the intent failover-NAME on every workload that a tier of the plan matches,
			and scales it: first those that shrink, then those that grow, tier by tier in the
			plan's order. It says how many pods will fit. PLAN is a file, or - for standard input.

			A tier with takeOver divides the pods of a lost cluster among its namesakes in the
			other clusters, by the room that each has.

			The whole plan is checked in a cluster before the first write there. Running it
			again doubles nothing, and finishes a run that was cut short.`),
		Example: templates.Examples(`
			# What would it free and need, and will the pods fit?
			kubectl servicescale failover west-down.yaml -A --dry-run

			# Run it in every production cluster that answers
			kubectl servicescale failover west-down.yaml -A --contexts 'prod-*'

			# Take over the pods of cluster west, by last night's dump of it
			kubectl servicescale failover take-over.yaml -A --contexts 'east,north' --from-dump west.json

			# Every night: would the plan fit, even without zone a?
			kubectl servicescale failover west-down.yaml -A --dry-run --exit-code --without-nodes topology.kubernetes.io/zone=a

			# A drill that the controller ends
			kubectl servicescale failover west-down.yaml -n shop --for 30m --reason "quarterly drill"

			# Plan from a dump, as if everything were adopted
			kubectl servicescale failover west-down.yaml --local -f dump.yaml --dry-run --adopt`),
	}
	flags := &failoverCommandFlags{failoverFlags: newFailoverFlags(cmd)}
	cmd.Flags().BoolVar(&flags.adopt, "adopt", false, "Adopt matching workloads that have no ServiceScale.")
	cmd.Flags().StringVar(&flags.reason, "reason", "", "Why, for whoever is on call.")
	cmd.Flags().DurationVar(&flags.lifetime, "for", 0, "Let the intents expire after this long, such as 2h. It takes a running controller.")
	cmd.Flags().DurationVar(&flags.bindTimeout, "bind-timeout", 10*time.Second,
		"How long a tier's growth waits for the scheduler to try the pods of the tiers before it. 0 does not wait.")
	cmd.Flags().BoolVar(&flags.exitCode, "exit-code", false, "With --dry-run, exit 1 unless all growth is known to fit.")
	flags.withoutNodes.add(cmd)
	flags.lost.add(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.check(cmd, args); err != nil {
			return err
		}
		plan, err := a.readPlan(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		r, err := flags.toRunOf(cmd, a, plan)
		if err != nil {
			return err
		}
		return r.failOver(cmd.Context(), plan, failover.Options{
			Options:   r.options,
			Adopt:     flags.adopt,
			Reason:    flags.reason,
			Lifetime:  flags.lifetime,
			Namespace: *a.kube.Namespace,
		})
	}
	return cmd
}

// failoverCommandFlags adds the flags that failover has and failback does not.
type failoverCommandFlags struct {
	*failoverFlags
	adopt        bool
	reason       string
	lifetime     time.Duration
	bindTimeout  time.Duration
	exitCode     bool
	withoutNodes withoutNodesFlag
	lost         lostFlags
}

func (f *failoverCommandFlags) check(cmd *cobra.Command, args []string) error {
	if err := f.checkOneArgument(args, "name one plan file, as in: kubectl servicescale failover west-down.yaml -A"); err != nil {
		return err
	}
	switch {
	case args[0] == "-" && slices.Contains(f.scope.filenames, "-"):
		return errors.New("standard input can hold the plan or the dump, not both; name a file for one of them")
	case f.lost.dump == "-" && (args[0] == "-" || slices.Contains(f.scope.filenames, "-")):
		return errors.New("standard input can hold only one file; name the lost cluster's dump by its path")
	case f.bindTimeout < 0:
		return errors.New("--bind-timeout must not be negative")
	case cmd.Flags().Changed("for") && f.lifetime < time.Second:
		return errShortLifetime
	case utf8.RuneCountInString(f.reason) > intent.MaxFailoverReason:
		return fmt.Errorf("--reason is longer than %d characters; shorten it", intent.MaxFailoverReason)
	}
	return nil
}

// toRunOf checks the flags against a plan, and returns its run.
func (f *failoverCommandFlags) toRunOf(cmd *cobra.Command, a *app, plan *failover.Plan) (*failoverRun, error) {
	if err := f.lost.check(plan, &f.scope); err != nil {
		return nil, err
	}
	r, err := f.toFailoverRun(cmd, a, "Run failover "+plan.Name+" on")
	if err != nil {
		return nil, err
	}
	writes := r.dryRun == apply.DryRunNone
	if f.exitCode && writes {
		return nil, errors.New("--exit-code is for a drill, so it needs --dry-run; a shortfall does not stop a failover")
	}
	r.mayGrow = plan.MayGrow()
	r.bindTimeout = f.bindTimeout
	r.failsUnlessFits = f.exitCode
	r.withoutNodes, err = f.withoutNodes.toSelector(cmd, writes)
	if err != nil {
		return nil, err
	}
	r.lost, err = f.lost.toSource(a, &f.scope, r.scope)
	return r, err
}

// failOver runs a plan in every cluster, and prints the results.
func (r *failoverRun) failOver(ctx context.Context, plan *failover.Plan, opts failover.Options) error {
	r.expires = opts.Lifetime > 0
	makeSchedule := func(src *source, snap *inventory.Inventory) (*failover.Schedule, error) {
		clusterOpts := opts
		if src.cluster != nil {
			clusterOpts.Caller = func() string { return src.cluster.Caller(ctx) }
		}
		return failover.Failover(snap, plan, clusterOpts)
	}
	results, err := r.runPlan(ctx, plan, makeSchedule)
	if err != nil {
		return err
	}
	if err := r.print(results); err != nil {
		return err
	}
	if len(results) == 0 {
		// No cluster was read, so nothing is known of the tiers.
		return r.conclude(results)
	}

	unmatched := plan.UnmatchedTiers(schedulesOf(results))
	if len(unmatched) == len(plan.Tiers) {
		r.note("The plan matches no workload %s.", r.scope.where())
		const answerIsNo = true
		return r.outcome(answerIsNo)
	}
	for _, tier := range unmatched {
		r.warn("tier %q takes no workload %s", tier.Selector.String(), r.scope.where())
	}
	return r.conclude(results)
}

func (r *failoverRun) runPlan(ctx context.Context, plan *failover.Plan, makeSchedule scheduler) ([]failoverResult, error) {
	if r.lost != nil {
		return r.takeOver(ctx, plan, makeSchedule)
	}
	return r.runEverywhere(ctx, makeSchedule), nil
}

func schedulesOf(results []failoverResult) []*failover.Schedule {
	schedules := make([]*failover.Schedule, len(results))
	for i, result := range results {
		schedules[i] = result.Schedule
	}
	return schedules
}

// readPlan reads a plan from a file, or from standard input if path is "-".
func (a *app) readPlan(ctx context.Context, path string) (*failover.Plan, error) {
	if path == "-" {
		return failover.ReadPlan(ctx, "standard input", a.In)
	}
	file, err := os.Open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read the plan file %s: %w", path, pathErr.Err)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return failover.ReadPlan(ctx, path, file)
}
