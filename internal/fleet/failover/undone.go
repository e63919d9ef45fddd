package failover

import (
	"context"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// checkForUndoing lists the ServiceScales, to see whether someone has reversed an edit of this run.
func (r *Run) checkForUndoing(ctx context.Context) {
	if len(r.written) == 0 || r.isUndone {
		return
	}
	query := cluster.Query{Kind: workload.ServiceScaleKind, Namespace: r.Scope.Namespace}
	var current *inventory.Inventory
	err := r.probe.Try(ctx, func() error {
		current = newInventory(r.Batch.Cluster)
		return listAll(ctx, r.Batch.Cluster, current, query)
	})
	if err == nil {
		r.failUndoneSteps(current)
		return
	}
	// The loss of the cluster is reported once, when the run ends.
	if r.probe.StopReason(ctx) == nil {
		r.Batch.Warn("cannot tell whether the intents are still as they were written: %v", err)
	}
}

// failUndoneSteps fails the steps whose edit someone has reversed, as a failback does to a failover
// under way, and then stops the run. Going on would grow workloads into room that is no longer free.
func (r *Run) failUndoneSteps(current *inventory.Inventory) {
	var standing, undone []*Step
	for _, step := range r.written {
		if r.editStands(step, current.ServiceScale(step.ref)) {
			standing = append(standing, step)
			continue
		}
		if why, isUnread := current.Subset(step.ref).WhyUnread(workload.ServiceScaleKind); isUnread {
			step.Change.Warn("cannot tell whether its intent is still as it was written: " + why)
			standing = append(standing, step)
			continue
		}
		step.stop(apply.Failed, r.whyUndone(), nil)
		step.Change.Reason = plan.ReasonIntentNotInForce
		undone = append(undone, step)
	}
	r.written = standing
	if len(undone) == 0 {
		return
	}
	r.isUndone = true
	r.Batch.Warn("stopped, because %s on %s. What this run wrote stays on %s. Run the failover or the failback again",
		r.whyUndone(), fewNames(undone), text.Count(len(standing), "other workload"))
}

// editStands reports whether a ServiceScale still has the intent that a step set, or still
// lacks the intent that it removed. serviceScale is nil if the workload has none any more.
func (r *Run) editStands(step *Step, serviceScale *workload.ServiceScale) bool {
	if serviceScale != nil && serviceScale.Generation <= step.Change.Generation {
		// Nobody has edited it since, or the list is from before the step's edit.
		return true
	}
	if step.verb == setIntent {
		return r.holdsIntent(serviceScale)
	}
	return !r.holdsIntent(serviceScale)
}

func (r *Run) whyUndone() string {
	if r.isFailback() {
		return "someone set intent " + r.intentName + " again during the run"
	}
	return "someone removed intent " + r.intentName + " during the run"
}
