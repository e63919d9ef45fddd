package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/failover"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// lostFlags name the lost cluster of a take-over.
type lostFlags struct {
	context string
	dump    string
}

func (f *lostFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.context, "from", "",
		"The context of the lost cluster, whose counts the takeOver tiers divide. It is only read.")
	cmd.Flags().StringVar(&f.dump, "from-dump", "", "A dump of the lost cluster, in place of --from.")
}

// check refuses flags that do not go with the plan.
func (f *lostFlags) check(plan *failover.Plan, scope *scopeFlags) error {
	isNamed := f.context != "" || f.dump != ""
	switch {
	case f.context != "" && f.dump != "":
		return errors.New("name the lost cluster with either --from or --from-dump")
	case plan.TakesOver() && !isNamed:
		return errors.New("the plan has a tier with takeOver, so name the lost cluster: --from CONTEXT, or --from-dump FILE")
	case !plan.TakesOver() && isNamed:
		return errors.New("no tier of the plan has takeOver: true, so it needs no lost cluster; add that, or leave out the flag")
	case f.context != "" && scope.local:
		return errors.New("--local reads no cluster, so name the lost one with --from-dump")
	}
	return nil
}

// toSource returns the lost cluster, to be read in the same scope as the survivors. It is nil if none is named.
func (f *lostFlags) toSource(a *app, scope *scopeFlags, survivors *scope) (*source, error) {
	opts := survivors.sources[0].options
	switch {
	case f.dump != "":
		opts.Now = a.now()
		return &source{app: a, files: []string{f.dump}, options: opts}, nil
	case f.context == "":
		return nil, nil
	}
	lost := scope.clusterSource(a, f.context, opts)
	if lost.broken != nil {
		return nil, fmt.Errorf("--from: %w", lost.broken)
	}
	survivors.sources = slices.DeleteFunc(survivors.sources, func(src *source) bool { return cmp.Or(src.label, src.context) == f.context })
	if len(survivors.sources) == 0 {
		return nil, fmt.Errorf("context %s is the lost cluster, which is never written; name the survivors with --contexts", f.context)
	}
	return lost, nil
}

// describe returns "context west" or "dump west.json".
func (s *source) describe() string {
	switch {
	case len(s.files) == 1:
		return "dump " + s.files[0]
	case s.files != nil:
		return "the dump in " + text.Few(s.files)
	}
	return "context " + cmp.Or(s.label, s.context)
}

// takeOver reads the lost cluster and every survivor, divides the lost pods, and then runs in each survivor on its own.
func (r *failoverRun) takeOver(ctx context.Context, plan *failover.Plan, makeSchedule scheduler) ([]failoverResult, error) {
	readLost := sync.OnceValues(func() (*inventory.Inventory, error) { return r.lost.load(ctx, details.DepthCounts) })
	var survivors []failoverResult
	var answered int
	readSurvivors := func() {
		survivors, answered = eachSource(r.scope, func(src *source) ([]failoverResult, error) {
			return r.scheduleUnlessLost(ctx, src, readLost, makeSchedule)
		})
	}
	parallel.Do(func() { _, _ = readLost() }, readSurvivors)
	lost, err := readLost()
	switch {
	case err != nil:
		return nil, r.cannotReadLost(err)
	case len(survivors) == 0 && answered < len(r.scope.sources):
		return nil, nil
	case len(survivors) == 0:
		return nil, errors.New("nothing was changed: no cluster is left to take over; name the survivors with --contexts")
	}

	runs := map[*source]*failover.Run{}
	var sources []*source
	survivors = r.distinct(survivors)
	for _, survivor := range survivors {
		runs[survivor.source] = survivor.Run
		sources = append(sources, survivor.source)
	}
	if err := r.divide(ctx, plan, lost, survivors); err != nil {
		return nil, err
	}
	results, _ := eachOf(sources, func(src *source) ([]failoverResult, error) { return r.runIn(ctx, src, runs[src]) })
	for _, survivor := range survivors {
		if pods := survivor.PodsLeftOut(); pods > 0 {
			survivor.source.warn("its share of %s is not taken over, and no other cluster has got it. "+
				"Run this again, here or without this context", text.Count(pods, "pod"))
		}
	}
	return results, nil
}

