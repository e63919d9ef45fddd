package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// checkExpiry refuses the zero time, which is sent as null and so would never expire.
func checkExpiry(name string, in v1alpha1.Intent) error {
	if in.ExpiresAt != nil && in.ExpiresAt.IsZero() {
		return fmt.Errorf("intent %s expires in the year 1. Give a real time, or leave expiresAt out", name)
	}
	return nil
}

// trial is an intent that is tried on a ServiceScale, to see what it would do there.
type trial struct {
	view *inventory.Inventory
	name string
	in   v1alpha1.Intent
	// before is the ServiceScale as it is stored, and after the same with the intent set.
	before, after *workload.ServiceScale
	// resolution is what the intents of after give.
	resolution intent.Resolution
}

// checkIntent refuses an intent that cannot do what its author means, beside the stored intents.
func checkIntent(view *inventory.Inventory, stored *workload.ServiceScale, name string, in v1alpha1.Intent) error {
	after := stored.WithSpec(intent.Set(name, in).Apply(stored.Spec))
	t := trial{view: view, name: name, in: in, before: stored, after: after, resolution: resolve(view, after)}
	if err := t.checkKeepsBaseline(); err != nil {
		return err
	}
	if err := t.checkArithmeticHasBaseline(); err != nil {
		return err
	}
	if t.resolution.Err == nil && expiryLeavesNoBaseline(view, after, in) {
		return fmt.Errorf("no baseline would be left when intent %s expires, so the size would not go back. "+
			"Leave out --for, or use another name with --intent beside a lasting baseline", name)
	}
	return t.checkNoTie()
}

// checkKeepsBaseline refuses to replace the only baseline with an intent that is none.
func (t *trial) checkKeepsBaseline() error {
	leavesNoBaseline := errors.Is(t.resolution.Err, intent.ErrNoBaseline)
	if leavesNoBaseline && resolve(t.view, t.before).Baseline == t.name {
		return fmt.Errorf("intent %s is the only baseline, and %s in its place would leave no count. Use another name with --intent",
			t.name, intent.Describe(t.in))
	}
	return nil
}

// checkArithmeticHasBaseline refuses a percent or an add that would have no baseline to work on.
func (t *trial) checkArithmeticHasBaseline() error {
	isArithmetic := t.in.Percent != nil || t.in.Add != nil
	if !isArithmetic || intent.HasExpired(t.in, t.view.Now()) || t.resolution.Baseline != "" {
		return nil
	}
	if errors.Is(t.resolution.Err, intent.ErrNoBaseline) {
		return fmt.Errorf("%s needs a baseline, and no intent sets replicas. Set one with --replicas first", intent.Describe(t.in))
	}
	if t.resolution.Err != nil {
		// The edit's later checks report any other error.
		return nil
	}
	// There is a count and no baseline, so the count is an autoscaler's.
	withoutIntent := t.before.WithEdit(intent.Unset(t.name))
	limit := intent.AsLimit(t.in, resolve(t.view, withoutIntent).Count)
	return fmt.Errorf("%s needs a baseline, and would compound without end on an autoscaler's count. For the same effect now, use %s",
		intent.Describe(t.in), strings.Join(intent.Flags(v1alpha1.Intent{AtLeast: limit.AtLeast, AtMost: limit.AtMost}), " "))
}

// checkNoTie refuses a baseline that has the same priority as another baseline in force.
func (t *trial) checkNoTie() error {
	if !intent.IsBaseline(t.name, t.in) {
		return nil
	}
	intents := t.after.Spec.Intents
	for _, otherName := range slices.Sorted(maps.Keys(intents)) {
		other := intents[otherName]
		if otherName == t.name || !intent.IsBaseline(otherName, other) {
			continue
		}
		step, _ := t.resolution.Step(otherName)
		takesPart := step.State != intent.Ignored && !intent.HasExpired(other, t.view.Now())
		if takesPart && other.Priority == t.in.Priority {
			return t.tieError(otherName, other)
		}
	}
	return nil
}

// tieError names the baseline that the intent would tie with, and the three ways to avoid that.
func (t *trial) tieError(otherName string, other v1alpha1.Intent) error {
	count, priority := *t.in.Replicas, t.in.Priority
	override := fmt.Sprintf("--pin %d", count)
	if priority >= intent.PinPriority {
		override = fmt.Sprintf("--replicas %d --priority %d", count, int64(priority)+1)
	}
	return fmt.Errorf("intent %s already sets replicas (%d) at priority %d, and the two would tie. "+
		"Use %s to override it, --at-least %d for a floor, or --intent %s to replace it",
		otherName, *other.Replicas, priority, override, count, otherName)
}

// expiryLeavesNoBaseline reports whether the ServiceScale will give no count once one of its intents has expired.
func expiryLeavesNoBaseline(view *inventory.Inventory, serviceScale *workload.ServiceScale, in v1alpha1.Intent) bool {
	if !intent.WillExpire(in, view.Now()) {
		return false
	}
	atExpiry := bounds.Decide(view, serviceScale, in.ExpiresAt.Time)
	return errors.Is(atExpiry.Resolution.Err, intent.ErrNoBaseline)
}
