package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/servicescale/kubectl-servicescale/internal/failover"
	"github.com/servicescale/kubectl-servicescale/internal/render"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// shiftFlags are common to failover and failback, which both shift capacity.
type shiftFlags struct {
	changeFlags
	shedTimeout time.Duration
}

func newShiftFlags(cmd *cobra.Command) *shiftFlags {
	f := &shiftFlags{}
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

func (f *shiftFlags) checkArgument(args []string, usage string) error {
	switch {
	case len(args) == 2 && f.write.dryRun == "client" && slices.Contains([]string{"none", "client", "server"}, args[1]):
		return fmt.Errorf("write --dry-run=%s with its equals sign", args[1])
	case len(args) != 1:
		return errors.New(usage)
	}
	return nil
}

// shift is one run of failover or failback.
type shift struct {
	*changeRun
	shedTimeout time.Duration
	bars        *progressBars
}

func (f *shiftFlags) toShift(cmd *cobra.Command, a *app, verb string) (*shift, error) {
	switch namespaced := *a.kube.Namespace != ""; {
	case f.shedTimeout < 0:
		return nil, errors.New("--shed-timeout must not be negative")
	case len(f.scope.filenames) > 0 && !f.scope.local:
		return nil, errors.New("-f names a dump to plan from, so it needs --local; to narrow a run, use -n or -l")
	case !namespaced && !f.scope.allNamespaces && !f.scope.local:
		return nil, errors.New("say where to run: -n NAMESPACE, or -A for all namespaces")
	}
	r, err := f.toRunOverNamespace(cmd, a, nil, verb)
	return &shift{changeRun: r, shedTimeout: f.shedTimeout, bars: &progressBars{console: a.console}}, err
}

// shiftResult is what became of one cluster.
type shiftResult struct {
	source   *source
	schedule *failover.Schedule
	// changes are in the order of the schedule's steps.
	changes []apply.Change
	// forecast is set for a dry run.
	forecast []string
	// stopped is why the run as a whole did not finish. It has been reported.
	stopped error
}

type scheduler func(*snapshot.Snapshot) (*failover.Schedule, error)

// everywhere lets each cluster go ahead on its own, from first read to last write.
func (r *shift) everywhere(ctx context.Context, schedule scheduler) []shiftResult {
	results, _ := eachSource(r.scope, func(src *source) ([]shiftResult, error) {
		defer r.bars.remove(src)
		return r.in(ctx, src, schedule)
	})
	return results
}

func (r *shift) in(ctx context.Context, src *source, schedule scheduler) ([]shiftResult, error) {
	seen, err := src.load(ctx, snapshot.DepthFindings)
	if err != nil {
		return nil, err
	}
	s, err := schedule(seen)
	if err != nil {
		return nil, err
	}
	for _, gap := range s.Gaps {
		src.reportError(gap)
	}
	for _, warning := range s.Warnings {
		src.warn("%s", warning)
	}
	result := shiftResult{source: src, schedule: s, changes: s.Changes(), stopped: s.Refusal}
	asks := s.Refusal == nil && r.write.mustAsk(r.app, r.scope, s.Pending())
	if asks || r.options.DryRun != apply.DryRunNone {
		if src.connection != nil {
			failover.ReadPolicies(ctx, src.cluster, seen, src.options.Namespace)
		}
		result.forecast = s.Forecast()
	}
	if asks {
		if err := r.confirm(r.preview(result), question(r.verb, text.Count(s.Pending(), "workload"), src)); err != nil {
			return nil, err
		}
		result.forecast = nil
	}
	if r.options.DryRun != apply.DryRunClient {
		r.carryOut(ctx, seen, &result)
	}
	if result.stopped != nil {
		src.reportError(result.stopped)
	}
	return []shiftResult{result}, nil
}

func (r *shift) carryOut(ctx context.Context, seen *snapshot.Snapshot, result *shiftResult) {
	src := result.source
	runner := failover.Runner{
		Cluster: src.cluster, Scope: src.options, ShedTimeout: r.shedTimeout, Timeout: r.waiting.timeout,
		Progress: func(phase failover.Phase, done, total int) { r.bars.show(src, phase, done, total) },
		Warn:     src.warn,
	}
	result.stopped = runner.Run(ctx, result.schedule)
	if result.changes = result.schedule.Changes(); result.stopped != nil {
		return
	}
	r.bars.remove(src)
	here := *r.changeRun
	here.scope = &scope{sources: []*source{src}}
	here.warnOfAbsentController(ctx, seen, result.changes)
	if r.waiting.wait {
		result.changes = here.await(ctx, seen, result.changes)
	}
	if r.scope.manyContexts && r.options.DryRun == apply.DryRunNone && len(result.changes) > 0 {
		// The table waits for the slowest cluster, and this news should not.
		r.note("%s%s", src.prefix(), countOutcomes(result.changes))
	}
}

// progressBars shares the one progress line among clusters.
type progressBars struct {
	console *console
	mutex   sync.Mutex
	busy    []*source
	drawn   time.Time
}

// show draws the cluster that started first, and counts the others.
func (b *progressBars) show(src *source, phase failover.Phase, done, total int) {
	const frame = 50 * time.Millisecond
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if !slices.Contains(b.busy, src) {
		b.busy = append(b.busy, src)
	}
	if src != b.busy[0] || done > 0 && done < total && time.Since(b.drawn) < frame {
		return
	}
	line := fmt.Sprintf("%s%s %s", src.prefix(), phase, render.Bar(done, total))
	if others := len(b.busy) - 1; others > 0 {
		line += fmt.Sprintf(", and %s under way", text.Count(others, "more context"))
	}
	b.drawn = time.Now()
	b.console.progress(line)
}

func (b *progressBars) remove(src *source) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if i := slices.Index(b.busy, src); i >= 0 {
		if b.busy = slices.Delete(b.busy, i, i+1); i == 0 {
			b.console.progress("")
		}
	}
}
