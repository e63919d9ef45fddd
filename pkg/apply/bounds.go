package apply

import (
	"context"
	"errors"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// writeBoundsAndCount carries out the plan of an autoscaled target. The bounds go first, since the autoscaler
// would take back a count outside them. It returns the target as stored, or nil if the target was not written.
func (r *reconciler) writeBoundsAndCount(ctx context.Context, p *plan.Plan) (stored *workload.Workload, err error) {
	if write := p.BoundsWrite(); write != nil {
		if p.BoundsPlan.OvertakesResize() {
			stored, err = r.touchTarget(ctx, p.Target, write.Generation)
			if err != nil {
				return nil, err
			}
		}
		if err := r.writeBounds(ctx, p, write); err != nil {
			return nil, err
		}
		r.writes.autoscalerBefore = write.BoundsObject
		// The count must not wait for an Event.
		defer r.recordBounds(ctx, p)
	}
	if p.Blocker != nil || !p.Resizes() {
		return stored, nil
	}
	return r.writeCount(ctx, p)
}

// writeBounds patches the autoscaler. It returns a rejectedError if admission stored other bounds.
func (op *operation) writeBounds(ctx context.Context, p *plan.Plan, write *bounds.Write) error {
	sent := sentPatch{ref: write.BoundsObject.Ref, plan: p, content: "the bounds " + p.BoundsPlan.Wanted.String()}
	stored, err := op.client.WriteBounds(ctx, write, op.asReconciler())
	if err != nil {
		return op.explainWrite(ctx, sent, err)
	}
	if write.Record != nil && !stored.Bounds.Equal(write.Record.Written) {
		return op.rejectChangedBounds(ctx, p, write, stored)
	}
	if p.Blocker == nil || op.opts.DryRun == DryRunServer {
		return nil
	}

	// The count is withheld, so finishBounds will not follow to give up the fields that were restored.
	disown := write.Disown(stored)
	if disown == nil {
		return nil
	}
	_, err = op.client.WriteBounds(ctx, disown, op.asReconciler())
	return op.explainWrite(ctx, sent, err)
}

// rejectChangedBounds returns the rejectedError for bounds that admission has changed. It first
// corrects the autoscaler's record, or the changed bounds would be taken for the autoscaler's own.
func (op *operation) rejectChangedBounds(ctx context.Context, p *plan.Plan, write *bounds.Write, stored *workload.Autoscaler) error {
	var correctionErr error
	if op.opts.DryRun != DryRunServer {
		_, correctionErr = op.client.WriteBounds(ctx, write.CorrectRecord(stored), op.asReconciler())
	}
	changed := fmt.Errorf("admission changed the bounds of %s from the %s that were sent to %d to %d",
		stored.Title(), p.BoundsPlan.Wanted, stored.Min, stored.Max)
	return &rejectedError{error: errors.Join(changed, correctionErr), plan: p}
}

// finishBounds makes the autoscaler's last write, after the count is written and checked
// for drift, and before the status says so. That write completes or removes the record.
// If there is no record, it may instead be a fence: a record that is written and removed
// again, so that a write for intents that have ended gets a conflict.
func (r *reconciler) finishBounds(ctx context.Context, p *plan.Plan) error {
	if write := p.BoundsPlan.Finish(); write != nil {
		return r.writeBounds(ctx, p, write)
	}
	fence := p.BoundsPlan.Fence()
	if fence == nil {
		return nil
	}
	stored, err := r.client.WriteBounds(ctx, fence, r.asReconciler())
	if err == nil {
		err = r.restoreBounds(ctx, stored)
	}
	return r.explainWrite(ctx, sentPatch{ref: fence.BoundsObject.Ref, plan: p, content: "an annotation"}, err)
}

// restoreBounds gives an autoscaler its own bounds back, and then removes the
// plugin's annotations and managedFields entry. No single patch can do both.
func (op *operation) restoreBounds(ctx context.Context, autoscaler *workload.Autoscaler) error {
	const maxPatches = 2
	for range maxPatches {
		write, err := bounds.Restore(op.view, autoscaler)
		if write == nil {
			return err
		}
		autoscaler, err = op.client.WriteBounds(ctx, write, op.asReconciler())
		if err != nil {
			return err
		}
		if op.opts.isDryRun() {
			// The server did not keep this patch, so the next could not build on it.
			return nil
		}
	}
	if autoscaler.HasRecord() {
		return fmt.Errorf("admission keeps %s from its own bounds of %s", autoscaler.Title(), bounds.OwnRange(op.view, autoscaler))
	}
	return nil
}

// seedAutoscaler prepares an autoscaler that targets the ServiceScale. It stores the first
// autoscaler intent, and restores bounds that were moved while the autoscaler targeted the workload.
func (r *reconciler) seedAutoscaler(ctx context.Context, p *plan.Plan) error {
	if p.InitialAutoscalerCount != nil {
		manager := v1alpha1.FieldManager + "-" + v1alpha1.IntentAutoscaler
		if _, err := r.client.EditSpec(ctx, p.ServiceScale, p.InitialAutoscalerEdit(), r.asManager(manager)); err != nil {
			return r.explainWrite(ctx, sentPatch{ref: p.ServiceScale.Ref, plan: p, content: "the intent autoscaler"}, err)
		}
		p.NoteInitialAutoscalerCount(&r.change.Result)
	}
	for _, autoscaler := range p.RepointedToRestore() {
		if err := r.restoreBounds(ctx, autoscaler); err != nil {
			return r.explainWrite(ctx, sentPatch{ref: autoscaler.Ref, plan: p, content: "its own bounds"}, err)
		}
	}
	return nil
}
