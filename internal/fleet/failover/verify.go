package failover

import (
	"context"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// stallTimeout is how long the workloads' controllers may act on no further count before
// they are no longer waited for. It is spent once, not for each workload.
const stallTimeout = 5 * time.Second

// verify is the second pass, once every target is written. It waits for the workloads' controllers,
// and reconciles each workload again, which repairs drift and writes statuses and Events.
// It reports whether it has also checked that nobody has reversed the run's edits.
func (r *Run) verify(ctx context.Context) (hasCheckedForUndoing bool) {
	steps := r.stepsWhere(needsVerifying)
	if len(steps) == 0 {
		return false
	}
	unsettled, err := r.waitForControllers(ctx, steps)
	if err != nil {
		if r.probe.StopReason(ctx) == nil {
			r.Batch.Warn("the counts are written, but were not checked for drift (%v). Check later with: %s", err, r.healCommand())
		}
		return false
	}
	r.failUndoneSteps(r.latest)
	steps = slices.DeleteFunc(steps, func(step *Step) bool { return !step.goesAhead() })

	opts := r.options
	opts.Internal.NoWait = true
	opts.Overwrite = false
	r.runSteps(ctx, verifying, steps, func(step *Step) apply.Change {
		reconciled := apply.Reconcile(ctx, r.Batch.Cluster, r.latest, step.ref, opts)
		return updatedBy(step.Change, reconciled)
	})
	if len(unsettled) > 0 {
		r.Batch.Warn("drift was not checked on %s (%s): their controllers have not acted yet. Check later with: %s",
			text.Count(len(unsettled), "workload"), fewNames(unsettled), r.healCommand())
	}
	return true
}

// needsVerifying reports whether a step went through and has no status of Succeeded yet.
func needsVerifying(step *Step) bool {
	wentThrough := step.Change.Outcome == apply.Scaled || step.Change.Outcome == apply.Unchanged
	return wentThrough && step.Change.WorkflowStatus != v1alpha1.WorkflowSucceeded
}

// healCommand returns the command line that checks the run's whole scope for drift.
func (r *Run) healCommand() string {
	if r.Scope.Namespace == "" {
		return r.snap.Origin().PluginCommandIn("", "heal", "-A")
	}
	return r.snap.Origin().PluginCommandIn(r.Scope.Namespace, "heal")
}

// waitForControllers reloads the snapshot until each workload's controller has acted on its count,
// the controllers stall, or the time is up. It returns the steps whose drift cannot be judged yet.
func (r *Run) waitForControllers(ctx context.Context, steps []*Step) (unsettled []*Step, err error) {
	defer r.recordTiming(settling, time.Now())
	unsettled = slices.Clone(steps)
	lastProgress := time.Now()
	_, err = cluster.Poll(ctx, r.SettleTimeout, func() (bool, error) {
		if err := r.reload(ctx); err != nil {
			return false, err
		}
		before := len(unsettled)
		unsettled = slices.DeleteFunc(unsettled, r.hasSettled)
		if len(unsettled) < before {
			lastProgress = time.Now()
		}
		r.Progress(settling, len(steps)-len(unsettled), len(steps))
		return len(unsettled) == 0 || time.Since(lastProgress) > stallTimeout, nil
	})
	return unsettled, err
}

// hasSettled reports whether the latest snapshot is recent enough to judge the drift of a step's workload.
func (r *Run) hasSettled(step *Step) bool {
	w := r.latest.Workload(step.target())
	if w == nil || !workload.MayDrift(w.Ref) {
		return true
	}
	return w.Observed && !drift.Diagnose(r.latest, w).IsSettling()
}

// updatedBy returns a step's change brought up to date with a later reconcile.
// It keeps the first change's record of what was written, which --wait verifies.
func updatedBy(change, later apply.Change) apply.Change {
	if later.Outcome != apply.Unchanged {
		change.Outcome = later.Outcome
		change.Err = later.Err
		change.Fix = later.Fix
	}
	hasReadServiceScale := later.Generation != 0
	if hasReadServiceScale {
		change.To = later.To
		change.Intents = later.Intents
		change.Generation = later.Generation
		change.WorkflowStatus = later.WorkflowStatus
		change.Reason = later.Reason
	}
	if later.Repair != nil {
		change.Repair = later.Repair
	}
	for _, note := range later.Notes {
		change.Note(note)
	}
	change.Warn(later.Warnings...)
	change.Message = change.Summary()
	return change
}
