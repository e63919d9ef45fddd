package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Reconcile brings a workload to the count that its intents give, repairs any
// drift that this leaves, and writes the ServiceScale's status. ref names the
// workload or a ServiceScale. When all is as it should be, it writes nothing.
func Reconcile(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, opts Options) Change {
	opts.Defer = false
	op := begin(c, snap, ref, opts)
	if err := op.checkAdopted(); err != nil {
		return op.end(err)
	}
	if op.serviceScale.UID == "" || !op.view.Origin().Live {
		// It is a proposal from a file, and this is its review.
		op.warnOfRivals(op.serviceScale)
	}
	r := op.newReconciler(nil)
	var err error
	switch opts.DryRun {
	case DryRunClient:
		plan.New(op.view, op.serviceScale, opts.forPlan()).Preview(&op.result)
	case DryRunServer:
		err = cluster.Retry(ctx, func() error {
			p, err := r.read(ctx)
			if err == nil {
				err = op.tryWrite(ctx, p, p.Preview)
			}
			return err
		})
	default:
		_, err = r.run(ctx)
	}
	if denied, ok := errors.AsType[deniedError](err); ok {
		err = fmt.Errorf("you may not reconcile it; leave that to the controller: %w", denied.error)
	}
	return op.end(err)
}

// IsSettled reports whether the snapshot leaves Reconcile nothing to write: no
// count, no repair and no status. It sends no request, so a caller that follows
// the cluster, and looks again after each change, costs nothing at rest.
func IsSettled(snap *snapshot.Snapshot, ref snapshot.Ref, opts Options) bool {
	view := snap
	serviceScale := view.ServiceScale(ref)
	return serviceScale != nil && plan.New(view, serviceScale, opts.forPlan()).IsSettled()
}

// observeTimeout is how long a write waits to be observed by the target's controller.
const observeTimeout = 5 * time.Second

// reconciler is one reconcile, in the phases read, write, observe, repair and status.
type reconciler struct {
	*operation
	// cached is the snapshot's view, until the first read has used it, and edited
	// the reply to the caller's own write of the ServiceScale, if there was one.
	cached *inventory.Inventory
	edited *cluster.ServiceScaleReply
	// keepSize is for adoption, which neither resizes nor repairs.
	keepSize bool
	last     lastWrite
	// ownEdits counts the generations that this reconcile has made by following the owners.
	ownEdits int64
	// observeBy is when the wait for the last write ends, however often a conflict restarts it.
	observeBy time.Time
	// progress is what the status was given.
	progress plan.Progress
}

// errSizeMoved stops a reconcile with keepSize that would have to resize.
var errSizeMoved = errors.New("its size changed while it was being adopted")

// newReconciler starts from the snapshot where it can. The resourceVersion guards
// the target but not its ReplicaSets, so where they decide on downtime they are read afresh.
func (op *operation) newReconciler(edited *cluster.ServiceScaleReply) *reconciler {
	r := &reconciler{operation: op, edited: edited}
	if w := op.view.Workload(op.target); w != nil && (!w.HasReplicaSets() || (w.Strategy == nil || !w.Strategy.Recreate) && op.view.WasListed(workload.ReplicaSet)) {
		r.cached = op.view
	}
	return r
}

// run returns the last plan. After a conflict it starts again from the read.
func (r *reconciler) run(ctx context.Context) (p *plan.Plan, err error) {
	err = cluster.Retry(ctx, func() error {
		if p, err = r.runPhases(ctx); apierrors.IsConflict(err) {
			r.change.StaleReads++
		}
		return err
	})
	if rejection, ok := errors.AsType[*rejectedError](err); ok {
		r.reportRejection(ctx, rejection)
	} else if err == nil {
		r.conclude(p)
	}
	return p, err
}

