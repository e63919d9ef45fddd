package undo

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// findChange returns the change to reverse, or nil if there is none. If nothing is on record,
// a request for a count is taken to reverse whatever the last writer did.
func (s *subject) findChange(past record) *change {
	last := s.lastChangeIn(past.entries)
	followsUndo := last != nil && last.wasScaledByUndo && s.To == nil
	if followsUndo {
		return s.changeLeftByUndo(last, past.drop)
	}
	isComplete := last != nil && (last.bounds != nil || last.hasCounts())
	// A floor or wider bounds may be someone's answer to a drop, and have not reversed it.
	mayAnswerDrop := isComplete && (last.role == writer.RoleIntent || last.onlyRaisesBounds())
	prefersDrop := s.CoversDrop || !isComplete || mayAnswerDrop
	switch {
	case past.drop != nil && prefersDrop:
		return s.changeBehind(past.drop, last)
	case isComplete:
		last.leaveOutRaiseOfBounds()
	case last == nil && s.To != nil:
		return s.changeOfCount(nil, writer.Last(s.view, s.workload), time.Time{})
	}
	return last
}

// changeLeftByUndo returns what an earlier undo has left to reverse: part of a fall, or a drop, which may be nil. Otherwise it
// marks the last change as undone. That may be a raise which the earlier undo passed over, and to reverse it would take pods.
func (s *subject) changeLeftByUndo(last *change, found *drop.Drop) *change {
	isStillShort := last.isUnasked() && last.isFall() && s.workload.Replicas < *last.from
	switch {
	case isStillShort || s.isMaximumStillCut(last):
		last.leaveOutRaiseOfBounds()
		last.keepsRaises = true
	case found != nil && !last.isFall() && found.By.Manager != tools.UndoManager:
		return s.changeBehind(found, last)
	default:
		last.isUndone = true
	}
	return last
}

// isMaximumStillCut reports whether a change lowered the autoscaler's maximum, and that is still lower than before.
func (s *subject) isMaximumStillCut(c *change) bool {
	if c.bounds == nil || !s.hasAutoscalerOf(c.bounds) || !c.isUnasked() {
		return false
	}
	moved := c.bounds.Bounds
	return isLowered(moved, workload.Maximum) && s.autoscaler.Max < *moved.From.Max
}

// changeBehind returns the change that made a drop, with the count from before the whole drop. last may be nil.
func (s *subject) changeBehind(found *drop.Drop, last *change) *change {
	fall := last.backTo((*change).isFall)
	isRuledOutByMaximum := s.autoscaler != nil && s.autoscaler.Max < found.From
	if fall != nil && fall.bounds == nil && isRuledOutByMaximum {
		// The maximum was cut after the count, and the pods cannot come back without it.
		fall = cmp.Or(last.backTo(s.isMaximumStillCut), fall)
	}
	isOnRecord := fall != nil && fall.isLastStepOf(found)
	hasLostAutoscaler := isOnRecord && fall.bounds != nil && !s.hasAutoscalerOf(fall.bounds)
	if !isOnRecord || hasLostAutoscaler {
		return s.changeOfCount(&found.From, found.By, found.Time)
	}
	fall.leaveOutRaiseOfBounds()
	fall.from = &found.From
	fall.keepsRaises = true
	return fall
}

// lastChangeIn returns the last change in a history, other than an undo. It returns nil if the history lacks it.
func (s *subject) lastChangeIn(entries []*history.Entry) *change {
	var writes []write
	for _, e := range entries {
		if e.IsWrite() && e.Type != history.TypeIntent {
			writes = append(writes, s.writeOf(e))
		}
	}
	if !s.isUpToDate(writes) {
		return nil
	}
	beforeUndo := withoutUndo(writes, s.hasUndoIntent())
	last := lastChange(beforeUndo)
	if last != nil {
		last.wasScaledByUndo = slices.ContainsFunc(writes[len(beforeUndo):], write.isDeliberateScale)
	}
	return last
}

func (s *subject) writeOf(e *history.Entry) write {
	role := writer.RoleOf(s.view, s.workload, e.Change())
	// A repointed autoscaler scales by way of the ServiceScale.
	hasNoOtherCause := s.intents == nil
	if e.Intent != nil {
		hasNoOtherCause = e.Intent.Name == v1alpha1.IntentAutoscaler
	}
	if role == writer.RoleIntent && s.isRepointed() && hasNoOtherCause {
		role = writer.RoleAutoscaler
	}
	return write{Entry: e, role: role}
}

// changeOfCount returns a change to the live count that the history has no entry for. from may be nil, and at zero.
func (s *subject) changeOfCount(from *int32, by writer.Writer, at time.Time) *change {
	e := history.NewEntry(history.TypeScaled, s.view.Subject(s.workload.Ref), at)
	e.From = from
	e.To = new(s.workload.Replicas)
	e.Writer = &by
	c := &change{}
	c.prepend(s.writeOf(e))
	return c
}

