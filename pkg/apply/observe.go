package apply

import (
	"context"
	"fmt"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
)

// observeTimeout is how long a write waits to be observed by the target's controller.
const observeTimeout = 5 * time.Second

// observe reads until the view is good enough to check for drift and to report a status from.
// It is no error if the target's controller has not acted within observeTimeout.
func (r *reconciler) observe(ctx context.Context, d *decision) (*decision, error) {
	if r.needsLiveView(d) {
		live, err := r.readAndWrite(ctx)
		if err != nil {
			return nil, err
		}
		d = live
	}
	if r.mode.noWait || !r.awaitsController(d.Plan) {
		return d, nil
	}
	return r.waitForController(ctx)
}

// needsLiveView reports whether a decision from the snapshot must be made again
// from the cluster before a status is reported from it.
func (r *reconciler) needsLiveView(d *decision) bool {
	if !d.usesSnapshot() || d.wasWritten {
		return false
	}
	if r.mustCheckDrift(d.Plan) {
		// Until the target's controller has acted, the status can only say Resizing.
		return !r.isUnobserved(d.Plan)
	}
	if !r.mode.noWait || d.Progress().RestsOnPods() {
		return true
	}
	// A noWait caller follows the target and calls again, so the snapshot
	// will do until a new Succeeded or Failed is to be reported.
	stored := d.ServiceScale.Status
	workflow := d.Progress().Workflow
	isNews := workflow != stored.WorkflowStatus || stored.ObservedGeneration != d.ServiceScale.Generation
	return isNews && workflow != v1alpha1.WorkflowProgressing
}

// maxWaits is how many waits for the target's controller may follow one another. It allows one before the
// first write and one after each repeat of a write, so a write that is always reverted reaches maxRepeats.
const maxWaits = maxRepeats + 1

// waitForController reconciles again and again, until the target's controller has acted or the time is up.
func (r *reconciler) waitForController(ctx context.Context) (*decision, error) {
	return repeatWaitAfterLateWrite(func() (*decision, bool, error) { return r.reconcileUntilObserved(ctx) })
}

// repeatWaitAfterLateWrite calls wait, and calls it again if its time ran out just as the count was written.
// That write has had no wait, and may yet be reverted. It returns the last wait's decision.
//
// It stops after maxWaits. maxRepeats alone would not end it while the intents keep changing.
func repeatWaitAfterLateWrite(wait func() (latest *decision, hasActed bool, err error)) (*decision, error) {
	for waits := 1; ; waits++ {
		latest, hasActed, err := wait()
		if err != nil {
			return nil, err
		}
		endedWithWrite := !hasActed && latest.wasWritten
		if !endedWithWrite || waits == maxWaits {
			return latest, nil
		}
	}
}

// reconcileUntilObserved reads and writes until the target's controller has acted, or until observeDeadline.
// It returns the latest decision. A write on the way clears observeDeadline for the next call, but does not extend this one.
func (r *reconciler) reconcileUntilObserved(ctx context.Context) (latest *decision, hasActed bool, err error) {
	if r.observeDeadline.IsZero() {
		r.observeDeadline = time.Now().Add(observeTimeout)
	}
	reconcileOnce := func() (err error) {
		latest, err = r.readAndWrite(ctx)
		return err
	}
	hasActed, err = cluster.Poll(ctx, time.Until(r.observeDeadline), func() (bool, error) {
		if err := cluster.Retry(ctx, reconcileOnce); err != nil {
			return false, err
		}
		return !r.awaitsController(latest.Plan), nil
	})
	return latest, hasActed, err
}

// awaitsController reports whether the target's controller has yet to act on
// a write of this reconcile, or on an earlier resize that may have left drift.
func (r *reconciler) awaitsController(p *plan.Plan) bool {
	return r.isUnobserved(p) && (r.writes.last != nil || r.mustCheckDrift(p))
}

// mustCheckDrift reports whether a resize may have left drift. It may be this
// reconcile's own resize, or that of an earlier reconcile which was interrupted.
func (r *reconciler) mustCheckDrift(p *plan.Plan) bool {
	if r.mode.keepSize || !p.MayLeaveDrift() {
		return false
	}
	return r.writes.mayHaveResized || p.HasUnverifiedResize()
}

// isUnobserved reports whether the target's controller has yet to act on the latest write.
func (r *reconciler) isUnobserved(p *plan.Plan) bool {
	reason := p.Progress().Reason
	switch {
	case reason == plan.ReasonResizing:
		return true
	case reason == plan.ReasonNotObserved && (p.Target == nil || !p.Target.Observed):
		return true
	}
	return r.mustCheckDrift(p) && p.Diagnosis.IsSettling()
}

// repair heals the drift that a resize left, and returns a decision from after the repair.
// A reconcile repairs once. Only a repair that failed is tried again when the phases restart.
func (r *reconciler) repair(ctx context.Context, d *decision) (*decision, error) {
	if earlier := r.change.Repair; earlier != nil && earlier.Err == nil {
		return d, nil
	}
	r.change.Repair = nil
	needsRepair := r.mustCheckDrift(d.Plan) && !r.isUnobserved(d.Plan) && d.Diagnosis.NeedsRepair()
	if !needsRepair {
		return d, nil
	}

	if err := r.healDrift(ctx); err != nil {
		return nil, err
	}

	r.observeDeadline = time.Time{}
	d, err := r.readAndWrite(ctx)
	if err != nil {
		return nil, err
	}
	return r.observe(ctx, d)
}

// healDrift repairs the drift that a resize has left, and puts the repair in the change.
func (op *operation) healDrift(ctx context.Context) error {
	repair := heal.Apply(ctx, op.client, op.target, heal.Options{AllowDowntime: op.opts.AllowDowntime})
	op.change.Repair = &repair
	if repair.Err != nil {
		return fmt.Errorf("it was scaled, but the drift that this left could not be repaired: %w", repair.Err)
	}
	return nil
}

func (op *operation) warnOfUncheckedDrift() {
	const format = "the %s controller has not acted yet, so drift was not checked; check later with: %s"
	op.change.Warn(fmt.Sprintf(format, op.target.Kind, op.command("heal")))
}
