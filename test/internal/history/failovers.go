package history

import (
	"cmp"
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// checkFailbacks holds that when a failback exits 0, no workload is left with a decision in
// which the failover had a part. That each decision is right is checked where it is written.
func (h *History) checkFailbacks() (found violations) {
	generations := h.generations()
	for _, c := range h.Commands {
		for _, edit := range c.Edits {
			isUndone := func(s state) bool {
				scale := s.scale(edit.Target)
				target := s.target(edit.Target)
				hpa := s.hpa(edit.Target)
				if scale == nil || target == nil {
					return true
				}
				decided := generations[cmp.Or(hpa, target).carries()]
				switch {
				case decided != nil && decided.UID != scale.UID:
					// The failover went with its ServiceScale, and no failback knows of it.
					return true
				case !c.shows(edit, scale):
					return false
				case decided != nil && !c.shows(edit, decided):
					// Someone else's count is where it would have been in any case.
					_, isOwn := h.sent(target)
					return hpa == nil && !isOwn
				}
				isRunningOrTheirs := target.Replicas > 0 || target.left.setBy.isPerson()
				if hpa == nil || isRunningOrTheirs {
					return true
				}
				isStoppedByAnotherIntent := decided != nil && h.stops(decided, hpa)
				return isStoppedByAnotherIntent || !h.everHeld(scale, edit.Name)
			}
			if c.FailedBack && !h.ever(c.Start.Revision, c.End.Revision, isUndone) {
				found.add(FailbackUndoes, "%q exited 0 with %s still as the failover left it", c.Line, edit.Target)
			}
		}
	}
	return found
}

func (h *History) stops(scale, hpa *Object) bool {
	return steered(scale.Spec, hpa.own, scale.Seen.Add(-clockError)).Max == 0 || steered(scale.Spec, hpa.own, h.End).Max == 0
}

// everHeld reports whether an earlier generation had the intent.
func (h *History) everHeld(scale *Object, name string) bool {
	return slices.ContainsFunc(h.Objects, func(o Object) bool {
		_, held := o.Spec.Intents[name]
		return held && o.UID == scale.UID && o.Revision < scale.Revision
	})
}

// checkLimits holds that overlapping failovers start from one base, and that each stores the
// limit of its own percentage. A failback then leaves the others as if it had never been.
func (h *History) checkLimits() (found violations) {
	for _, scale := range h.generations() {
		var first *v1alpha1.FailoverLimit
		for _, name := range slices.Sorted(maps.Keys(scale.Spec.Intents)) {
			in := scale.Spec.Intents[name]
			if in.Failover == nil || hasExpired(in, scale.Seen) {
				continue
			}
			first = cmp.Or(first, in.Failover)
			if first.Base != in.Failover.Base {
				found.add(FailbackUndoes, "the failovers of %s start from both %d and %d", scale, first.Base, in.Failover.Base)
			}
			percent := map[string]v1alpha1.Intent{v1alpha1.IntentSteady: {Replicas: &in.Failover.Base}, name: {Percent: &in.Failover.Percent}}
			want, _ := count(v1alpha1.ServiceScaleSpec{Intents: percent}, scale.Seen)
			if got := clamp(in.Failover.Base, in.AtLeast, in.AtMost); got != want {
				found.add(FailbackUndoes, "%s of %s turns %d into %d, and its percentage gives %d", name, scale, in.Failover.Base, got, want)
			}
		}
	}
	return found
}
