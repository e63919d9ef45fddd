package apply

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// maxRepeats bounds writing one generation again and again against a rival.
const maxRepeats = 3

// lastWrite is a reconcile's latest write of the target.
type lastWrite struct {
	// before and after are nil until there has been one.
	before, after *workload.Workload
	// autoscaler is as it was before its latest write, and decision what that write or the count's was for.
	autoscaler *workload.Autoscaler
	decision   workload.AppliedAnnotations
	repeats    int
	// resized reports that any write so far changed the count, or may have.
	resized bool
}

// isOf reports whether the write carried out this very plan.
func (w *lastWrite) isOf(p *plan.Plan) bool { return w.before != nil && w.before == p.Target }

// postdates reports whether a plan comes from a view that is older than the write.
func (w *lastWrite) postdates(p *plan.Plan) bool {
	if s := p.BoundsPlan; w.autoscaler != nil && s != nil && s.BoundsObject != nil && s.BoundsObject.UID == w.autoscaler.UID && s.BoundsObject.ResourceVersion == w.autoscaler.ResourceVersion {
		return true
	}
	return w.after != nil && w.after != w.before && p.Target != nil && p.Target.UID == w.after.UID && p.Resolution.Err == nil &&
		(p.Target.ResourceVersion == w.before.ResourceVersion || p.Target.Generation < w.after.Generation)
}

// deniedError means that this user may not read or write the target, though the controller may.
type deniedError struct{ error }

func (e deniedError) Unwrap() error { return e.error }

// rejectedError is a write of the target that admission rejected or changed.
type rejectedError struct {
	error
	plan *plan.Plan
	// stored is the target if admission changed its count.
	stored *workload.Workload
}

func (e *rejectedError) Unwrap() error { return e.error }

func (r *reconciler) write(ctx context.Context, p *plan.Plan) error {
	last := &r.last
	if last.decision != p.Annotations() {
		last.repeats = 0
	}
	if last.repeats == maxRepeats {
		return fmt.Errorf("something reverted each of %d writes of %s; see who with: %s", maxRepeats, r.target, r.command("explain"))
	}
	send := r.patchTarget
	if p.BoundsPlan != nil {
		send = r.steer
	}
	stored, err := send(ctx, p)
	if err != nil {
		// If only the reply was lost, the next try must still look for drift.
		last.resized = last.resized || p.Resizes() && cluster.IsTransient(err)
		return err
	}
	// The permission was for the count of that moment, not for one that someone sets next.
	r.opts.Overwrite, r.observeBy = false, time.Time{}
	last.before, last.after, last.decision, last.repeats = p.Target, stored, p.Annotations(), last.repeats+1
	if p.Resizes() && p.Blocker == nil {
		if !last.resized {
			r.result.From = new(p.Target.Replicas)
		}
		last.resized = true
		p.DescribeResize(&r.result)
		r.recordOverwrite(ctx, p)
	}
	return nil
}

// patchTarget sends the count and checks what was stored.
func (op *operation) patchTarget(ctx context.Context, p *plan.Plan) (*workload.Workload, error) {
	var reply cluster.Reply[*workload.Workload]
	var subresource string
	var err error
	if p.BoundsPlan != nil {
		subresource = "scale"
		reply.Object, err = op.client.Scale(ctx, p.Target, p.Count(), op.as(v1alpha1.FieldManager))
	} else {
		patch := cluster.Patch{Replicas: new(p.Count()), Annotations: cluster.Values(p.Marks())}
		reply, err = cluster.Merge(ctx, op.client, p.Target, patch, op.as(v1alpha1.FieldManager))
	}
	if err != nil || reply.Object.Replicas == p.Count() {
		return reply.Object, op.explainWrite(ctx, p, op.target, subresource, text.Count(p.Count(), "replica"), err)
	}
	op.result.To = new(reply.Object.Replicas)
	return nil, &rejectedError{fmt.Errorf("admission changed the count of %s from the %d that was sent to %d", op.target, p.Count(), reply.Object.Replicas), p, reply.Object}
}

// explainWrite tells a lack of rights and admission's no from other failures of a patch. p may be nil.
func (op *operation) explainWrite(ctx context.Context, p *plan.Plan, ref workload.Ref, subresource, what string, err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsForbidden(err) && op.client.IsDeniedPatch(ctx, ref, subresource):
		return deniedError{err}
	case cluster.IsRejection(err) && p != nil:
		return &rejectedError{fmt.Errorf("the cluster rejected %s for %s: %w", what, ref, err), p, nil}
	case apierrors.IsNotFound(err):
		return cluster.Changed(ref)
	}
	return fmt.Errorf("cannot write %s: %w", ref, err)
}

// tryWrite is a server dry run: the plan's write is sent for checking, and then previewed.
func (op *operation) tryWrite(ctx context.Context, p *plan.Plan, preview func(*plan.Result)) (err error) {
	p.Describe(&op.result)
	if err = checkAutoscalerList(p); err == nil && p.BoundsWrite() != nil {
		err = op.writeBounds(ctx, p, p.BoundsWrite())
	}
	if err == nil && p.Writes() && p.Blocker == nil && (p.BoundsPlan == nil || p.Resizes()) {
		_, err = op.patchTarget(ctx, p)
	}
	if _, rejected := errors.AsType[*rejectedError](err); rejected {
		op.result.Reason = plan.ReasonWriteRefused
	} else if err == nil {
		preview(&op.result)
	}
	return err
}
