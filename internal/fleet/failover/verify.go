package failover

import (
	"context"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// stall is how long the workloads' controllers may take up no new count before
// they are no longer waited for. It is spent once, not for each workload.
const stall = 5 * time.Second

// verify is the second pass, once every target is written: it repairs the drift
// that resizing left, and writes statuses and Events. It reports whether it has
// checked that the intents are still as they were written.
func (u *Run) verify(ctx context.Context) (checked bool) {
	steps := u.where(func(step *Step) bool {
		c := &step.Change
		return (c.Outcome == apply.Scaled || c.Outcome == apply.Unchanged) && c.WorkflowStatus != v1alpha1.WorkflowSucceeded
	})
	if len(steps) == 0 {
		return false
	}
	later := u.inv.Origin().PluginCommandIn(u.Scope.Namespace, "heal")
	if u.Scope.Namespace == "" {
		later = u.inv.Origin().PluginCommandIn("", "heal", "-A")
	}
	unsettled, err := u.awaitControllers(ctx, steps)
	if err != nil {
		if u.healthProbe.lost(ctx) == nil {
			u.Warn("the counts are written, but were not checked for drift (%v); check later with: %s", err, later)
		}
		return false
	}
	u.noteUndone(u.latest)
	steps = slices.DeleteFunc(steps, func(step *Step) bool { return !step.goesAhead() })
	opts := u.options
	opts.NoWait, opts.Overwrite = true, false
	u.each(ctx, Verifying, steps, func(step *Step) apply.Change {
		return followedBy(step.Change, u.do(ctx, &Step{ref: step.ref, verb: reconcile}, opts))
	})
	if len(unsettled) > 0 {
		u.Warn("their controllers have not acted on %s yet (%s), so drift was not checked; check later with: %s",
			text.Count(len(unsettled), "workload"), few(unsettled, func(step *Step) string { return qualifiedName(step.target()) }), later)
	}
	return true
}

// awaitControllers returns the steps whose drift cannot be judged yet.
func (u *Run) awaitControllers(ctx context.Context, steps []*Step) (unsettled []*Step, err error) {
	defer u.record(Settling, time.Now())
	unsettled = slices.Clone(steps)
	lastProgress := time.Now()
	_, err = cluster.Poll(ctx, u.Timeout, func() (bool, error) {
		if err := u.reload(ctx); err != nil {
			return false, err
		}
		before := len(unsettled)
		if unsettled = slices.DeleteFunc(unsettled, u.hasSettled); len(unsettled) < before {
			lastProgress = time.Now()
		}
		u.Progress(Settling, len(steps)-len(unsettled), len(steps))
		return len(unsettled) == 0 || time.Since(lastProgress) > stall, nil
	})
	return unsettled, err
}

func (u *Run) hasSettled(step *Step) bool {
	w := u.latest.Workload(step.target())
	return w == nil || !workload.MayDrift(w.Ref) || w.Observed && !drift.Diagnose(u.latest, w).IsSettling()
}

// followedBy brings a change up to date with a later reconcile. The first one
// stays the record of what was written, which --wait verifies.
func followedBy(first, later apply.Change) apply.Change {
	if later.Outcome != apply.Unchanged {
		first.Outcome, first.Err, first.Fix = later.Outcome, later.Err, later.Fix
	}
	if later.Generation != 0 {
		first.To, first.Intents = later.To, later.Intents
		first.Generation, first.WorkflowStatus, first.Reason = later.Generation, later.WorkflowStatus, later.Reason
	}
	if later.Repair != nil {
		first.Repair = later.Repair
	}
	both := plan.Result{Err: first.Err}
	both.Note(first.Detail)
	both.Note(later.Detail)
	first.Message, first.Detail = both.Message(), both.Detail()
	first.Warnings = merged(first.Warnings, later.Warnings)
	return first
}
