package controller

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

const (
	// longestSleep bounds a wait for an expiry, since clocks are set and laptops sleep.
	longestSleep = time.Minute
	// shutdownGrace lets a reconcile that has written also record its Event.
	shutdownGrace = 2 * time.Second
)

// Reconcile reconciles every ServiceScale of one workload. It schedules its own
// retries, so that they wait behind all healthy work.
func (t *term) Reconcile(ctx context.Context, target workload.Ref) (reconcile.Result, error) {
	if !t.holdsLease() || ctx.Err() != nil {
		return again(priorityStatus, time.Second), nil
	}
	view := t.view(target)
	serviceScales := view.ServiceScales(target)
	if len(serviceScales) == 0 && t.owns(view, target) && hasOrphanedBounds(view, target) {
		return t.restoreBounds(ctx, view, target), nil
	}
	if len(serviceScales) == 0 || !t.owns(view, target) {
		t.conflictBackoffs.forget(target)
		t.reported.forget(target)
		t.failures.Forget(target)
		return reconcile.Result{}, nil
	}
	if t.failures.NumRequeues(target) > 0 {
		if !t.retrying.TryAcquire(1) {
			return again(priorityBacklog, wait.Jitter(firstRetry, 10)), nil
		}
		defer t.retrying.Release(1)
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()

	opts := apply.Options{NoWait: true}
	var pause time.Duration
	opts.BackOff, pause = t.conflictBackoffs.backOff(target, isOutOfSync(view, target, view.Now()), time.Now())
	waits := []time.Duration{pause, t.untilExpiry(view, serviceScales[0])}
	if t.Shadow {
		t.shadow(ctx, view, serviceScales[0], opts)
		return again(priorityCount, waits...), nil
	}
	if t.awaitsShed(ctx, view, serviceScales[0]) {
		return again(priorityStatus, shedEvery), nil
	}
	failed := false
	for _, serviceScale := range serviceScales {
		if apply.IsSettled(view, serviceScale.Ref, opts) {
			continue
		}
		change := apply.Reconcile(ctx, t.client, view, serviceScale.Ref, opts)
		failed = t.account(serviceScale, &change) || failed
		if change.Err == nil && !serviceScale.Resolve(time.Time{}).NextExpiry.IsZero() {
			// The server that answered may not have thought an expiry due yet.
			waits = append(waits, time.Second)
		}
	}
	if failed {
		return again(priorityBacklog, append(waits, t.failures.When(target))...), nil
	}
	t.failures.Forget(target)
	return again(priorityCount, waits...), nil
}

func withGrace(ctx context.Context) (context.Context, func()) {
	graceful, cancel := context.WithTimeout(context.WithoutCancel(ctx), reconcileTimeout)
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, cancel) })
	return graceful, func() {
		stop()
		cancel()
	}
}

// again asks for another reconcile after the shortest wait that is not zero.
func again(priority int, waits ...time.Duration) reconcile.Result {
	waits = slices.DeleteFunc(waits, func(d time.Duration) bool { return d == 0 })
	if len(waits) == 0 {
		return reconcile.Result{}
	}
	return reconcile.Result{RequeueAfter: slices.Min(waits), Priority: &priority}
}

// untilExpiry is zero if no intent will expire.
func (t *term) untilExpiry(view *inventory.Inventory, serviceScale *workload.ServiceScale) time.Duration {
	const soonest = 50 * time.Millisecond
	next := serviceScale.Resolve(view.Now()).NextExpiry
	if next.IsZero() {
		return 0
	}
	return min(max(next.Sub(t.client.Now()), soonest), longestSleep)
}

// account logs and counts a change, and reports whether to try again.
func (t *term) account(serviceScale *workload.ServiceScale, change *apply.Change) (retry bool) {
	// The watch is about to bring the news, or the process is stopping.
	if errors.Is(change.Err, apply.ErrNotAdopted) || errors.Is(change.Err, cluster.ErrReplaced) || errors.Is(change.Err, context.Canceled) {
		return false
	}
	target := serviceScale.Target()
	log := t.logAbout(target).With("serviceScale", serviceScale.Name, "generation", change.Generation)
	t.metrics.countChange(change)
	if b := change.Bounds; b != nil && b.ChangedBy != nil && change.Outcome != apply.Skipped && change.Err == nil {
		writer, theirs, ours := cmp.Or(b.ChangedBy.Name, "an unknown writer"), b.Current.Min, b.Desired.Min
		if theirs == ours {
			theirs, ours = b.Current.Max, b.Desired.Max
		}
		if theirs == ours {
			// Only the idle count was put back.
			theirs = 0
		}
		log.Warn("Applied the intents over bounds that something else wrote", "writer", writer, "autoscaler", b.Autoscaler, "min", b.Desired.Min, "max", b.Desired.Max)
		t.conflictBackoffs.reverted(target, writer, theirs, ours, time.Now())
	} else if other := change.Overwrote; other != nil && change.From != nil && change.To != nil {
		writer := cmp.Or(other.Name, other.Manager, "an unknown writer")
		log.Warn("Reverted a count that something else wrote", "writer", writer, "from", *change.From, "to", *change.To)
		t.conflictBackoffs.reverted(target, writer, *change.From, *change.To, time.Now())
	} else if change.Outcome == apply.Scaled {
		log.Info("Scaled", counts(change)...)
	} else if b != nil && b.Current != b.Desired && change.Outcome == apply.Unchanged {
		log.Info("Changed bounds", "autoscaler", b.Autoscaler, "min", b.Desired.Min, "max", b.Desired.Max)
	}
	if change.Repair != nil {
		t.accountRepair(target, change.Repair)
	}
	for _, warning := range change.Warnings {
		log.Warn("Reconciled with a warning", "warning", warning)
	}
	switch {
	case change.Outcome != apply.Skipped && change.Outcome != apply.Failed:
		t.reported.forget(target)
	case !t.reported.isNews(target, serviceScale.Name+change.Message):
	case change.Outcome == apply.Skipped:
		log.Warn("Left as it is", "reason", change.Reason, "message", change.Message)
	default:
		log.Error("Cannot reconcile", "err", change.Message)
	}
	// Any other failure with a reason is in the status, and only an edit will fix it. No watch shows a policy change.
	return change.Outcome == apply.Failed && (change.Reason == "" || change.Reason == workload.ReasonWriteRefused)
}

// shadow reports each distinct decision once.
func (t *term) shadow(ctx context.Context, view *inventory.Inventory, serviceScale *workload.ServiceScale, opts apply.Options) {
	opts.DryRun = apply.DryRunClient
	change := apply.Reconcile(ctx, nil, view, serviceScale.Ref, opts)
	target, details := serviceScale.Target(), counts(&change)
	if change.Outcome == apply.Unchanged {
		t.reported.forget(target)
		return
	}
	if !t.reported.isNews(target, slog.Group("", details...).String()) {
		return
	}
	t.metrics.countChange(&change)
	log := t.logAbout(target).With("serviceScale", serviceScale.Name)
	if change.Outcome == apply.Planned {
		log.Info("Would scale", details...)
	} else {
		log.Warn("Would leave as it is", details...)
	}
}

func counts(change *apply.Change) (attributes []any) {
	if change.From != nil && change.To != nil {
		attributes = append(attributes, "from", *change.From, "to", *change.To)
	}
	if change.Message != "" {
		attributes = append(attributes, "message", change.Message)
	}
	return attributes
}

func (t *term) logAbout(target workload.Ref) *slog.Logger {
	return t.Log.With("namespace", target.Namespace, "workload", target.String())
}
