package apply

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Set replaces one intent whole and reconciles. It refuses, writing nothing, an intent that
// would be ignored, tie with another baseline, give too large a count, or expire with no
// controller running.
func Set(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, name string, in v1alpha1.Intent, opts Options) Change {
	op := begin(c, snap, ref, opts)
	if op.serviceScale == nil {
		return op.end(op.setUnadopted(ctx, name, in))
	}
	return op.editAdopted(ctx, op.setter(ctx, name, in))
}

func (op *operation) setter(ctx context.Context, name string, in v1alpha1.Intent) planner {
	return func(opts plan.Options) (*plan.Edit, error) {
		e, err := plan.Set(op.view, op.serviceScale, name, in, opts)
		if err == nil {
			op.checkExpiry(ctx, e, "--for")
		}
		return e, err
	}
}

// checkExpiry withholds an intent that is to expire, where it is known that no controller would end it.
func (op *operation) checkExpiry(ctx context.Context, e *plan.Edit, source string) {
	if !e.SetsExpiry() {
		return
	}
	w := op.view.Workload(op.target)
	stopsController := w != nil && cluster.IsOwnController(w) && e.Plan(e.After).Count() == 0
	if stopsController || op.lacksController(ctx) {
		e.RefuseExpiry(source)
	}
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
	e, err := op.plan(ctx, planEdit)
	if err != nil {
		return err
	}
	if e.IsWithheld() || op.opts.DryRun == DryRunClient {
		op.result = e.Preview()
		op.warnOfRivalsAfter(e)
		return nil
	}
	op.result = e.Result
	e, stored, err := op.store(ctx, e, planEdit)
	if err != nil {
		return err
	}
	if e.IsWithheld() {
		op.result = e.Preview()
		return nil
	}
	op.change.written.Edit = e.Edit
	op.warnOfRivalsAfter(e)
	return op.reconcileAfter(ctx, e, stored)
}

// plan asks the API server who is calling only if the edit replaces what someone has written.
func (op *operation) plan(ctx context.Context, planEdit planner) (*plan.Edit, error) {
	e, err := planEdit(op.opts.forPlan())
	if err != nil {
		return nil, err
	}
	if op.client != nil && len(e.ReplacedIntents()) > 0 {
		e.CheckAuthors(op.client.Caller(ctx))
	}
	return e, nil
}

// warnOfRivalsAfter is for the first intent on a workload that was at rest, where its manifest did no harm.
func (op *operation) warnOfRivalsAfter(e *plan.Edit) {
	if e.WasAtRest && !e.IsWithheld() {
		op.warnOfRivals(e.After)
	}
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
		if op.lacksController(ctx) {
			e.DescribeDeferredToNobody(&op.result)
		}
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
		} else if err != nil && (!isGone(err) || op.view.Workload(op.target) != nil) {
			return err
		}
		return op.tryWrite(ctx, e.Plan(stored), preview)
	})
}
