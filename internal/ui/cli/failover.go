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
)

func newFailoverCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "failover PLAN (-n NAMESPACE | -A)",
		Short: "Shrink some tiers of workloads, and grow others into the room",
		Long: templates.LongDesc(`
			Writes the intent failover-NAME on every workload that a tier of the plan matches,
			and scales it: first those that shrink, then those that grow. PLAN is a file, or -
			for standard input.

			The whole plan is checked in a cluster before the first write there. Running it
			again doubles nothing, and finishes a run that was cut short.`),
		Example: templates.Examples(`
			# What would it free and need, and what stands in its way?
			kubectl servicescale failover west-down.yaml -A --dry-run

			# Run it in every production cluster that answers
			kubectl servicescale failover west-down.yaml -A --contexts 'prod-*'

			# A drill that the controller ends
			kubectl servicescale failover west-down.yaml -n shop --for 30m --reason "quarterly drill"

			# Plan from a dump, as if everything were adopted
			kubectl servicescale failover west-down.yaml --local -f dump.yaml --dry-run --adopt`),
	}
	flags := &failoverCommandFlags{failoverFlags: newFailoverFlags(cmd)}
	cmd.Flags().BoolVar(&flags.adopt, "adopt", false, "Adopt matching workloads that have no ServiceScale.")
	cmd.Flags().StringVar(&flags.reason, "reason", "", "Why, for whoever is on call.")
	cmd.Flags().DurationVar(&flags.lifetime, "for", 0, "Let the intents expire after this long, such as 2h. It takes a running controller.")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.check(cmd, args); err != nil {
			return err
		}
		plan, err := a.readPlan(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		r, err := flags.toFailoverRun(cmd, a, "Run failover "+plan.Name+" on")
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
	adopt    bool
	reason   string
	lifetime time.Duration
}

func (f *failoverCommandFlags) check(cmd *cobra.Command, args []string) error {
	if err := f.checkOneArgument(args, "name one plan file, as in: kubectl servicescale failover west-down.yaml -A"); err != nil {
		return err
	}
	switch {
	case args[0] == "-" && slices.Contains(f.scope.filenames, "-"):
		return errors.New("standard input can hold the plan or the dump, not both; name a file for one of them")
	case cmd.Flags().Changed("for") && f.lifetime < time.Second:
		return errShortLifetime
	case utf8.RuneCountInString(f.reason) > intent.MaxFailoverReason:
		return fmt.Errorf("--reason is longer than %d characters; shorten it", intent.MaxFailoverReason)
	}
	return nil
}

// failOver runs a plan in every cluster, and prints the results.
func (r *failoverRun) failOver(ctx context.Context, plan *failover.Plan, opts failover.Options) error {
	r.expires = opts.Lifetime > 0
	results := r.runEverywhere(ctx, func(src *source, snap *inventory.Inventory) (*failover.Schedule, error) {
		clusterOpts := opts
		if src.cluster != nil {
			clusterOpts.Caller = func() string { return src.cluster.Caller(ctx) }
		}
		return failover.Failover(snap, plan, clusterOpts)
	})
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