// scheduleUnlessLost makes the schedule of one survivor. It makes none if that proves to be the lost cluster, or that cannot be read.
func (r *failoverRun) scheduleUnlessLost(
	ctx context.Context, src *source, readLost func() (*inventory.Inventory, error), makeSchedule scheduler,
) ([]failoverResult, error) {
	isLeftOut := func(snap *inventory.Inventory) bool {
		lost, err := readLost()
		isLost := err == nil && haveSameWorkloads(lost, snap)
		if isLost {
			r.warn("%s is left out: it is the lost cluster, which is never written", src.describe())
		}
		return isLost || err != nil
	}
	if src.cluster != nil {
		// A schedule sends dry runs, which the lost cluster is not to get either.
		opts := src.options
		opts.Depth = details.DepthCounts
		opts.Internal.ListOnly = []string{opts.Namespace}
		listed, err := src.read(ctx, opts)
		if err != nil || isLeftOut(listed) {
			return nil, err
		}
	}
	run, err := r.schedule(ctx, src, makeSchedule)
	if err != nil || isLeftOut(run.Batch.Snapshot) {
		return nil, err
	}
	return []failoverResult{{Run: run, source: src}}, nil
}

func (r *failoverRun) cannotReadLost(err error) error {
	if r.lost.files != nil {
		return fmt.Errorf("nothing was changed: --from-dump: %w", err)
	}
	const format = "nothing was changed: the lost cluster's counts cannot be read from %s: %w. Give an earlier dump of it with --from-dump"
	return fmt.Errorf(format, r.lost.describe(), err)
}

// distinct returns the survivors less any second context of one cluster. A cluster is known by the uids of its workloads.
func (r *failoverRun) distinct(survivors []failoverResult) []failoverResult {
	var distinct []failoverResult
	for _, survivor := range survivors {
		same := slices.IndexFunc(distinct, func(other failoverResult) bool {
			return other.source.server == survivor.source.server && haveSameWorkloads(other.Batch.Snapshot, survivor.Batch.Snapshot)
		})
		if same >= 0 {
			r.warn("contexts %s and %s are one cluster, so only %[1]s takes a share", distinct[same].source.label, survivor.source.label)
			continue
		}
		distinct = append(distinct, survivor)
	}
	return distinct
}

// haveSameWorkloads reports whether some workload is the same object in two snapshots.
func haveSameWorkloads(a, b *inventory.Inventory) bool {
	for w := range inventory.Each[*workload.Workload](a) {
		if namesake := b.Workload(w.Ref); namesake != nil && w.UID != "" && namesake.UID == w.UID {
			return true
		}
	}
	return false
}

// divide gives the survivors their shares, and says what was divided and what could not be.
func (r *failoverRun) divide(ctx context.Context, plan *failover.Plan, lost *inventory.Inventory, survivors []failoverResult) error {
	for _, gap := range plan.GapsInLost(lost) {
		r.reportError(fmt.Errorf("%s: %w", r.lost.describe(), gap))
	}
	runs := make([]*failover.Run, len(survivors))
	for i, survivor := range survivors {
		runs[i] = survivor.Run
	}
	takeOver, err := plan.Divide(ctx, lost, runs)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return fmt.Errorf("nothing was changed: %s %w", r.lost.describe(), err)
	}
	r.note("Taking over %s of %s from %s, %s.",
		text.Count(takeOver.Pods, "pod"), text.Count(takeOver.Workloads, "workload"), r.lost.describe(), describeAge(lost, r.now()))
	for _, warning := range takeOver.Warnings {
		r.warn("%s", warning)
	}
	if r.scope.manyContexts && !hasUIDs(lost) {
		r.warn("%s has no uids, so it cannot show whether one of these contexts is the lost cluster", r.lost.describe())
	}
	r.leavesPodsOut = takeOver.IsIncomplete
	return nil
}

func hasUIDs(snap *inventory.Inventory) bool {
	return slices.ContainsFunc(inventory.All[*workload.Workload](snap), func(w *workload.Workload) bool { return w.UID != "" })
}

// describeAge says how old the counts of a snapshot are.
func describeAge(snap *inventory.Inventory, now time.Time) string {
	switch {
	case snap.Origin().Live:
		return "as read just now"
	case snap.AsOf().IsZero():
		return "whose age is not known"
	}
	return "whose newest timestamp is " + duration.HumanDuration(max(now.Sub(snap.AsOf()), 0)) + " old"
}
