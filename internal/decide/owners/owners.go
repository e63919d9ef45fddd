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
// docs/owners.md has the rules.
package owners

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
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
	// IsRaisedByRestore reports that RaisedTo is the reconciler's own count, which came back from a backup.
	IsRaisedByRestore bool
}

// Follow returns the spec with the steady that the owners ask for. It is for an Assessment that has a Steady.
func (a *Assessment) Follow(spec v1alpha1.ServiceScaleSpec) v1alpha1.ServiceScaleSpec {
	steady := intent.Recorded(*a.Steady)
	if a.IsStop {
		before, _ := intent.RecordedSteady(spec)
		steady.Reason = fmt.Sprintf("stopped by hand; it had %d before", before)
	}
	return intent.Set(v1alpha1.IntentSteady, steady).Apply(spec)
}

// Assess is for a workload that no autoscaler targets directly.
func Assess(view *inventory.Inventory, serviceScale *workload.ServiceScale, w *workload.Workload, now time.Time) Assessment {
	c := newLiveCount(view, serviceScale, w, now)
	a := Assessment{SetBy: c.writer(), Recreated: c.recreated}
	steady, isRecorded := intent.RecordedSteady(serviceScale.Spec)
	switch {
	case isRecorded:
		a.AtRest = c.mayRest() && c.isGivenBack(a.SetBy, steady)
		isStoppedByHand := w.Replicas == 0 && a.SetBy != Deploy
		a.IsStop = isStoppedByHand && (a.AtRest || c.wasStoppedAtRest(a.SetBy))
		if asked := c.askedFor(&a); asked != nil && *asked != steady {
			a.Steady = asked
		}
	case c.wasLeftByAutoscaler():
		a.Steady = new(w.Replicas)
		a.AtRest = c.mayRest()
	case a.SetBy == Deploy && w.Replicas == 0:
		// With no recorded steady to follow it, a deploy's 0 is a stop like any other.
		a.SetBy = Person
	}
	if !a.AtRest {
		a.RaisedTo = c.raisedTo(a.SetBy)
		a.IsRaisedByRestore = a.RaisedTo != nil && c.isRestoredCount(*a.RaisedTo)
	}
	return a
}

// AssessAutoscaled is for a workload whose count is its autoscaler's to choose, so that nothing follows it.
func AssessAutoscaled(view *inventory.Inventory, serviceScale *workload.ServiceScale, w *workload.Workload, now time.Time) Assessment {
	c := newLiveCount(view, serviceScale, w, now)
	return Assessment{SetBy: c.lastOwner(), Recreated: c.recreated}
}

// askedFor returns the count that the owners last asked for, if the workload shows it.
func (c *liveCount) askedFor(a *Assessment) *int32 {
	if a.AtRest || a.IsStop || a.SetBy == Deploy {
		return new(c.workload.Replicas)
	}
	return c.newlyApplied()
}

// wasLeftByAutoscaler reports a count that an autoscaler chose within its own bounds before it was
// deleted. A workload that is adopted under an autoscaler has no steady, so this count becomes it.
func (c *liveCount) wasLeftByAutoscaler() bool {
	condition := c.serviceScale.Autoscaled()
	hadOwnBounds := condition != nil && condition.Reason == workload.ReasonOwnBounds
	_, hasSteady := c.serviceScale.Spec.Intents[v1alpha1.IntentSteady]
	lacksBaseline := !hasSteady && errors.Is(c.serviceScale.Resolve(c.now).Err, intent.ErrNoBaseline)
	return hadOwnBounds && lacksBaseline && c.workload.Replicas > 0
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
	if c.workload.Replicas > steady && c.isPersons(setBy) && c.isInManifest() {
		return true
	}
	if c.isOwnStop() || c.isOwnedByReconciler() {
		return false
	}
	written, wasWritten := c.annotatedCount()
	hadWrittenSteady := written == steady && c.record.RaisedTo == nil
	return !wasWritten || hadWrittenSteady
}

// isPersons reports a count that a person chose, whether it is still their write or has been returned to.
func (c *liveCount) isPersons(setBy Writer) bool {
	live := c.workload.Replicas
	written, wasWritten := c.annotatedCount()
	isCopyOfOurs := wasWritten && written == live
	wasReturnedTo := ptr.Equal(c.record.RaisedTo, &live) && !c.isRestoredCount(live)
	return wasReturnedTo || (setBy.IsPerson() && !isCopyOfOurs)
}

// isRestoredCount reports a count that the reconciler had written before a backup was made.
func (c *liveCount) isRestoredCount(count int32) bool {
	if c.recreated {
		written, wasWritten := c.annotatedCount()
		return wasWritten && written == count
	}
	return c.record.Restored && ptr.Equal(c.record.RaisedTo, &count)
}

// wasStoppedAtRest reports a person's 0 from before the intents came, which they leave at 0.
func (c *liveCount) wasStoppedAtRest(setBy Writer) bool {
	_, wasWritten := c.annotatedCount()
	return setBy.IsPerson() && !wasWritten && c.staysIfFollowed()
}

// raisedTo returns the count that a person has raised the workload to, while an intent could take it below that.
func (c *liveCount) raisedTo(setBy Writer) *int32 {
	if !setBy.IsPerson() && c.record.RaisedTo == nil {
		return nil
	}
	live := c.workload.Replicas
	last, isKnown := c.lastWritten()
	if !isKnown {
		last = ptr.Deref(c.serviceScale.Status.DesiredReplicas, 0)
	}
	spec := c.serviceScale.Spec
	normalSize := intent.ResolveLasting(spec, c.now).Count
	// Where it is not known what the count was before, any that is above the normal size counts.
	isUnsure := !isKnown || c.recreated || c.mayHideDeploy()
	wasRaised := live > last || (isUnsure && live > normalSize)
	var raised *int32
	switch {
	case setBy.IsPerson() && wasRaised:
		raised = &live
	case setBy.IsPerson() && c.record.RaisedTo != nil:
		raised = new(min(*c.record.RaisedTo, live))
	case setBy == Reconciler || setBy == Cleared:
		raised = c.record.RaisedTo
	}
	if raised == nil || *raised == 0 {
		return nil
	}
	if *raised <= normalSize && !intent.AnyTemporaryInForce(spec, c.now) {
		return nil
	}
	return raised
}

// LeftStopped is for a workload that has no ServiceScale. It reports a 0 that the reconciler wrote,
// and so that nobody else will end. size is the normal one; nil if that is not on record.
func LeftStopped(w *workload.Workload) (size *int32, ok bool) {
	if w == nil || w.Replicas != 0 || w.AppliedAnnotations().Replicas != "0" {
		return nil, false
	}
	record := w.CountRecord()
	isRestoredCopy := record.UID != "" && record.UID != w.UID
	isOwnWrite := slices.ContainsFunc(w.FieldOwners, workload.FieldOwner.IsReconciler)
	c := &liveCount{workload: w, record: record}
	isRequested := !isRestoredCopy && c.kubectlAsksForIt()
	isNormalSize := isRequested || ptr.Equal(record.NormalSize, new(int32(0)))
	return record.NormalSize, (isOwnWrite || isRestoredCopy) && !isNormalSize
}
