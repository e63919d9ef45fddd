package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/failover"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// failoverFlags are common to failover and failback.
type failoverFlags struct {
	changeFlags
	shedTimeout time.Duration
}

func newFailoverFlags(cmd *cobra.Command) *failoverFlags {
	f := &failoverFlags{}
	f.scope.addSelection(cmd)
	f.scope.addFiles(cmd)
	f.scope.addContexts(cmd)
	f.output.add(cmd)
	f.write.add(cmd)
	f.addReconcile(cmd)
	cmd.Flags().DurationVar(&f.shedTimeout, "shed-timeout", time.Minute, "How long growth waits for the pods of what shrank to go. 0 does not wait.")
	cmd.Flags().Lookup("filename").Usage = "With --local, a dump: a file, a directory, or - for standard input."
	return f
}

func (f *failoverFlags) checkArgument(args []string, usage string) error {
	switch {
	case len(args) == 2 && f.write.dryRun == "client" && slices.Contains([]string{"none", "client", "server"}, args[1]):
		return fmt.Errorf("write --dry-run=%s with its equals sign", args[1])
	case len(args) != 1:
		return errors.New(usage)
	}
	return nil
}

// failoverRun is one run of failover or failback.
type failoverRun struct {
	*changeRun
	shedTimeout time.Duration
	bars        *progressBars
}

func (f *failoverFlags) toFailoverRun(cmd *cobra.Command, a *app, verb string) (*failoverRun, error) {
	switch namespaced := *a.kube.Namespace != ""; {
	case f.shedTimeout < 0:
		return nil, errors.New("--shed-timeout must not be negative")
	case len(f.scope.filenames) > 0 && !f.scope.local:
		return nil, errors.New("-f names a dump to plan from, so it needs --local; to narrow a run, use -n or -l")
	case !namespaced && !f.scope.allNamespaces && !f.scope.local:
		return nil, errors.New("say where to run: -n NAMESPACE, or -A for all namespaces")
	}
	r, err := f.toRunOverNamespace(cmd, a, nil, verb)
	if err != nil {
		return nil, err
	}
	r.scope.qualifiesNames = true
	return &failoverRun{changeRun: r, shedTimeout: f.shedTimeout, bars: &progressBars{console: a.console}}, nil
}

// failoverResult is what became of one cluster.
type failoverResult struct {
	*failover.Run
	source *source
	// changes are in the order of the schedule's steps.
	changes []apply.Change
}

type scheduler func(*source, *inventory.Inventory) (*failover.Schedule, error)

// everywhere lets each cluster go ahead on its own, from first read to last write.
func (r *failoverRun) everywhere(ctx context.Context, schedule scheduler) []failoverResult {
	results, _ := eachSource(r.scope, func(src *source) ([]failoverResult, error) { return r.in(ctx, src, schedule) })
	return results
}

func (r *failoverRun) in(ctx context.Context, src *source, schedule scheduler) ([]failoverResult, error) {
	defer r.bars.remove(src)
	snap, err := src.load(ctx, details.DepthCounts)
	if err != nil {
		return nil, err
	}
	s, err := schedule(src, snap)
	if err != nil {
		return nil, err
	}
	for _, gap := range s.Gaps {
		src.reportError(gap)
	}
	for _, warning := range s.Warnings {
		src.warn("%s", warning)
	}
	result := failoverResult{source: src, Run: &failover.Run{
		Schedule: s, Changes: r.batch(src, snap), Scope: src.options, ShedTimeout: r.shedTimeout, Timeout: r.waiting.timeout,
		Progress: func(phase failover.Phase, done, total int) { r.bars.show(src, phase, done, total) },
	}}
	result.CheckController(ctx)
	result.changes, err = carryOut(ctx, r.writeRun, src, result.Run, func(style render.Style, preview []apply.Change) string {
		result.changes = preview
		return r.preview(style, result)
	})
	switch {
	case err != nil:
		return nil, err
	case result.Stopped != nil:
		src.reportError(result.Stopped)
	case r.scope.manyContexts && r.dryRun == apply.DryRunNone && len(result.changes) > 0:
		// The table waits for the slowest cluster, and this news should not.
		r.note("%s%s", src.prefix(), countOutcomes(result.changes))
	}
	return []failoverResult{result}, nil
}