func (r *reconciler) runPhases(ctx context.Context) (*plan.Plan, error) {
	p, err := r.readAndWrite(ctx)
	if err != nil || r.leavesStatusForLater(p) {
		return p, err
	}
	if p, err = r.observe(ctx, p); err != nil {
		return nil, err
	}
	if p, err = r.repair(ctx, p); err != nil {
		return nil, err
	}
	return p, r.reportStatus(ctx, p)
}

// read is the fence: the target and its autoscaler first, then the ServiceScale uncached. Whoever
// writes a newer decision in between changes their resourceVersion, so
// this one's write fails, and no older decision lands on a newer one.
func (r *reconciler) read(ctx context.Context) (p *plan.Plan, err error) {
	view := r.cached
	r.cached = nil
	isFresh := view == nil
	if isFresh {
		view, err = r.readTarget(ctx)
	} else if r.edited != nil {
		return r.decide(view, *r.edited), nil
	}
	var reply cluster.ServiceScaleReply
	if err == nil {
		reply, err = r.readServiceScale(ctx)
	}
	if apierrors.IsForbidden(err) {
		return nil, deniedError{err}
	} else if err != nil {
		return nil, err
	}
	p = r.decide(view, reply)
	if isFresh && len(p.Harms) > 0 {
		return p, r.checkTargetIsUnchanged(ctx, p.Target)
	}
	return p, nil
}

// checkTargetIsUnchanged is the fence of a write that is withheld, and so cannot conflict. If another
// reconcile came between the two reads, the count from before it would pass for a person's.
func (r *reconciler) checkTargetIsUnchanged(ctx context.Context, read *workload.Workload) error {
	fresh, err := cluster.Get[*workload.Workload](ctx, r.client, r.target)
	if isGone(err) || err == nil && fresh.Object.Generation != read.Generation {
		return cluster.Changed(r.target)
	}
	return err
}

// readSeeded gives an autoscaler that lacks its intent the live count, before anything else is written.
func (r *reconciler) readSeeded(ctx context.Context) (*plan.Plan, error) {
	p, err := r.read(ctx)
	if err == nil && p.InitialAutoscalerCount != nil && p.View == r.view {
		// No resourceVersion would guard a seed from the snapshot's count.
		p, err = r.read(ctx)
	}
	if err != nil || p.InitialAutoscalerCount == nil && len(p.Leftovers()) == 0 {
		return p, err
	}
	if err := r.seed(ctx, p); err != nil {
		return nil, err
	}
	return r.read(ctx)
}

// readAndWrite returns the plan that it acted on, which shows the target before any write.
func (r *reconciler) readAndWrite(ctx context.Context) (*plan.Plan, error) {
	p, err := r.readSeeded(ctx)
	if err == nil && p.FollowsOwners() && !r.last.postdates(p) {
		p, err = r.follow(ctx)
	}
	switch {
	case err != nil:
	case p.Unread != nil && p.Blocker == nil:
		err = cmp.Or[error](checkAutoscalerList(p), deniedError{errors.New(p.Unread.Resource + " could not be read, and it is autoscaled")})
	case r.last.postdates(p):
		r.change.StaleReads++
		p.Blocker = nil
		p.AtRest = false
	case r.keepSize && p.Resizes():
		err = errSizeMoved
	case p.Writes():
		err = r.write(ctx, p)
	}
	return p, err
}

// leavesStatusForLater is true of a NoWait write that needs no record. Only an
// edit, whose caller has more to write, leaves a resize out of the status. Without
// that record a rival who also erases the annotations would go unnoticed, and a
// status that already has this count would hide the resize and may say Succeeded.
func (r *reconciler) leavesStatusForLater(p *plan.Plan) bool {
	statusLags := !ptr.Equal(p.ServiceScale.Status.DesiredReplicas, new(p.Count()))
	if p.BoundsPlan != nil {
		// The autoscaler holds the record, and only a later read may finish it.
		return r.opts.NoWait && r.last.isOf(p) && p.Blocker == nil
	}
	return r.opts.NoWait && r.last.isOf(p) && (!p.Resizes() || r.edited != nil && statusLags)
}

