package apply

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// storeOwnersEdit brings the ServiceScale up to date with its workload, unless it has changed since it was read.
func (op *operation) storeOwnersEdit(ctx context.Context, p *plan.Plan) error {
	manager := v1alpha1.FieldManager
	if p.FollowsOwners() {
		manager += "-" + v1alpha1.IntentSteady
	}
	edit := p.OwnersEdit()
	reply, err := op.client.EditSpec(ctx, p.ServiceScale, edit, op.as(manager))
	if err != nil {
		return op.explainWrite(ctx, nil, p.ServiceScale.Ref, "", "", err)
	}
	op.serviceScale = reply.Object
	return plan.CheckStored(reply.Object, edit)
}

// settle does what a reconcile does at rest, but for the status. The view must come from refreshBoth.
func (op *operation) settle(ctx context.Context) error {
	p := plan.New(op.view, op.serviceScale, plan.Options{})
	if p.FollowsOwners() || p.NotesTarget() {
		if err := op.storeOwnersEdit(ctx, p); err != nil {
			return err
		}
		op.view.Put(op.serviceScale)
	}
	if op.opts.Defer || !p.LetsGo() {
		return nil
	}
	unmarked, err := op.removeMarks(ctx, p.Target)
	if err == nil {
		op.view.Put(unmarked)
	}
	return ignoreDenial(err)
}

// follow stores what the owners now ask for as the recorded steady, and returns a plan from after that.
//
// It reads the ServiceScale before the workload, unlike a reconcile. A count that is older
// than the ServiceScale could replace a newer one that someone else has just stored.
func (r *reconciler) follow(ctx context.Context) (*plan.Plan, error) {
	if err := r.refreshBoth(ctx); err != nil {
		return nil, err
	}
	if p := plan.New(r.view, r.serviceScale, plan.Options{}); p.FollowsOwners() {
		if err := r.storeOwnersEdit(ctx, p); err != nil {
			return nil, err
		}
		r.ownEdits++
	}
	p, err := r.read(ctx)
	if err == nil && p.FollowsOwners() {
		return nil, cluster.Changed(r.target)
	}
	return p, err
}

// letGo leaves no mark on a workload that is at rest. Whoever may not patch it leaves that to the controller.
func (r *reconciler) letGo(ctx context.Context, p *plan.Plan) (err error) {
	w := p.Target
	if !w.HasMarks() && p.NeedsFence(r.ownEdits) {
		if w, err = r.touchTarget(ctx, w, p.ServiceScale.GenerationID()); err != nil {
			return err
		}
	}
	_, err = r.removeMarks(ctx, w)
	return ignoreDenial(err)
}

// noteTarget stores the workload's uid, and gives the plan the ServiceScale as that leaves it.
func (r *reconciler) noteTarget(ctx context.Context, p *plan.Plan) error {
	err := r.storeOwnersEdit(ctx, p)
	if err == nil {
		p.ServiceScale = r.serviceScale
	}
	return ignoreDenial(err)
}

// removeMarks returns the workload without the reconciler's annotations and managedFields entries.
func (op *operation) removeMarks(ctx context.Context, w *workload.Workload) (*workload.Workload, error) {
	if !w.HasMarks() {
		return w, nil
	}
	stored, err := op.client.RemoveMarks(ctx, w, op.as(v1alpha1.FieldManager))
	if err != nil {
		return nil, op.explainWrite(ctx, nil, w.Ref, "", "", err)
	}
	if stored.Replicas != w.Replicas {
		op.result.To = new(stored.Replicas)
		return nil, fmt.Errorf("admission changed the count of %s from %d to %d", w.Ref, w.Replicas, stored.Replicas)
	}
	return stored, nil
}

// refreshBoth reads the ServiceScale and then its workload into the operation's view.
// It is no error if the workload is gone, or may not be read.
func (op *operation) refreshBoth(ctx context.Context) error {
	reply, err := op.readServiceScale(ctx)
	if err != nil {
		return err
	}
	op.view.Put(reply.Object)
	op.view.SetNow(reply.Time)
	if !workload.IsListed(op.target) {
		return nil
	}
	err = op.refreshTarget(ctx)
	if isGone(err) {
		op.view.Delete(op.target)
	}
	if isGone(err) || apierrors.IsForbidden(err) {
		return nil
	}
	return err
}

func isGone(err error) bool {
	return apierrors.IsNotFound(err) || errors.Is(err, cluster.ErrNotServed)
}

func ignoreDenial(err error) error {
	if _, denied := errors.AsType[deniedError](err); denied {
		return nil
	}
	return err
}
