package history

import (
	"cmp"
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// checkFailbacks checks that when a failback exits 0, no workload is left with a decision in which
// the failover had a part. checkCounts and checkBounds check that each decision is right.
func (h *History) checkFailbacks() (found violations) {
	generations := h.generations()
	for _, command := range h.Commands {
		if !command.FailedBack {
			continue
		}
		for _, removal := range command.Edits {
			isUndone := func(live state) bool { return h.isFailoverUndone(live, generations, &command, removal) }
			if !h.everDuring(&command, isUndone) {
				found.add(FailbackUndoes, "%q exited 0 with %s still as the failover left it", command.Line, removal.Target)
			}
		}
	}
	return found
}

// isFailoverUndone reports whether one workload is free of a failover. removal is the edit by which
// the failback takes the failover's intent off that workload.
func (h *History) isFailoverUndone(live state, generations map[string]*Object, failback *Command, removal Edit) bool {
	scale := live.scale(removal.Target)
	target := live.target(removal.Target)
	hpa := live.hpa(removal.Target)
	if scale == nil || target == nil {
		return true
	}
	carriedOut := generations[cmp.Or(hpa, target).carriedStamp()]
	if carriedOut != nil && carriedOut.UID != scale.UID {
		// The failover was deleted with its ServiceScale, and no failback knows of it.
		return true
	}
	if !failback.isEditShown(removal, scale) {
		return false
	}
	stillCarriesFailover := carriedOut != nil && !failback.isEditShown(removal, carriedOut)
	if stillCarriesFailover {
		// Someone else's count is where it would have been in any case.
		return hpa == nil && !h.hasAnnotatedCount(target)
	}
	if hpa == nil || target.Replicas > 0 {
		return true
	}
	// An HPA does not restart a workload, so the stop needs a cause other than the failover.
	isStoppedByPerson := target.ownershipAfter.setBy.isPerson()
	isStoppedByAnotherIntent := carriedOut != nil && h.asksForStop(carriedOut, hpa)
	return isStoppedByPerson || isStoppedByAnotherIntent || !h.everHadIntent(scale, removal.Name)
}

// asksForStop reports whether a generation stops an autoscaled workload, when it is stored or at the end.
func (h *History) asksForStop(generation, hpa *Object) bool {
	whenStored := intendedBounds(generation.Spec, hpa.ownBounds, generation.Seen.Add(-clockError))
	atEnd := intendedBounds(generation.Spec, hpa.ownBounds, h.End)
	return whenStored.Max == 0 || atEnd.Max == 0
}

// everHadIntent reports whether an earlier version of the ServiceScale had the intent.
func (h *History) everHadIntent(scale *Object, name string) bool {
	return slices.ContainsFunc(h.Objects, func(earlier Object) bool {
		_, hasIntent := earlier.Spec.Intents[name]
		return hasIntent && earlier.UID == scale.UID && earlier.Revision < scale.Revision
	})
}

// checkFailoverLimits checks that overlapping failovers start from one base, and that each stores the
// limit of its own percentage. A failback then leaves the others as if its failover had never been.
func (h *History) checkFailoverLimits() (found violations) {
	for _, scale := range h.generations() {
		var first *v1alpha1.FailoverLimit
		for _, name := range slices.Sorted(maps.Keys(scale.Spec.Intents)) {
			intent := scale.Spec.Intents[name]
			if intent.Failover == nil || hasExpired(intent, scale.Seen) {
				continue
			}
			if first == nil {
				first = intent.Failover
			}
			base := intent.Failover.Base
			if first.Base != base {
				found.add(FailbackUndoes, "the failovers of %s start from both %d and %d", scale, first.Base, base)
			}
			byLimit := clamp(base, intent.AtLeast, intent.AtMost)
			byPercent := applyFailovers(base, map[string]v1alpha1.Intent{name: intent}, scale.Seen)
			if byLimit != byPercent {
				found.add(FailbackUndoes, "%s of %s turns %d into %d, and its percentage gives %d", name, scale, base, byLimit, byPercent)
			}
		}
	}
	return found
}
