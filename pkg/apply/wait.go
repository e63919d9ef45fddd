package apply

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// WaitOptions say what to wait for.
type WaitOptions struct {
	// Timeout is how long to wait. With zero, Wait looks once.
	Timeout time.Duration
	// After is the caller's own change. Wait then also vouches that what it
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
func Wait(ctx context.Context, c *snapshot.Cluster, seen *snapshot.Snapshot, ref snapshot.Ref, opts WaitOptions) Change {
	w := &waiter{operation: begin(c, seen, workload.Ref(ref), Options{}), WaitOptions: opts}
	if after := opts.After; after != nil {
		w.change = *after
		w.change.Warnings = slices.Clone(after.Warnings)
		if after.Outcome == Deferred {
			w.change.Message = ""
		}
		if after.claim.scaleUID != "" {
			// The snapshot may be from before the caller created the ServiceScale.
			ref := workload.ServiceScaleKind.Ref(w.target.Namespace, after.claim.scaleName)
			w.scale = &workload.ServiceScale{Meta: workload.Meta{Ref: ref, UID: after.claim.scaleUID}}
		}
	}
	if c == nil {
		return w.end(errors.New("without a cluster, there is nothing to wait for"))
	}
	if err := w.checkAdopted(); err != nil {
		return w.end(err)
	}
	if w.opts = asController(); opts.Reconcile != nil {
		w.opts = Options{AllowDowntime: opts.Reconcile.AllowDowntime, AllowDataLoss: opts.Reconcile.AllowDataLoss}
		// The caller's own change has used that permission, perhaps minutes ago.
		w.opts.Overwrite = opts.Reconcile.Overwrite && opts.After == nil
	}
	done, err := cluster.Poll(ctx, opts.Timeout, func() (bool, error) { return w.look(ctx) })
	if err == nil && !done {
		err = w.outage
	}
	switch {
	case err != nil:
		return w.end(err)
	case !done:
		w.last.message = "timed out: " + w.last.message
	case w.last.status == v1alpha1.WorkflowSucceeded && w.change.Outcome != Scaled:
		if w.change.Outcome = Unchanged; opts.After != nil && !ptr.Equal(w.change.From, w.change.To) {
			w.change.Outcome = Scaled
		}
	}
	if w.last.status != v1alpha1.WorkflowSucceeded {
		w.change.Outcome = Failed
	}
	w.change.WorkflowStatus, w.change.Reason = w.last.status, w.last.reason
	w.change.say(w.last.message)
	return w.change
}

// asController is for one who only reads: what a controller would go ahead with
// is no obstacle.
func asController() Options { return Options{Enforce: true, AllowDataLoss: true} }

type waiter struct {
	*operation
	WaitOptions
	last verdict
	// outage is why the latest look had no answer.
	outage error
}

// look outlasts a server that is briefly away, which an incident's often is.
func (w *waiter) look(ctx context.Context) (done bool, err error) {
	v, err := w.judgeNow(ctx)
	_, unreachable := errors.AsType[*cluster.UnreachableError](err)
	switch w.outage = nil; {
	case errors.Is(err, ErrNotAdopted), errors.Is(err, cluster.ErrReplaced), errors.Is(err, cluster.ErrNotServed):
		v = failed("ServiceScaleGone", "ServiceScale "+w.scale.Name+" was deleted or replaced")
	case unreachable || cluster.IsTransient(err) || apierrors.IsConflict(err):
		w.outage, v = err, progressing("Unreachable", err.Error())
	case err != nil:
		return false, err
	}
	if w.Progress != nil && v.message != w.last.message {
		w.Progress(v.message)
	}
	w.last = v
	return v.status != v1alpha1.WorkflowProgressing, nil
}

func (w *waiter) judgeNow(ctx context.Context) (verdict, error) {
	if w.Reconcile != nil {
		return w.judgeByReconciling(ctx)
	}
	// The ServiceScale first, so that the target is at least as new.
	floor := w.change.Generation
	reply, err := w.readScale(ctx)
	if err != nil {
		return verdict{}, err
	}
	view, err := w.readTarget(ctx)
	blind := apierrors.IsForbidden(err)
	if blind {
		view = w.seen
	} else if err != nil {
		return verdict{}, err
	}
	if reply.Object.Generation < floor {
		return progressing(reasonNotObserved, "the server has not shown the latest intents yet"), nil
	}
	p := w.decide(view, reply)
	if blind {
		return w.vouch(p.resolution, p.judgeByStatus()), nil
	}
	return w.vouch(p.resolution, p.judgeLive()), nil
}

func (w *waiter) judgeByReconciling(ctx context.Context) (verdict, error) {
	once := &operation{client: w.client, opts: w.opts, target: w.target, seen: w.seen, scale: w.scale}
	// Having made a pass, the reconciler does not trust the snapshot.
	r := &reconciler{operation: once, passes: 1}
	switch err := r.run(ctx); {
	case once.change.Reason == reasonWriteRefused:
		return r.verdict, nil
	case apierrors.IsForbidden(err) && once.change.Repair == nil:
		w.Reconcile, w.opts = nil, asController()
		return w.judgeNow(ctx)
	case err != nil:
		return verdict{}, err
	}
	// The permission was for the count of that moment, not for one that someone
	// sets in an emergency minutes into the wait.
	w.opts.Overwrite = false
	c := &once.change
	if c.Generation < w.change.Generation {
		return progressing(reasonNotObserved, "the server has not shown the latest intents yet"), nil
	}
	w.scale = once.scale
	w.change.To, w.change.Intents, w.change.Generation = c.To, c.Intents, c.Generation
	if c.Repair != nil {
		if w.change.Repair = c.Repair; c.Outcome == Skipped && len(c.Repair.Patches) > 0 && r.verdict.status == v1alpha1.WorkflowSucceeded {
			return failed(reasonDowntime, c.Message), nil
		}
	}
	return w.vouch(r.last.resolution, r.verdict), nil
}

// judgeByStatus is for someone who may not read the target, and relies on the
// reconciler's verdict for this generation and count.
func (p *plan) judgeByStatus() verdict {
	status := p.scale.Status
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	current := status.ObservedGeneration == p.scale.Generation && (p.resolution.Err != nil || ptr.Equal(status.DesiredReplicas, new(p.count())))
	if ready == nil || !current {
		return progressing(reasonNotObserved, fmt.Sprintf("no controller has reconciled generation %d yet", p.scale.Generation))
	}
	return verdict{status.WorkflowStatus, ready.Reason, ready.Message}
}

// vouch fails a verdict if what the caller wrote is no longer in force.
func (w *waiter) vouch(r intent.Resolution, v verdict) verdict {
	const reason = "IntentNotInForce"
	mine := &w.change.claim
	if _, pinned := mine.set[w.Intent]; w.Intent != "" && !pinned {
		first, _ := r.Step(w.Intent)
		mine.set = maps.Collect(maps.All(mine.set))
		mine.set[w.Intent] = first.Intent
	}
	for _, name := range mine.unset {
		if _, ok := r.Step(name); ok {
			return failed(reason, "intent "+name+" was set again by someone else")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(mine.set)) {
		switch step, ok := r.Step(name); {
		case v.reason == reasonCountRefused, mine.seeds && name == v1alpha1.IntentAutoscaler:
		case !ok:
			return failed(reason, "there is no intent "+name+" now")
		case !asksTheSame(step.Intent, mine.set[name]):
			return failed(reason, fmt.Sprintf("intent %s was changed by someone else, to %s", name, intent.Describe(step.Intent)))
		case step.State != intent.Active:
			return failed(reason, whyNotActive(w.scale, r, name))
		}
	}
	return v
}

// asksTheSame allows for a failover's limit that another failover has been combined with.
func asksTheSame(stored, sent v1alpha1.Intent) bool {
	storedPercent, _, isLimit := intent.ParseFailoverLimit(stored)
	sentPercent, _, wasLimit := intent.ParseFailoverLimit(sent)
	return isLimit && wasLimit && storedPercent == sentPercent || intent.Equal(storedForm(stored), storedForm(sent))
}

// storedForm drops the fraction of a second that is lost when an intent is sent.
func storedForm(in v1alpha1.Intent) v1alpha1.Intent {
	if in.ExpiresAt != nil {
		in.ExpiresAt = new(in.ExpiresAt.Rfc3339Copy())
	}
	return in
}
