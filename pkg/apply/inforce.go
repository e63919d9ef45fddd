package apply

import (
	"fmt"
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// expectIntentUnchanged records the value that an intent has in a plan, so that whyNotInForce reports any later change.
// Only the first value counts: the call does nothing if the caller wrote the intent, or an earlier call recorded it.
func (c *changeRecord) expectIntentUnchanged(p *plan.Plan, name string) {
	if _, isExpected := c.edit.Set[name]; isExpected {
		return
	}
	step, _ := p.Resolution.Step(name)
	// The caller's Change shares the map, so the intent goes in a copy.
	expected := map[string]v1alpha1.Intent{name: step.Intent}
	maps.Copy(expected, c.edit.Set)
	c.edit.Set = expected
}

// whyNotInForce names the first intent that a plan does not have as expected, and says how it differs. An intent
// that was set must be unchanged and Active, and an intent that was unset must be absent. It returns "" if all are.
func (c *changeRecord) whyNotInForce(p *plan.Plan) string {
	for _, name := range c.edit.Unset {
		if _, exists := p.Resolution.Step(name); exists {
			return "intent " + name + " was set again by someone else"
		}
	}
	if p.Blocker != nil && p.Blocker.Reason == plan.ReasonCountRefused {
		// The intents give no count, and the blocker says why.
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(c.edit.Set)) {
		if c.isManifest && name == v1alpha1.IntentAutoscaler {
			// The autoscaler is meant to change it.
			continue
		}
		step, exists := p.Resolution.Step(name)
		switch {
		case !exists:
			return "there is no intent " + name + " now"
		case !intent.Equal(intent.AsStored(step.Intent), intent.AsStored(c.edit.Set[name])):
			return fmt.Sprintf("intent %s was changed by someone else, to %s", name, intent.Describe(step.Intent))
		case step.State != intent.Active:
			return p.WhyNotActive(name)
		}
	}
	return ""
}
