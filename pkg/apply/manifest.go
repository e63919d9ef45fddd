package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Manifest creates or updates a ServiceScale and reconciles. It removes nothing
// that the manifest leaves out, and writes the autoscaler intent only if there is
// none. The snapshot must cover the manifest's namespace.
func Manifest(ctx context.Context, c *snapshot.Cluster, seen *snapshot.Snapshot, manifest *v1alpha1.ServiceScale, opts Options) Change {
	wanted := unstored(manifest)
	op := begin(c, seen, wanted.Target(), opts)
	op.change.Target = manifest.Spec.TargetRef
	op.scale, _ = (*inventory.Inventory)(seen).Get(wanted.Ref).(*workload.ServiceScale)
	op.change.claim.seeds = true
	err := op.checkUsable()
	for _, name := range slices.Sorted(maps.Keys(wanted.Spec.Intents)) {
		err = cmp.Or(err, checkExpiry(name, wanted.Spec.Intents[name]))
	}
	if err != nil {
		return op.end(err)
	}
	op.raiseSeed(wanted, (*inventory.Inventory)(seen).Autoscalers(wanted.Ref))
	if op.scale == nil {
		err := op.create(ctx, wanted)
		if !apierrors.IsAlreadyExists(err) {
			return op.end(err)
		}
		// Someone else was quicker, or only the reply to the create was lost.
		reply, err := cluster.Get[*workload.ServiceScale](ctx, op.client, wanted.Ref)
		if err != nil {
			return op.end(err)
		}
		if op.scale = reply.Object; op.scale.UnknownField != "" {
			return op.end(op.scale.CheckUnderstood())
		}
	}
	return op.end(op.update(ctx, wanted))
}

func unstored(manifest *v1alpha1.ServiceScale) *workload.ServiceScale {
	annotations := maps.Clone(manifest.Annotations)
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	return &workload.ServiceScale{
		Meta:        workload.Meta{Ref: workload.ServiceScaleKind.Ref(manifest.Namespace, manifest.Name), Labels: manifest.Labels},
		Annotations: annotations,
		Spec:        manifest.Spec,
	}
}

// raiseSeed keeps a new autoscaler intent from starting below the autoscaler's minimum.
func (op *operation) raiseSeed(wanted *workload.ServiceScale, autoscalers []*workload.Autoscaler) {
	seed, seeds := wanted.Spec.Intents[v1alpha1.IntentAutoscaler]
	if !seeds || seed.Replicas == nil || op.scale != nil && op.scale.Spec.Intents[v1alpha1.IntentAutoscaler].Replicas != nil {
		return
	}
	for _, a := range append(autoscalers, op.seen.Autoscalers(op.target)...) {
		if *seed.Replicas < a.Min {
			op.change.warn(fmt.Sprintf("intent autoscaler starts at %d, the minimum of %s, and not at %d", a.Min, a.Title(), *seed.Replicas))
			seed.Replicas = new(a.Min)
			wanted.Spec = edited(wanted.Spec, cluster.SpecEdit{Set: map[string]v1alpha1.Intent{v1alpha1.IntentAutoscaler: seed}})
		}
	}
}

// writerOf names the writer of several intents. They go in one patch, and so
// under one field manager, because a controller would act on half of them.
func writerOf(intents map[string]v1alpha1.Intent) string {
	if names := slices.Collect(maps.Keys(intents)); len(names) == 1 {
		return names[0]
	}
	return "apply"
}

func (op *operation) create(ctx context.Context, wanted *workload.ServiceScale) error {
	if acting := op.seen.ServiceScale(op.target); acting != nil {
		return fmt.Errorf("ServiceScale %s already acts on it, so %s would do nothing; use that name in the manifest", acting.Name, wanted.Name)
	}
	if why := whyUnscalable(op.seen, op.target); why != "" {
		return errors.New(why)
	}
	if ok, err := op.checkProposal(wanted); !ok {
		return err
	}
	reply, err := op.store(ctx, wanted)
	if err != nil {
		return err
	}
	op.change.claim.set = wanted.Spec.Intents
	op.warnOfRivals(reply.Object)
	if err := op.reconcileAfter(ctx, reply); err != nil {
		return err
	}
	op.noteEffects(wanted.Spec.Intents)
	return nil
}

