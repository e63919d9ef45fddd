package apply

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Manifest creates or updates a ServiceScale and reconciles. It removes nothing
// that the manifest leaves out, and writes the autoscaler intent only if there is
// none. The snapshot must cover the manifest's namespace.
func Manifest(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, manifest *v1alpha1.ServiceScale, opts Options) Change {
	wanted := &workload.ServiceScale{
		Meta:        workload.Meta{Ref: workload.ServiceScaleKind.Ref(manifest.Namespace, manifest.Name), Labels: manifest.Labels},
		Annotations: maps.Clone(manifest.Annotations),
		Spec:        manifest.Spec,
	}
	delete(wanted.Annotations, corev1.LastAppliedConfigAnnotation)
	op := begin(c, snap, wanted.Target(), opts)
	op.change.Target, op.change.written.seeds = manifest.Spec.TargetRef, true
	op.serviceScale, _ = op.all.Get(wanted.Ref).(*workload.ServiceScale)
	return op.end(op.applyManifest(ctx, wanted))
}

func (op *operation) applyManifest(ctx context.Context, wanted *workload.ServiceScale) error {
	if err := op.checkUsable(); err != nil {
		return err
	}
	var e *plan.Edit
	creates := op.serviceScale == nil
	err := op.edit(ctx, func(opts plan.Options) (_ *plan.Edit, err error) {
		e, err = plan.Manifest(op.view, op.serviceScale, wanted, slices.Concat(op.all.Autoscalers(wanted.Ref), op.all.Autoscalers(op.target)), opts)
		if err == nil {
			op.checkExpiry(ctx, e, "expiresAt")
		}
		return e, err
	})
	switch {
	case creates && apierrors.IsAlreadyExists(err):
		// Someone else was quicker, or only the reply to the create was lost.
		reply, err := cluster.Get[*workload.ServiceScale](ctx, op.client, wanted.Ref)
		if err != nil {
			return err
		}
		op.serviceScale = reply.Object
		return op.applyManifest(ctx, wanted)
	case err != nil || e.IsWithheld():
		return err
	case creates:
		op.warnOfRivals(cmp.Or(op.serviceScale, e.After))
	case op.opts.DryRun == DryRunNone:
		return op.updateMetadata(ctx, wanted)
	}
	return nil
}

func (op *operation) updateMetadata(ctx context.Context, wanted *workload.ServiceScale) error {
	contains := func(all, some map[string]string) bool { return maps.Equal(all, labels.Merge(all, some)) }
	if contains(op.serviceScale.Labels, wanted.Labels) && contains(op.serviceScale.Annotations, wanted.Annotations) {
		return nil
	}
	return cluster.Retry(ctx, func() error {
		reply, err := op.readServiceScale(ctx)
		if err != nil {
			return err
		}
		patch := cluster.Patch{Labels: cluster.Values(wanted.Labels), Annotations: cluster.Values(wanted.Annotations)}
		_, err = cluster.Merge(ctx, op.client, reply.Object, patch, op.asWriter("apply"))
		return err
	})
}
