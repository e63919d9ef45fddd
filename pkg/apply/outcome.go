package apply

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/internal/writer"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// conclude gives the change its outcome from the last plan.
func (r *reconciler) conclude(p *plan) {
	c := &r.change
	moved := c.From != nil && c.To != nil && *c.From != *c.To
	switch {
	case p.obstacle != nil && p.obstacle.reason == reasonCountRefused:
		c.Reason = p.obstacle.reason
		c.fail(p.resolution.Err)
	case p.obstacle != nil:
		c.skip(p.obstacle)
	case r.opts.DryRun != DryRunNone:
		if p.resizes() || r.edited != nil {
			c.Outcome = Planned
		}
		if p.resizes() {
			r.describeResize(p)
		}
	case moved || r.resized && r.written != nil:
		c.Outcome = Scaled
	}
	switch repair := c.Repair; {
	case repair != nil && repair.Err != nil:
		// A later read showed no drift, so the repair landed or was not needed.
		c.Repair = nil
	case repair == nil || len(repair.Patches) == 0:
	case repair.Outcome == heal.Healed:
		c.say("the resize left drift, so it " + repair.Message)
	default:
		c.Outcome = Skipped
		c.say("it was scaled, but the drift that this left stays: " + repair.Message)
	}
}

// describeResize says what else a resize does, in a dry run and a run alike.
func (r *reconciler) describeResize(p *plan) {
	c := &r.change
	if p.diagnosis.Blocked {
		c.say("the resize " + r.tense("released", "would release") + " its stuck rollout: " + p.diagnosis.Waiting)
	}
	if p.target.DeletesClaims && p.count() < p.target.Replicas {
		c.say(dataLoss(p.target.Replicas, p.count()))
	}
	if p.wasSetByOther() && !r.followed {
		c.say(fmt.Sprintf("this %s the count of %d that %s had set", r.tense("replaced", "would replace"), p.target.Replicas, writer.Last(p.view, p.target).Describe()))
	}
	r.warnOfNeighbours()
}

// noteResize describes a resize that has just been written.
func (r *reconciler) noteResize(ctx context.Context, p *plan) {
	c := &r.change
	if !r.resized {
		c.From = new(p.target.Replicas)
	}
	r.resized = true
	r.describeResize(p)
	if !p.wasSetByOther() {
		return
	}
	rival := inspect.Workload((*snapshot.Snapshot)(p.view), snapshot.Ref(r.target)).LastWriter
	c.Overwrote = &rival
	name := cmp.Or(rival.Name, "an unknown writer")
	message := fmt.Sprintf("%s set %s to %d, and it was reverted to %d. To change the count, write an intent: %s",
		name, r.target, p.target.Replicas, p.count(), p.command("set", "--pin", strconv.Itoa(int(p.target.Replicas))))
	for _, about := range []*workload.Meta{&p.target.Meta, &p.scale.Meta} {
		r.record(ctx, cluster.Event{About: about, Warning: true, Reason: "ForeignWrite", Message: message, Occasion: p.target.ResourceVersion})
	}
}

// recordEvents reports what the new status adds to the stored one, so a resize is
// recorded even if the reconcile that wrote it never came this far.
func (r *reconciler) recordEvents(ctx context.Context, p *plan, status v1alpha1.ServiceScaleStatus) {
	if p.obstacle != nil {
		if p.storedReason() != p.obstacle.reason || p.obstacle.reason == reasonWriteRefused {
			r.record(ctx, cluster.Event{
				About: &p.scale.Meta, Warning: p.obstacle.reason != reasonSuspended,
				Reason: p.obstacle.reason, Message: p.obstacle.message, Occasion: p.scale.ResourceVersion,
			})
		}
		return
	}
	from := p.scale.Status.DesiredReplicas
	if r.resized && r.change.Overwrote == nil || from != nil && p.scale.Status.WorkflowStatus == v1alpha1.WorkflowFailed {
		// After an obstacle, the stored count is one that was never written.
		from = r.change.From
	}
	if from != nil && *from != *status.DesiredReplicas {
		stamp := p.scale.StampFor(p.count())
		r.record(ctx, cluster.Event{
			About: &p.scale.Meta, Reason: "Scaled", Occasion: stamp.Generation + "/" + stamp.Replicas,
			Message: fmt.Sprintf("Scaled %s from %d to %d", r.target, *from, p.count()),
		})
	}
}

// record never fails a change: Events are a courtesy, and many roles may not create them.
func (op *operation) record(ctx context.Context, event cluster.Event) {
	if err := op.client.Record(ctx, event); err != nil && !apierrors.IsForbidden(err) && ctx.Err() == nil {
		op.change.warn("no Event was recorded: " + err.Error())
	}
}

// leaveToController ends a reconcile by someone who may write intents but not the target.
func (r *reconciler) leaveToController(denial error) error {
	if r.edited == nil {
		return fmt.Errorf("you may not reconcile it; leave that to the controller: %w", denial)
	}
	r.deferWrite()
	r.change.say("you may not scale " + r.target.String() + " yourself")
	return nil
}

// deferWrite describes a ServiceScale that is written while its target is not.
func (r *reconciler) deferWrite() {
	p := r.decide(r.seen, *r.edited)
	if p = newPlan(p.view, p.scale, asController()); p.obstacle == nil && p.resizes() && p.target.DeletesClaims && p.count() < p.target.Replicas {
		r.change.say(dataLoss(p.target.Replicas, p.count()))
	}
	if p.obstacle != nil {
		r.conclude(p)
	} else if r.opts.DryRun != DryRunNone {
		r.change.Outcome = Planned
		r.change.say(r.saved() + " and left to the controller")
	} else {
		r.change.Outcome = Deferred
		r.change.say(r.saved() + " and awaits the controller")
	}
}
