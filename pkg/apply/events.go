package apply

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// recordOverwrite tells whoever else had set the count that a resize replaced it, by an
// Event on both the workload and its ServiceScale. It also names that writer in the change.
func (r *reconciler) recordOverwrite(ctx context.Context, p *plan.Plan) {
	if !p.WasSetByOther() {
		return
	}
	other := inspect.Workload(p.View, r.target).LastWriter
	r.change.Overwrote = &other

	theirCount := p.Target.Replicas
	pin := r.command("set", "--pin", strconv.Itoa(int(theirCount)))
	message := fmt.Sprintf("%s set %s to %d, and it was reverted to %d. To change the count, write an intent: %s",
		cmp.Or(other.Name, "an unknown writer"), r.target, theirCount, p.Count(), pin)
	for _, about := range []*workload.Meta{&p.Target.Meta, &p.ServiceScale.Meta} {
		r.recordEvent(ctx, cluster.Event{
			About:    about,
			Warning:  true,
			Reason:   "ForeignWrite",
			Message:  message,
			Occasion: p.Target.ResourceVersion,
		})
	}
}

// recordBounds describes a write of the autoscaler in the change, and in an Event if it moved a bound.
func (r *reconciler) recordBounds(ctx context.Context, p *plan.Plan) {
	p.NoteBounds(&r.change.Result)
	boundsPlan := p.BoundsPlan
	if boundsPlan.HasWantedBounds() {
		// The autoscaler had these bounds already, and only its record was written.
		return
	}
	r.change.Bounds = inspect.Workload(p.View, r.target).Bounds
	message := fmt.Sprintf("Gave %s the bounds %s, in place of %s", boundsPlan.Autoscaler.Title(), boundsPlan.Wanted, boundsPlan.Current())
	r.recordEvent(ctx, cluster.Event{
		About:    &p.ServiceScale.Meta,
		Reason:   "BoundsChanged",
		Message:  message,
		Occasion: boundsPlan.BoundsObject.ResourceVersion,
	})
}

// recordBlocker records an Event for a blocker that the stored status did not show, and for every rejection.
func (r *reconciler) recordBlocker(ctx context.Context, p *plan.Plan) {
	blocker := p.Blocker
	wasReported := p.ServiceScale.ReadyReason() == blocker.Reason
	if wasReported && blocker.Reason != plan.ReasonWriteRefused {
		return
	}
	r.recordEvent(ctx, cluster.Event{
		About:    &p.ServiceScale.Meta,
		Warning:  blocker.Reason != plan.ReasonSuspended,
		Reason:   blocker.Reason,
		Message:  blocker.String(),
		Occasion: p.ServiceScale.ResourceVersion,
	})
}

// recordScaled records an Event if the count has changed since the stored status. It goes by
// the status, so that a resize gets its Event even if the reconcile that wrote it ended early.
func (r *reconciler) recordScaled(ctx context.Context, p *plan.Plan) {
	if r.wasScaledByOthers(p) {
		return
	}
	from := r.countBeforeResize(p)
	if from == nil || *from == p.Count() {
		return
	}
	written := p.Annotations()
	r.recordEvent(ctx, cluster.Event{
		About:    &p.ServiceScale.Meta,
		Reason:   "Scaled",
		Message:  fmt.Sprintf(workload.ScaledMessage, r.target, *from, p.Count()),
		Occasion: written.Generation + "/" + written.Replicas,
	})
}

// wasScaledByOthers reports whether the count is the autoscaler's or an owner's, and no reconcile's.
func (r *reconciler) wasScaledByOthers(p *plan.Plan) bool {
	isAutoscaled := p.BoundsPlan != nil
	hasOwnersCount := p.AtRest && p.SetBy != owners.Reconciler
	if !isAutoscaled && !hasOwnersCount {
		return false
	}
	return !r.writes.mayHaveResized && !p.HasUnverifiedResize()
}

// countBeforeResize returns the count that a Scaled Event gives as the old one; nil if none is known.
// It is the count that this reconcile read if it resized the target. It is the count in
// the stored status if an earlier reconcile did, or if this one reverted another writer.
func (r *reconciler) countBeforeResize(p *plan.Plan) *int32 {
	stored := p.ServiceScale.Status
	isOwnResize := r.writes.mayHaveResized && r.change.Overwrote == nil
	// After a blocker, the status has a count that was never written.
	wasBlocked := stored.DesiredReplicas != nil && stored.WorkflowStatus == v1alpha1.WorkflowFailed
	if isOwnResize || wasBlocked {
		return r.change.From
	}
	return stored.DesiredReplicas
}

// recordEvent creates an Event. It never fails a change: Events are a courtesy, and many roles may not create them.
func (op *operation) recordEvent(ctx context.Context, event cluster.Event) {
	err := op.client.Record(ctx, event)
	if err != nil && !apierrors.IsForbidden(err) && ctx.Err() == nil {
		op.change.Warn("no Event was recorded: " + err.Error())
	}
}
