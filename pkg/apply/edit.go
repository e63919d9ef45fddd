package apply

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/plan"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Set replaces one intent whole and reconciles. It refuses, writing nothing, an
// intent that would be ignored, tie with another baseline, or give too large a count.
func Set(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, name string, in v1alpha1.Intent, opts Options) Change {
	op := begin(c, snap, ref, opts)
	if op.serviceScale == nil {
		return op.end(op.setUnadopted(ctx, name, in))
	}
	return op.editAdopted(ctx, func(opts plan.Options) (*plan.Edit, error) { return plan.Set(op.view, op.serviceScale, name, in, opts) })
}

// Unset removes one intent and reconciles, even if the intent was already gone.
func Unset(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, name string, opts Options) Change {
	op := begin(c, snap, ref, opts)
	return op.editAdopted(ctx, func(opts plan.Options) (*plan.Edit, error) { return plan.Unset(op.view, op.serviceScale, name, opts) })
}

// Suspend stops all reconcilers from writing the target.
func Suspend(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, opts Options) Change {
	op := begin(c, snap, ref, opts)
	return op.editAdopted(ctx, func(opts plan.Options) (*plan.Edit, error) { return plan.Suspend(op.view, op.serviceScale, true, opts) })
}

// Resume undoes Suspend and reconciles.
func Resume(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, opts Options) Change {
	op := begin(c, snap, ref, opts)
	return op.editAdopted(ctx, func(opts plan.Options) (*plan.Edit, error) {
		return plan.Suspend(op.view, op.serviceScale, false, opts)
	})
}

// planner plans an edit from the operation's view as it is when it is called.
type planner func(plan.Options) (*plan.Edit, error)

func (op *operation) editAdopted(ctx context.Context, planEdit planner) Change {
	if err := op.checkAdopted(); err != nil {
		return op.end(err)
	}
	return op.end(op.edit(ctx, planEdit))
}

// edit plans an edit and, unless this is a dry run, stores it and reconciles.
func (op *operation) edit(ctx context.Context, planEdit planner) error {
	opts := op.opts.forPlan()
	e, err := planEdit(opts)
	if err == nil && e.Follows && op.hasController(ctx) {
		opts.HasController = true
		e, err = planEdit(opts)
	}
	if err == nil && e.Follows && !e.IsWithheld() && op.opts.DryRun == DryRunNone {
		if e, err = op.followLiveCount(ctx, func() (*plan.Edit, error) { return planEdit(opts) }); e != nil {
			op.result = e.Result
		}
	}
	if err != nil {
		return err
	}
	if e.IsWithheld() || op.opts.DryRun == DryRunClient {
		op.result = e.Preview()
		return nil
	}
	op.result = e.Result
	stored, err := op.store(ctx, e)
	if err != nil {
		return err
	} else if e.IsWithheld() {
		op.result = e.Preview()
		return nil
	}
	op.change.written.Edit = e.Edit
	return op.reconcileAfter(ctx, e, stored)
}

// reconcileAfter follows the operation's own write of the ServiceScale.
func (op *operation) reconcileAfter(ctx context.Context, e *plan.Edit, stored cluster.ServiceScaleReply) (err error) {
	op.decide(op.view, stored)
	if op.opts.Defer {
		e.PreviewStored(&op.result, stored.Object)
		return nil
	}
	if op.opts.DryRun == DryRunServer {
		err = op.tryEdit(ctx, e, stored.Object, func(r *plan.Result) { e.PreviewStored(r, stored.Object) })
	} else {
		var p *plan.Plan
		if p, err = op.newReconciler(&stored).run(ctx); err == nil {
			e.Conclude(&op.result, p)
		}
	}
	// Neither a denial nor a failure takes the edit back.
	switch _, denied := errors.AsType[deniedError](err); {
	case denied:
		e.PreviewDenied(&op.result, stored.Object)
		return nil
	case err != nil && op.opts.DryRun == DryRunNone && !errors.Is(err, ErrNotAdopted) && !errors.Is(err, cluster.ErrReplaced):
		op.result.Note(e.Saved() + ", but it was not fully reconciled")
	}
	return err
}

// tryEdit has the server check the count that follows from an edit which it did not keep.
func (op *operation) tryEdit(ctx context.Context, e *plan.Edit, stored *workload.ServiceScale, preview func(*plan.Result)) error {
	return cluster.Retry(ctx, func() error {
		if err := op.refreshTarget(ctx); apierrors.IsForbidden(err) {
			return deniedError{err}
		} else if isGone := apierrors.IsNotFound(err) || errors.Is(err, cluster.ErrNotServed); err != nil && (!isGone || op.view.Workload(op.target) != nil) {
			return err
		}
		return op.tryWrite(ctx, e.Plan(stored), preview)
	})
}

// followLiveCount adopts the workload again at its present size, and returns the
// edit planned anew. That is a step of its own, so that a command which is killed
// after it finds nothing foreign. It decides from fresh reads, so that it never
// replaces a steady that someone has just stated.
func (op *operation) followLiveCount(ctx context.Context, planEdit func() (*plan.Edit, error)) (e *plan.Edit, err error) {
	var stored cluster.ServiceScaleReply
	err = cluster.Retry(ctx, func() error {
		if err := op.refreshTarget(ctx); err != nil {
			return err
		}
		if _, err := op.readServiceScale(ctx); err != nil {
			return err
		}
		if e, err = planEdit(); err != nil || !e.Follows || e.IsWithheld() {
			return err
		}
		steady := plan.RecordSteady(op.view.Workload(op.target))
		steady.Set = op.signed(ctx, steady.Set, nil)
		if stored, err = op.client.EditSpec(ctx, op.serviceScale, steady, op.asWriter(v1alpha1.IntentSteady)); err != nil {
			return err
		}
		return plan.CheckStored(stored.Object, steady)
	})
	if err != nil || stored.Object == nil {
		return e, err
	}
	e.Result.Note(e.FollowedNote())
	if op.serviceScale = stored.Object; e.AnnotatesFirst() {
		r := op.aside(Options{NoWait: true}).newReconciler(&stored)
		r.keepSize = true
		_, err = r.run(ctx)
		if _, denied := errors.AsType[deniedError](err); denied || errors.Is(err, errSizeMoved) {
			err = nil
		} else if r.last.after != nil {
			op.view.Put(r.last.after)
		}
	}
	return e, err
}
