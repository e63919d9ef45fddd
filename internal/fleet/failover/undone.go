package failover

import (
	"context"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// checkWritten reads the ServiceScales to see whether the run is being undone.
func (u *Run) checkWritten(ctx context.Context) {
	if len(u.written) == 0 || u.undone {
		return
	}
	err := u.healthProbe.try(ctx, func() error {
		now := u.healthProbe.newInventory()
		err := u.healthProbe.list(ctx, now, cluster.Query{Kind: workload.ServiceScaleKind, Namespace: u.Scope.Namespace})
		if err == nil {
			u.noteUndone(now)
		}
		return err
	})
	if err != nil && u.healthProbe.lost(ctx) == nil {
		u.Warn("cannot tell whether the intents are still as they were written: %v", err)
	}
}

// noteUndone fails the steps that someone has reversed, as a failback of a failover
// under way does. Going on would grow workloads into room that is no longer free.
func (u *Run) noteUndone(now *inventory.Inventory) {
	var undone []*Step
	u.written = slices.DeleteFunc(u.written, func(step *Step) bool {
		serviceScale := now.ServiceScale(step.ref)
		if serviceScale != nil && serviceScale.Generation <= step.Change.Generation || u.holdsIntent(serviceScale) == (step.verb == setIntent) {
			return false
		}
		if why, unread := now.Subset(step.ref).WhyUnread(workload.ServiceScaleKind); unread {
			step.Change.Warnings = merged(step.Change.Warnings, []string{"cannot tell whether its intent is still as it was written: " + why})
			return false
		}
		step.stop(apply.Failed, u.whyUndone(), nil)
		step.Change.Reason = plan.ReasonIntentNotInForce
		undone = append(undone, step)
		return true
	})
	if len(undone) > 0 {
		u.undone = true
		u.Warn("stopping, because %s on %s; %s keep what this run wrote, so run the failover or the failback again",
			u.whyUndone(), few(undone, func(step *Step) string { return qualifiedName(step.target()) }), text.Count(len(u.written), "other workload"))
	}
}

func (u *Run) whyUndone() string {
	if u.tiers == nil {
		return "someone set intent " + u.intent + " again during the run"
	}
	return "someone removed intent " + u.intent + " during the run"
}
