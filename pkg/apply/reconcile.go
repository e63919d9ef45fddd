package apply

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Reconcile brings a workload to the count that its intents give, repairs any
// drift that this leaves, and writes the ServiceScale's status. ref names the
// workload or a ServiceScale. When all is as it should be, it writes nothing.
func Reconcile(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, opts Options) Change {
	opts.Defer = false
	op := begin(c, snap, ref, opts)
	if err := op.checkAdopted(); err != nil {
		return op.end(err)
	}
	op.probeHoldIfNeeded(ctx)
	isFromFile := op.serviceScale.UID == "" || !op.view.Origin().Live
	if isFromFile {
		// The ServiceScale is a proposal, and this call is its review.
		op.warnOfOtherWriters(op.serviceScale)
	}

	var err error
	switch opts.DryRun {
	case DryRunClient:
		plan.New(op.view, op.serviceScale, opts.forPlan()).FillPreview(&op.change.Result)
	case DryRunServer:
		err = op.newReconciler(mode{}).dryRunOnServer(ctx)
	default:
		_, err = op.newReconciler(mode{}).run(ctx)
	}
	if denied, ok := errors.AsType[deniedError](err); ok {
		err = fmt.Errorf("you may not reconcile it; leave that to the controller: %w", denied.error)
	}
	return op.end(err)
}

// reconciler is one reconcile. It has five phases:
//
//  1. Read the target, then the ServiceScale, and decide (decide.go).
//  2. Write the autoscaler's bounds and the count (write.go, bounds.go).
//  3. Observe: wait for the target's controller to act on the write (observe.go).
//  4. Repair the drift that a resize left (observe.go).
//  5. Report the status (status.go).
//
// Phases 3 and 4 read again, and each new read may lead to a new write.
// Its mode says which parts are left out.
type reconciler struct {
	*operation
	mode mode
	// nextSource is the source of the next decision.
	nextSource source
	writes     writeHistory
	// steadyEdits counts the generations that this reconcile has made by storing the owners' count as steady.
	steadyEdits int64
	// observeDeadline is when the wait for the last write ends, however often a conflict
	// restarts the phases. It is zero until that wait begins.
	observeDeadline time.Time
	// progress is what the status was given.
	progress plan.Progress
}

func (op *operation) newReconciler(m mode) *reconciler {
	m.noWait = op.opts.Internal.NoWait
	return &reconciler{operation: op, mode: m, nextSource: m.firstSource(op.view, op.target)}
}

// run reconciles, gives the change its outcome, and returns the last plan.
// After a conflict it starts again from the read.
func (r *reconciler) run(ctx context.Context) (*plan.Plan, error) {
	r.probeHoldIfNeeded(ctx)
	var last *decision
	err := cluster.Retry(ctx, func() (err error) {
		last, err = r.runPhases(ctx)
		if apierrors.IsConflict(err) {
			r.change.Internal.StaleReads++
		}
		return err
	})
	if rejection, ok := errors.AsType[*rejectedError](err); ok {
		r.reportRejection(ctx, rejection)
	}
	if err != nil {
		return nil, err
	}
	r.fillOutcome(last.Plan)
	r.noteRepair()
	return last.Plan, nil
}

func (r *reconciler) runPhases(ctx context.Context) (*decision, error) {
	d, err := r.readAndWrite(ctx)
	if err != nil {
		return nil, err
	}
	if r.leavesStatusForLater(d) {
		return d, nil
	}
	d, err = r.observe(ctx, d)
	if err != nil {
		return nil, err
	}
	d, err = r.repair(ctx, d)
	if err != nil {
		return nil, err
	}
	return d, r.reportStatus(ctx, d.Plan)
}

// readAndWrite makes a decision, and carries it out if it has anything to write.
func (r *reconciler) readAndWrite(ctx context.Context) (*decision, error) {
	d, err := r.prepareDecision(ctx)
	if err != nil {
		return nil, err
	}
	switch {
	case needsUnreadAutoscalers(d.Plan):
		if err := checkAutoscalerList(d.Plan); err != nil {
			return nil, err
		}
		return nil, deniedError{errors.New(d.Unread.Resource + " could not be read, and it is autoscaled")}
	case r.writes.isNewerThan(d.Plan):
		// The view is from before this reconcile's own write, so it is no ground for a write or a verdict.
		r.change.Internal.StaleReads++
		d.Blocker = nil
		d.AtRest = false
	case r.mode.keepSize && d.Resizes():
		return nil, errSizeMoved
	case d.Writes():
		if err := r.write(ctx, d.Plan); err != nil {
			return nil, err
		}
		d.wasWritten = true
	}
	return d, nil
}

// leavesStatusForLater reports whether a noWait reconcile may end right after its write.
// It may if the next reconcile can tell that a resize has yet to be checked for drift.
func (r *reconciler) leavesStatusForLater(d *decision) bool {
	if !r.mode.noWait || !d.wasWritten {
		return false
	}
	if d.BoundsPlan != nil {
		// The autoscaler's annotation records the resize, and only a later read may finish that record.
		return d.Blocker == nil
	}
	if !d.Resizes() {
		return true
	}
	// A resize is normally recorded in the status at once. Otherwise another writer who
	// also erases the annotations would go unnoticed. Only an edit, whose caller has more
	// workloads to write, skips that. Even an edit does not if the status already has
	// this count, since the status would then hide the resize and might say Succeeded.
	statusLags := !ptr.Equal(d.ServiceScale.Status.DesiredReplicas, new(d.Count()))
	return r.mode.ownEdit != nil && statusLags
}

// fillOutcome makes the change Skipped or Failed if the last plan has a blocker, or Scaled if the count has changed.
// Otherwise the change keeps its outcome.
func (r *reconciler) fillOutcome(last *plan.Plan) {
	change := &r.change
	countsDiffer := change.From != nil && !ptr.Equal(change.From, change.To)
	wroteResize := r.writes.mayHaveResized && r.writes.last != nil
	switch {
	case last.Blocker != nil:
		last.FillBlocker(&change.Result)
	case countsDiffer || wroteResize:
		change.Outcome = Scaled
	}
}

// noteRepair notes the repair that followed the resize. If drift stays, the change is Skipped.
func (op *operation) noteRepair() {
	repair := op.change.Repair
	if repair == nil || len(repair.Patches) == 0 {
		return
	}
	if repair.Outcome == heal.Healed {
		op.change.Note("the resize left drift, so it " + repair.Message)
		return
	}
	op.change.Outcome = Skipped
	op.change.Fix = repair.Fix
	op.change.Note("it was scaled, but the drift that this left stays: " + repair.Message)
}
