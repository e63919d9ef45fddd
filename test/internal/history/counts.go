package history

import (
	"maps"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// checkCounts orders decisions by when their generation was stored, and within
// one by expiry, so the order also holds when either object is recreated.
func (h *History) checkCounts() (found violations) {
	type decision struct {
		scale *Object
		at    time.Time
	}
	generations := h.generations()
	latest := map[string]decision{}
	for o, s := range h.writes() {
		if !o.isTarget() || !o.ByProduct || s.hpa(o.Name) != nil {
			continue
		}
		before := s[o.UID]
		if before == nil || !differsOnlyIn(before, o, v1alpha1.GenerationAnnotation, v1alpha1.ReplicasAnnotation, v1alpha1.CountAnnotation) {
			found.add(CountsRight, "the write of %s changed more than its count and three annotations", o)
			continue
		}
		// A fence names a generation and no count, and letting go names neither.
		keepsCount := !o.hasCountAnnotation() && o.Replicas == before.Replicas
		if keepsCount && o.carries() == "" {
			continue
		}
		stamp := o.carries()
		last := latest[o.Name]
		scale := generations[stamp]
		sent, isSent := h.sent(o)
		if o.Annotations[v1alpha1.ReplicasAnnotation] == stoppedByOther {
			isSent = o.Replicas == 0 && before.Replicas == 0
		}
		isRight := func(at time.Time) bool { return keepsCount || isRightCount(scale, before, o.found, sent, at) }
		holdsSince := func(from time.Time) (time.Time, bool) { return earliest(scale.Spec, from, o.Seen, isRight) }
		wasEverRight := func() bool {
			_, ok := holdsSince(time.Time{})
			return ok
		}
		switch {
		case scale == nil || scale.Name != o.Name || scale.Revision > o.Revision:
			found.add(CountsRight, "%s names %q, which is no generation of its ServiceScale", o, stamp)
		case !isSent && !keepsCount:
			found.add(CountsRight, "%s has %d replicas and is annotated with %s", o, o.Replicas, o.Annotations[v1alpha1.ReplicasAnnotation])
		case !wasEverRight():
			found.add(CountsRight, "%s has %d replicas, which generation %d does not give", o, o.Replicas, scale.Generation)
		case last.scale != nil && scale.Revision < last.scale.Revision:
			found.add(CountsRight, "%s went back from %s to %s", o, last.scale.stamp(), stamp)
		default:
			if last.scale != scale {
				last.at = time.Time{}
			}
			at, ok := holdsSince(last.at)
			if !ok {
				found.add(CountsRight, "%s went back to the count from before an expiry", o)
			}
			latest[o.Name] = decision{scale, at}
		}
	}
	return found
}

// isRightCount reports whether a generation gives the count that was sent. That may also start from
// a person's stop, which is not stored as the recorded steady, or return to a person's larger count.
func isRightCount(scale, before *Object, own ownership, sent int32, now time.Time) bool {
	n, ok := count(scale.Spec, now)
	fromStop, _ := count(following(scale, 0), now)
	isStopped := before.Replicas == 0 && own.setBy.isPerson()
	returnsToPerson := n < sent && slices.Contains(own.byHand, sent)
	followsStop := isStopped && fromStop == sent
	isExplained := n == sent || followsStop || returnsToPerson
	return ok && isExplained
}

// sent returns the count in a target's annotation, and whether its own count came from that.
func (h *History) sent(target *Object) (int32, bool) {
	n, isAnnotated := target.annotatedCount()
	admitted, isChanged := h.Admitted[n]
	isAdmitted := isChanged && admitted == target.Replicas
	return n, isAnnotated && (n == target.Replicas || isAdmitted)
}

func (h *History) checkReports() (found violations) {
	for _, c := range h.Commands {
		for _, report := range c.Reports {
			if !h.ever(c.Start.Revision, c.End.Revision, func(s state) bool {
				target := s.target(report.Target)
				return target != nil && target.Replicas == report.Count
			}) {
				found.add(ReportsTrue, "%q reported %d replicas of %s, which it never had while that ran", c.Line, report.Count, report.Target)
			}
		}
	}
	return found
}

// differsOnlyIn leaves the count to its caller.
func differsOnlyIn(before, after *Object, annotations ...string) bool {
	others := func(o *Object) map[string]string {
		kept := maps.Clone(o.Annotations)
		for _, key := range annotations {
			delete(kept, key)
		}
		return kept
	}
	return before.Rest == after.Rest && maps.Equal(others(before), others(after))
}
