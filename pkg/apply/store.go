package apply

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/party"
	"github.com/servicescale/kubectl-servicescale/internal/plan"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// asWriter is for a write of intents, whose field manager says who wrote them.
func (op *operation) asWriter(writer string) cluster.Write {
	return op.as(cmp.Or(op.opts.FieldManager, v1alpha1.FieldManager+"-"+writer))
}

func (op *operation) signed(ctx context.Context, intents, stored map[string]v1alpha1.Intent) map[string]v1alpha1.Intent {
	return intent.Signed(intents, stored, func() string { return op.client.Caller(ctx) })
}

// store writes an edit and checks the reply. It may send it twice, which does no
// more than sending it once. After a conflict, the edit may turn out to be withheld.
func (op *operation) store(ctx context.Context, e *plan.Edit) (reply cluster.ServiceScaleReply, err error) {
	if e.Before == nil {
		return op.create(ctx, e)
	}
	edit := e.Edit
	if e.Follows && op.opts.DryRun == DryRunServer {
		edit.Set = maps.Clone(edit.Set)
		edit.Set[v1alpha1.IntentSteady] = e.After.Spec.Intents[v1alpha1.IntentSteady]
	}
	var sent intent.Edit
	err = cluster.Retry(ctx, func() (err error) {
		if sent.IfUnchanged {
			if err := op.readAgainFor(ctx, e); err != nil || e.IsWithheld() {
				return err
			}
		}
		sent = plan.WithFailovers(op.serviceScale, edit, op.view.Now())
		sent.IfUnchanged = sent.IfUnchanged || e.GuardsClaims()
		sent.Set = op.signed(ctx, sent.Set, op.serviceScale.Spec.Intents)
		reply, err = op.client.EditSpec(ctx, op.serviceScale, sent, op.asWriter(e.Writer))
		return err
	})
	switch {
	case apierrors.IsNotFound(err):
		return reply, op.notAdopted()
	case err != nil:
		return reply, fmt.Errorf("cannot write %s: %w", op.serviceScale.Ref, err)
	case e.IsWithheld():
		return reply, nil
	}
	return reply, plan.CheckStored(reply.Object, sent)
}

// readAgainFor follows the conflict of an edit that rests on the other intents.
func (op *operation) readAgainFor(ctx context.Context, e *plan.Edit) error {
	guards := e.GuardsClaims()
	if guards && op.view.Workload(op.target) != nil {
		if err := op.refreshTarget(ctx); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	_, err := op.readServiceScale(ctx)
	if err == nil && guards {
		e.CheckClaimsAgain(op.serviceScale)
	}
	return err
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
	if !party.CanRepoint(hpa) {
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