// observe reads until the view is good enough to look for drift and to report from.
func (r *reconciler) observe(ctx context.Context, p *plan.Plan) (_ *plan.Plan, err error) {
	if r.needsLiveView(p) {
		if p, err = r.readAndWrite(ctx); err != nil {
			return nil, err
		}
	}
	isAwaited := func() bool { return r.isUnobserved(p) && (r.last.after != nil || r.checksDrift(p)) }
	if !r.opts.NoWait && isAwaited() {
		if r.observeBy.IsZero() {
			r.observeBy = time.Now().Add(observeTimeout)
		}
		_, err = cluster.Poll(ctx, time.Until(r.observeBy), func() (bool, error) {
			err := cluster.Retry(ctx, func() (err error) {
				p, err = r.readAndWrite(ctx)
				return err
			})
			return err == nil && !isAwaited(), err
		})
	}
	return p, err
}

// needsLiveView reports whether the snapshot is too weak a ground for a status. A
// caller with NoWait follows the target and calls again, so for it the snapshot
// will do until something final is to be reported.
func (r *reconciler) needsLiveView(p *plan.Plan) bool {
	if p.View != r.view || r.last.isOf(p) || r.checksDrift(p) && r.isUnobserved(p) {
		return false
	}
	stored, now := p.ServiceScale.Status, p.Progress().Workflow
	news := now != stored.WorkflowStatus || stored.ObservedGeneration != p.ServiceScale.Generation
	return !r.opts.NoWait || r.checksDrift(p) || news && now != v1alpha1.WorkflowProgressing
}

// checksDrift reports whether a resize, this one's or an interrupted one's, may have left drift.
func (r *reconciler) checksDrift(p *plan.Plan) bool {
	return p.MayLeaveDrift() && !r.keepSize && (r.last.resized || p.HasUnverifiedResize())
}

// isUnobserved reports whether the target's controller has yet to act on the latest write.
func (r *reconciler) isUnobserved(p *plan.Plan) bool {
	reason := p.Progress().Reason
	return reason == plan.ReasonResizing || reason == plan.ReasonNotObserved && !p.Target.Observed || r.checksDrift(p) && p.Diagnosis.IsSettling()
}

// repair heals the drift that a resize left, and returns a plan from after that.
func (r *reconciler) repair(ctx context.Context, p *plan.Plan) (*plan.Plan, error) {
	if tried := r.change.Repair; tried != nil && tried.Err != nil {
		r.change.Repair = nil
	}
	if r.change.Repair != nil || !r.checksDrift(p) || r.isUnobserved(p) || !p.Diagnosis.NeedsRepair() {
		return p, nil
	}
	r.change.Repair = new(heal.Apply(ctx, r.conn, r.target, heal.Options{AllowDowntime: r.opts.AllowDowntime}))
	if err := r.change.Repair.Err; err != nil {
		return nil, fmt.Errorf("it was scaled, but the drift that this left could not be repaired: %w", err)
	}
	r.observeBy = time.Time{}
	p, err := r.readAndWrite(ctx)
	if err != nil {
		return nil, err
	}
	return r.observe(ctx, p)
}

// conclude gives the result its outcome.
func (r *reconciler) conclude(p *plan.Plan) {
	result := &r.result
	if !p.DescribeBlocker(result) && (result.From != nil && !ptr.Equal(result.From, result.To) || r.last.resized && r.last.after != nil) {
		result.Outcome = plan.OutcomeScaled
	}
	switch repair := r.change.Repair; {
	case repair == nil || len(repair.Patches) == 0:
	case repair.Outcome == heal.Healed:
		result.Note("the resize left drift, so it " + repair.Message)
	default:
		result.Outcome, result.Fix = plan.OutcomeSkipped, repair.Fix
		result.Note("it was scaled, but the drift that this left stays: " + repair.Message)
	}
}
