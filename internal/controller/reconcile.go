package controller

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

const (
	// longestSleep bounds a wait for an expiry, since clocks are set and laptops sleep.
	longestSleep = time.Minute
	// recordInterval is the time between reads of a Helm release or an Application that a write or an undo waits for. No watch shows them.
	recordInterval = 30 * time.Second
	// shutdownGrace lets a reconcile that has written also record its Event.
	shutdownGrace = 2 * time.Second
)

// Reconcile reconciles every ServiceScale of one workload. It never returns an error:
// it schedules its own retries, so that they wait behind all healthy work.
func (t *term) Reconcile(ctx context.Context, target workload.Ref) (reconcile.Result, error) {
	if !t.holdsLease() || ctx.Err() != nil {
		return requeue(priorityStatus, time.Second), nil
	}
	view := t.view(target)
	isOwned := t.owns(view, target)
	serviceScales := view.ServiceScales(target)
	switch {
	case isOwned && len(serviceScales) > 0:
		return t.reconcileAdopted(ctx, view, serviceScales), nil
	case isOwned && hasOrphanedBounds(view, target):
		return t.restoreBounds(ctx, view, target), nil
	case isOwned && plan.HasLeftoverLabels(view, target):
		return t.removeLabels(ctx, view, target), nil
	}
	t.conflictBackoffs.forget(target)
	t.reported.forget(target)
	t.failures.Forget(target)
	return reconcile.Result{}, nil
}

// reconcileAdopted reconciles the ServiceScales of one workload, and says when to do so again. It puts
// that off if too many retries are under way, or if the workload must wait for other workloads' pods to go.
func (t *term) reconcileAdopted(ctx context.Context, view *inventory.Inventory, serviceScales []*workload.ServiceScale) reconcile.Result {
	// Only the oldest ServiceScale writes the count. The others get a status that says so.
	oldest := serviceScales[0]
	target := oldest.Target()
	if t.failures.NumRequeues(target) > 0 {
		if !t.retrying.TryAcquire(1) {
			const jitterFactor = 10
			return requeue(priorityBacklog, wait.Jitter(firstRetry, jitterFactor))
		}
		defer t.retrying.Release(1)
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()

	fight, pause := t.conflictBackoffs.backOff(target, isOutOfSync(view, target, view.Now()), time.Now())
	var opts apply.Options
	opts.Internal.NoWait = true
	opts.Internal.BackOff = fight
	waits := []time.Duration{pause, t.untilExpiry(view, oldest)}
	if t.Shadow {
		t.shadow(ctx, view, oldest, opts)
		return requeue(priorityCount, waits...)
	}
	if mustWait := t.pollShrinkWait(ctx, view, oldest); mustWait {
		return requeue(priorityStatus, shrinkCheckInterval)
	}

	return t.reconcileEach(ctx, view, serviceScales, opts, waits)
}

// reconcileEach reconciles each ServiceScale that has anything to write. It asks for
// another reconcile after the shortest of waits, or sooner if a retry is due by then.
func (t *term) reconcileEach(
	ctx context.Context, view *inventory.Inventory, serviceScales []*workload.ServiceScale, opts apply.Options, waits []time.Duration,
) reconcile.Result {
	mustRetry := false
	for _, serviceScale := range serviceScales {
		// A ServiceScale with nothing to write costs no request.
		p := plan.New(view, serviceScale, plan.Options{BackOff: opts.Internal.BackOff})
		if p.IsSettled() {
			continue
		}
		change := apply.Reconcile(ctx, t.client, view, serviceScale.Ref, opts)
		if isMoot(&change) {
			continue
		}
		t.reportChange(serviceScale, &change)
		mustRetry = mustRetry || isWorthRetrying(&change)
		waits = append(waits, untilRecheck(&change, serviceScale, p.NeedsDeployRecords()))
		if p.AwaitsManifest() {
			waits = append(waits, recordInterval)
		}
	}

	target := serviceScales[0].Target()
	if mustRetry {
		waits = append(waits, t.failures.When(target))
		return requeue(priorityBacklog, waits...)
	}
	t.failures.Forget(target)
	return requeue(priorityCount, waits...)
}

// untilRecheck returns how long to wait before looking for a change that no watch shows. It is zero if none is awaited.
func untilRecheck(change *apply.Change, serviceScale *workload.ServiceScale, needsDeployRecords bool) time.Duration {
	switch {
	case change.Reason == plan.ReasonPodsRemaining:
		return untilPodsAreListed(serviceScale)
	case change.Outcome == apply.Skipped && needsDeployRecords:
		return recordInterval
	case change.Err == nil && hasExpiry(serviceScale) && !serviceScale.HasUndoneManifest():
		// The server that answered may not have thought an expiry due yet. An undo is never settled, and has its own wait.
		return time.Second
	}
	return 0
}

// untilPodsAreListed returns the pause between two lists of a stopped workload's pods. It grows with
// the time that they have taken so far, since a pod on a lost node may terminate for days.
func untilPodsAreListed(serviceScale *workload.ServiceScale) time.Duration {
	const shortest, longest, share = time.Second, 30 * time.Second, 10
	ready := meta.FindStatusCondition(serviceScale.Status.Conditions, v1alpha1.ConditionReady)
	if ready == nil || ready.Reason != plan.ReasonPodsRemaining {
		return shortest
	}
	return min(max(time.Since(ready.LastTransitionTime.Time)/share, shortest), longest)
}

// isMoot reports whether a change failed only because its ServiceScale is gone or replaced, or
// because the process is stopping. The watch is about to bring that news, so there is nothing to report.
func isMoot(change *apply.Change) bool {
	err := change.Err
	return errors.Is(err, apply.ErrNotAdopted) || errors.Is(err, cluster.ErrReplaced) || errors.Is(err, context.Canceled)
}

// isWorthRetrying reports whether a change failed in a way that another try may fix. A failure with
// a reason is in the status, and only an edit will fix it, which the watch then shows. A rejection
// by admission is the exception, since no watch shows that the policy has changed.
func isWorthRetrying(change *apply.Change) bool {
	if change.Outcome != apply.Failed {
		return false
	}
	return change.Reason == "" || change.Reason == workload.ReasonWriteRefused
}

// hasExpiry reports whether any intent has an expiry, past or future.
func hasExpiry(serviceScale *workload.ServiceScale) bool {
	var beginningOfTime time.Time
	return !serviceScale.Resolve(beginningOfTime).NextExpiry.IsZero()
}

// withGrace returns a context that ends after reconcileTimeout, or shutdownGrace after ctx has ended.
func withGrace(ctx context.Context) (context.Context, func()) {
	graceful, cancel := context.WithTimeout(context.WithoutCancel(ctx), reconcileTimeout)
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, cancel) })
	return graceful, func() {
		stop()
		cancel()
	}
}

