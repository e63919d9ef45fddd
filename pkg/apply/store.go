package apply

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// asWriter is for a write of intents, whose field manager says who wrote them.
func (op *operation) asWriter(writer string) cluster.Write {
	return op.as(cmp.Or(op.opts.FieldManager, v1alpha1.FieldManager+"-"+writer))
}

func (op *operation) signed(ctx context.Context, intents, stored map[string]v1alpha1.Intent) map[string]v1alpha1.Intent {
	return intent.Signed(intents, stored, func() string { return op.client.Caller(ctx) })
}

// store writes an edit and checks the reply. After a conflict it plans the edit again, and
// that may turn out to be withheld. It may send it twice, which does no more than sending it once.
func (op *operation) store(ctx context.Context, first *plan.Edit, planEdit planner) (e *plan.Edit, reply cluster.ServiceScaleReply, err error) {
	if first.Before == nil {
		reply, err = op.create(ctx, first)
		return first, reply, err
	}
	e = first
	isStale := false
	err = cluster.Retry(ctx, func() (err error) {
		if isStale {
			if e, err = op.planAgain(ctx, planEdit); err != nil || e.IsWithheld() {
				return err
			}
		}
		isStale = true
		if e.SettlesFirst && op.opts.DryRun == DryRunNone {
			if e, err = op.settleAndPlan(ctx, planEdit); err != nil || e.IsWithheld() {
				return err
			}
		}
		reply, err = op.send(ctx, e)
		return err
	})
	return e, reply, err
}

// planAgain reads the ServiceScale anew, and its workload too if that may be read.
func (op *operation) planAgain(ctx context.Context, planEdit planner) (*plan.Edit, error) {
	if err := op.refreshBoth(ctx); err != nil {
		return nil, err
	}
	return op.plan(ctx, planEdit)
}

// settleAndPlan brings a ServiceScale that is at rest up to date, and plans the edit over that.
// It is a step of its own, so that a command which is killed after it has changed no count.
func (op *operation) settleAndPlan(ctx context.Context, planEdit planner) (*plan.Edit, error) {
	e, err := op.planAgain(ctx, planEdit)
	if err != nil || e.IsWithheld() || !e.SettlesFirst {
		return e, err
	}
	if err := op.settle(ctx); err != nil {
		return nil, err
	}
	op.result.Note(e.FollowedNote)
	return op.plan(ctx, planEdit)
}

func (op *operation) send(ctx context.Context, e *plan.Edit) (cluster.ServiceScaleReply, error) {
	sent := e.Edit
	if e.SettlesFirst && op.opts.DryRun == DryRunServer {
		// The server keeps nothing, so both steps are checked as one.
		sent.Set = maps.Collect(maps.All(sent.Set))
		sent.Annotations = e.After.Annotations
		if steady, ok := e.After.Spec.Intents[v1alpha1.IntentSteady]; ok {
			sent.Set[v1alpha1.IntentSteady] = steady
		}
	}
	sent.Set = op.signed(ctx, sent.Set, op.serviceScale.Spec.Intents)
	reply, err := op.client.EditSpec(ctx, op.serviceScale, sent, op.asWriter(e.Writer))
	if apierrors.IsNotFound(err) {
		return reply, op.notAdopted()
	}
	if err != nil {
		return reply, fmt.Errorf("cannot write %s: %w", op.serviceScale.Ref, err)
	}
	return reply, plan.CheckStored(reply.Object, sent)
}

func (op *operation) create(ctx context.Context, e *plan.Edit) (reply cluster.ServiceScaleReply, err error) {
	wanted := e.After
	object := &v1alpha1.ServiceScale{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: wanted.Namespace, Name: wanted.Name, Labels: wanted.Labels, Annotations: wanted.Annotations},
		Spec:       wanted.Spec,
	}
	object.Spec.Intents = op.signed(ctx, wanted.Spec.Intents, nil)
	err = cluster.Retry(ctx, func() (err error) {
		reply, err = op.client.CreateServiceScale(ctx, object, op.asWriter(e.Writer))
		return err
	})
	if err != nil {
		return reply, fmt.Errorf("cannot create %s: %w", wanted.Ref, err)
	}
	return reply, plan.CheckStored(reply.Object, e.Edit)
}

// repoint makes an HPA scale another object.
func (op *operation) repoint(ctx context.Context, hpa *workload.Autoscaler, to workload.Ref, apiVersion string) error {
	if !tools.CanRepoint(hpa) {
		return nil
	}
	patch := cluster.Patch{ScaleTargetRef: &v1alpha1.TargetRef{APIVersion: apiVersion, Kind: to.Kind, Name: to.Name}}
	err := cluster.Retry(ctx, func() error {
		fresh, err := cluster.Get[*workload.Autoscaler](ctx, op.client, hpa.Ref)
		switch {
		case err != nil || fresh.Object.Target == to:
			return err
		case fresh.Object.Target != hpa.Target:
			return fmt.Errorf("someone has just pointed it at %s", fresh.Object.Target)
		}
		if fresh, err = cluster.Merge(ctx, op.client, fresh.Object, patch, op.as(v1alpha1.FieldManager)); err == nil && fresh.Object.Target != to {
			return fmt.Errorf("admission pointed it at %s", fresh.Object.Target)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot point %s at %s; run the command again to finish: %w", hpa.Title(), to, err)
	}
	return nil
}
