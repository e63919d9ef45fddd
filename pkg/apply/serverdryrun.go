package apply

import (
	"context"
	"errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// dryRunOnServer reads as a reconcile does, sends the writes as dry runs, and previews them.
func (r *reconciler) dryRunOnServer(ctx context.Context) error {
	return cluster.Retry(ctx, func() error {
		d, err := r.decide(ctx)
		if err != nil {
			return err
		}
		if err := r.checkPlanOnServer(ctx, d.Plan); err != nil {
			return err
		}
		d.FillPreview(&r.change.Result)
		return nil
	})
}

// checkEditOnServer reads the target, and sends the writes that would follow an edit as dry runs.
// stored is the ServiceScale that the server returned for the edit, and did not keep.
func (op *operation) checkEditOnServer(ctx context.Context, edit *plan.Edit, stored *workload.ServiceScale) error {
	return cluster.Retry(ctx, func() error {
		err := op.refreshTarget(ctx)
		isStillMissing := isGone(err) && op.view.Workload(op.target) == nil
		if err != nil && !isStillMissing {
			return explainRead(err)
		}
		return op.checkPlanOnServer(ctx, edit.Plan(stored))
	})
}

// checkPlanOnServer fills the change from a plan, and sends the plan's writes as dry runs.
func (op *operation) checkPlanOnServer(ctx context.Context, p *plan.Plan) error {
	p.FillResult(&op.change.Result)
	err := op.sendDryRuns(ctx, p)
	if _, isRejected := errors.AsType[*rejectedError](err); isRejected {
		op.change.Reason = plan.ReasonWriteRefused
	}
	return err
}

// sendDryRuns sends the plan's bounds and then its count. The operation must be a server dry run.
func (op *operation) sendDryRuns(ctx context.Context, p *plan.Plan) error {
	if err := checkAutoscalerList(p); err != nil {
		return err
	}
	if write := p.BoundsWrite(); write != nil {
		if err := op.writeBounds(ctx, p, write); err != nil {
			return err
		}
	}
	writesOnlyBounds := p.BoundsPlan != nil && !p.Resizes()
	if !p.Writes() || p.Blocker != nil || writesOnlyBounds {
		return nil
	}
	_, err := op.writeCount(ctx, p)
	return err
}
