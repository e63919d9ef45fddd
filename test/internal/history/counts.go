package history

import (
	"maps"
	"strconv"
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
	generations, latest := h.generations(), map[string]decision{}
	for o, s := range h.writes() {
		if !o.isTarget() || !o.ByProduct || s.hpa(o.Name) != nil {
			continue
		}
		if before := s[o.UID]; before == nil || !differsOnlyIn(before, o, v1alpha1.GenerationAnnotation, v1alpha1.ReplicasAnnotation) {
			found.add(CountsRight, "the write of %s changed more than its count and two annotations", o)
		}
		stamp, last := o.carries(), latest[o.Name]
		scale := generations[stamp]
		sent, isSent := h.sent(o)
		switch {
		case scale == nil || scale.Name != o.Name || scale.Revision > o.Revision:
			found.add(CountsRight, "%s names %q, which is no generation of its ServiceScale", o, stamp)
		case !isSent:
			found.add(CountsRight, "%s has %d replicas and is annotated with %s", o, o.Replicas, o.Annotations[v1alpha1.ReplicasAnnotation])
		case !gives(scale.Spec, sent, o.Seen):
			found.add(CountsRight, "%s has %d replicas, which generation %d does not give", o, o.Replicas, scale.Generation)
		case last.scale != nil && scale.Revision < last.scale.Revision:
			found.add(CountsRight, "%s went back from %s to %s", o, last.scale.stamp(), stamp)
		default:
			if last.scale != scale {
				last.at = time.Time{}
			}
			at, ok := earliestGiving(scale.Spec, sent, last.at, o.Seen)
			if !ok {
				found.add(CountsRight, "%s went back to the count from before an expiry", o)
			}
			latest[o.Name] = decision{scale, at}
		}
	}
	return found
}

// sent returns the count in a target's annotation, and whether its own count came from that.
func (h *History) sent(target *Object) (int32, bool) {
	n, err := strconv.ParseInt(target.Annotations[v1alpha1.ReplicasAnnotation], 10, 32)
	admitted, isChanged := h.Admitted[int32(n)]
	return int32(n), err == nil && (int32(n) == target.Replicas || isChanged && admitted == target.Replicas)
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
