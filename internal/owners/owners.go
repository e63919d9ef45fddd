// Package owners works out whose count a workload has. The count belongs to Git, a chart,
// an autoscaler or a person. Intents lie over what those ask for, and when the last one
// has ended and the count has been given back, the ServiceScale is at rest.
//
// For a Deployment that Git has at 2, under a pin of 10:
//
//	Someone writes   Recorded steady   Count        When the pin ends
//	nothing          2                 10           2
//	a deploy: 6      6                 10 again     6
//	a person: 4      2                 10 again     2
//	a person: 15     2                 stays at 15  stays at 15
//
// docs/intents.md has the rules.
package owners

import (
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// Assessment is what is known of a workload's live count.
type Assessment struct {
	SetBy Writer
	// Recreated reports a workload that was created again, or restored, after the intents were written.
	Recreated bool
	// AtRest reports that nothing is to be enforced, and that no mark of the reconciler's is to stay.
	AtRest bool
	// Steady is what the recorded steady follows; nil if it stays as it is stored.
	Steady *int32
	// IsStop reports that Steady is a person's 0. That is not stored, so that the size
	// from before the stop is still known when an intent starts the workload again.
	IsStop bool
	// RaisedTo is a person's count that the intents have since matched or passed.
	RaisedTo *int32
}

// Assess is for a workload that no autoscaler targets directly.
func Assess(view *inventory.Inventory, serviceScale *workload.ServiceScale, w *workload.Workload, now time.Time) Assessment {
	c := newLiveCount(view, serviceScale, w, now)
	a := Assessment{SetBy: c.writer(), Recreated: c.recreated}
	steady, isRecorded := intent.RecordedSteady(serviceScale.Spec)
	if isRecorded {
		a.AtRest = c.mayRest() && c.isGivenBack(a.SetBy, steady)
		a.IsStop = w.Replicas == 0 && a.SetBy != Deploy && (a.AtRest || c.wasStoppedAtRest(a.SetBy))
		follows := a.AtRest || a.IsStop || a.SetBy == Deploy
		if follows && steady != w.Replicas {
			a.Steady = new(w.Replicas)
		}
	} else if a.SetBy == Deploy && w.Replicas == 0 {
		// With no recorded steady to follow it, a deploy's 0 is a stop like any other.
		a.SetBy = Person
	}
	if !a.AtRest {
		a.RaisedTo = c.raisedTo(a.SetBy)
	}
	return a
}

// AssessAutoscaled is for a workload whose count is its autoscaler's to choose, so that nothing follows it.
func AssessAutoscaled(view *inventory.Inventory, serviceScale *workload.ServiceScale, w *workload.Workload, now time.Time) Assessment {
	c := newLiveCount(view, serviceScale, w, now)
	return Assessment{SetBy: c.lastOwner(), Recreated: c.recreated}
}

// mayRest reports that no intent is in force, and that the ServiceScale's own bounds allow the live count.
func (c *liveCount) mayRest() bool {
	return !intent.AnyInForce(c.serviceScale.Spec, c.now) && c.staysIfFollowed()
}

// staysIfFollowed reports whether the intents give the live count when steady is the live count.
func (c *liveCount) staysIfFollowed() bool {
	followed := intent.RecordSteady(c.workload.Replicas).Apply(c.serviceScale.Spec)
	r := intent.Resolve(followed, c.now)
	return r.Err == nil && r.Count == c.workload.Replicas
}

// isGivenBack reports that the count owes nothing to an intent that has ended.
func (c *liveCount) isGivenBack(setBy Writer, steady int32) bool {
	if c.workload.Replicas == steady || setBy == Deploy {
		return true
	}
	if c.isOwnStop() || c.isOwnedByReconciler() {
		return false
	}
	written, wasWritten := c.annotatedCount()
	return !wasWritten || written == steady && c.record.RaisedTo == nil
}

// wasStoppedAtRest reports a person's 0 from before the intents came, which they leave at 0.
func (c *liveCount) wasStoppedAtRest(setBy Writer) bool {
	_, wasWritten := c.annotatedCount()
	return setBy.IsPerson() && !wasWritten && c.staysIfFollowed()
}

// raisedTo returns the count that a person has raised the workload to, if it is above its normal size.
func (c *liveCount) raisedTo(setBy Writer) *int32 {
	live := c.workload.Replicas
	last, isKnown := c.lastWritten()
	wasRaised := !isKnown || live > last || c.recreated
	var raised *int32
	switch {
	case setBy.IsPerson() && wasRaised:
		raised = &live
	case setBy.IsPerson() && c.record.RaisedTo != nil:
		raised = new(min(*c.record.RaisedTo, live))
	case setBy == Reconciler || setBy == Cleared:
		raised = c.record.RaisedTo
	}
	if raised == nil {
		return nil
	}
	// Without a normal size, the count is 0.
	if normal := intent.ResolveLasting(c.serviceScale.Spec, c.now); *raised <= normal.Count {
		return nil
	}
	return raised
}
