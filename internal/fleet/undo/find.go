package undo

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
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
	cause := last.backTo((*change).isFall)
	isRuledOutByMaximum := s.autoscaler != nil && s.autoscaler.Max < found.From
	if cause != nil && cause.bounds == nil && isRuledOutByMaximum {
		// The maximum was cut after the count, and the pods cannot come back without it.
		cause = cmp.Or(last.backTo(s.isMaximumStillCut), cause)
	}
	isOnRecord := cause != nil && cause.isLastStepOf(found)
	hasLostAutoscaler := isOnRecord && cause.bounds != nil && !s.hasAutoscalerOf(cause.bounds)
	if !isOnRecord || hasLostAutoscaler {
		return s.changeOfCount(&found.From, found.By, found.Time)
	}
	cause.leaveOutRaiseOfBounds()
	cause.from = &found.From
	cause.keepsRaises = true
	return cause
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
