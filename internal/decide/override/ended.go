package override

import (
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// An intent can hold a workload after it has ended: no reconcile has run since, or the write was withheld.

// outlastsExpiry reports whether the workload still has the size or the hold that an expired intent gave it.
func outlastsExpiry(present *plan.Plan, name string) bool {
	if holder(present) == name {
		return true
	}
	missed := missedExpiry(present)
	return !missed.IsZero() && !present.ServiceScale.Spec.Intents[name].ExpiresAt.Time.Before(missed)
}

// missedExpiry returns the latest expiry up to which the workload had what its intents gave.
// It returns the zero time if there is none, or if the workload has what they give now.
func missedExpiry(present *plan.Plan) (missed time.Time) {
	if !awaitsWrite(present) {
		return time.Time{}
	}
	for _, in := range present.ServiceScale.Spec.Intents {
		if !intent.HasExpired(in, present.View.Now()) || !in.ExpiresAt.After(missed) {
			continue
		}
		if isInSync(present, present.ServiceScale, in.ExpiresAt.Add(-time.Nanosecond)) {
			missed = in.ExpiresAt.Time
		}
	}
	return missed
}

// awaitsWrite reports whether the count or the bounds are to be written, whether or not that is withheld.
func awaitsWrite(present *plan.Plan) bool {
	return !present.AtRest && present.IsOutOfSync(present.Target)
}

// isInSync reports whether a plan's workload has what a version of its ServiceScale gives at some time.
func isInSync(present *plan.Plan, serviceScale *workload.ServiceScale, at time.Time) bool {
	decision := bounds.Decide(present.View, serviceScale, at)
	return decision.Resolution.Err == nil && !decision.IsOutOfSync(present.Target)
}

// holder returns the intent that the hold's label on the workload names. It is empty if the workload is not held.
func holder(present *plan.Plan) string {
	if present.Target == nil {
		return ""
	}
	if hold := present.View.HoldOn(&present.Target.Meta); hold != nil {
		return hold.Intent
	}
	return ""
}

// IsLeftToEnd reports whether "unset" of an intent has anything to do on a workload: the ServiceScale has
// that intent, or the size that it gave may be still to give back.
func IsLeftToEnd(inv *inventory.Inventory, ref workload.Ref, name string) bool {
	serviceScale := inv.ServiceScale(ref)
	if serviceScale == nil {
		return false
	}
	if _, isStored := serviceScale.Spec.Intents[name]; isStored {
		return true
	}
	present := presentPlan(inv, serviceScale)
	unfinished := serviceScale.PendingFailbacks(present.Target)
	if holder(present) == name || slices.Contains(unfinished, name) {
		return true
	}
	// A removal is on record only if it was a failback or was withheld. Any other is known by ruling out the other causes.
	if strings.HasPrefix(name, intent.FailoverPrefix) || len(unfinished) > 0 {
		return false
	}
	return awaitsWrite(present) && isEditedSinceWrite(present) && !awaitsOtherIntent(present)
}

// isEditedSinceWrite reports whether a reconcile has written the workload or its autoscaler, and the spec has changed since.
func isEditedSinceWrite(present *plan.Plan) bool {
	if present.BoundsPlan != nil {
		return plan.HasLeftovers(present.View, present.Target.Ref) && !present.BoundsPlan.HasCompletedGeneration()
	}
	written, wasWritten := present.ServiceScale.GenerationOn(present.Target)
	return wasWritten && written < present.ServiceScale.Generation
}

// awaitsOtherIntent reports whether the pending write is known to come from an intent that is stored, or that the hold names.
func awaitsOtherIntent(present *plan.Plan) bool {
	serviceScale := present.ServiceScale
	held := holder(present)
	_, isHolderStored := serviceScale.Spec.Intents[held]
	isHolderRemoved := held != "" && !isHolderStored
	if isHolderRemoved || !missedExpiry(present).IsZero() {
		return true
	}
	for _, name := range intent.OtherThanSteady(serviceScale.Spec) {
		others := serviceScale.WithSpec(intent.Unset(name).Apply(serviceScale.Spec))
		if isInSync(present, others, present.View.Now()) {
			return true
		}
	}
	return false
}
