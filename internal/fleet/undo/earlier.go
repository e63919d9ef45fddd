package undo

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// findChange returns the change to reverse, or nil if there is none. If nothing is on record,
// a request for a count is taken to reverse whatever the last writer did.
func (s *subject) findChange(past record) *change {
	last := s.lastChangeIn(past.entries)
	isComplete := last != nil && (last.bounds != nil || last.hasCounts())
	// A floor that lifted the count a little has not reversed the drop.
	onlyLiftsDrop := past.drop != nil && isComplete && last.role == writer.RoleIntent
	beforeFloor := last.beforeIntents()
	switch {
	case onlyLiftsDrop && beforeFloor != nil && beforeFloor.bounds != nil:
		return beforeFloor
	case isComplete && !onlyLiftsDrop:
		last.leaveOutRaiseOfBounds()
		return last
	case past.drop != nil:
		return s.changeOfCount(&past.drop.From, past.drop.By, past.drop.Time)
	case last == nil && s.To != nil:
		return s.changeOfCount(nil, writer.Last(s.view, s.workload), time.Time{})
	}
	return last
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
	return lastChange(withoutUndo(writes, s.hasUndoIntent()))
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
	case *c.from > *c.to:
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
	case count > 0:
		count = min(max(count, minimum), maximum)
	}
	return plan.Size{Replicas: count, Autoscaler: s.autoscaler.Ref, Bounds: s.specWith(minimum, maximum)}, true
}

// earlierBound returns the value that a bound had before the change. One that the change is not known to have
// moved stays. For an intent that is the autoscaler's own, since the live one may be another intent's.
func (s *subject) earlierBound(bound workload.Bound) int32 {
	moved := s.change.bounds.Bounds
	before := ptr.Deref(moved.From, history.Range{}).Of(bound)
	wasMoved := before != nil && moved.Moves(bound)
	// A raise is no part of a drop, and may be someone's answer to it.
	keepsRaise := s.CoversDrop && !isLowered(moved, bound)
	if wasMoved && !keepsRaise {
		return *before
	}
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
