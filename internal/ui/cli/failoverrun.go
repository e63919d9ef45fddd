package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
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
	cmd.Flags().DurationVar(&f.shedTimeout, "shed-timeout", time.Minute,
		"How long growth waits for the pods of what shrank to go. 0 does not wait.")
	cmd.Flags().Lookup("filename").Usage = "With --local, a dump: a file, a directory, or - for standard input."
	return f
}

// checkOneArgument fails with usage unless there is exactly one argument.
func (f *failoverFlags) checkOneArgument(args []string, usage string) error {
	if len(args) == 1 {
		return nil
	}
	// "--dry-run server" is parsed as a bare --dry-run, which means client, and a further argument.
	isStrayDryRunValue := len(args) == 2 && slices.Contains([]string{"none", "client", "server"}, args[1])
	if isStrayDryRunValue && f.write.dryRun == "client" {
		return fmt.Errorf("write --dry-run=%s with its equals sign", args[1])
	}
	return errors.New(usage)
}

// toFailoverRun checks the flags and returns the run. verb begins the question, as in "End failover west on 3 workloads?".
func (f *failoverFlags) toFailoverRun(cmd *cobra.Command, a *app, verb string) (*failoverRun, error) {
	saysWhere := *a.kube.Namespace != "" || f.scope.allNamespaces || f.scope.local
	switch {
	case f.shedTimeout < 0:
		return nil, errors.New("--shed-timeout must not be negative")
	case f.scope.filesNameWorkloads():
		return nil, errors.New("-f names a dump to plan from, so it needs --local; to narrow a run, use -n or -l")
	case !saysWhere:
		return nil, errors.New("say where to run: -n NAMESPACE, or -A for all namespaces")
	}
	r, err := f.toRunOverNamespace(cmd, a, nil, verb)
	if err != nil {
		return nil, err
	}
	r.scope.qualifiesNames = true
	return &failoverRun{changeRun: r, shedTimeout: f.shedTimeout, bars: &progressBars{console: a.console}, mayGrow: true}, nil
}

// failoverRun is one run of failover or failback.
type failoverRun struct {
	*changeRun
	shedTimeout time.Duration
	bars        *progressBars
	// mayGrow is false if the run is known to need no nodes.
	mayGrow bool

	// The rest is set only in a failover.
	bindTimeout time.Duration
	// failsUnlessFits is --exit-code.
	failsUnlessFits bool
	// lost is the lost cluster of a take-over, or nil. leavesPodsOut is set if no survivor can take some of its pods.
	lost          *source
	leavesPodsOut bool
}

// failoverResult is what became of one cluster.
type failoverResult struct {
	*failover.Run
	source *source
	// changes are in the order of the schedule's steps.
	changes []apply.Change
}

// scheduler makes the schedule for one cluster from its snapshot.
type scheduler func(*source, *inventory.Inventory) (*failover.Schedule, error)

// runEverywhere runs in all the clusters at once, each on its own from first read to last write.
// A cluster whose run could not begin has its error reported, and has no result.
func (r *failoverRun) runEverywhere(ctx context.Context, makeSchedule scheduler) []failoverResult {
	results, _ := eachSource(r.scope, func(src *source) ([]failoverResult, error) {
		run, err := r.schedule(ctx, src, makeSchedule)
		if err != nil {
			return nil, err
		}
		return r.runIn(ctx, src, run)
	})
	return results
}

// schedule loads a cluster and makes its schedule. It writes nothing. The nodes and pods are read meanwhile.
func (r *failoverRun) schedule(ctx context.Context, src *source, makeSchedule scheduler) (*failover.Run, error) {
	var room *action.Room
	if r.mayGrow || r.withoutNodes != nil {
		room = src.readRoom(ctx)
	}
	src.options.Internal.ForWrite = true
	snap, err := src.load(ctx, details.DepthCounts)
	if err != nil {
		return nil, err
	}
	schedule, err := makeSchedule(src, snap)
	if err != nil {
		return nil, err
	}
	return &failover.Run{
		Schedule:      schedule,
		Batch:         r.newBatch(src, snap),
		Scope:         src.options,
		ShedTimeout:   r.shedTimeout,
		BindTimeout:   r.bindTimeout,
		Room:          room,
		WithoutNodes:  r.withoutNodes,
		SettleTimeout: r.waiting.timeout,
		Progress:      func(phase failover.Phase, done, total int) { r.bars.show(src, phase, done, total) },
	}, nil
}

// runIn reports the gaps and warnings of one cluster's schedule, asks about it if need be, and carries it out. It returns one result.
func (r *failoverRun) runIn(ctx context.Context, src *source, run *failover.Run) ([]failoverResult, error) {
	defer r.bars.remove(src)
	for _, gap := range run.Gaps {
		src.reportError(gap)
	}
	for _, warning := range run.Warnings {
		src.warn("%s", warning)
	}
	run.CheckController(ctx)
	showPreview := func(style render.Style, preview []apply.Change) string {
		return r.describePreview(style, failoverResult{Run: run, source: src, changes: preview})
	}
	changes, err := carryOut(ctx, r.writeRun, []*source{src}, run, showPreview)
	if err != nil {
		return nil, err
	}

	if run.FitErr != nil {
		src.reportError(run.FitErr)
	}
	if run.Stopped != nil {
		src.reportError(run.Stopped)
	} else {
		r.noteClusterDone(src, changes)
	}
	return []failoverResult{{Run: run, source: src, changes: changes}}, nil
}
