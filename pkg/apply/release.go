package apply

import (
	"context"
	"errors"
	"fmt"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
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
}

// Release takes a workload out from under its ServiceScale and leaves its size as it is,
// unless an intent has stopped it. It also finishes a release that was cut short, and gives
// back the bounds of a ServiceScale that was deleted.
func Release(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, opts ReleaseOptions) Change {
	op := begin(c, snap, ref, Options{DryRun: opts.DryRun, AllowDataLoss: opts.AllowDataLoss})
	if err := op.checkUsable(); err != nil && !op.view.NotServed(workload.ServiceScaleKind) {
		return op.end(err)
	}
	p, err := plan.NewRelease(op.view, op.target, op.serviceScale, op.opts.forPlan())
	if err != nil {
		return op.end(err)
	}
	if op.result = p.Result; p.Writes && opts.DryRun != DryRunClient {
		err = op.release(ctx, p)
	}
	if err != nil {
		op.result.Notes = nil
	}
	return op.end(err)
}

func (op *operation) release(ctx context.Context, p *plan.Release) error {
	if p.Restart != nil && op.opts.DryRun == DryRunNone {
		if err := op.restart(ctx, p.Restart); err != nil {
			op.result.To = op.result.From
			return fmt.Errorf("not released, because it could not be started: %w", err)
		}
	}
	reported := op.serviceScale
	for _, hpa := range p.Autoscalers {
		// Otherwise the HPA would be left to bypass a ServiceScale that stays.
		if err := op.checkIntentsAre(ctx, reported); err != nil && !errors.Is(err, ErrNotAdopted) {
			return err
		}
		if err := op.repoint(ctx, hpa, op.target, op.change.Target.APIVersion); err != nil {
			return err
		}
	}
	if reported != nil {
		err := cluster.Retry(ctx, func() error {
			if err := op.checkIntentsAre(ctx, reported); err != nil {
				return err
			}
			return op.client.Delete(ctx, &op.serviceScale.Meta, op.as(""))
		})
		if err != nil && !apierrors.IsNotFound(err) && !errors.Is(err, ErrNotAdopted) {
			return err
		}
	}
	for _, holder := range p.Restores {
		if err := op.restoreReleased(ctx, holder.Ref, reported); err != nil {
			return fmt.Errorf("cannot give %s its own bounds back; run the command again to finish: %w", holder.Title(), err)
		}
	}
	if p.EndsLeftoverStop {
		if err := op.startReleased(ctx); err != nil {
			op.result.To = op.result.From
			return fmt.Errorf("not released, because it could not be started: %w", err)
		}
	}
	if err := op.unmarkReleased(ctx, reported); err != nil && !isGone(err) {
		return fmt.Errorf("cannot remove its annotations; run the command again to finish: %w", err)
	}
	return nil
}

// restart removes the temporary intents and reconciles, which ends the reconciler's own stop.
func (op *operation) restart(ctx context.Context, e *plan.Edit) error {
	var stored cluster.ServiceScaleReply
	err := cluster.Retry(ctx, func() (err error) {
		if err := op.checkIntentsAre(ctx, e.Before); err != nil {
			return err
		}
		stored, err = op.send(ctx, e)
		return err
	})
	if err != nil {
		return err
	}
	r := op.aside(Options{}).newReconciler(&stored)
	p, err := r.run(ctx)
	if err != nil {
		return err
	}
	if p.Blocker != nil {
		return errors.New(p.Blocker.Message)
	}
	op.serviceScale = stored.Object
	return nil
}

// checkStillDeleted fails if the workload has a ServiceScale after all, so that its marks are no leftovers.
func (op *operation) checkStillDeleted(ctx context.Context) error {
	list, err := op.client.List(ctx, cluster.Query{Kind: workload.ServiceScaleKind, Namespace: op.target.Namespace})
	if errors.Is(err, cluster.ErrNotServed) {
		return nil
	}
	if err != nil {
		return err
	}
	now := inventory.New(op.view.Origin(), op.view.Now())
	now.Put(list.Objects...)
	_, mayHaveOne := now.Subset(op.target).WhyUnread(workload.ServiceScaleKind)
	if mayHaveOne || now.ServiceScale(op.target) != nil {
		return fmt.Errorf("it has a ServiceScale now: %w", cluster.ErrReplaced)
	}
	return nil
}

