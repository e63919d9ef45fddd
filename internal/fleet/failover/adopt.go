package failover

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// adopt creates the ServiceScales that steps lack. It comes before all
// other writes, so that one new snapshot can serve every step.
func (r *Run) adopt(ctx context.Context) {
	steps := r.stepsWhere(func(step *Step) bool { return step.toAdopt != nil })
	r.runSteps(ctx, adopting, steps, func(step *Step) apply.Change { return r.adoptStep(ctx, step) })
	for _, step := range steps {
		// The workload then has no ServiceScale for a later phase to edit.
		if step.Change.Err != nil || r.isDryRun() {
			step.verb = leaveAlone
		}
	}
	if len(steps) == 0 || r.isDryRun() {
		return
	}
	if err := r.reload(ctx); err != nil {
		failUnattempted(steps, fmt.Errorf("it was adopted, but could not be read back; run the command again: %w", err))
	}
}

// adoptStep adopts a step's workload. It returns the adoption's change if that
// failed, and otherwise the step's dry run with the adoption's warnings added.
func (r *Run) adoptStep(ctx context.Context, step *Step) apply.Change {
	opts := apply.AdoptOptions{DryRun: r.options.DryRun}
	opts.Internal.NoWait = true
	adoption := apply.Adopt(ctx, r.Batch.Cluster, r.snap, step.ref, opts)
	if adoption.Err != nil {
		return adoption
	}
	planned := step.Change
	if r.options.DryRun == apply.DryRunServer {
		planned = r.checkAdoptedStepOnServer(ctx, step)
	}
	planned.Warn(adoption.Warnings...)
	return planned
}

// checkAdoptedStepOnServer sends a step's intent and count as a server dry run. A dry run of
// an adoption leaves no ServiceScale to edit, so both intents are sent in one create.
func (r *Run) checkAdoptedStepOnServer(ctx context.Context, step *Step) apply.Change {
	manifest := &v1alpha1.ServiceScale{
		ObjectMeta: metav1.ObjectMeta{Namespace: step.toAdopt.Namespace, Name: step.toAdopt.Name},
		Spec:       intent.Set(r.intentName, step.intent).Apply(step.toAdopt.Spec),
	}
	return apply.Manifest(ctx, r.Batch.Cluster, r.snap, manifest, r.options)
}
