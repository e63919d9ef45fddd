package apply

import (
	"fmt"
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// checkIntent refuses an intent that cannot do what its writer means.
func (op *operation) checkIntent(name string, spec v1alpha1.ServiceScaleSpec) error {
	in, now := spec.Intents[name], op.seen.Now()
	r := intent.Resolve(spec, now)
	if step, _ := r.Step(name); step.State == intent.Ignored && (in.Percent != nil || in.Add != nil) {
		if r.Err != nil {
			return fmt.Errorf("%s needs a baseline, and no intent sets replicas; set one with --replicas first", intent.Describe(in))
		}
		return fmt.Errorf("%s needs a baseline, and arithmetic on an autoscaler's number runs away; for the same effect now, use %s",
			intent.Describe(in), limitFlag(intent.AsLimit(in, r.Count)))
	}
	for _, other := range slices.Sorted(maps.Keys(spec.Intents)) {
		rival := spec.Intents[other]
		if other != name && intent.IsBaseline(name, in) && intent.IsBaseline(other, rival) &&
			rival.Priority == in.Priority && !intent.HasExpired(rival, now) {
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

func limitFlag(limit v1alpha1.Intent) string {
	if limit.AtMost != nil {
		return fmt.Sprintf("--at-most %d", *limit.AtMost)
	}
	return fmt.Sprintf("--at-least %d", *limit.AtLeast)
}

// whyNoEffect says why an intent does not get what it asks, or changes nothing,
// and what would give it an effect. It is empty for one that has its way.
func (op *operation) whyNoEffect(name string) string {
	spec, now := op.scale.Spec, op.seen.Now()
	r := intent.Resolve(spec, now)
	step, ok := r.Step(name)
	if !ok {
		return ""
	}
	rival, byIntent := spec.Intents[step.By]
	switch {
	case step.State == intent.Expired:
		return "intent " + name + " has expired; set it again with a later expiry"
	case step.State == intent.Ignored:
		return "intent " + name + " has no effect until an intent sets replicas"
	case step.State == intent.Overridden:
		return fmt.Sprintf("intent %s has no effect while %s sets the baseline at priority %d; unset that, or raise this one's --priority",
			name, step.By, rival.Priority)
	case step.State == intent.Limited && !byIntent:
		return fmt.Sprintf("intent %s is limited to %d by spec.%s; change that on ServiceScale %s", name, r.Count, step.By, op.scale.Name)
	case step.State == intent.Limited:
		return fmt.Sprintf("intent %s is limited to %d by %s (%s); unset that, or use --at-least or --at-most with a --priority above %d",
			name, r.Count, step.By, intent.Describe(rival), rival.Priority)
	}
	without := intent.Resolve(edited(spec, cluster.SpecEdit{Unset: []string{name}}), now)
	switch {
	case r.Err != nil || without.Err != nil || without.Count != r.Count:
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
