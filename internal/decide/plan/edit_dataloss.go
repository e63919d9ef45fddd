package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// allowsDataLoss reports whether the edit has consent: by the flag, or in each intent that it changes.
func (e *Edit) allowsDataLoss() bool {
	if e.opts.AllowDataLoss {
		return true
	}
	for _, in := range e.changed {
		if !in.AllowDataLoss {
			return false
		}
	}
	return len(e.changed) > 0
}

// mayDeleteClaims reports whether shrinking the workload may delete volume claims.
// For a workload that could not be read, it reports whether its kind can.
func (e *Edit) mayDeleteClaims() bool {
	ref := e.After.Target()
	if w := e.view.Workload(ref); w != nil {
		return w.DeletesClaims
	}
	isUnread := e.view.Origin().Live && !e.view.IsKnownMissing(ref)
	kind := workload.KindOf(ref)
	return isUnread && kind != nil && kind.HasClaimTemplates
}

// addConsentToIntents puts --allow-data-loss on the intents that the edit writes, where a controller finds it.
func (e *Edit) addConsentToIntents() {
	if !e.opts.AllowDataLoss {
		return
	}
	e.Set = maps.Clone(e.Set)
	for name, in := range e.Set {
		in.AllowDataLoss = true
		e.Set[name] = in
	}
}

// annotateConsent notes in an annotation that this generation has consent. The annotation covers
// a shrink which no intent in force asks for, as after an intent is removed.
func (e *Edit) annotateConsent() {
	if !e.allowsDataLoss() || !e.mayDeleteClaims() {
		return
	}
	e.annotate(v1alpha1.AllowDataLossAnnotation, e.After.GenerationID())
}

// withholdIfDataLoss withholds an edit that would delete claims without consent, at once or when its intent expires.
// before is the ServiceScale that the edit is laid on, or nil for a new one.
func (e *Edit) withholdIfDataLoss(before *workload.ServiceScale) {
	if e.allowsDataLoss() || !e.mayDeleteClaims() {
		return
	}
	// The edit is known to delete no claim only beside the intents that were read.
	e.IfUnchanged = true
	after := resolve(e.view, e.After)
	if after.Err != nil {
		return
	}
	loss := e.describeShrink(before, after.Count)
	if loss == "" {
		loss = e.describeShrinkAtExpiry(after.Count)
	}
	if loss != "" {
		e.withhold(dataLossHarm(loss))
	}
}

// describeShrink says which claims may go when the edit makes the intents give this count.
// It is empty if the edit brings no shrink about. before may be nil.
func (e *Edit) describeShrink(before *workload.ServiceScale, to int32) string {
	earlier := resolve(e.view, before)
	hadCount := earlier.Err == nil
	wasSuspended := before != nil && before.Spec.Suspend
	resumes := wasSuspended && !e.After.Spec.Suspend
	if hadCount && to >= earlier.Count && !resumes {
		return ""
	}
	w := e.view.Workload(e.After.Target())
	if w == nil {
		return e.describeUnreadClaims()
	}
	if to < w.Replicas {
		return dataLoss(w.Replicas, to)
	}
	// Another reconcile may be about to write the earlier count.
	isEarlierCountPending := hadCount && !wasSuspended && w.AppliedAnnotations() != before.AnnotationsFor(earlier.Count)
	if isEarlierCountPending {
		return fmt.Sprintf("it may be growing to %d, and %s", earlier.Count, dataLoss(earlier.Count, to))
	}
	return ""
}

// describeShrinkAtExpiry says which claims would go when a changed intent that lacks consent expires. It is
// empty if none would. A controller would withhold that shrink, so the intent would never end.
func (e *Edit) describeShrinkAtExpiry(from int32) string {
	for _, name := range slices.Sorted(maps.Keys(e.changed)) {
		in := e.changed[name]
		if in.AllowDataLoss || !intent.WillExpire(in, e.view.Now()) {
			continue
		}
		afterExpiry := intent.Unset(name).Apply(e.After.Spec)
		to, hasCount := e.Plan(e.After).mostPodsUnder(afterExpiry)
		if !hasCount || to >= from {
			continue
		}
		if e.view.Workload(e.After.Target()) == nil {
			return e.describeUnreadClaims()
		}
		return fmt.Sprintf("when intent %s expires, %s", name, dataLoss(from, to))
	}
	return ""
}

func (e *Edit) describeUnreadClaims() string {
	return "the " + e.After.Target().Kind + " could not be read, so it is not known whether shrinking deletes its volume claims"
}
