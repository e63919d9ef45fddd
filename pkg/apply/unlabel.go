package apply

import (
	"context"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// removeLeftoverLabels takes the labels of the hold and the guard off a workload and its autoscalers, whose
// ServiceScale is gone. It changes no size, and leaves the annotations from which a release can end a stop.
func (op *operation) removeLeftoverLabels(ctx context.Context) error {
	if op.opts.DryRun == DryRunClient {
		return nil
	}
	err := cluster.Retry(ctx, func() error {
		if err := op.refreshTarget(ctx); err != nil {
			return err
		}
		if err := op.checkStillDeleted(ctx); err != nil {
			return err
		}
		return op.unlabelTarget(ctx)
	})
	if isGone(err) {
		return nil
	}
	return err
}

func (op *operation) unlabelTarget(ctx context.Context) error {
	for _, autoscaler := range bounds.ObjectsWithRecord(op.view, op.view.Autoscalers(op.target)) {
		lift := bounds.LiftHold(op.view, autoscaler)
		if lift == nil {
			continue
		}
		if _, err := op.client.WriteBounds(ctx, lift, op.asReconciler()); err != nil {
			return op.explainWrite(ctx, sentPatch{ref: autoscaler.Ref}, err)
		}
	}
	w := op.view.Workload(op.target)
	labels := w.Relabel(nil)
	if labels == nil {
		return nil
	}
	_, err := cluster.Merge(ctx, op.client, w, cluster.Patch{Labels: labels}, op.asReconciler())
	return op.explainWrite(ctx, sentPatch{ref: w.Ref}, err)
}
