package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// limit is what a failover's floor or cap on an autoscaled workload stands for.
type limit struct{ percent, base int32 }

func limitOf(in v1alpha1.Intent) (l limit, ok bool) {
	_, err := fmt.Sscanf(in.Reason, "%d%% of %d at failover", &l.percent, &l.base)
	return l, err == nil && cmp.Or(in.AtLeast, in.AtMost) != nil
}

// checkFailbacks holds that when a failback exits 0, no workload is left with a decision in
// which the failover had a part. That each decision is right is checked where it is written.
func (h *History) checkFailbacks() (found violations) {
	generations := h.generations()
	for _, c := range h.Commands {
		for _, edit := range c.Edits {
			isUndone := func(s state) bool {
				scale, target, hpa := s.scale(edit.Target), s.target(edit.Target), s.hpa(edit.Target)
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
				return hpa == nil || target.Replicas > 0 || decided != nil && h.stops(decided, hpa) || !h.everHeld(scale, edit.Name)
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

// checkLimits holds that the limits of overlapping failovers multiply from one base,
// and so that a failback leaves the others as if it had never been.
func (h *History) checkLimits() (found violations) {
	for _, scale := range h.generations() {
		limits := maps.Clone(scale.Spec.Intents)
		maps.DeleteFunc(limits, func(name string, in v1alpha1.Intent) bool {
			_, ok := limitOf(in)
			return !ok || !strings.HasPrefix(name, "failover-")
		})
		var base int32
		percents := map[string]v1alpha1.Intent{v1alpha1.IntentSteady: {Replicas: &base}}
		for name, in := range limits {
			l, _ := limitOf(in)
			if len(percents) > 1 && l.base != base {
				found.add(FailbackUndoes, "the failovers of %s start from both %d and %d", scale, base, l.base)
			}
			base, percents[name] = l.base, v1alpha1.Intent{Percent: &l.percent}
		}
		want, _ := count(v1alpha1.ServiceScaleSpec{Intents: percents}, scale.Seen)
		if got := under(v1alpha1.ServiceScaleSpec{Intents: limits}, base, scale.Seen); got != want {
			found.add(FailbackUndoes, "the failovers of %s turn %d into %d, and their percentages give %d", scale, base, got, want)
		}
	}
	return found
}
