package failover

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// grow writes the growth tier by tier, in the order of the plan. Before each tier it waits for the scheduler
// to try the pods of those before it, so that scarce room goes to them. A failback has no tiers.
func (r *Run) grow(ctx context.Context, toGrow []*Step) {
	// An earlier run that was killed may have grown some, whose pods have yet to be placed.
	unplaced := r.stepsWhere(func(step *Step) bool { return step.isOfGrowth() })
	tiers := sets.New[int]()
	for _, step := range toGrow {
		tiers.Insert(step.tierIndex())
	}
	for _, tier := range sets.List(tiers) {
		steps := slices.DeleteFunc(slices.Clone(toGrow), func(step *Step) bool { return step.tierIndex() != tier })
		if !r.isDryRun() && slices.ContainsFunc(steps, (*Step).goesAhead) {
			isEarlier := func(step *Step) bool { return step.tierIndex() < tier }
			r.waitForScheduler(ctx, slices.DeleteFunc(slices.Clone(unplaced), func(step *Step) bool { return !isEarlier(step) }))
			unplaced = slices.DeleteFunc(unplaced, isEarlier)
		}
		r.write(ctx, growing, steps)
	}
}

// waitForScheduler waits until the steps' workloads have their pods, and each of those is bound or has been found
// unschedulable. If BindTimeout passes first, it warns of the workloads that lag.
func (r *Run) waitForScheduler(ctx context.Context, steps []*Step) {
	steps = slices.DeleteFunc(steps, func(step *Step) bool { return !r.willBeActedOn(step) })
	if len(steps) == 0 || r.BindTimeout == 0 || r.isUndone {
		return
	}
	defer r.recordTiming(binding, time.Now())

	awaited := slices.Clone(steps)
	isOver, _ := cluster.Poll(ctx, r.BindTimeout, func() (bool, error) {
		// After an error, the same workloads are awaited as before.
		_ = r.probe.Try(ctx, func() error {
			current, err := r.readUnboundPods(ctx, awaited)
			if err == nil {
				awaited = slices.DeleteFunc(awaited, func(step *Step) bool { return isScheduled(current, step) })
			}
			return err
		})
		r.Progress(binding, len(steps)-len(awaited), len(steps))
		return len(awaited) == 0 || r.probe.StopReason(ctx) != nil, nil
	})
	if !isOver && ctx.Err() == nil {
		r.Batch.Warn("growing the next tier after %s, though the scheduler has yet to see some pods of %s: %s",
			r.BindTimeout, text.Count(len(awaited), "workload"), fewNames(awaited))
	}
	r.checkForUndoing(ctx)
}

// readUnboundPods lists the steps' workloads, and then their pods that have no node. So a pod that a workload's status
// counts is either in the list or bound. For a user who may not list pods, the statuses have to do.
func (r *Run) readUnboundPods(ctx context.Context, steps []*Step) (*inventory.Inventory, error) {
	current := newInventory(r.Batch.Cluster)
	if err := r.listFor(ctx, steps, current, cluster.Query{}.For(kindsOf(steps)...)...); err != nil {
		return nil, err
	}
	err := r.listFor(ctx, steps, current, cluster.Query{Kind: workload.PodKind, FieldSelector: cluster.UnboundPods})
	if apierrors.IsForbidden(err) {
		return current, nil
	}
	return current, err
}

// isScheduled reports whether the scheduler has tried all the pods that a step's workload is going to have for now.
func isScheduled(current *inventory.Inventory, step *Step) bool {
	w := current.Workload(step.target())
	if w == nil {
		return true
	}
	hasUnschedulable := false
	for pod := range current.EachPodOf(w) {
		if !pod.IsActive() {
			continue
		}
		if pod.Unready == nil || pod.Unready.Unscheduled == "" {
			return false
		}
		hasUnschedulable = true
	}
	// A controller that is refused pods creates no more, and nor does a StatefulSet that waits for one.
	isOrdered := w.Ordinals != nil && w.Ordinals.Ordered
	isHeldUp := w.CreateFailure != "" || hasUnschedulable && isOrdered
	return w.Observed && (w.Current >= *step.Change.To || isHeldUp)
}