// isUpToDate reports whether the writes lead to the size that the workload has. If they do not, the last change
// is not among them. An autoscaler's own steps may be missing, so under one only the bounds are compared.
func (s *subject) isUpToDate(writes []write) bool {
	for _, w := range slices.Backward(writes) {
		switch {
		case w.Bounds != nil:
			return s.hasAutoscalerOf(w.Entry) && s.hasBounds(w.Bounds.To)
		case s.autoscaler == nil:
			return ptr.Equal(w.To, &s.workload.Replicas)
		}
	}
	return true
}

// hasAutoscalerOf reports whether the workload's only autoscaler is the one whose bounds an entry has.
func (s *subject) hasAutoscalerOf(e *history.Entry) bool {
	return s.autoscaler != nil && s.autoscaler.Ref == e.Autoscaler()
}

func (s *subject) hasBounds(shown history.Range) bool {
	return ptr.Deref(shown.Min, s.autoscaler.Min) == s.autoscaler.Min && ptr.Deref(shown.Max, s.autoscaler.Max) == s.autoscaler.Max
}

// leaveOutBoundsThatStay makes a change one of the count alone, if the bounds before it
// are not known and the count that was asked for fits those of now.
func (s *subject) leaveOutBoundsThatStay() {
	hasUnknownBounds := s.change.bounds != nil && s.change.bounds.Bounds.From == nil
	if hasUnknownBounds && s.To != nil && s.isWithinBounds(*s.To) {
		s.change.bounds = nil
	}
}

// earlierSize returns the size to go back to. It is not known if neither the history nor the request gives it.
func (s *subject) earlierSize() (size plan.Size, isKnown bool) {
	c := s.change
	if c.bounds != nil {
		return s.sizeWithinEarlierBounds()
	}
	live := s.workload.Replicas
	switch {
	case s.To != nil:
		return plan.Size{Replicas: *s.To}, true
	case !c.hasCounts():
		return plan.Size{}, false
	case c.isFall():
		// An autoscaler may have made up for the change since, and more.
		return plan.Size{Replicas: max(*c.from, live)}, true
	case s.autoscaler != nil && live != *c.to:
		// The autoscaler has chosen the count since the raise, so the load needs those pods.
		return plan.Size{Replicas: live}, true
	}
	return plan.Size{Replicas: min(*c.from, live)}, true
}

// sizeWithinEarlierBounds returns the autoscaler's bounds from before the change, and the pods that the change took.
// Pods that it added are left for the autoscaler to remove. A count that was asked for widens the bounds to fit.
func (s *subject) sizeWithinEarlierBounds() (size plan.Size, isKnown bool) {
	earlier := s.change.bounds.Bounds.From
	if earlier == nil && s.To == nil {
		return plan.Size{}, false
	}
	minimum := s.earlierBound(workload.Minimum)
	maximum := s.earlierBound(workload.Maximum)

	count := max(ptr.Deref(s.change.from, 0), s.workload.Replicas)
	switch {
	case s.isRepointed():
		// The count is the ServiceScale's to write, once the autoscaler asks for it.
		count = s.workload.Replicas
		maximum = max(maximum, ptr.Deref(s.To, 0))
	case s.To != nil && *s.To > 0:
		count = *s.To
		minimum = min(minimum, count)
		maximum = max(maximum, count)
	case s.To != nil:
		count = 0
	case count > 0 && s.change.keepsRaises:
		// The maximum may have been cut in steps, and all the pods of a drop are to come back.
		count = max(count, minimum)
		maximum = max(maximum, count)
	case count > 0:
		count = min(max(count, minimum), maximum)
	}
	return plan.Size{Replicas: count, Autoscaler: s.autoscaler.Ref, Bounds: s.specWith(minimum, maximum)}, true
}

// earlierBound returns the value that a bound had before the change. One that the change is not known to have moved stays.
func (s *subject) earlierBound(bound workload.Bound) int32 {
	moved := s.change.bounds.Bounds
	before := ptr.Deref(moved.From, history.Range{}).Of(bound)
	switch {
	case before == nil || !moved.Moves(bound):
		return s.presentBound(bound)
	case s.change.keepsRaises:
		return max(*before, s.presentBound(bound))
	}
	return *before
}

// presentBound returns the value that a bound has now. For an intent that is the autoscaler's own,
// since the live one may be another intent's.
func (s *subject) presentBound(bound workload.Bound) int32 {
	if s.change.role != writer.RoleManifest {
		return s.autoscaler.ValueOf(bound)
	}
	own := bounds.OwnRange(s.view, s.autoscaler)
	if bound == workload.Minimum {
		return own.Min
	}
	return own.Max
}

// specWith returns the autoscaler's bounds with another minimum and maximum. One that stays is left as its spec has it.
func (s *subject) specWith(minimum, maximum int32) workload.Bounds {
	spec := s.autoscaler.Bounds
	if minimum != s.autoscaler.Min {
		spec.Min = &minimum
	}
	if maximum != s.autoscaler.Max {
		spec.Max = &maximum
	}
	return spec
}
