package apply

import (
	"context"
	"errors"
	"fmt"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/plan"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// ReleaseOptions qualify a release.
type ReleaseOptions struct {
	DryRun DryRun
}

// Release takes a workload out from under its ServiceScale and leaves its size
// as it is. Run again, it finishes a release that was cut short.
func Release(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, opts ReleaseOptions) Change {
	op := begin(c, snap, ref, Options{DryRun: opts.DryRun})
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
	if err := op.removeAnnotations(ctx); err != nil && !apierrors.IsNotFound(err) && !errors.Is(err, cluster.ErrNotServed) {
		return fmt.Errorf("cannot remove its annotations; run the command again to finish: %w", err)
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

// restoreReleased comes after the deletion too, and stops such a reconciler's bounds and count.
func (op *operation) restoreReleased(ctx context.Context, autoscaler workload.Ref, released *workload.ServiceScale) error {
	return cluster.Retry(ctx, func() error {
		if err := op.refreshTarget(ctx); err != nil && !apierrors.IsNotFound(err) && !errors.Is(err, cluster.ErrNotServed) {
			return err
		}
		holder, err := op.client.ReadAutoscaler(ctx, autoscaler)
		if holder == nil {
			return err
		}
		if record, _ := holder.Record(); record != nil && record.Resizing && op.view.Workload(op.target) != nil {
			_, err = op.touchTarget(ctx, op.view.Workload(op.target), "released")
		} else if fence := bounds.FenceAfterRelease(holder, released); fence != nil {
			holder, err = op.client.WriteBounds(ctx, fence, op.as(v1alpha1.FieldManager))
		}
		if err != nil {
			return err
		}
		return op.restore(ctx, holder)
	})
}

// removeAnnotations comes after the deletion. It changes the resourceVersion, and
// so stops a reconciler that read the ServiceScale just before.
func (op *operation) removeAnnotations(ctx context.Context) error {
	return cluster.Retry(ctx, func() error {
		if err := op.refreshTarget(ctx); err != nil {
			return err
		}
		w := op.view.Workload(op.target)
		if op.result.From, op.result.To = new(w.Replicas), new(w.Replicas); w.AppliedAnnotations() == (workload.AppliedAnnotations{}) {
			return nil
		}
		patch := cluster.Patch{Annotations: map[string]*string{v1alpha1.GenerationAnnotation: nil, v1alpha1.ReplicasAnnotation: nil}}
		stored, err := cluster.Merge(ctx, op.client, w, patch, op.as(v1alpha1.FieldManager))
		if err == nil && stored.Object.Replicas != w.Replicas {
			op.result.To = new(stored.Object.Replicas)
			return fmt.Errorf("admission changed its count from %d to %d", w.Replicas, stored.Object.Replicas)
		}
		return err
	})
}
