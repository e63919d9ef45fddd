package apply

import (
	"context"
	"fmt"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// store writes an edit, and returns the edit that it ended with and the server's reply. After a
// conflict it plans the edit again. The new edit may be withheld, and the reply is then empty.
// After a lost reply it sends the edit twice, which does no more than sending it once.
func (op *operation) store(ctx context.Context, edit *plan.Edit, planner editPlanner) (*plan.Edit, cluster.ServiceScaleReply, error) {
	if edit.Before == nil {
		reply, err := op.create(ctx, edit)
		return edit, reply, err
	}
	var reply cluster.ServiceScaleReply
	attempts := 0
	err := cluster.Retry(ctx, func() (err error) {
		attempts++
		if attempts > 1 {
			edit, err = op.planEditAgain(ctx, planner)
			if err != nil || edit.IsWithheld() {
				return err
			}
		}
		if edit.SettlesFirst && !op.opts.isDryRun() {
			edit, err = op.settleAndPlanEdit(ctx, planner)
			if err != nil || edit.IsWithheld() {
				return err
			}
		}
		reply, err = op.sendEdit(ctx, edit)
		return err
	})
	return edit, reply, err
}

// planEditAgain reads the ServiceScale and its workload again, and plans the edit from those.
func (op *operation) planEditAgain(ctx context.Context, planner editPlanner) (*plan.Edit, error) {
	if err := op.refreshServiceScaleThenTarget(ctx); err != nil {
		return nil, err
	}
	return op.planEdit(ctx, planner)
}

// settleAndPlanEdit brings a ServiceScale that is at rest up to date, and plans the edit on top of that.
// Settling is a write of its own, so that a command which is killed after it has changed no count.
func (op *operation) settleAndPlanEdit(ctx context.Context, planner editPlanner) (*plan.Edit, error) {
	edit, err := op.planEditAgain(ctx, planner)
	if err != nil {
		return nil, err
	}
	if edit.IsWithheld() || !edit.SettlesFirst {
		return edit, nil
	}
	if err := op.settle(ctx); err != nil {
		return nil, err
	}
	op.change.Note(edit.FollowedNote)
	return op.planEdit(ctx, planner)
}

// sendEdit patches the ServiceScale, and fails if admission changed what the edit asks.
func (op *operation) sendEdit(ctx context.Context, edit *plan.Edit) (cluster.ServiceScaleReply, error) {
	sent := edit.Edit
	if edit.SettlesFirst && op.opts.DryRun == DryRunServer {
		// The server keeps nothing, so both writes are checked as one.
		sent = mergedWithSettling(edit)
	}
	sent.Set = op.withAuthor(ctx, sent.Set, op.serviceScale.Spec.Intents)
	reply, err := op.client.EditSpec(ctx, op.serviceScale, sent, op.asIntentWriter(edit.Writer))
	if apierrors.IsNotFound(err) {
		return reply, op.notAdopted()
	}
	if err != nil {
		return reply, fmt.Errorf("cannot write %s: %w", op.serviceScale.Ref, err)
	}
	return reply, plan.CheckStored(reply.Object, sent)
}

// mergedWithSettling returns the edit with the steady and the annotations that settle would have stored before it.
func mergedWithSettling(edit *plan.Edit) intent.Edit {
	merged := edit.Edit
	merged.Annotations = edit.After.Annotations
	merged.Set = map[string]v1alpha1.Intent{}
	maps.Copy(merged.Set, edit.Set)
	if steady, ok := edit.After.Spec.Intents[v1alpha1.IntentSteady]; ok {
		merged.Set[v1alpha1.IntentSteady] = steady
	}
	return merged
}

// create creates the ServiceScale that an edit gives, and fails if admission changed what the edit asks.
func (op *operation) create(ctx context.Context, edit *plan.Edit) (cluster.ServiceScaleReply, error) {
	wanted := edit.After
	object := &v1alpha1.ServiceScale{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.Kind},
		ObjectMeta: metav1.ObjectMeta{
			Namespace:   wanted.Namespace,
			Name:        wanted.Name,
			Labels:      wanted.Labels,
			Annotations: wanted.Annotations,
		},
		Spec: wanted.Spec,
	}
	object.Spec.Intents = op.withAuthor(ctx, wanted.Spec.Intents, nil)

	var reply cluster.ServiceScaleReply
	err := cluster.Retry(ctx, func() (err error) {
		reply, err = op.client.CreateServiceScale(ctx, object, op.asIntentWriter(edit.Writer))
		return err
	})
	if err != nil {
		return reply, fmt.Errorf("cannot create %s: %w", wanted.Ref, err)
	}
	return reply, plan.CheckStored(reply.Object, edit.Edit)
}

// withAuthor returns the intents with their authors filled in. It asks the server who is calling only if it must.
func (op *operation) withAuthor(ctx context.Context, intents, stored map[string]v1alpha1.Intent) map[string]v1alpha1.Intent {
	return intent.Signed(intents, stored, func() string { return op.client.Caller(ctx) })
}
