package apply

import (
	"context"
	"errors"
	"fmt"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// ReleaseOptions qualify a release.
type ReleaseOptions struct {
	DryRun DryRun
}

// Release takes a workload out from under its ServiceScale and leaves its size
// as it is. Run again, it finishes a release that was cut short.
func Release(ctx context.Context, c *snapshot.Cluster, seen *snapshot.Snapshot, ref snapshot.Ref, opts ReleaseOptions) Change {
	op := begin(c, seen, workload.Ref(ref), Options{DryRun: opts.DryRun})
	return op.end(op.release(ctx))
}

func (op *operation) release(ctx context.Context) error {
	if err := op.checkUsable(); err != nil && !op.seen.Lacks(workload.ServiceScaleKind) {
		return err
	}
	w := op.seen.Workload(op.target)
	if op.scale == nil && (w == nil || w.Stamp() == workload.Stamp{}) {
		op.change.say("it has no ServiceScale")
		return nil
	}
	if op.scale != nil {
		if err := op.removeScale(ctx); err != nil {
			return err
		}
	}
	if op.opts.DryRun != DryRunNone {
		op.change.Outcome = Planned
	}
	if op.opts.DryRun != DryRunClient {
		if err := op.removeStamp(ctx); err != nil {
			return fmt.Errorf("cannot remove its annotations; run the command again to finish: %w", err)
		}
	}
	op.change.say(op.tense("released", "it would be released") + " at its present size")
	return nil
}

func (op *operation) removeScale(ctx context.Context) error {
	if scales := op.seen.ServiceScales(op.target); len(scales) > 1 {
		return fmt.Errorf("ServiceScale %s targets it too and would take over; delete that first, after a look at its intents: %s",
			scales[1].Name, op.seen.Origin().Command(op.target.Namespace, "get", scales[1].String(), "-o", "yaml"))
	}
	_, autoscaled := op.scale.Spec.Intents[v1alpha1.IntentAutoscaler]
	if why, unread := op.seen.WhyUnread(workload.HPAKind); unread && autoscaled {
		return fmt.Errorf("its HPA could not be pointed back, because HPAs could not be read: %s", why)
	}
	op.change.Intents = inspect.Workload((*snapshot.Snapshot)(op.seen), snapshot.Ref(op.target)).Intents
	op.warnOfTemporaryIntents()
	for _, hpa := range op.seen.Autoscalers(op.scale.Ref) {
		if err := op.point(ctx, hpa, op.target, op.change.Target.APIVersion); err != nil {
			return err
		}
	}
	if op.opts.DryRun == DryRunClient {
		return nil
	}
	err := cluster.Retry(ctx, func() error {
		reply, err := op.readScale(ctx)
		if err != nil {
			return err
		}
		if !sameButForAutoscaler(op.scale.Spec, reply.Object.Spec) {
			return errors.New("its intents have changed since they were read, so nothing was deleted; run the command again")
		}
		return op.client.Delete(ctx, &reply.Object.Meta, op.write(""))
	})
	if apierrors.IsNotFound(err) || errors.Is(err, ErrNotAdopted) {
		return nil
	}
	return err
}

func sameButForAutoscaler(a, b v1alpha1.ServiceScaleSpec) bool {
	without := cluster.SpecEdit{Unset: []string{v1alpha1.IntentAutoscaler}}
	return maps.EqualFunc(edited(a, without).Intents, edited(b, without).Intents, intent.Equal)
}

// warnOfTemporaryIntents gives the way back, of which the ServiceScale is the only record.
func (op *operation) warnOfTemporaryIntents() {
	now := op.seen.Now()
	var all, temporary []string
	inForce := false
	for _, step := range op.scale.Resolve(now).Steps {
		all = append(all, fmt.Sprintf("%s (%s)", step.Name, intent.Describe(step.Intent)))
		lasting := step.Name == v1alpha1.IntentAutoscaler || step.Name == v1alpha1.IntentSteady || step.Replicas != nil && step.Priority <= 0
		if !lasting || step.ExpiresAt != nil {
			temporary, inForce = append(temporary, step.Name), inForce || step.Result != nil
		}
	}
	if !inForce {
		return
	}
	warning := "releasing deletes the intents " + text.List(all) + ", and nothing will return it to its steady size"
	w, steady := op.seen.Workload(op.target), intent.Resolve(edited(op.scale.Spec, cluster.SpecEdit{Unset: temporary}), now)
	if w != nil && steady.Err == nil && steady.Count != w.Replicas {
		restore := []string{"scale", w.Arg(), fmt.Sprint("--current-replicas=", w.Replicas), fmt.Sprint("--replicas=", steady.Count)}
		if w.DeletesClaims && steady.Count < w.Replicas {
			warning, restore = warning+"; "+dataLoss(w.Replicas, steady.Count), append(restore, "--dry-run=server")
		}
		warning += fmt.Sprintf("; to restore the size of %d, run: %s", steady.Count, op.seen.Origin().Command(w.Namespace, restore...))
	}
	op.change.warn(warning)
}

// removeStamp comes after the deletion. It changes the resourceVersion, and so
// stops a reconciler that read the ServiceScale just before.
func (op *operation) removeStamp(ctx context.Context) error {
	err := cluster.Retry(ctx, func() error {
		fresh, err := cluster.Get[*workload.Workload](ctx, op.client, op.target)
		if err != nil {
			return err
		}
		op.change.From, op.change.To = new(fresh.Object.Replicas), new(fresh.Object.Replicas)
		if fresh.Object.Stamp() == (workload.Stamp{}) {
			return nil
		}
		patch := cluster.Patch{Annotations: map[string]*string{v1alpha1.GenerationAnnotation: nil, v1alpha1.ReplicasAnnotation: nil}}
		stored, err := cluster.Merge(ctx, op.client, fresh.Object, patch, op.write(v1alpha1.FieldManager))
		if err == nil && stored.Object.Replicas != fresh.Object.Replicas {
			op.change.To = new(stored.Object.Replicas)
			return fmt.Errorf("admission changed its count from %d to %d", fresh.Object.Replicas, stored.Object.Replicas)
		}
		return err
	})
	if apierrors.IsNotFound(err) || errors.Is(err, cluster.ErrNotServed) {
		return nil
	}
	return err
}