// store creates a ServiceScale.
func (op *operation) store(ctx context.Context, wanted *workload.ServiceScale) (cluster.ScaleReply, error) {
	reply := cluster.ScaleReply{Object: wanted, Time: op.seen.Now()}
	if op.opts.DryRun == DryRunClient {
		return reply, nil
	}
	object := &v1alpha1.ServiceScale{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: wanted.Namespace, Name: wanted.Name, Labels: wanted.Labels, Annotations: wanted.Annotations},
		Spec:       wanted.Spec,
	}
	err := cluster.Retry(ctx, func() (err error) {
		reply, err = op.client.CreateServiceScale(ctx, object, op.write(op.intentManager(writerOf(wanted.Spec.Intents))))
		return err
	})
	if err != nil {
		return reply, fmt.Errorf("cannot create %s: %w", wanted.Ref, err)
	}
	return reply, checkStored(reply.Object, cluster.SpecEdit{Set: wanted.Spec.Intents, MinReplicas: wanted.Spec.MinReplicas, MaxReplicas: wanted.Spec.MaxReplicas})
}

// warnOfRivals passes on the findings about whatever will undo a new ServiceScale's writes.
func (op *operation) warnOfRivals(scale *workload.ServiceScale) {
	op.seen.Put(scale)
	op.warnOfNeighbours()
	if w := op.seen.Workload(op.target); w != nil && w.DeletesClaims {
		op.change.warn("shrinking it deletes volume claims; commands need --allow-data-loss for that, but the controller does not when it acts on an expiry, an autoscaler or an edited intent")
	}
	for _, f := range inspect.Workload((*snapshot.Snapshot)(op.seen), snapshot.Ref(op.target)).Findings {
		if f.Code == inspect.CodeManifestFightsServiceScale || f.Code == inspect.CodeMultipleAutoscalers {
			op.change.warn(f.Message + ". Next: " + f.Fix)
		}
	}
}

func (op *operation) update(ctx context.Context, wanted *workload.ServiceScale) error {
	if op.scale.Target() != op.target {
		return fmt.Errorf("ServiceScale %s targets %s, which cannot be changed to %s; correct the manifest, or give it another name",
			wanted.Name, workload.DescribeTarget(op.scale.Spec.TargetRef), workload.DescribeTarget(wanted.Spec.TargetRef))
	}
	merged := intent.Merge(op.scale.Spec, wanted.Spec)
	edit := cluster.SpecEdit{Set: map[string]v1alpha1.Intent{}, MinReplicas: wanted.Spec.MinReplicas, MaxReplicas: wanted.Spec.MaxReplicas}
	if wanted.Spec.Suspend {
		edit.Suspend = new(true)
	}
	changed := map[string]v1alpha1.Intent{}
	for name, in := range wanted.Spec.Intents {
		stored, exists := op.scale.Spec.Intents[name]
		if exists && name == v1alpha1.IntentAutoscaler {
			continue
		}
		// Unchanged ones are sent too, in case the snapshot is stale.
		if edit.Set[name] = merged.Intents[name]; !intent.Equal(stored, in) {
			changed[name] = in
		}
	}
	if err := op.edit(ctx, edit, writerOf(changed)); err != nil || op.change.claim.set == nil {
		return err
	}
	op.noteEffects(changed)
	return op.updateMetadata(ctx, wanted)
}

func (op *operation) updateMetadata(ctx context.Context, wanted *workload.ServiceScale) error {
	contains := func(all, some map[string]string) bool {
		for key, value := range some {
			if stored, ok := all[key]; !ok || stored != value {
				return false
			}
		}
		return true
	}
	if op.opts.DryRun != DryRunNone || contains(op.scale.Labels, wanted.Labels) && contains(op.scale.Annotations, wanted.Annotations) {
		return nil
	}
	return cluster.Retry(ctx, func() error {
		reply, err := op.readScale(ctx)
		if err != nil {
			return err
		}
		patch := cluster.Patch{Labels: cluster.Values(wanted.Labels), Annotations: cluster.Values(wanted.Annotations)}
		_, err = cluster.Merge(ctx, op.client, reply.Object, patch, op.write(op.intentManager("apply")))
		return err
	})
}
