package undo

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// findChange returns the change to reverse, or nil if there is none. If nothing is on record,
// a request for a count is taken to reverse whatever the last writer did.
func (s *subject) findChange(past record) *change {
	last := s.lastChangeIn(past.entries)
	isComplete := last != nil && (last.bounds != nil || last.hasCounts())
	switch {
	case isComplete:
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
	return write{Entry: e, role: writer.RoleOf(s.view, s.workload, e.Change())}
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
			return s.autoscaler != nil && s.autoscaler.Ref == w.Autoscaler() && s.hasBounds(w.Bounds.To)
		case s.autoscaler == nil:
			return ptr.Equal(w.To, &s.workload.Replicas)
		}
	}
	return true
}

func (s *subject) hasBounds(bounds history.Range) bool {
	return ptr.Deref(bounds.Min, s.autoscaler.Min) == s.autoscaler.Min && ptr.Deref(bounds.Max, s.autoscaler.Max) == s.autoscaler.Max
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
	known := ptr.Deref(earlier, history.Range{})
	minimum := ptr.Deref(known.Min, s.autoscaler.Min)
	maximum := ptr.Deref(known.Max, s.autoscaler.Max)

	count := max(ptr.Deref(s.change.from, 0), s.workload.Replicas)
	switch {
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
