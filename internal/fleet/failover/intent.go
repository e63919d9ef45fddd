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

// intentFor returns the intent that a tier writes on a ServiceScale. Most workloads get the tier's
// percentage. An autoscaled workload gets a floor or cap, at that percentage of a fixed base count.
//
// whyKept is set if the intent is a stored floor or cap that cannot be worked out again.
func intentFor(
	view *inventory.Inventory, serviceScale *workload.ServiceScale, name string, percent int32,
) (in v1alpha1.Intent, whyKept string) {
	percentage := v1alpha1.Intent{Percent: &percent}
	decision := bounds.Decide(view, serviceScale, view.Now())
	if !isAutoscaled(serviceScale, &decision, view.Now()) {
		return percentage, ""
	}

	if stored, isStored := unexpiredIntent(serviceScale, name, view.Now()); isStored {
		if intent.IsFailoverLimit(stored) {
			// A second run keeps the base of the first.
			limit := intent.FailoverLimit(percent, stored.Failover.Base)
			limit.Priority = stored.Priority
			return limit, ""
		}
		if stored.AtLeast != nil || stored.AtMost != nil {
			return stored, fmt.Sprintf("intent %s (%s) does not record the count that it came from, so it is kept; "+
				"unset it to have it worked out again", name, intent.Describe(stored))
		}
	}

	base, hasBase := baseCount(view, serviceScale, &decision, name)
	if !hasBase {
		return percentage, ""
	}
	return intent.FailoverLimit(percent, base), ""
}

// isAutoscaled reports whether an autoscaler sizes the workload, directly or through its ServiceScale.
func isAutoscaled(serviceScale *workload.ServiceScale, decision *bounds.Decision, now time.Time) bool {
	_, hasAutoscalerIntent := unexpiredIntent(serviceScale, v1alpha1.IntentAutoscaler, now)
	return hasAutoscalerIntent || decision.IsDirect() || decision.InitialAutoscalerCount != nil
}

func unexpiredIntent(serviceScale *workload.ServiceScale, name string, now time.Time) (v1alpha1.Intent, bool) {
	in, exists := serviceScale.Spec.Intents[name]
	return in, exists && !intent.HasExpired(in, now)
}

// baseCount returns the count that an autoscaled workload had before any failover touched it.
// Since then the autoscaler has followed the failovers, so its present number would compound them.
// It returns false if there is no such count, and the failover has to be a plain percentage or share.
func baseCount(view *inventory.Inventory, serviceScale *workload.ServiceScale, decision *bounds.Decision, name string) (int32, bool) {
	spec := serviceScale.Spec
	if base, ok := intent.FailoverBase(spec.Intents, view.Now()); ok {
		return base, true
	}
	if base, ok := expiredBase(view, serviceScale, decision.BoundsPlan); ok {
		return base, true
	}
	if appliesFailoverArithmetic(decision.Resolution, name) {
		// The autoscaler came after that failover, and started from the failover's count.
		steady, isRecorded := intent.RecordedSteady(spec)
		return steady, isRecorded && decision.Resolution.Baseline == ""
	}

	withoutIntent := serviceScale.WithSpec(intent.Unset(name).Apply(spec))
	before := bounds.Decide(view, withoutIntent, view.Now()).Resolution
	// After an error here, setting the percentage meets the same error and reports it.
	return before.Count, before.Err == nil
}

// appliesFailoverArithmetic reports whether the count includes the percentage or the share of a failover, this one or another.
func appliesFailoverArithmetic(resolution intent.Resolution, name string) bool {
	return slices.ContainsFunc(resolution.Steps, func(step intent.Step) bool {
		_, isFailover := NameOf(step.Name)
		isShare := step.Add != nil && step.TakeOver != nil
		isApplied := step.Result != nil && (step.Percent != nil || isShare)
		return isApplied && (isFailover || step.Name == name)
	})
}

// expiredBase returns the base of failovers that have expired while the autoscaler still has
// their bounds, as it does until the next reconcile. boundsPlan may be nil.
func expiredBase(view *inventory.Inventory, serviceScale *workload.ServiceScale, boundsPlan *bounds.Plan) (int32, bool) {
	if boundsPlan == nil || boundsPlan.Current() == boundsPlan.Wanted {
		return 0, false
	}
	intents := serviceScale.Spec.Intents
	for _, name := range slices.Sorted(maps.Keys(intents)) {
		if !intent.HasExpired(intents[name], view.Now()) {
			continue
		}
		beforeExpiry := intents[name].ExpiresAt.Add(-time.Nanosecond)
		earlierPlan := bounds.Decide(view, serviceScale, beforeExpiry).BoundsPlan
		gaveCurrentBounds := earlierPlan != nil && earlierPlan.Wanted == boundsPlan.Current()
		if !gaveCurrentBounds {
			continue
		}
		if base, ok := intent.FailoverBase(intents, beforeExpiry); ok {
			return base, true
		}
	}
	return 0, false
}
