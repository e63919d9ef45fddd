package apply

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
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
		return fmt.Errorf("ServiceScale %s targets it too and would take over; delete that first with: %s",
			scales[1].Name, op.seen.Origin().Command(op.target.Namespace, "delete", scales[1].String()))
	}
	_, autoscaled := op.scale.Spec.Intents[v1alpha1.IntentAutoscaler]
	if why, unread := op.seen.WhyUnread(workload.HPAKind); unread && autoscaled {
		return fmt.Errorf("its HPA could not be pointed back, because HPAs could not be read: %s", why)
	}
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
		return op.client.Delete(ctx, &reply.Object.Meta, op.write(""))
	})
	if apierrors.IsNotFound(err) || errors.Is(err, ErrNotAdopted) {
		return nil
	}
	return err
}

func (op *operation) warnOfTemporaryIntents() {
	r := intent.Resolve(op.scale.Spec, op.seen.Now())
	var temporary []string
	for _, step := range r.Steps {
		lasting := step.Name == v1alpha1.IntentAutoscaler || step.Name == r.Baseline && step.Priority <= 0
		if step.Result != nil && (!lasting || step.ExpiresAt != nil) {
			temporary = append(temporary, fmt.Sprintf("%s (%s)", step.Name, intent.Describe(step.Intent)))
		}
	}
	if len(temporary) > 0 {
		op.change.Warnings = append(op.change.Warnings,
			"its present size comes partly from "+text.Few(temporary)+", and nothing will return it to its steady size")
	}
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
		_, err = cluster.Merge(ctx, op.client, fresh.Object, patch, op.write(v1alpha1.FieldManager))
		return err
	})
	if apierrors.IsNotFound(err) || errors.Is(err, cluster.ErrNotServed) {
		return nil
	}
	return err
}
