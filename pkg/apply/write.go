package apply

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// write carries out a plan, and records that in the history and in the change.
func (r *reconciler) write(ctx context.Context, p *plan.Plan) error {
	annotations := p.Annotations()
	repeats := r.writes.repeatsOf(annotations)
	if repeats == maxRepeats {
		return fmt.Errorf("something reverted each of %d writes of %s; see who with: %s", maxRepeats, r.target, r.command("explain"))
	}

	stored, err := r.sendPlan(ctx, p)
	if err != nil {
		if p.Resizes() && cluster.IsTransient(err) {
			// Perhaps only the reply was lost, so the next try must still check for drift.
			r.writes.mayHaveResized = true
		}
		return err
	}

	r.writes.last = &completedWrite{annotations: annotations, repeats: repeats + 1, before: p.Target, after: stored}
	r.observeDeadline = time.Time{}
	// The permission was for the count of that moment, not for a count that someone sets next.
	r.opts.Overwrite = false
	if p.Resizes() && p.Blocker == nil {
		r.recordResize(ctx, p)
	}
	return nil
}

// sendPlan sends a plan's patches. It returns the target as stored, or nil if only the autoscaler was written.
func (r *reconciler) sendPlan(ctx context.Context, p *plan.Plan) (*workload.Workload, error) {
	if p.BoundsPlan != nil {
		return r.writeBoundsAndCount(ctx, p)
	}
	return r.writeCount(ctx, p)
}

// recordResize notes in the history and in the change that a plan's resize was written.
func (r *reconciler) recordResize(ctx context.Context, p *plan.Plan) {
	if !r.writes.mayHaveResized {
		r.change.From = new(p.Target.Replicas)
	}
	r.writes.mayHaveResized = true
	p.NoteResize(&r.change.Result)
	r.recordOverwrite(ctx, p)
}

// writeCount sends the plan's count, and returns the target as stored.
// It returns a rejectedError if admission stored another count.
func (op *operation) writeCount(ctx context.Context, p *plan.Plan) (*workload.Workload, error) {
	stored, err := op.sendCount(ctx, p)
	if err != nil {
		return nil, err
	}
	if stored.Replicas == p.Count() {
		return stored, nil
	}
	op.change.To = new(stored.Replicas)
	changed := countChangedByAdmission(op.target, p.Count(), stored.Replicas)
	return nil, &rejectedError{error: changed, plan: p, stored: stored}
}

func countChangedByAdmission(target workload.Ref, sent, stored int32) error {
	return fmt.Errorf("admission changed the count of %s from the %d that was sent to %d", target, sent, stored)
}

// sendCount patches the target's count together with the plugin's annotations and labels.
// An autoscaled target gets no annotations, since its autoscaler has them.
func (op *operation) sendCount(ctx context.Context, p *plan.Plan) (*workload.Workload, error) {
	if p.BoundsPlan == nil {
		return op.patchCount(ctx, p, cluster.Values(p.Marks()))
	}
	if p.IsHeld() {
		// The policy gives up the reconciler's ownership of the count only in a patch of the workload itself.
		stored, err := op.patchCount(ctx, p, nil)
		if !isDenied(err) {
			return stored, err
		}
	}
	sent := sentPatch{ref: op.target, subresource: "scale", plan: p, content: text.Count(p.Count(), "replica")}
	stored, err := op.client.Scale(ctx, p.Target, p.Count(), op.asReconciler())
	return stored, op.explainWrite(ctx, sent, err)
}

func (op *operation) patchCount(ctx context.Context, p *plan.Plan, annotations map[string]*string) (*workload.Workload, error) {
	sent := sentPatch{ref: op.target, plan: p, content: text.Count(p.Count(), "replica")}
	patch := cluster.Patch{Replicas: new(p.Count()), Annotations: annotations, Labels: p.TargetLabels()}
	reply, err := cluster.Merge(ctx, op.client, p.Target, patch, op.asReconciler())
	return reply.Object, op.explainWrite(ctx, sent, err)
}

// touchTarget writes an annotation only to change the target's resourceVersion, so that
// whoever decided on a count earlier gets a conflict. It returns the target as stored.
//
// It returns nil, and no error, if the user may not patch the target. The right to scale is
// enough for all else, and the next reconcile corrects a count that lands late.
func (op *operation) touchTarget(ctx context.Context, w *workload.Workload, generation string) (*workload.Workload, error) {
	patch := cluster.Patch{Annotations: map[string]*string{v1alpha1.GenerationAnnotation: &generation}}
	reply, err := cluster.Merge(ctx, op.client, w, patch, op.asReconciler())
	if apierrors.IsForbidden(err) && op.client.IsDeniedPatch(ctx, w.Ref, "") {
		return nil, nil
	}
	return reply.Object, op.explainWrite(ctx, sentPatch{ref: w.Ref}, err)
}
