package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// noteEffects tells the author of some intents which of them have no effect, or will not end as expected.
func (p *Plan) noteEffects(r *Result, written map[string]v1alpha1.Intent) {
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if why := p.WhyNotActive(name); why != "" {
			r.Note(why)
		} else {
			r.Note(p.whyRedundant(name))
		}
		if p.Resolution.Err == nil && expiryLeavesNoBaseline(p.View, p.ServiceScale, written[name]) {
			r.Warn("no baseline is left when intent " + name + " expires, so the size will not go back")
		}
	}
}

// WhyNotActive says why an intent does not get what it asks, and what would
// change that. It is empty for an intent that is Active.
func (p *Plan) WhyNotActive(name string) string {
	step, _ := p.Resolution.Step(name)
	winner, isWinnerAnIntent := p.ServiceScale.Spec.Intents[step.By]
	switch {
	case step.State == intent.Expired:
		return "intent " + name + " has expired. Set it again with a later expiry"
	case step.State == intent.Ignored && name == v1alpha1.IntentAutoscaler:
		return "intent autoscaler has no effect while an autoscaler targets the workload itself"
	case step.State == intent.Ignored:
		return "intent " + name + " has no effect until an intent sets replicas"
	case step.State == intent.Overridden:
		return fmt.Sprintf("intent %s has no effect while %s sets the baseline at priority %d. Unset that, or raise this one's --priority",
			name, step.By, winner.Priority)
	case step.State == intent.Limited && !isWinnerAnIntent:
		return fmt.Sprintf("intent %s is limited to %d by spec.%s. Change that on ServiceScale %s",
			name, p.Resolution.Count, step.By, p.ServiceScale.Name)
	case step.State == intent.Limited:
		return fmt.Sprintf("intent %s is limited to %d by %s (%s). Unset that, or use --at-least or --at-most with a --priority above %d",
			name, p.Resolution.Count, step.By, intent.Describe(winner), winner.Priority)
	}
	return ""
}

// whyRedundant says that the count or the bounds would be the same without an
// Active intent. It is empty if they would not.
func (p *Plan) whyRedundant(name string) string {
	step, exists := p.Resolution.Step(name)
	if !exists || p.Resolution.Err != nil {
		return ""
	}
	otherIntents := p.ServiceScale.WithSpec(intent.Unset(name).Apply(p.ServiceScale.Spec))
	without := bounds.Decide(p.View, otherIntents, p.View.Now())
	if without.Resolution.Err != nil {
		return ""
	}
	if haveSameBounds(p.BoundsPlan, without.BoundsPlan) {
		return fmt.Sprintf("intent %s has no effect at present: the bounds are %s with or without it", name, p.BoundsPlan.Wanted)
	}
	if p.IsDirect() || p.countWithout(name) != p.Resolution.Count {
		return ""
	}
	switch {
	case step.AtLeast != nil:
		return fmt.Sprintf("intent %s has no effect until the other intents give less than %d", name, *step.AtLeast)
	case step.AtMost != nil:
		return fmt.Sprintf("intent %s has no effect until the other intents give more than %d", name, *step.AtMost)
	case step.Replicas == nil:
		return fmt.Sprintf("intent %s has no effect at present: the count is %d with or without it", name, p.Resolution.Count)
	}
	return ""
}

// haveSameBounds reports whether two plans both exist, and want the same of the autoscaler.
func haveSameBounds(a, b *bounds.Plan) bool {
	if a == nil || b == nil {
		return false
	}
	return a.Wanted == b.Wanted && a.LiftsIdle() == b.LiftsIdle()
}

// countWithout returns the count that the other intents give, over the steady that this plan follows.
func (p *Plan) countWithout(name string) int32 {
	count, _ := p.mostPodsUnder(intent.Unset(name).Apply(p.followedSpec()))
	return count
}
