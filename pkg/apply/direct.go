package apply

import (
	"context"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// WriteBack gives a workload an earlier count, or its autoscaler earlier bounds, on condition that they are still as in
// the snapshot. It stores no intent, and needs nothing installed. It is for the command undo, and may change in any release.
func WriteBack(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, size plan.Size, opts Options) Change {
	op := begin(c, snap, ref, opts)
	op.change.Internal.isDirect = true
	preview := plan.NewDirect(op.view, op.view, op.target, size, opts.forPlan())
	op.change.Result = preview.Result
	if preview.Target == nil && preview.Autoscaler == nil {
		return op.end(nil)
	}
	if opts.DryRun != DryRunClient {
		if err := cluster.Retry(ctx, func() error { return op.writeDirect(ctx, size) }); err != nil {
			return op.end(err)
		}
	}

	switch {
	case op.change.Outcome == Skipped:
	case opts.isDryRun():
		op.change.Outcome = Planned
	case *op.change.From != *op.change.To:
		op.change.Outcome = Scaled
		return op.end(op.repairAfterDirect(ctx))
	}
	return op.end(nil)
}

// writeDirect reads the workload and its autoscaler, and writes the bounds and then the count at the versions that it read.
func (op *operation) writeDirect(ctx context.Context, size plan.Size) error {
	current, err := op.readTarget(ctx)
	if err != nil {
		return err
	}
	direct := plan.NewDirect(op.view, current, op.target, size, op.opts.forPlan())
	op.change.Result = direct.Result
	if direct.Autoscaler != nil {
		if err := op.writeDirectBounds(ctx, direct.Autoscaler, size.Bounds); err != nil {
			return err
		}
	}
	if direct.Target == nil {
		return nil
	}
	return op.writeDirectCount(ctx, direct.Target, size.Replicas)
}

func (op *operation) writeDirectBounds(ctx context.Context, autoscaler *workload.Autoscaler, bounds workload.Bounds) error {
	patch := cluster.Patch{Bounds: autoscaler.FieldsToChange(bounds)}
	reply, err := cluster.Merge(ctx, op.client, autoscaler, patch, op.asManager(tools.UndoManager))
	if err != nil {
		return op.explainWrite(ctx, sentPatch{ref: autoscaler.Ref}, err)
	}
	if stored := reply.Object; !stored.Bounds.Equal(bounds) {
		return fmt.Errorf("admission changed the bounds that were sent to %s, to %d to %d", stored.Title(), stored.Min, stored.Max)
	}
	return nil
}

// writeDirectCount patches the workload, since a write of the scale subresource leaves no time, and after
// a scale to 0 no writer either. Someone who may only scale the workload uses that subresource.
func (op *operation) writeDirectCount(ctx context.Context, w *workload.Workload, count int32) error {
	asUndo := op.asManager(tools.UndoManager)
	reply, err := cluster.Merge(ctx, op.client, w, cluster.Patch{Replicas: &count}, asUndo)
	stored := reply.Object
	err = op.explainWrite(ctx, sentPatch{ref: w.Ref}, err)
	if isDenied(err) {
		stored, err = op.client.Scale(ctx, w, count, asUndo)
		err = op.explainWrite(ctx, sentPatch{ref: w.Ref, subresource: "scale"}, err)
	}
	if err != nil {
		op.change.To = op.change.From
		return err
	}
	if stored.Replicas != count {
		op.change.To = new(stored.Replicas)
		return countChangedByAdmission(w.Ref, count, stored.Replicas)
	}
	return nil
}

// repairAfterDirect waits for the workload's controller to act on a resize, and heals any drift that this leaves.
func (op *operation) repairAfterDirect(ctx context.Context) error {
	if !workload.MayDrift(op.target) {
		return nil
	}
	var p *plan.Plan
	hasActed, err := cluster.Poll(ctx, observeTimeout, func() (_ bool, err error) {
		p, err = op.planAfterDirect(ctx)
		if err != nil {
			return false, err
		}
		return p.Target == nil || p.Target.Observed && !p.Diagnosis.IsSettling(), nil
	})
	if err != nil || !hasActed {
		op.warnOfUncheckedDrift()
		return nil
	}
	if !p.Diagnosis.NeedsRepair() {
		return nil
	}
	if err := op.healDrift(ctx); err != nil {
		return err
	}
	op.noteRepair()
	return nil
}

// planAfterDirect reads the workload, and returns the plan by which it is followed after the change's direct write.
func (op *operation) planAfterDirect(ctx context.Context) (*plan.Plan, error) {
	view, err := op.readTarget(ctx)
	if err != nil {
		return nil, err
	}
	return plan.AfterDirect(view, op.target, *op.change.To), nil
}

// pollAfterDirect returns how far a workload has come since the direct write that is waited for.
func (w *waiter) pollAfterDirect(ctx context.Context) (plan.Progress, error) {
	p, err := w.planAfterDirect(ctx)
	if err != nil {
		return plan.Progress{}, err
	}
	w.latestPlan = p
	if p.LiveProgress().RestsOnPods() {
		if err := w.listPods(ctx, p); err != nil {
			return plan.Progress{}, err
		}
	}
	progress := p.LiveProgress()
	return progress, w.checkStopCanBeConfirmed(ctx, p, progress)
}
