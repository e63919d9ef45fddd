package apply

import (
	"context"
	"errors"
	"fmt"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// ReleaseOptions qualify a release.
type ReleaseOptions struct {
	DryRun DryRun
	// AllowDataLoss permits giving an autoscaler back a maximum that deletes volume claims.
	AllowDataLoss bool
	// Overwrite permits a release that repeats a drop which an intent repaired.
	Overwrite bool

	// Internal is for this module's own commands. It may change in any release.
	Internal commandReleaseOptions
}

type commandReleaseOptions struct {
	// OnlyLabels removes nothing but the labels that a deleted ServiceScale has left, and so changes no size.
	OnlyLabels bool
}

// Release takes a workload out from under its ServiceScale and leaves its size as it is,
// unless an intent has stopped it. It also finishes a release that was cut short, and gives
// back the bounds of a ServiceScale that was deleted.
func Release(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, opts ReleaseOptions) Change {
	op := begin(c, snap, ref, Options{DryRun: opts.DryRun, AllowDataLoss: opts.AllowDataLoss, Overwrite: opts.Overwrite})
	// Without the CRD there can still be marks and bounds to clean up.
	isUninstalled := op.view.NotServed(workload.ServiceScaleKind)
	if err := op.checkUsable(); err != nil && !isUninstalled {
		return op.end(err)
	}
	if opts.Internal.OnlyLabels {
		return op.end(op.removeLeftoverLabels(ctx))
	}
	release, err := plan.NewRelease(op.view, op.target, op.serviceScale, op.opts.forPlan())
	if err != nil {
		return op.end(err)
	}
	op.change.Result = release.Result
	if !release.Writes || opts.DryRun == DryRunClient {
		return op.end(nil)
	}
	if err := op.release(ctx, release); err != nil {
		// The notes describe a release that was completed.
		op.change.Notes = nil
		return op.end(err)
	}
	return op.end(nil)
}

// release ends the reconciler's own stop, deletes the ServiceScale, and then removes what the ServiceScale left behind.
func (op *operation) release(ctx context.Context, release *plan.Release) error {
	if release.Restart != nil && !op.opts.isDryRun() {
		if err := op.endOwnStop(ctx, release.Restart); err != nil {
			return op.noteFailedStart(err)
		}
	}
	released := op.serviceScale
	if released != nil {
		if err := op.repointAtWorkload(ctx, release.Autoscalers, released); err != nil {
			return err
		}
		if err := op.deleteServiceScale(ctx, released); err != nil {
			return err
		}
	}
	return op.removeLeftovers(ctx, release, released)
}

// noteFailedStart records in the change that the count stays, and returns the error for a stop that could not be ended.
func (op *operation) noteFailedStart(cause error) error {
	op.change.To = op.change.From
	return fmt.Errorf("not released, because it could not be started: %w", cause)
}

// endOwnStop stores the edit that removes the temporary intents, and reconciles.
// That starts a workload which those intents had stopped.
func (op *operation) endOwnStop(ctx context.Context, edit *plan.Edit) error {
	var stored cluster.ServiceScaleReply
	err := cluster.Retry(ctx, func() (err error) {
		if err := op.checkIntentsUnchanged(ctx, edit.Before); err != nil {
			return err
		}
		stored, err = op.sendEdit(ctx, edit)
		return err
	})
	if err != nil {
		return err
	}
	last, err := op.subOperation(Options{}).newReconciler(mode{ownEdit: &stored}).run(ctx)
	if err != nil {
		return err
	}
	if last.Blocker != nil {
		return errors.New(last.Blocker.Message)
	}
	op.serviceScale = stored.Object
	return nil
}

// repointAtWorkload points the HPAs that target the ServiceScale back at its workload.
func (op *operation) repointAtWorkload(ctx context.Context, hpas []*workload.Autoscaler, released *workload.ServiceScale) error {
	for _, hpa := range hpas {
		// If the intents have changed, the ServiceScale will stay, and a repointed HPA would bypass it.
		err := op.checkIntentsUnchanged(ctx, released)
		if err != nil && !errors.Is(err, ErrNotAdopted) {
			return err
		}
		if err := op.repoint(ctx, hpa, op.target, op.change.Target.APIVersion); err != nil {
			return err
		}
	}
	return nil
}

// deleteServiceScale deletes the ServiceScale if it still has the intents of released. It is no error if it is gone.
func (op *operation) deleteServiceScale(ctx context.Context, released *workload.ServiceScale) error {
	err := cluster.Retry(ctx, func() error {
		if err := op.checkIntentsUnchanged(ctx, released); err != nil {
			return err
		}
		return op.client.Delete(ctx, &op.serviceScale.Meta, op.asManager(""))
	})
	if apierrors.IsNotFound(err) || errors.Is(err, ErrNotAdopted) {
		return nil
	}
	return err
}

// checkIntentsUnchanged reads the ServiceScale, and fails if its intents differ from those that were
// shown to the user. So a release deletes no intent unseen. The autoscaler's intent may differ.
func (op *operation) checkIntentsUnchanged(ctx context.Context, shown *workload.ServiceScale) error {
	reply, err := op.readServiceScale(ctx)
	if err != nil {
		return err
	}
	if !maps.EqualFunc(intentsExceptAutoscaler(shown), intentsExceptAutoscaler(reply.Object), intent.Equal) {
		return errors.New("its intents have changed since they were read, so nothing was deleted; run the command again")
	}
	return nil
}

func intentsExceptAutoscaler(serviceScale *workload.ServiceScale) map[string]v1alpha1.Intent {
	return intent.Unset(v1alpha1.IntentAutoscaler).Apply(serviceScale.Spec).Intents
}
