package apply

import (
	"cmp"
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// WaitOptions say what to wait for.
type WaitOptions struct {
	// Timeout is how long to wait. With zero, Wait polls once.
	Timeout time.Duration
	// After is the caller's own change. Wait then also verifies that what it
	// wrote is still in force, and returns it brought up to date.
	After *Change
	// Intent names an intent that must stay as it is first read, and Active.
	Intent string
	// Reconcile, if set, keeps reconciling, so that no controller is needed.
	// Otherwise Wait only reads.
	Reconcile *Options
	// Progress is called with what is awaited, each time that changes.
	Progress func(awaited string)
}

// Wait returns when the workload has the count that its intents give and its pods
// are ready, or for a count of 0 when no pod is left, terminating ones included.
// WorkflowStatus is then Succeeded. Otherwise Outcome is Failed and Message says
// what blocks it, with an Err only if the answer could not be had.
func Wait(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, opts WaitOptions) Change {
	w := &waiter{
		operation:  begin(c, snap, ref, opts.reconcileOptions()),
		waitOpts:   opts,
		reconciles: opts.Reconcile != nil,
	}
	if opts.After != nil {
		w.continueFrom(opts.After)
	}
	return w.end(w.run(ctx))
}

// reconcileOptions returns the permissions that the reconciles of a wait have.
func (o *WaitOptions) reconcileOptions() Options {
	if o.Reconcile == nil {
		return Options{}
	}
	return Options{
		AllowDowntime: o.Reconcile.AllowDowntime,
		AllowDataLoss: o.Reconcile.AllowDataLoss,
		AllowReset:    o.Reconcile.AllowReset,
		// The caller's own change has used up Overwrite, perhaps minutes ago.
		Overwrite: o.Reconcile.Overwrite && o.After == nil,
	}
}

// waiter is one call of Wait.
type waiter struct {
	*operation
	waitOpts WaitOptions
	// reconciles is true if each poll is a reconcile. It turns false if the user may not reconcile.
	reconciles bool
	// latest is the progress at the latest poll.
	latest plan.Progress
	// latestPlan is the latest plan that a poll gave.
	latestPlan *plan.Plan
	// mayHaveController is set once a controller has been looked for, and not found absent.
	mayHaveController bool
	// outage is why the latest poll had no answer; nil if it had one.
	outage error
}

// continueFrom starts the wait's change as a copy of the caller's own, so that the wait brings it up to date.
func (w *waiter) continueFrom(after *Change) {
	w.change = *after
	w.change.Reason = ""
	w.change.Fix = ""
	if after.Outcome == Deferred {
		// The notes say that the change awaits the controller, which the wait will settle.
		w.change.Notes = nil
	}
	if stored := after.Internal.serviceScale; stored.UID != "" {
		// The snapshot may be from before the caller created the ServiceScale.
		w.serviceScale = &workload.ServiceScale{Meta: stored}
	}
}

// run polls until there is a verdict or the time is up. It fails only if the answer could not be had.
func (w *waiter) run(ctx context.Context) error {
	if w.client == nil {
		return errors.New("without a cluster, there is nothing to wait for")
	}
	if err := w.checkAdopted(); err != nil && !w.change.Internal.isDirect {
		return err
	}
	hasVerdict, err := cluster.Poll(ctx, w.waitOpts.Timeout, func() (bool, error) { return w.poll(ctx) })
	if err != nil {
		return err
	}
	if !hasVerdict {
		if w.outage != nil {
			return w.outage
		}
		if w.isAwaitingStop() {
			w.namePodsLeft(ctx)
		} else {
			w.addCauseOfUnreadyPods(ctx)
		}
	}
	w.change.Internal.isAwaitedStop = w.isAwaitingStop()
	if !hasVerdict {
		w.latest.Message = "timed out: " + w.latest.Message
	}
	w.fillVerdict()
	return nil
}

// addCauseOfUnreadyPods adds to the latest progress why pods are not ready, if
// the wait is for pods. Pods are read only here, once waiting has not helped.
func (w *waiter) addCauseOfUnreadyPods(ctx context.Context) {
	if w.latest.Reason != plan.ReasonPodsPending {
		return
	}
	if cause := details.ReadWhyShort(ctx, w.client, w.target); cause != "" {
		w.latest.Message += ". " + cause
		w.latest.Fix = w.client.Origin().PluginCommand("explain", w.target)
	}
}

// fillVerdict gives the change the outcome, status and message of the latest progress.
func (w *waiter) fillVerdict() {
	change := &w.change
	hasResized := w.waitOpts.After != nil && !ptr.Equal(change.From, change.To)
	switch {
	case w.latest.Workflow != v1alpha1.WorkflowSucceeded:
		change.Outcome = Failed
	case hasResized || change.Outcome == Scaled:
		change.Outcome = Scaled
	default:
		change.Outcome = Unchanged
	}
	change.WorkflowStatus = w.latest.Workflow
	change.Reason = w.latest.Reason
	change.Fix = w.latest.Fix
	change.Note(w.latest.Message)
}

// poll gets the progress once, tells the caller of any news, and reports whether there is a verdict.
// A server that is briefly away, as is common in an incident, does not end the wait.
func (w *waiter) poll(ctx context.Context) (hasVerdict bool, err error) {
	w.outage = nil
	progress, err := w.pollProgress(ctx)
	switch {
	case isServiceScaleGone(err):
		progress = plan.Failed("ServiceScaleGone", "ServiceScale "+w.serviceScale.Name+" was deleted or replaced")
	case isTemporary(err):
		w.outage = err
		progress = plan.Progressing("Unreachable", err.Error())
	case err != nil:
		return false, err
	}
	if w.waitOpts.Progress != nil && progress.Message != w.latest.Message {
		w.waitOpts.Progress(progress.Message)
	}
	w.latest = progress
	return progress.Workflow != v1alpha1.WorkflowProgressing, nil
}

func isServiceScaleGone(err error) bool {
	return errors.Is(err, ErrNotAdopted) || errors.Is(err, cluster.ErrReplaced) || errors.Is(err, cluster.ErrNotServed)
}

// isTemporary reports whether a later poll may succeed after this error.
func isTemporary(err error) bool {
	_, isUnreachable := errors.AsType[*cluster.UnreachableError](err)
	return isUnreachable || cluster.IsTransient(err) || apierrors.IsConflict(err)
}

// pollProgress polls the cluster once, updates the change, and returns the progress.
// The progress is Failed if someone has undone the caller's edit, or an expected intent is not Active.
func (w *waiter) pollProgress(ctx context.Context) (plan.Progress, error) {
	if w.change.Internal.isDirect {
		return w.pollAfterDirect(ctx)
	}
	p, progress, err := w.pollPlan(ctx)
	if err != nil {
		return plan.Progress{}, err
	}
	if p.ServiceScale.Generation < w.change.Generation {
		// A lagging API server has answered, so the plan must not update the change.
		return plan.Progressing(plan.ReasonNotObserved, "the server has not shown the latest intents yet"), nil
	}
	w.fillFromPlan(p, progress)
	if why := w.verifyIntents(p); why != "" {
		return plan.Failed(plan.ReasonIntentNotInForce, why), nil
	}
	w.latestPlan = p
	return progress, w.checkStopCanBeConfirmed(ctx, p, progress)
}

// pollPlan returns a new plan and its progress, from a reconcile if the wait reconciles, and otherwise from reads alone.
func (w *waiter) pollPlan(ctx context.Context) (*plan.Plan, plan.Progress, error) {
	if w.reconciles {
		return w.pollByReconciling(ctx)
	}
	return w.pollByReading(ctx)
}

// fillFromPlan gives the change the counts, intents and generation of a plan.
func (w *waiter) fillFromPlan(p *plan.Plan, progress plan.Progress) {
	p.FillResult(&w.change.Result)
	w.change.Generation = p.ServiceScale.Generation
	if progress.Reason == plan.ReasonWriteRefused && p.Target != nil {
		// Admission rejected or changed the plan's count, so To gives the count that the target really has.
		w.change.To = new(p.Target.Replicas)
	}
}

// verifyIntents says how a plan's intents differ from those that the wait expects, or returns "" if they do not.
// The wait expects the caller's own edit. The first call adds the intent that WaitOptions.Intent names.
func (w *waiter) verifyIntents(p *plan.Plan) string {
	expected := &w.change.Internal
	if w.waitOpts.Intent != "" {
		expected.expectIntentUnchanged(p, w.waitOpts.Intent)
	}
	return expected.whyNotInForce(p)
}

// pollByReading reads the ServiceScale and then the target, so that the target is at least as new.
// For a user who may not read the target, the progress is that of the stored status.
func (w *waiter) pollByReading(ctx context.Context) (*plan.Plan, plan.Progress, error) {
	reader := w.subOperation(w.opts)
	reply, err := reader.readServiceScale(ctx)
	if err != nil {
		return nil, plan.Progress{}, err
	}
	view, err := reader.readTarget(ctx)
	if apierrors.IsForbidden(err) {
		p := reader.planFrom(w.view, reply)
		return p, p.StoredProgress(), nil
	}
	if err != nil {
		return nil, plan.Progress{}, err
	}
	p := reader.planFrom(view, reply)
	if err := checkAutoscalerList(p); err != nil {
		return nil, plan.Progress{}, err
	}
	if err := w.listPodsOfStop(ctx, p, p.LiveProgress()); err != nil {
		return nil, plan.Progress{}, err
	}
	return p, p.LiveProgress(), nil
}

// pollByReconciling reconciles, and returns the last plan with the progress that the status was given.
// If the user may not reconcile, this and every later poll only reads.
func (w *waiter) pollByReconciling(ctx context.Context) (*plan.Plan, plan.Progress, error) {
	r := w.subOperation(w.opts).newReconciler(mode{ignoreSnapshot: true})
	last, err := r.run(ctx)
	if isDenied(err) {
		w.reconciles = false
		w.opts = Options{}
		return w.pollByReading(ctx)
	}
	if rejection, ok := errors.AsType[*rejectedError](err); ok {
		// A rejection is a verdict. If admission stored another count, the plan must show the target with that count.
		rejection.plan.Target = cmp.Or(rejection.stored, rejection.plan.Target)
		return rejection.plan, r.progress, nil
	}
	if err != nil {
		return nil, plan.Progress{}, err
	}

	w.mayNotListPods = r.mayNotListPods
	// The permission was for the first reconcile, not for a count that someone sets during the wait.
	w.opts.Overwrite = false
	repair := r.change.Repair
	if repair == nil {
		return last, r.progress, nil
	}
	w.change.Repair = repair
	if r.change.Outcome == Skipped && r.progress.Workflow == v1alpha1.WorkflowSucceeded {
		// The pods are ready, but the repair was withheld, and waiting will not remove the drift.
		withheld := plan.Failed(plan.ReasonDowntime, r.change.Summary())
		withheld.Fix = repair.Fix
		return last, withheld, nil
	}
	return last, r.progress, nil
}
