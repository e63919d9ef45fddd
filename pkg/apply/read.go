package apply

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// readTarget returns a view with the target as it is now, and the rest as in the snapshot.
func (op *operation) readTarget(ctx context.Context) (*inventory.Inventory, error) {
	view := inventory.New(op.view.Origin(), op.view.Now())
	if workload.IsListed(op.target) {
		fresh, err := op.readFamily(ctx)
		switch {
		case err == nil:
			view = fresh
		case apierrors.IsNotFound(err) || errors.Is(err, cluster.ErrNotServed):
			view.MarkRead(workload.KindOf(op.target))
		default:
			return nil, err
		}
	}
	for object := range inventory.Each[workload.Object](op.view) {
		if w, isWorkload := object.(*workload.Workload); !isWorkload || w.Ref != op.target && !w.IsRevision() {
			view.Put(object)
		}
	}
	view.CopyCoverage(op.view, workload.HPAKind, workload.ScaledObjectKind)
	return view, op.refreshAutoscalers(ctx, view)
}

// readFamily does without a Rollout's ReplicaSets if it must: the right to scale one does not depend on them.
func (op *operation) readFamily(ctx context.Context) (*inventory.Inventory, error) {
	view, denial := op.client.ReadFamily(ctx, op.target)
	if !apierrors.IsForbidden(denial) || !workload.Rollout.Matches(op.target) {
		return view, denial
	}
	reply, err := cluster.Get[*workload.Workload](ctx, op.client, op.target)
	if err != nil {
		return nil, err
	}
	view = inventory.New(op.view.Origin(), reply.Time)
	view.MarkRead(workload.Rollout)
	view.MarkUnread(workload.ReplicaSet, denial.Error())
	view.Put(reply.Object)
	return view, nil
}

// refreshAutoscalers reads those of a view again. The only new one that it
// looks for is the HPA of a ScaledObject, which KEDA creates anew after a pause.
func (op *operation) refreshAutoscalers(ctx context.Context, view *inventory.Inventory) error {
	for _, a := range inventory.All[*workload.Autoscaler](view) {
		switch fresh, err := op.client.ReadAutoscaler(ctx, a.Ref); {
		case err != nil && !errors.Is(err, cluster.ErrNotServed):
			return err
		case fresh == nil:
			view.Delete(a.Ref)
		default:
			view.Put(fresh)
		}
	}
	for _, a := range view.Autoscalers(op.target) {
		if a.Is(workload.ScaledObjectKind) && !a.KEDA.IsPaused() && view.WasListed(workload.HPAKind) {
			hpas, err := op.client.ReadHPAsOf(ctx, a.Ref)
			if err != nil {
				return err
			}
			view.Put(hpas...)
		}
	}
	return nil
}

// checkAutoscalerList fails if a list that the plan needs broke. Only a denial leaves the write to a controller.
func checkAutoscalerList(p *plan.Plan) error {
	if p.Unread == nil || p.Blocker != nil {
		return nil
	}
	if gaps := p.View.AutoscalerFailures(); len(gaps) > 0 {
		return fmt.Errorf("it is autoscaled, and %s could not be read (%s); try again", gaps[0].Resource, gaps[0].Reason)
	}
	return nil
}

// refreshTarget brings the target and its autoscalers up to date in the operation's view.
func (op *operation) refreshTarget(ctx context.Context) error {
	fresh, err := cluster.Get[*workload.Workload](ctx, op.client, op.target)
	if err != nil {
		return err
	}
	op.view.Put(fresh.Object)
	return op.refreshAutoscalers(ctx, op.view)
}

// readServiceScale reads the ServiceScale uncached.
func (op *operation) readServiceScale(ctx context.Context) (cluster.ServiceScaleReply, error) {
	reply, err := cluster.Get[*workload.ServiceScale](ctx, op.client, op.serviceScale.Ref)
	switch {
	case apierrors.IsNotFound(err):
		return reply, op.notAdopted()
	case err != nil:
		return reply, err
	case reply.Object.UID != op.serviceScale.UID:
		return reply, fmt.Errorf("%s: %w", op.serviceScale.Ref, cluster.ErrReplaced)
	}
	op.serviceScale = reply.Object
	return reply, reply.Object.CheckUnderstood()
}

// decide makes a plan at the time of the reply, and has the result describe it.
func (op *operation) decide(view *inventory.Inventory, reply cluster.ServiceScaleReply) *plan.Plan {
	op.serviceScale = reply.Object
	view.Put(reply.Object)
	view.SetNow(reply.Time)
	if w := view.Workload(op.target); op.opts.OverwriteOnlySnapshot && w != nil {
		if read := op.all.Workload(op.target); read == nil || read.Replicas != w.Replicas {
			op.opts.Overwrite = false
		}
	}
	p := plan.New(view, reply.Object, op.opts.forPlan())
	p.Describe(&op.result)
	op.change.Generation, op.change.written.serviceScale = reply.Object.Generation, reply.Object.Meta
	return p
}
