package failover

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// intentFor returns what a tier writes. For an autoscaled workload that is a floor
// or cap, from the count in force before any failover touched it: since then the
// autoscaler has followed the failovers, and its number would compound.
func intentFor(serviceScale *workload.ServiceScale, name string, percent int32, now time.Time) (in v1alpha1.Intent, warning string) {
	in = v1alpha1.Intent{Percent: &percent}
	if serviceScale == nil {
		return in, ""
	}
	spec := serviceScale.Spec
	if autoscaler, ok := spec.Intents[v1alpha1.IntentAutoscaler]; !ok || intent.HasExpired(autoscaler, now) {
		return in, ""
	}
	if stored, ok := spec.Intents[name]; ok && !intent.HasExpired(stored, now) {
		switch _, base, isLimit := intent.ParseFailoverLimit(stored); {
		case isLimit:
			// The stored number may include a failover that has ended since.
			in = intent.FailoverLimit(percent, base)
			in.Priority, in.ExpiresAt = stored.Priority, stored.ExpiresAt
			return in, ""
		case stored.AtLeast != nil || stored.AtMost != nil:
			return stored, fmt.Sprintf("intent %s (%s) does not record the count that it came from, so it is kept; unset it to have it worked out again",
				name, intent.Describe(stored))
		}
	}
	if base, ok := intent.FailoverBase(intent.FailoverLimits(spec.Intents, now)); ok {
		return intent.FailoverLimit(percent, base), ""
	}
	if slices.ContainsFunc(intent.Resolve(spec, now).Steps, func(step intent.Step) bool {
		_, isFailover := NameOf(step.Name)
		return (isFailover || step.Name == name) && step.Percent != nil && step.Result != nil
	}) {
		// The autoscaler came after a failover, and started from its count.
		return in, ""
	}
	spec.Intents = maps.Clone(spec.Intents)
	delete(spec.Intents, name)
	before := intent.Resolve(spec, now)
	if before.Err != nil {
		// Setting the percentage meets the same error, and reports it.
		return in, ""
	}
	return intent.FailoverLimit(percent, before.Count), ""
}
