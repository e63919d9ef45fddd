package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// checkIntent refuses an intent that cannot do what its writer means.
func checkIntent(view *inventory.Inventory, name string, before *workload.ServiceScale, spec v1alpha1.ServiceScaleSpec) error {
	in, now, r := spec.Intents[name], view.Now(), resolve(view, before.WithSpec(spec))
	if errors.Is(r.Err, intent.ErrNoBaseline) && resolve(view, before).Baseline == name {
		return fmt.Errorf("intent %s is the only baseline, and %s in its place would leave no count; use another name with --intent", name, intent.Describe(in))
	}
	isArithmetic := (in.Percent != nil || in.Add != nil) && !intent.HasExpired(in, now)
	lacksBaseline := r.Baseline == "" && (r.Err == nil || errors.Is(r.Err, intent.ErrNoBaseline))
	if isArithmetic && lacksBaseline {
		if r.Err != nil {
			return fmt.Errorf("%s needs a baseline, and no intent sets replicas; set one with --replicas first", intent.Describe(in))
		}
		return fmt.Errorf("%s needs a baseline, and arithmetic on an autoscaler's number runs away; for the same effect now, use %s",
			intent.Describe(in), limitFlag(intent.AsLimit(in, resolve(view, before.WithEdit(intent.Unset(name))).Count)))
	}
	if r.Err == nil && expiryLeavesNoBaseline(view, before.WithSpec(spec), in) {
		return fmt.Errorf("no baseline would be left when intent %s expires, so the size would not go back; leave out --for, or use another name with --intent beside a lasting baseline", name)
	}
	for _, other := range slices.Sorted(maps.Keys(spec.Intents)) {
		rival := spec.Intents[other]
		step, _ := r.Step(other)
		areBaselines := other != name && intent.IsBaseline(name, in) && intent.IsBaseline(other, rival)
		takesPart := step.State != intent.Ignored && !intent.HasExpired(rival, now)
		if areBaselines && takesPart && rival.Priority == in.Priority {
			alternative := fmt.Sprintf("--pin %d", *in.Replicas)
			if in.Priority >= intent.PinPriority {
				alternative = fmt.Sprintf("--replicas %d --priority %d", *in.Replicas, int64(in.Priority)+1)
			}
			return fmt.Errorf("intent %s already sets replicas (%d) at priority %d, and the two would tie; "+
				"use %s to override it, --at-least %d for a floor, or --intent %s to replace it",
				other, *rival.Replicas, in.Priority, alternative, *in.Replicas, other)
		}
	}
	return nil
}

func expiryLeavesNoBaseline(view *inventory.Inventory, serviceScale *workload.ServiceScale, in v1alpha1.Intent) bool {
	if in.ExpiresAt == nil || intent.HasExpired(in, view.Now()) {
		return false
	}
	then := bounds.Decide(view, serviceScale, in.ExpiresAt.Time)
	return errors.Is(then.Resolution.Err, intent.ErrNoBaseline)
}

// checkExpiry refuses the zero time, which is sent as null and so would never expire.
func checkExpiry(name string, in v1alpha1.Intent) error {
	if in.ExpiresAt != nil && in.ExpiresAt.IsZero() {
		return fmt.Errorf("intent %s expires in the year 1; give a real time, or leave expiresAt out", name)
	}
	return nil
}

// noteEffects says what the writer of these intents may not expect of them.
func noteEffects(r *Result, p *Plan, written map[string]v1alpha1.Intent) {
	for _, name := range slices.Sorted(maps.Keys(written)) {
		r.Note(cmp.Or(p.WhyNotActive(name), p.whyRedundant(name)))
		if p.Resolution.Err == nil && expiryLeavesNoBaseline(p.View, p.ServiceScale, written[name]) {
			r.Warn("no baseline is left when intent " + name + " expires, so the size will not go back")
		}
	}
}

func limitFlag(limit v1alpha1.Intent) string {
	if limit.AtMost != nil {
		return fmt.Sprintf("--at-most %d", *limit.AtMost)
	}
	return fmt.Sprintf("--at-least %d", *limit.AtLeast)
}

// WhyNotActive says why an intent does not get what it asks, and what would
// change that. It is empty for one that has its way.
func (p *Plan) WhyNotActive(name string) string {
	r := p.Resolution
	step, _ := r.Step(name)
	rival, byIntent := p.ServiceScale.Spec.Intents[step.By]
	switch {
	case step.State == intent.Expired:
		return "intent " + name + " has expired; set it again with a later expiry"
	case step.State == intent.Ignored && name == v1alpha1.IntentAutoscaler:
		return "intent autoscaler has no effect while an autoscaler targets the workload itself"
	case step.State == intent.Ignored:
		return "intent " + name + " has no effect until an intent sets replicas"
	case step.State == intent.Overridden:
		return fmt.Sprintf("intent %s has no effect while %s sets the baseline at priority %d; unset that, or raise this one's --priority",
			name, step.By, rival.Priority)
	case step.State == intent.Limited && !byIntent:
		return fmt.Sprintf("intent %s is limited to %d by spec.%s; change that on ServiceScale %s", name, r.Count, step.By, p.ServiceScale.Name)
	case step.State == intent.Limited:
		return fmt.Sprintf("intent %s is limited to %d by %s (%s); unset that, or use --at-least or --at-most with a --priority above %d",
			name, r.Count, step.By, intent.Describe(rival), rival.Priority)
	}
	return ""
}

// whyRedundant is for an Active intent without which the count would be the same.
func (p *Plan) whyRedundant(name string) string {
	r := p.Resolution
	step, ok := r.Step(name)
	without := bounds.Decide(p.View, p.ServiceScale.WithSpec(intent.Unset(name).Apply(p.ServiceScale.Spec)), p.View.Now())
	switch s := p.BoundsPlan; {
	case !ok || r.Err != nil || without.Resolution.Err != nil:
		return ""
	case s != nil && without.BoundsPlan != nil && without.BoundsPlan.Wanted == s.Wanted && without.BoundsPlan.LiftsIdle() == s.LiftsIdle():
		return fmt.Sprintf("intent %s has no effect at present: the bounds are %s with or without it", name, s.Wanted)
	case p.IsDirect() || p.countWithout(name) != r.Count:
		return ""
	case step.AtLeast != nil:
		return fmt.Sprintf("intent %s has no effect until the other intents give less than %d", name, *step.AtLeast)
	case step.AtMost != nil:
		return fmt.Sprintf("intent %s has no effect until the other intents give more than %d", name, *step.AtMost)
	case step.Replicas == nil:
		return fmt.Sprintf("intent %s has no effect at present: the count is %d with or without it", name, r.Count)
	}
	return ""
}

// countWithout is what the other intents give over the same steady.
func (p *Plan) countWithout(name string) int32 {
	count, _ := p.mostPodsUnder(intent.Unset(name).Apply(p.followedSpec()))
	return count
}