// checkIntentsAre reads the ServiceScale, so that no intent is deleted but those that were reported.
func (op *operation) checkIntentsAre(ctx context.Context, reported *workload.ServiceScale) error {
	reply, err := op.readServiceScale(ctx)
	if err != nil {
		return err
	}
	withoutAutoscaler := intent.Unset(v1alpha1.IntentAutoscaler).Apply
	if !maps.EqualFunc(withoutAutoscaler(reported.Spec).Intents, withoutAutoscaler(reply.Object.Spec).Intents, intent.Equal) {
		return errors.New("its intents have changed since they were read, so nothing was deleted; run the command again")
	}
	return nil
}

// restoreReleased gives an autoscaler its own bounds back, and ends a stop that is recorded on it.
// It comes after the deletion, and so also stops a reconciler that read the ServiceScale just before.
// released is nil if the ServiceScale was gone already.
func (op *operation) restoreReleased(ctx context.Context, autoscaler workload.Ref, released *workload.ServiceScale) error {
	return cluster.Retry(ctx, func() error {
		if err := op.refreshTarget(ctx); err != nil && !isGone(err) {
			return err
		}
		holder, err := op.client.ReadAutoscaler(ctx, autoscaler)
		if holder == nil {
			return err
		}
		if released == nil {
			if err := op.checkStillDeleted(ctx); err != nil {
				return err
			}
		}
		w := op.view.Workload(op.target)
		record, _ := holder.Record()
		count, restarts := bounds.Restart(holder, w)
		fence := bounds.FenceAfterRelease(holder, released)
		switch {
		case restarts:
			_, err = op.client.Scale(ctx, w, count, op.as(v1alpha1.FieldManager))
		case record != nil && record.Resizing && w != nil:
			_, err = op.touchTarget(ctx, w, "released")
		case fence != nil:
			holder, err = op.client.WriteBounds(ctx, fence, op.as(v1alpha1.FieldManager))
		}
		hasFailed := err != nil && !isGone(err)
		if hasFailed || holder == nil {
			return err
		}
		return op.restore(ctx, holder)
	})
}

// startReleased ends a stop that has outlasted its ServiceScale, unless someone has ended it meanwhile.
func (op *operation) startReleased(ctx context.Context) error {
	return cluster.Retry(ctx, func() error {
		if err := op.refreshTarget(ctx); err != nil {
			return err
		}
		w := op.view.Workload(op.target)
		size, isStopped := owners.LeftStopped(w)
		if !isStopped || size == nil {
			return nil
		}
		if err := op.checkStillDeleted(ctx); err != nil {
			return err
		}
		_, err := op.client.Scale(ctx, w, *size, op.as(v1alpha1.FieldManager))
		return err
	})
}

// unmarkReleased comes after the deletion too. It changes the resourceVersion if an intent may
// have had a write under way, and so stops a reconciler that read the ServiceScale just before.
func (op *operation) unmarkReleased(ctx context.Context, released *workload.ServiceScale) error {
	return cluster.Retry(ctx, func() (err error) {
		if err := op.refreshTarget(ctx); err != nil {
			return err
		}
		w := op.view.Workload(op.target)
		if op.opts.DryRun == DryRunNone {
			op.result.To = new(w.Replicas)
		}
		if op.result.Outcome == plan.OutcomeUnchanged {
			op.result.From = op.result.To
		}
		if !w.HasMarks() && plan.MayHaveWriteUnderWay(released) {
			if w, err = op.touchTarget(ctx, w, "released"); err != nil || op.opts.DryRun != DryRunNone {
				return err
			}
		}
		_, err = op.removeMarks(ctx, w)
		return err
	})
}
