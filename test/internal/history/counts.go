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
	generations, latest := map[string]*Object{}, map[string]decision{}
	for o, s := range h.writes() {
		if o.Kind == ServiceScale && generations[o.stamp()] == nil {
			generations[o.stamp()] = o
		}
		if !o.isTarget() || !o.ByProduct {
			continue
		}
		if before := s[o.UID]; before == nil || !differsOnlyIn(before, o, v1alpha1.GenerationAnnotation, v1alpha1.ReplicasAnnotation) {
			found.add(CountsRight, "the write of %s changed more than its count and two annotations", o)
		}
		stamp, last := o.Annotations[v1alpha1.GenerationAnnotation], latest[o.Name]
		scale := generations[stamp]
		switch {
		case scale == nil || scale.Name != o.Name:
			found.add(CountsRight, "%s names %q, which is no generation of its ServiceScale", o, stamp)
		case o.Annotations[v1alpha1.ReplicasAnnotation] != strconv.Itoa(int(o.Replicas)):
			found.add(CountsRight, "%s has %d replicas and is annotated with %s", o, o.Replicas, o.Annotations[v1alpha1.ReplicasAnnotation])
		case !gives(scale.Spec, o.Replicas, o.Seen):
			found.add(CountsRight, "%s has %d replicas, which generation %d does not give", o, o.Replicas, scale.Generation)
		case last.scale != nil && scale.Revision < last.scale.Revision:
			found.add(CountsRight, "%s went back from %s to %s", o, last.scale.stamp(), stamp)
		default:
			if last.scale != scale {
				last.at = time.Time{}
			}
			at, ok := earliestGiving(scale.Spec, o.Replicas, last.at, o.Seen)
			if !ok {
				found.add(CountsRight, "%s went back to the count from before an expiry", o)
			}
			latest[o.Name] = decision{scale, at}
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
