package apply

import (
	"cmp"
	"context"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// storeOwnersEdit stores the owners' count as steady, and the ServiceScale's annotations, where the plan
// calls for them. The write is conditional on the ServiceScale being as it was read.
func (op *operation) storeOwnersEdit(ctx context.Context, p *plan.Plan) error {
	manager := v1alpha1.FieldManager
	if p.FollowsOwners() {
		manager += "-" + v1alpha1.IntentSteady
	}
	edit := p.OwnersEdit()
	reply, err := op.client.EditSpec(ctx, p.ServiceScale, edit, op.asManager(manager))
	if err != nil {
		return op.explainWrite(ctx, sentPatch{ref: p.ServiceScale.Ref}, err)
	}
	op.serviceScale = reply.Object
	return plan.CheckStored(reply.Object, edit)
}

// settle makes the writes of a reconcile at rest, except for the status: it brings the ServiceScale up to
// date, and removes the plugin's marks from the workload. The view must come from refreshServiceScaleThenTarget.
func (op *operation) settle(ctx context.Context) error {
	p := plan.New(op.view, op.serviceScale, plan.Options{})
	if p.FollowsOwners() || p.UpdatesAnnotations() {
		if err := op.storeOwnersEdit(ctx, p); err != nil {
			return err
		}
		op.view.Put(op.serviceScale)
	}
	if op.opts.Defer || !p.LetsGo() {
		return nil
	}
	unmarked, err := op.removeMarks(ctx, p.Target)
	if err != nil {
		return ignoreDenial(err)
	}
	op.view.Put(unmarked)
	return nil
}

// followOwners stores the count that the workload's owners ask for as the recorded steady,
// and returns a decision from after that write.
//
// It reads the ServiceScale before the workload, unlike planFromCluster. A count that was read
// before the ServiceScale could replace a newer count that someone else has just stored there.
func (r *reconciler) followOwners(ctx context.Context) (*decision, error) {
	if err := r.refreshServiceScaleThenTarget(ctx); err != nil {
		return nil, err
	}
	p := plan.New(r.view, r.serviceScale, plan.Options{})
	if p.FollowsOwners() {
		if err := r.storeOwnersEdit(ctx, p); err != nil {
			return nil, err
		}
		r.steadyEdits++
	}

	d, err := r.decide(ctx)
	if err != nil {
		return nil, err
	}
	if d.FollowsOwners() {
		// The owners have changed the count again.
		return nil, cluster.Changed(r.target)
	}
	return d, nil
}

// endUndo removes the intent undo from a ServiceScale that is as the plan read it, and returns a decision from after that write.
func (r *reconciler) endUndo(ctx context.Context, p *plan.Plan) (*decision, error) {
	edit := intent.Unset(v1alpha1.IntentUndo)
	edit.IfUnchanged = true
	reply, err := r.client.EditSpec(ctx, p.ServiceScale, edit, r.asReconciler())
	if err != nil {
		return nil, r.explainWrite(ctx, sentPatch{ref: r.serviceScale.Ref}, err)
	}
	r.serviceScale = reply.Object
	r.change.Note("intent undo was removed, since the manifest now asks for as much")
	return r.decide(ctx)
}

// unmarkAtRest removes the plugin's marks from a workload that is at rest. If it has none, and
// someone may be about to write the count of an intent that has ended, it adds a mark and removes
// it, so that their write conflicts. A user who may not patch the workload leaves this to the controller.
func (r *reconciler) unmarkAtRest(ctx context.Context, p *plan.Plan) error {
	w := p.Target
	if !w.HasMarks() && p.NeedsFence(r.steadyEdits) {
		touched, err := r.touchTarget(ctx, w, p.ServiceScale.GenerationID())
		if err != nil {
			return err
		}
		w = cmp.Or(touched, w)
	}
	_, err := r.removeMarks(ctx, w)
	return ignoreDenial(err)
}

// storeAnnotations brings the ServiceScale's annotations up to date, and gives the plan the
// ServiceScale as stored. A user who may not patch the ServiceScale leaves this to the controller.
func (r *reconciler) storeAnnotations(ctx context.Context, p *plan.Plan) error {
	if err := r.storeOwnersEdit(ctx, p); err != nil {
		return ignoreDenial(err)
	}
	p.ServiceScale = r.serviceScale
	return nil
}

// removeMarks removes the reconciler's annotations and managedFields entries from a workload,
// if it has any, and returns the workload as stored.
func (op *operation) removeMarks(ctx context.Context, w *workload.Workload) (*workload.Workload, error) {
	if !w.HasMarks() {
		return w, nil
	}
	stored, err := op.client.RemoveMarks(ctx, w, op.asReconciler())
	if err != nil {
		return nil, op.explainWrite(ctx, sentPatch{ref: w.Ref}, err)
	}
	if stored.Replicas != w.Replicas {
		op.change.To = new(stored.Replicas)
		return nil, fmt.Errorf("admission changed the count of %s from %d to %d", w.Ref, w.Replicas, stored.Replicas)
	}
	return stored, nil
}
