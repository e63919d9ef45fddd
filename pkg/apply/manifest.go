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
	op.change.Target = manifest.Spec.TargetRef
	op.change.Internal.isManifest = true
	// The ServiceScale to edit is the one with the manifest's name, whatever it targets.
	op.serviceScale, _ = snap.Get(wanted.Ref).(*workload.ServiceScale)
	return op.end(op.applyManifest(ctx, wanted))
}

// applyManifest writes the spec and reconciles. Then it writes the labels and annotations of a ServiceScale that existed.
func (op *operation) applyManifest(ctx context.Context, wanted *workload.ServiceScale) error {
	if err := op.checkUsable(); err != nil {
		return err
	}
	op.probeHold(ctx)
	creates := op.serviceScale == nil
	var latestEdit *plan.Edit
	err := op.edit(ctx, func(opts plan.Options) (_ *plan.Edit, err error) {
		latestEdit, err = op.planManifest(ctx, wanted, opts)
		return latestEdit, err
	})
	switch {
	case creates && apierrors.IsAlreadyExists(err):
		// Someone else was quicker, or only the reply to the create was lost.
		return op.applyManifestToExisting(ctx, wanted)
	case err != nil:
		return err
	case latestEdit.IsWithheld():
		return nil
	case creates:
		op.warnOfOtherWriters(cmp.Or(op.serviceScale, latestEdit.After))
		return nil
	case op.opts.isDryRun():
		return nil
	}
	return op.updateMetadata(ctx, wanted)
}

func (op *operation) planManifest(ctx context.Context, wanted *workload.ServiceScale, opts plan.Options) (*plan.Edit, error) {
	autoscalers := slices.Concat(op.snap.Autoscalers(wanted.Ref), op.snap.Autoscalers(op.target))
	edit, err := plan.Manifest(op.view, op.serviceScale, wanted, autoscalers, opts)
	if err != nil {
		return nil, err
	}
	op.refuseExpiryWithoutController(ctx, edit, "expiresAt")
	return edit, nil
}

// applyManifestToExisting reads a ServiceScale that the snapshot did not have, and applies the manifest to it.
func (op *operation) applyManifestToExisting(ctx context.Context, wanted *workload.ServiceScale) error {
	existing, err := cluster.Get[*workload.ServiceScale](ctx, op.client, wanted.Ref)
	if err != nil {
		return err
	}
	op.serviceScale = existing.Object
	return op.applyManifest(ctx, wanted)
}

// updateMetadata gives the ServiceScale the manifest's labels and annotations, unless it has them all.
func (op *operation) updateMetadata(ctx context.Context, wanted *workload.ServiceScale) error {
	if containsAll(op.serviceScale.Labels, wanted.Labels) && containsAll(op.serviceScale.Annotations, wanted.Annotations) {
		return nil
	}
	patch := cluster.Patch{Labels: cluster.Values(wanted.Labels), Annotations: cluster.Values(wanted.Annotations)}
	return cluster.Retry(ctx, func() error {
		reply, err := op.readServiceScale(ctx)
		if err != nil {
			return err
		}
		_, err = cluster.Merge(ctx, op.client, reply.Object, patch, op.asIntentWriter("apply"))
		return err
	})
}

// containsAll reports whether stored has every key of wanted, with the same value.
func containsAll(stored, wanted map[string]string) bool {
	return maps.Equal(stored, labels.Merge(stored, wanted))
}
