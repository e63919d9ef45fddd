package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// WaitOptions say what to wait for.
type WaitOptions struct {
	// Timeout is how long to wait. With zero, Wait looks once.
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
// are ready; WorkflowStatus is then Succeeded. Otherwise Outcome is Failed and
// Message says what blocks it, with an Err only if the answer could not be had.
func Wait(ctx context.Context, c *snapshot.Cluster, snap *snapshot.Snapshot, ref snapshot.Ref, opts WaitOptions) Change {
	w := &waiter{operation: begin(c, snap, ref, Options{}), WaitOptions: opts}
	if opts.After != nil {
		w.continueFrom(opts.After)
	}
	if c == nil {
		return w.end(errors.New("without a cluster, there is nothing to wait for"))
	}
	if err := w.checkAdopted(); err != nil {
		return w.end(err)
	}
	if given := opts.Reconcile; given != nil {
		// The caller's own change has used Overwrite, perhaps minutes ago.
		w.opts = Options{AllowDowntime: given.AllowDowntime, AllowDataLoss: given.AllowDataLoss, Overwrite: given.Overwrite && opts.After == nil}
	}
	done, err := cluster.Poll(ctx, opts.Timeout, func() (bool, error) { return w.check(ctx) })
	if err == nil && !done {
		err, w.last.Message = w.outage, "timed out: "+w.last.Message
		w.addCause(ctx)
	}
	if err != nil {
		return w.end(err)
	}
	r := &w.result
	switch {
	case w.last.Workflow != v1alpha1.WorkflowSucceeded:
		r.Outcome = plan.OutcomeFailed
	case opts.After != nil && !ptr.Equal(r.From, r.To):
		r.Outcome = plan.OutcomeScaled
	case r.Outcome != plan.OutcomeScaled:
		r.Outcome = plan.OutcomeUnchanged
	}
	w.change.WorkflowStatus, r.Reason, r.Fix = w.last.Workflow, w.last.Reason, w.last.Fix
	r.Note(w.last.Message)
	return w.end(nil)
}

type waiter struct {
	*operation
	WaitOptions
	last plan.Progress
	// outage is why the latest check had no answer.
	outage error
}

func (w *waiter) continueFrom(after *Change) {
	w.change = *after
	w.result = plan.Result{Outcome: plan.Outcome(after.Outcome), From: after.From, To: after.To, Warnings: after.Warnings, Err: after.Err}
	if after.Outcome != Deferred {
		w.result.Note(after.Detail)
	}
	if stored := after.written.serviceScale; stored.UID != "" {
		// The snapshot may be from before the caller created the ServiceScale.
		w.serviceScale = &workload.ServiceScale{Meta: stored}
	}
}

// addCause reads pods only now that waiting has not helped.
func (w *waiter) addCause(ctx context.Context) {
	if w.last.Reason != plan.ReasonPodsPending {
		return
	}
	if cause := details.WhyShort(ctx, w.client, w.target); cause != "" {
		w.last.Message, w.last.Fix = w.last.Message+"; "+cause, w.client.Origin().PluginCommand("explain", w.target)
	}
}

// check outlasts a server that is briefly away, which an incident's often is.
func (w *waiter) check(ctx context.Context) (done bool, err error) {
	progress, err := w.progress(ctx)
	_, unreachable := errors.AsType[*cluster.UnreachableError](err)
	switch w.outage = nil; {
	case errors.Is(err, ErrNotAdopted), errors.Is(err, cluster.ErrReplaced), errors.Is(err, cluster.ErrNotServed):
		progress = plan.Failed("ServiceScaleGone", "ServiceScale "+w.serviceScale.Name+" was deleted or replaced")
	case unreachable || cluster.IsTransient(err) || apierrors.IsConflict(err):
		w.outage, progress = err, plan.Progressing("Unreachable", err.Error())
	case err != nil:
		return false, err
	}
	if w.Progress != nil && progress.Message != w.last.Message {
		w.Progress(progress.Message)
	}
	w.last = progress
	return progress.Workflow != v1alpha1.WorkflowProgressing, nil
}

func (w *waiter) progress(ctx context.Context) (plan.Progress, error) {
	look := w.read
	if w.Reconcile != nil {
		look = w.reconcile
	}
	p, progress, err := look(ctx)
	switch {
	case err != nil:
		return progress, err
	case p.ServiceScale.Generation < w.change.Generation:
		return plan.Progressing(plan.ReasonNotObserved, "the server has not shown the latest intents yet"), nil
	}
	if p.Describe(&w.result); progress.Reason == plan.ReasonWriteRefused && p.Target != nil {
		w.result.To = new(p.Target.Replicas)
	}
	w.change.Generation = p.ServiceScale.Generation
	if why := w.verifyIntents(p); why != "" {
		return plan.Failed(plan.ReasonIntentNotInForce, why), nil
	}
	return progress, nil
}

// read takes the ServiceScale first, so that the target is at least as new.
func (w *waiter) read(ctx context.Context) (*plan.Plan, plan.Progress, error) {
	once := w.aside(w.opts)
	reply, err := once.readServiceScale(ctx)
	if err != nil {
		return nil, plan.Progress{}, err
	}
	view, err := once.readTarget(ctx)
	if apierrors.IsForbidden(err) {
		p := once.decide(w.view, reply)
		return p, p.StoredProgress(), nil
	} else if err != nil {
		return nil, plan.Progress{}, err
	}
	p := once.decide(view, reply)
	if err := checkAutoscalerList(p); err != nil {
		return nil, plan.Progress{}, err
	}
	return p, p.LiveProgress(), nil
}

func (w *waiter) reconcile(ctx context.Context) (*plan.Plan, plan.Progress, error) {
	// With no cached view, it reads afresh.
	r := &reconciler{operation: w.aside(w.opts)}
	p, err := r.run(ctx)
	if _, denied := errors.AsType[deniedError](err); denied {
		w.Reconcile, w.opts = nil, Options{}
		return w.read(ctx)
	} else if rejection, ok := errors.AsType[*rejectedError](err); ok {
		rejection.plan.Target = cmp.Or(rejection.stored, rejection.plan.Target)
		return rejection.plan, r.progress, nil
	} else if err != nil {
		return nil, r.progress, err
	}
	w.opts.Overwrite = false
	if repair := r.change.Repair; repair != nil {
		if w.change.Repair = repair; r.result.Outcome == plan.OutcomeSkipped && r.progress.Workflow == v1alpha1.WorkflowSucceeded {
			return p, plan.Progress{Workflow: v1alpha1.WorkflowFailed, Reason: plan.ReasonDowntime, Message: r.result.Message(), Fix: repair.Fix}, nil
		}
	}
	return p, r.progress, nil
}

// verifyIntents says why what the caller wrote is no longer in force, if it is not.
func (w *waiter) verifyIntents(p *plan.Plan) string {
	mine := &w.change.written
	if _, pinned := mine.Set[w.Intent]; w.Intent != "" && !pinned {
		first, _ := p.Resolution.Step(w.Intent)
		mine.Set = maps.Collect(maps.All(mine.Set))
		mine.Set[w.Intent] = first.Intent
	}
	for _, name := range mine.Unset {
		if _, ok := p.Resolution.Step(name); ok {
			return "intent " + name + " was set again by someone else"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(mine.Set)) {
		switch step, ok := p.Resolution.Step(name); {
		case p.Blocker != nil && p.Blocker.Reason == plan.ReasonCountRefused, mine.seeds && name == v1alpha1.IntentAutoscaler:
		case !ok:
			return "there is no intent " + name + " now"
		case !intent.Equal(intent.AsStored(step.Intent), intent.AsStored(mine.Set[name])):
			return fmt.Sprintf("intent %s was changed by someone else, to %s", name, intent.Describe(step.Intent))
		case step.State != intent.Active:
			return p.WhyNotActive(name)
		}
	}
	return ""
}
