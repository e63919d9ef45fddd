package history

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// record is the stored format of v1alpha1.BoundsAnnotation.
type record struct {
	Own, Written Bounds
	Resizing     bool
	StoppedFrom  *int32
}

// record is nil if there is none, or if it cannot be read, which loses the bounds in it.
func (o *Object) record() (r *record) {
	if json.Unmarshal([]byte(o.Annotations[v1alpha1.BoundsAnnotation]), &r) != nil {
		return nil
	}
	return r
}

func isByOwner(before, hpa *Object) bool {
	return before == nil || before.Annotations[OwnerAnnotation] != hpa.Annotations[OwnerAnnotation]
}

// AppliedPrefix starts the OwnerAnnotation of an HPA that was applied whole, and not patched.
const AppliedPrefix = "applied-"

// followOwners gives each version of an HPA its own bounds. As docs/autoscaled.md says, the very value
// that the product wrote is no change, unless Helm applies it server-side and it raises the bound.
func (h *History) followOwners() {
	for hpa, s := range h.writes() {
		switch before := s[hpa.UID]; {
		case hpa.Kind != HPA:
		case !isByOwner(before, hpa):
			hpa.own = before.own
		default:
			hpa.own = hpa.Bounds
			if r := hpa.record(); r != nil && before != nil {
				hpa.own.Min = hpa.ownBound(hpa.Bounds.Min, r.Written.Min, r.Own.Min, before.own.Min)
				hpa.own.Max = hpa.ownBound(hpa.Bounds.Max, r.Written.Max, r.Own.Max, before.own.Max)
			}
		}
	}
}

// ownBound returns the bound that an owner asked for, by a write of an HPA that has a record. was is the own bound until then.
func (o *Object) ownBound(live, written, recorded, was int32) int32 {
	isApplied := strings.HasPrefix(o.Annotations[OwnerAnnotation], AppliedPrefix)
	wasApplied := was == live
	isInManifest := isApplied || wasApplied
	isKept := isInManifest && live > recorded && o.Bounds.Min < o.Bounds.Max
	if live != written || isKept {
		return live
	}
	return recorded
}

// checkBounds holds that each of the product's writes of an HPA leaves the own bounds
// in it, so that a kill loses nothing, and that it carries out one generation.
func (h *History) checkBounds() (found violations) {
	generations := h.generations()
	latest := map[string]*Object{}
	for hpa, s := range h.writes() {
		before := s[hpa.UID]
		if hpa.Kind != HPA || isByOwner(before, hpa) {
			continue
		}
		if before.Bounds == hpa.Bounds && maps.Equal(before.Annotations, hpa.Annotations) {
			continue
		}
		r := hpa.record()
		kept := hpa.Bounds
		if r != nil {
			kept = r.Own
		}
		scale := generations[hpa.carries()]
		last := latest[hpa.Name]
		switch {
		case kept != hpa.own || r != nil && r.Written != hpa.Bounds:
			found.add(BoundsKept, "%s would come back as %v, and its owner asked for %v", hpa, kept, hpa.own)
		case before.Rest != hpa.Rest:
			found.add(CountsRight, "the write of %s changed more than its bounds and annotations", hpa)
		case r == nil:
		case hpa.carries() == "" && hpa.Bounds == hpa.own:
			if !h.lackedServiceScale(hpa) {
				found.add(CountsRight, "%s got its own bounds back for no generation, though its ServiceScale was never deleted", hpa)
			}
		case scale == nil || !hpa.isSteeredBy(scale, hpa.Seen):
			found.add(CountsRight, "%s has the bounds %v, which %q does not give", hpa, hpa.Bounds, hpa.carries())
		case last != nil && scale.Revision < last.Revision:
			found.add(CountsRight, "%s went back from %s to %s", hpa, last.stamp(), scale.stamp())
		default:
			latest[hpa.Name] = scale
		}
	}
	return found
}

// lackedServiceScale reports whether the ServiceScale had been deleted by the time of a write.
func (h *History) lackedServiceScale(o *Object) bool {
	return slices.ContainsFunc(h.Objects, func(scale Object) bool {
		return scale.Kind == ServiceScale && scale.Name == o.Name && scale.Deleted && scale.Revision < o.Revision
	})
}

// isMoved reports that intents have moved an HPA's bounds, or stopped its workload.
func (o *Object) isMoved() bool {
	r := o.record()
	return r != nil && (r.Own != r.Written || r.StoppedFrom != nil)
}

func (o *Object) isSteeredBy(scale *Object, until time.Time) bool {
	_, ok := earliest(scale.Spec, time.Time{}, until, func(at time.Time) bool { return o.Bounds == written(scale.Spec, o.own, at) })
	return ok
}

// checkSteeredCounts is for a target that has an HPA, where no annotation names the
// decision. The precondition leaves only bounds from since the target's previous write.
func (h *History) checkSteeredCounts() (found violations) {
	for o, s := range h.writes() {
		before := s[o.UID]
		switch {
		case !o.isTarget() || !o.ByProduct || s.hpa(o.Name) == nil:
		case before == nil || !differsOnlyIn(before, o, v1alpha1.GenerationAnnotation):
			found.add(CountsRight, "the write of %s changed more than its count and one annotation", o)
		case before.Replicas == 0 && h.endsStopOfDeleted(before, o):
		case before.Replicas != o.Replicas && !h.ever(before.Revision, o.Revision, func(s state) bool { return s.hpa(o.Name) != nil && s.hpa(o.Name).announces(o.Replicas) }):
			found.add(CountsRight, "%s has %d replicas, for which no bounds were written first", o, o.Replicas)
		}
	}
	return found
}

// endsStopOfDeleted reports a start at the HPA's own minimum, after the ServiceScale that stopped it was deleted.
func (h *History) endsStopOfDeleted(before, o *Object) bool {
	return h.ever(before.Revision, o.Revision, func(s state) bool {
		hpa := s.hpa(o.Name)
		if hpa == nil || s.scale(o.Name) != nil {
			return false
		}
		r := hpa.record()
		return r != nil && r.StoppedFrom != nil && o.Replicas == hpa.own.Min
	})
}

func (o *Object) announces(count int32) bool {
	r := o.record()
	if r == nil || !r.Resizing {
		return false
	}
	isStop := count == 0 && r.StoppedFrom != nil
	isInBounds := r.Written.Min <= count && count <= r.Written.Max
	return isStop || isInBounds
}

// whyUnsteered is for the end, and is empty if the HPA is as the intents leave it.
func (o *Object) whyUnsteered(scale *Object, now time.Time) string {
	switch r := o.record(); {
	case o.Bounds != written(scale.Spec, o.own, now):
		return "does not have the bounds that its intents give"
	case r != nil && r.Resizing:
		return "still says that it is resizing"
	case steered(scale.Spec, o.own, now) == o.own && (r != nil || o.carries() != ""):
		return "still has the product's annotations"
	}
	return ""
}
