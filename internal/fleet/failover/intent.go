package failover

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// intentFor returns what a tier writes. For an autoscaled workload that is a floor
// or cap, from the count in force before any failover touched it: since then the
// autoscaler has followed the failovers, and its number would compound.
func intentFor(view *inventory.Inventory, serviceScale *workload.ServiceScale, name string, percent int32) (in v1alpha1.Intent, warning string) {
	in = v1alpha1.Intent{Percent: &percent}
	if serviceScale == nil {
		return in, ""
	}
	spec, now := serviceScale.Spec, view.Now()
	d := bounds.Decide(view, serviceScale, now)
	autoscaler, seeded := spec.Intents[v1alpha1.IntentAutoscaler]
	if (!seeded || intent.HasExpired(autoscaler, now)) && !d.IsDirect() && d.InitialAutoscalerCount == nil {
		return in, ""
	}
	if stored, ok := spec.Intents[name]; ok && !intent.HasExpired(stored, now) {
		switch {
		case intent.IsFailoverLimit(stored):
			in = intent.FailoverLimit(percent, stored.Failover.Base)
			in.Priority = stored.Priority
			return in, ""
		case stored.AtLeast != nil || stored.AtMost != nil:
			return stored, fmt.Sprintf("intent %s (%s) does not record the count that it came from, so it is kept; unset it to have it worked out again",
				name, intent.Describe(stored))
		}
	}
	if base, ok := intent.FailoverBase(spec.Intents, now); ok {
		return intent.FailoverLimit(percent, base), ""
	}
	if base, ok := expiredBase(view, serviceScale, d.BoundsPlan); ok {
		return intent.FailoverLimit(percent, base), ""
	}
	if slices.ContainsFunc(d.Resolution.Steps, func(step intent.Step) bool {
		_, isFailover := NameOf(step.Name)
		return (isFailover || step.Name == name) && step.Percent != nil && step.Result != nil
	}) {
		// The autoscaler came after a failover, and started from its count.
		if steady, isRecorded := intent.RecordedSteady(spec); isRecorded && d.Resolution.Baseline == "" {
			return intent.FailoverLimit(percent, steady), ""
		}
		return in, ""
	}
	before := bounds.Decide(view, serviceScale.WithSpec(intent.Unset(name).Apply(spec)), now).Resolution
	if before.Err != nil {
		// Setting the percentage meets the same error, and reports it.
		return in, ""
	}
	return intent.FailoverLimit(percent, before.Count), ""
}

// expiredBase returns the base of failovers that have expired while the autoscaler still has
// their bounds, as it does until the next reconcile. s may be nil.
func expiredBase(view *inventory.Inventory, serviceScale *workload.ServiceScale, s *bounds.BoundsPlan) (base int32, ok bool) {
	if s == nil || s.Current() == s.Wanted {
		return 0, false
	}
	intents := serviceScale.Spec.Intents
	for _, name := range slices.Sorted(maps.Keys(intents)) {
		if !intent.HasExpired(intents[name], view.Now()) {
			continue
		}
		before := intents[name].ExpiresAt.Add(-time.Nanosecond)
		if then := bounds.Decide(view, serviceScale, before).BoundsPlan; then != nil && then.Wanted == s.Current() {
			if base, ok = intent.FailoverBase(intents, before); ok {
				break
			}
		}
	}
	return base, ok
}