// requeue asks for another reconcile after the shortest wait that is not zero. If all are zero, it asks for none.
func requeue(priority int, waits ...time.Duration) reconcile.Result {
	waits = slices.DeleteFunc(waits, func(d time.Duration) bool { return d == 0 })
	if len(waits) == 0 {
		return reconcile.Result{}
	}
	return reconcile.Result{RequeueAfter: slices.Min(waits), Priority: &priority}
}

// untilExpiry returns how long to wait before reconciling for the next expiry. It is zero if no intent will expire.
func (t *term) untilExpiry(view *inventory.Inventory, serviceScale *workload.ServiceScale) time.Duration {
	const shortestSleep = 50 * time.Millisecond
	next := serviceScale.Resolve(view.Now()).NextExpiry
	if next.IsZero() {
		return 0
	}
	remaining := next.Sub(t.client.Now())
	return min(max(remaining, shortestSleep), longestSleep)
}

// shadow logs and counts what a reconcile would do, once for each distinct decision. It writes nothing.
func (t *term) shadow(ctx context.Context, view *inventory.Inventory, serviceScale *workload.ServiceScale, opts apply.Options) {
	opts.DryRun = apply.DryRunClient
	change := apply.Reconcile(ctx, nil, view, serviceScale.Ref, opts)
	target := serviceScale.Target()
	if change.Outcome == apply.Unchanged {
		t.reported.forget(target)
		return
	}
	attributes := logAttributesOf(&change)
	if !t.reported.recordIfNew(target, slog.Group("", attributes...).String()) {
		return
	}
	t.metrics.countChange(&change)
	log := t.logAbout(target).With("serviceScale", serviceScale.Name)
	if change.Outcome == apply.Planned {
		log.Info("Would scale", attributes...)
	} else {
		log.Warn("Would leave as it is", attributes...)
	}
}
