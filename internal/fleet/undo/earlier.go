package undo

import (
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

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
	before := moved.Before(bound)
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
