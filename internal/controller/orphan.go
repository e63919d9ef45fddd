package controller

import (
	"context"
	"errors"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// hasOrphanedBounds reports whether a workload with no ServiceScale has an autoscaler whose bounds
// a deleted ServiceScale had moved. An autoscaler that was restored from a backup does not count:
// a restore brings the objects back one at a time, and its ServiceScale may be yet to come.
func hasOrphanedBounds(view *inventory.Inventory, target workload.Ref) bool {
	moved := bounds.ObjectsWithRecord(view, view.Autoscalers(target))
	return workload.IsKnownWorkloadKind(target) && len(moved) > 0 && !slices.ContainsFunc(moved, bounds.IsRestoredCopy)
}

// restoreBounds gives an autoscaler back the bounds that a deleted ServiceScale had moved, as release does.
func (t *term) restoreBounds(ctx context.Context, view *inventory.Inventory, target workload.Ref) reconcile.Result {
	ctx, cancel := withGrace(ctx)
	defer cancel()
	var opts apply.ReleaseOptions
	if t.Shadow {
		opts.DryRun = apply.DryRunClient
	}
	change := apply.Release(ctx, t.client, view, target, opts)
	if errors.Is(change.Err, cluster.ErrReplaced) || errors.Is(change.Err, context.Canceled) {
		// The watch is about to bring a new ServiceScale, or the process is stopping.
		return reconcile.Result{}
	}
	if t.reported.recordIfNew(target, change.Message) {
		t.logRestore(target, &change)
	}
	if change.Err != nil {
		return requeue(priorityBacklog, t.failures.When(target))
	}
	t.failures.Forget(target)
	if change.Outcome == apply.Skipped {
		// The restore is safe once the workload is within the autoscaler's own bounds.
		// Changes of a workload with no ServiceScale are not enqueued, so only polling finds that.
		return requeue(priorityBacklog, longestSleep)
	}
	return reconcile.Result{}
}

func (t *term) logRestore(target workload.Ref, change *apply.Change) {
	log := t.logAbout(target).With("message", change.Message)
	switch change.Outcome {
	case apply.Failed:
		log.Error("Cannot restore the bounds of a deleted ServiceScale")
	case apply.Skipped:
		log.Warn("Left the bounds of a deleted ServiceScale as they are", "reason", change.Reason)
	case apply.Planned:
		log.Info("Would restore the bounds of a deleted ServiceScale")
	default:
		log.Info("Restored the bounds of a deleted ServiceScale")
	}
}

// removeLabels lifts the hold and the guard from a workload whose ServiceScale was deleted. Its count stays as it is.
func (t *term) removeLabels(ctx context.Context, view *inventory.Inventory, target workload.Ref) reconcile.Result {
	if t.Shadow {
		if t.reported.recordIfNew(target, "leftover labels") {
			t.logAbout(target).Info("Would remove the labels of a deleted ServiceScale")
		}
		return reconcile.Result{}
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()
	var opts apply.ReleaseOptions
	opts.Internal.OnlyLabels = true
	change := apply.Release(ctx, t.client, view, target, opts)
	switch {
	case isMoot(&change):
	case change.Err != nil:
		t.logAbout(target).Error("Cannot remove the labels of a deleted ServiceScale", "message", change.Message)
		return requeue(priorityBacklog, t.failures.When(target))
	default:
		t.logAbout(target).Info("Removed the labels of a deleted ServiceScale")
	}
	t.failures.Forget(target)
	return reconcile.Result{}
}
