package apply

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// steer writes the bounds and then the count, which the autoscaler would otherwise take back.
func (r *reconciler) steer(ctx context.Context, p *plan.Plan) (after *workload.Workload, err error) {
	after = p.Target
	if write := p.BoundsWrite(); write != nil {
		if p.BoundsPlan.OvertakesResize() {
			if after, err = r.touchTarget(ctx, p.Target, write.Generation); err != nil {
				return nil, err
			}
		}
		if err := r.writeBounds(ctx, p, write); err != nil {
			return nil, err
		}
		r.last.autoscaler = write.BoundsObject
		// The count must not wait for an Event.
		defer r.recordBounds(ctx, p)
	}
	if p.Blocker != nil || !p.Resizes() {
		return after, nil
	}
	return r.patchTarget(ctx, p)
}

// touchTarget changes the resourceVersion, so that a count that was decided on earlier is not written.
func (op *operation) touchTarget(ctx context.Context, w *workload.Workload, generation string) (*workload.Workload, error) {
	patch := cluster.Patch{Annotations: map[string]*string{v1alpha1.GenerationAnnotation: &generation}}
	reply, err := cluster.Merge(ctx, op.client, w, patch, op.as(v1alpha1.FieldManager))
	if apierrors.IsForbidden(err) && op.client.IsDeniedPatch(ctx, w.Ref, "") {
		// The right to scale is enough for all else, and the next reconcile corrects such a count.
		return w, nil
	}
	return reply.Object, op.explainWrite(ctx, nil, w.Ref, "", "an annotation", err)
}

// writeBounds sends a patch of the autoscaler and checks what was stored.
func (op *operation) writeBounds(ctx context.Context, p *plan.Plan, write *bounds.Write) error {
	as := op.as(v1alpha1.FieldManager)
	stored, err := op.client.WriteBounds(ctx, write, as)
	if err != nil || write.Record == nil || stored.Bounds.Equal(write.Record.Written) {
		if err == nil && p.Blocker != nil && !as.DryRun && write.Disown(stored) != nil {
			// No finishBounds follows while the count is withheld.
			_, err = op.client.WriteBounds(ctx, write.Disown(stored), as)
		}
		return op.explainWrite(ctx, p, write.BoundsObject.Ref, "", "the bounds "+p.BoundsPlan.Wanted.String(), err)
	}
	if !as.DryRun {
		_, err = op.client.WriteBounds(ctx, write.AsStored(stored), as)
	}
	changed := fmt.Errorf("admission changed the bounds of %s from the %s that were sent to %d to %d", stored.Title(), p.BoundsPlan.Wanted, stored.Min, stored.Max)
	return &rejectedError{errors.Join(changed, err), p, nil}
}

// finishBounds comes once the count is seen through, and before the status says so.
func (r *reconciler) finishBounds(ctx context.Context, p *plan.Plan) error {
	if write := p.BoundsPlan.Finish(); write != nil {
		return r.writeBounds(ctx, p, write)
	}
	fence := p.BoundsPlan.Fence()
	if fence == nil {
		return nil
	}
	stored, err := r.client.WriteBounds(ctx, fence, r.as(v1alpha1.FieldManager))
	if err == nil {
		err = r.restore(ctx, stored)
	}
	return r.explainWrite(ctx, p, fence.BoundsObject.Ref, "", "an annotation", err)
}

// restore gives an autoscaler its own bounds back, and then its fields.
func (op *operation) restore(ctx context.Context, holder *workload.Autoscaler) error {
	for range 2 {
		write, err := bounds.Restore(holder)
		if write == nil {
			return err
		}
		if holder, err = op.client.WriteBounds(ctx, write, op.as(v1alpha1.FieldManager)); err != nil || op.opts.DryRun != DryRunNone {
			return err
		}
	}
	if holder.HasRecord() {
		return fmt.Errorf("admission keeps %s from its own bounds of %s", holder.Title(), bounds.OwnRange(holder))
	}
	return nil
}

// seed gives an autoscaler that targets the ServiceScale its number and its own bounds.
func (r *reconciler) seed(ctx context.Context, p *plan.Plan) error {
	if p.InitialAutoscalerCount != nil {
		_, err := r.client.EditSpec(ctx, p.ServiceScale, p.SeedEdit(), r.as(v1alpha1.FieldManager+"-"+v1alpha1.IntentAutoscaler))
		if err != nil {
			return r.explainWrite(ctx, p, p.ServiceScale.Ref, "", "the intent autoscaler", err)
		}
		p.DescribeSeed(&r.result)
	}
	for _, holder := range p.Leftovers() {
		if err := r.restore(ctx, holder); err != nil {
			return r.explainWrite(ctx, p, holder.Ref, "", "its own bounds", err)
		}
	}
	return nil
}
