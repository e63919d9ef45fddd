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

// hasOrphanedBounds is for a workload that has no ServiceScale. It reports an autoscaler that is still as one left it.
// A restore brings the objects back one at a time, so a restored autoscaler is left for its ServiceScale to find.
func hasOrphanedBounds(view *inventory.Inventory, target workload.Ref) bool {
	holders := bounds.Recorded(view, view.Autoscalers(target))
	return workload.IsListed(target) && len(holders) > 0 && !slices.ContainsFunc(holders, bounds.IsRestoredCopy)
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
	// The watch is about to bring a new ServiceScale, or the process is stopping.
	if errors.Is(change.Err, cluster.ErrReplaced) || errors.Is(change.Err, context.Canceled) {
		return reconcile.Result{}
	}
	if t.reported.isNews(target, change.Message) {
		t.logRestore(target, &change)
	}
	if change.Err != nil {
		return again(priorityBacklog, t.failures.When(target))
	}
	t.failures.Forget(target)
	if change.Outcome == apply.Skipped {
		// The workload may come within the bounds, and no change of it is enqueued.
		return again(priorityBacklog, longestSleep)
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
