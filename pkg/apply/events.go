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
)

// recordOverwrite tells whoever else had set the count that a resize replaced it.
func (r *reconciler) recordOverwrite(ctx context.Context, p *plan.Plan) {
	if !p.WasSetByOther() {
		return
	}
	rival := r.inspect(p.View).LastWriter
	r.change.Overwrote = &rival
	message := fmt.Sprintf("%s set %s to %d, and it was reverted to %d. To change the count, write an intent: %s",
		cmp.Or(rival.Name, "an unknown writer"), r.target, p.Target.Replicas, p.Count(), r.command("set", "--pin", strconv.Itoa(int(p.Target.Replicas))))
	for _, about := range []*workload.Meta{&p.Target.Meta, &p.ServiceScale.Meta} {
		r.record(ctx, cluster.Event{About: about, Warning: true, Reason: "ForeignWrite", Message: message, Occasion: p.Target.ResourceVersion})
	}
}

// recordBounds says what a write of the autoscaler changed, and whose change it went over.
func (r *reconciler) recordBounds(ctx context.Context, p *plan.Plan) {
	s := p.BoundsPlan
	if p.DescribeBounds(&r.result); s.HasBounds() {
		return
	}
	r.change.Bounds = r.inspect(p.View).Bounds
	r.record(ctx, cluster.Event{
		About: &p.ServiceScale.Meta, Reason: "BoundsChanged", Occasion: s.BoundsObject.ResourceVersion,
		Message: fmt.Sprintf("Gave %s the bounds %s, in place of %s", s.Autoscaler.Title(), s.Wanted, s.Current()),
	})
}

// recordStatusEvent reports what the new status adds to the stored one, so a resize
// is recorded even if the reconcile that wrote it never came this far.
func (r *reconciler) recordStatusEvent(ctx context.Context, p *plan.Plan) {
	about, stored := &p.ServiceScale.Meta, p.ServiceScale.Status
	if blocker := p.Blocker; blocker != nil {
		if p.ServiceScale.ReadyReason() != blocker.Reason || blocker.Reason == plan.ReasonWriteRefused {
			r.record(ctx, cluster.Event{
				About: about, Warning: blocker.Reason != plan.ReasonSuspended, Reason: blocker.Reason, Message: blocker.String(), Occasion: about.ResourceVersion,
			})
		}
		return
	}
	from := stored.DesiredReplicas
	isLeftToOthers := p.BoundsPlan != nil || p.AtRest && p.SetBy != owners.Reconciler
	if isLeftToOthers && !r.last.resized && !p.HasUnverifiedResize() {
		// The autoscaler or an owner has set the count.
		return
	}
	if r.last.resized && r.change.Overwrote == nil || from != nil && stored.WorkflowStatus == v1alpha1.WorkflowFailed {
		// After a blocker, the stored count is one that was never written.
		from = r.result.From
	}
	if written := p.Annotations(); from != nil && *from != p.Count() {
		r.record(ctx, cluster.Event{
			About: about, Reason: "Scaled", Occasion: written.Generation + "/" + written.Replicas,
			Message: fmt.Sprintf(workload.ScaledMessage, r.target, *from, p.Count()),
		})
	}
}

// record never fails a change: Events are a courtesy, and many roles may not create them.
func (op *operation) record(ctx context.Context, event cluster.Event) {
	if err := op.client.Record(ctx, event); err != nil && !apierrors.IsForbidden(err) && ctx.Err() == nil {
		op.result.Warn("no Event was recorded: " + err.Error())
	}
}
