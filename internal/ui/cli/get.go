package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

type getOptions struct {
	*app
	scope    *scope
	output   *output
	problems bool
	exitCode bool
}

func newGetCommand(a *app) *cobra.Command {
	var scopeFlags scopeFlags
	var outputFlags outputFlags
	o := getOptions{app: a}
	cmd := &cobra.Command{
		Use:   "get [WORKLOAD...]",
		Short: "List workloads with their counts, intents, last writer and worst finding",
		Long: templates.LongDesc(`
			Changes nothing. Lists Deployments, StatefulSets, ReplicaSets without an owner,
			ReplicationControllers, CloneSets and Argo Rollouts, and by name any kind with a
			scale subresource. A WORKLOAD is TYPE/NAME, TYPE NAME, or a bare name.`),
		Example: templates.Examples(`
			# Every workload with a warning or an error, in all namespaces
			kubectl servicescale get -A --problems

			# The same over several clusters, failing if there is any
			kubectl servicescale get -A --problems --exit-code --contexts 'prod-*'

			# From a dump, with no cluster
			kubectl servicescale get --local -f dump.yaml`),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if o.output, err = outputFlags.toOutput(a.Out); err != nil {
				return err
			}
			if o.scope, err = scopeFlags.toScope(cmd, a, args); err != nil {
				return err
			}
			return o.run(cmd.Context())
		},
	}
	scopeFlags.addSelection(cmd)
	scopeFlags.addFiles(cmd)
	scopeFlags.addContexts(cmd)
	outputFlags.add(cmd)
	cmd.Flags().BoolVar(&o.problems, "problems", false, "Keep only workloads with a Warning or an Error.")
	cmd.Flags().BoolVar(&o.exitCode, "exit-code", false, "Exit 1 if any workload has a Warning or an Error.")
	return cmd
}

func (o *getOptions) run(ctx context.Context) error {
	reports, answered := eachSource(o.scope, func(src *source) ([]inspect.Report, error) {
		src.allowFallback()
		snap, err := src.load(ctx, snapshot.DepthFindings)
		if err != nil {
			return nil, err
		}
		src.warnOfGaps(snap)
		if len(src.options.Names) == 0 && src.options.Selector == "" {
			for _, stray := range inspect.Strays(snap) {
				src.warn("%s: %s; see: %s", stray.Code, stray.Message, stray.Fix)
			}
		}
		return inspect.Workloads(snap), nil
	})
	total := len(reports)
	if answered == 0 || total == 0 && o.scope.namesOne() && o.hasReportedError() {
		return errReported
	}
	failovers := failoversInForce(reports, o.scope.manyContexts)
	partial := slices.ContainsFunc(reports, func(r inspect.Report) bool { return len(r.Unread) > 0 })
	starting := countStarting(reports)
	if o.problems {
		reports = slices.DeleteFunc(reports, func(r inspect.Report) bool { return !r.HasProblem() })
	}
	// The first of two bare words may have turned out to be a type.
	namedOne := o.scope.namesOne() || !o.scope.manyContexts && len(o.scope.names) == 2 && len(o.scope.sources[0].options.Names) == 1
	err := printOneOrList(o.output, namedOne, reports, func() string {
		return styleFor(o.Out, o.now()).Reports(reports, o.output.columns(o.scope))
	})
	if err != nil {
		return err
	}
	switch {
	case len(reports) > 0 || !o.output.isTable() || o.hasReportedError():
	case total > 0 && partial:
		o.note("No problems found in what could be read of %s %s.", text.Count(total, "workload"), o.scope.where())
	case total > 0:
		o.note("No problems found in %s %s.", text.Count(total, "workload"), o.scope.where())
	default:
		o.note("No resources found %s.", o.scope.where())
	}
	if o.output.isTable() {
		if o.problems && starting > 0 {
			o.note("Left out %s whose pods may only be starting.", text.Count(starting, "workload"))
		}
		for _, sentence := range failovers {
			o.note("%s", sentence)
		}
	}
	return o.outcome(o.exitCode && slices.ContainsFunc(reports, func(r inspect.Report) bool { return r.HasProblem() }))
}

func countStarting(reports []inspect.Report) (n int) {
	for i := range reports {
		if r := &reports[i]; r.Replicas.Ready != nil && *r.Replicas.Ready < r.Replicas.Spec && !r.HasProblem() {
			n++
		}
	}
	return n
}
