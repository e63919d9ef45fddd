package history

import (
	"reflect"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// checkSucceeded holds that each report was true at one revision before it was
// made. No client can know that it is still true as it speaks.
func (h *History) checkSucceeded() (found violations) {
	generations := h.generations()
	for scale, s := range h.writes() {
		if scale.Kind != ServiceScale || scale.Deleted || scale.Status.WorkflowStatus != v1alpha1.WorkflowSucceeded {
			continue
		}
		if before := s[scale.UID]; before != nil && reflect.DeepEqual(before.Status, scale.Status) {
			continue
		}
		switch desired := scale.Status.DesiredReplicas; {
		case scale.Status.ObservedGeneration != scale.Generation:
			found.add(SucceededTrue, "%s was judged for generation %d when it had %d", scale, scale.Status.ObservedGeneration, scale.Generation)
		case desired == nil || !h.allows(scale, *desired, 0, Moment{scale.Revision, scale.Seen}):
			found.add(SucceededTrue, "%s succeeded with a count that its intents do not give", scale)
		case !h.hadServed(generations[scale.stamp()], scale, *desired):
			found.add(SucceededTrue, "%s says so before its target had generation %d and %d ready pods", scale, scale.Generation, *desired)
		}
	}
	for _, c := range h.Commands {
		for _, success := range c.Successes {
			if !h.bearsOut(&c, success) {
				found.add(SucceededTrue, "%q reported %d ready pods of %s for generation %d, which was not so while it ran",
					c.Line, success.Count, success.Target, success.Generation)
			}
		}
	}
	return found
}

// hadServed reports whether the target had a generation and its ready pods, before a status
// said so. At rest no annotation names the generation, so that goes by when it was stored.
func (h *History) hadServed(generation, scale *Object, count int32) bool {
	carriedIt := h.ever(0, scale.Revision, func(s state) bool {
		target := s.target(scale.Name)
		return s.serves(target, count) && (target.carries() == scale.stamp() || s.hpa(scale.Name) != nil)
	})
	if carriedIt || !scale.mayRest(scale.Seen) {
		return carriedIt
	}
	return h.ever(generation.Revision, scale.Revision, func(s state) bool { return s.serves(s.target(scale.Name), count) })
}

// givesFromOwners reports whether a generation gives a count once its recorded steady has followed the owners there.
func (h *History) givesFromOwners(scale *Object, count int32, since int64, until Moment) bool {
	return gives(following(scale, count), count, until.Time) && h.ever(since, until.Revision, func(s state) bool {
		target := s.target(scale.Name)
		return target != nil && target.Replicas == count && target.left.setBy != Product
	})
}

// allows reports whether a generation gives a count or, with an HPA, whether that had its bounds and they allow the count.
func (h *History) allows(scale *Object, count int32, since int64, until Moment) bool {
	if !slices.ContainsFunc(h.Objects, func(o Object) bool { return o.Kind == HPA && o.Name == scale.Name }) {
		// A status comes after the recorded steady is stored, which a stop never is.
		mayBeUnstored := count == 0 || since > 0
		return gives(scale.Spec, count, until.Time) || mayBeUnstored && h.givesFromOwners(scale, count, since, until)
	}
	return h.ever(since, until.Revision, func(s state) bool {
		hpa := s.hpa(scale.Name)
		_, ok := earliest(scale.Spec, time.Time{}, until.Time, func(at time.Time) bool {
			// A count outside its own bounds is the HPA's to correct.
			return hpa != nil && hpa.Bounds == written(scale.Spec, hpa.own, at) && under(scale.Spec, count, at) == count
		})
		return ok
	})
}

// bearsOut tries each ServiceScale of that name, since a report names no uid.
func (h *History) bearsOut(c *Command, success Success) bool {
	for scale := range h.writes() {
		if scale.Kind != ServiceScale || scale.Deleted || scale.Name != success.Target || scale.Generation != success.Generation ||
			scale.Revision > c.End.Revision || !h.allows(scale, success.Count, c.Start.Revision, c.End) {
			continue
		}
		if c.Vouches && slices.ContainsFunc(c.Edits, func(edit Edit) bool { return edit.Target == scale.Name && !c.shows(edit, scale) }) {
			continue
		}
		if h.ever(max(c.Start.Revision, scale.Revision), c.End.Revision, func(s state) bool { return s.serves(s.target(scale.Name), success.Count) }) {
			return true
		}
	}
	return false
}
