package failover

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// podWatcher follows the pods of the workloads that have shrunk, until those pods have gone.
type podWatcher struct {
	*Run
	// awaited are the steps that may still have pods to lose.
	awaited []*Step
	// surplus is the number of pods that each had yet to lose at the latest poll.
	surplus map[*Step]int32
	// behind is the number of steps that had a surplus at the latest poll.
	behind int
	// hasRegrown reports that a workload's count was above the written one at the latest poll.
	hasRegrown bool
	// cannotListPods is set once a list of pods has failed for good.
	cannotListPods bool
}

// waitForPodsToGo waits until the steps' workloads have lost their surplus pods.
// If ShedTimeout passes first, it warns of the workloads that lag.
func (r *Run) waitForPodsToGo(ctx context.Context, steps []*Step) {
	steps = slices.DeleteFunc(steps, func(step *Step) bool { return !r.willBeActedOn(step) })
	if len(steps) == 0 || r.ShedTimeout == 0 {
		return
	}
	defer r.recordTiming(shedding, time.Now())

	watcher := &podWatcher{Run: r, awaited: slices.Clone(steps), behind: len(steps), surplus: map[*Step]int32{}}
	deadline := time.Now().Add(r.ShedTimeout)
	var pollErr error
	isOver, _ := cluster.Poll(ctx, r.ShedTimeout, func() (bool, error) {
		pollErr = r.probe.Try(ctx, func() error { return watcher.poll(ctx, deadline) })
		r.Progress(shedding, len(steps)-watcher.behind, len(steps))
		if watcher.hasRegrown {
			// Pods that a failback has brought back would be waited for in vain.
			r.checkForUndoing(ctx)
		}
		return len(watcher.awaited) == 0 || r.isUndone || r.probe.StopReason(ctx) != nil, nil
	})
	if isOver || ctx.Err() != nil {
		return
	}
	if pollErr != nil {
		r.Batch.Warn("growing after %s, though the old pods may not have gone: %v", r.ShedTimeout, pollErr)
		return
	}
	watcher.warnOfLag()
}

// willBeActedOn reports whether a step has a count that its workload's controller will act on.
func (r *Run) willBeActedOn(step *Step) bool {
	if !step.goesAhead() || step.Change.To == nil {
		return false
	}
	return r.latest.Workload(step.target()) != nil && !action.IsHalted(r.latest, &step.Change)
}

// warnOfLag names the workloads that still had pods to lose at the latest poll, if there are any.
func (p *podWatcher) warnOfLag() {
	if p.behind == 0 {
		return
	}
	p.dropFinished()
	lags := make([]string, len(p.awaited))
	for i, step := range p.awaited {
		step.Change.Warn("it still had " + text.Count(p.surplus[step], "pod") + " to lose when growth began")
		lags[i] = fmt.Sprintf("%s (%d)", step.name(), p.surplus[step])
	}
	p.Batch.Warn("growing after %s, with pods still to go in %s: %s", p.ShedTimeout, text.Count(len(lags), "workload"), text.Few(lags))
}

// poll counts each awaited workload's surplus, and stops awaiting those that have none.
//
// Only a list of pods shows those that are terminating, but that list is costly. So before the
// deadline it is left out for as long as the workloads' statuses alone give cause to wait.
func (p *podWatcher) poll(ctx context.Context, deadline time.Time) error {
	isLastPoll := !time.Now().Before(deadline)
	current := newInventory(p.Batch.Cluster)
	if err := p.listWorkloads(ctx, current); err != nil {
		return err
	}
	p.countSurplus(current)
	if p.behind > 0 && !isLastPoll {
		return nil
	}

	if err := p.listPods(ctx, current); err != nil {
		return err
	}
	p.countSurplus(current)
	p.dropFinished()
	return nil
}

// listWorkloads lists each awaited kind once, however many workloads there are.
func (p *podWatcher) listWorkloads(ctx context.Context, into *inventory.Inventory) error {
	kinds := kindsOf(p.awaited)
	if err := p.listFor(ctx, p.awaited, into, cluster.Query{}.For(kinds...)...); err != nil {
		return err
	}
	// A Rollout is judged by its ReplicaSets. For a user who may not list them, its own status has to do.
	lacksReplicaSets := slices.Contains(kinds, workload.Rollout) && !slices.Contains(kinds, workload.ReplicaSet)
	if lacksReplicaSets && p.latest.WasListed(workload.ReplicaSet) {
		ofRollouts := cluster.Query{Kind: workload.ReplicaSet, LabelSelector: workload.RolloutHashLabel}
		if err := p.listFor(ctx, p.awaited, into, ofRollouts); err != nil {
			return err
		}
	}
	for _, step := range p.awaited {
		if undecodable := into.Undecodable(step.target()); undecodable != nil {
			return fmt.Errorf("cannot decode %s: %w", qualifiedName(undecodable.Ref), undecodable.Err)
		}
	}
	return nil
}

// listPods lists the pods that hold room on a node. It fails only if the cluster did not
// answer or the error is temporary. After any other error, such as a denial, it warns and lists no pods again.
func (p *podWatcher) listPods(ctx context.Context, into *inventory.Inventory) error {
	if p.cannotListPods {
		return nil
	}
	err := p.listFor(ctx, p.awaited, into, cluster.Query{Kind: workload.PodKind, FieldSelector: cluster.UnfinishedPods})
	if err == nil || cluster.IsClusterWide(err) || cluster.IsTransient(err) {
		return err
	}
	p.cannotListPods = true
	p.Batch.Warn("pods cannot be listed, so growth does not wait for those that are terminating: %v", err)
	return nil
}

// countSurplus sets surplus, behind and hasRegrown from what has just been listed.
func (p *podWatcher) countSurplus(current *inventory.Inventory) {
	p.behind = 0
	p.hasRegrown = false
	for _, step := range p.awaited {
		written := *step.Change.To
		if w := current.Workload(step.target()); w != nil && w.Replicas > written {
			p.hasRegrown = true
		}
		p.surplus[step] = plan.Surplus(current, p.latest, step.target(), written)
		if p.surplus[step] > 0 {
			p.behind++
		}
	}
}

// dropFinished stops awaiting the steps that have no surplus.
func (p *podWatcher) dropFinished() {
	p.awaited = slices.DeleteFunc(p.awaited, func(step *Step) bool { return p.surplus[step] <= 0 })
}
