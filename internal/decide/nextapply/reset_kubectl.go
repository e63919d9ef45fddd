package nextapply

import (
	"cmp"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// blockedApply returns a Reset if the bounds make the next client-side kubectl apply of the autoscaler invalid.
// That apply puts back the bound that its manifest has, and leaves the other where the intents have moved it.
func blockedApply(size *Size) Reset {
	autoscaler := size.Autoscaler
	applier, _ := inferApplier(autoscaler)
	if size.IsHeld || !applier.isKubectl() || applier.ServerSide {
		return Reset{}
	}
	manifest, hasManifest := autoscaler.ApplyRecord.LastApplied(&autoscaler.Meta).(*workload.Autoscaler)
	if !hasManifest {
		return Reset{}
	}
	missing, maxField, _ := autoscaler.BoundFields()
	if manifest.Bounds.Min != nil {
		missing = maxField
	}
	ownLow, ownHigh := rangeAfterApply(manifest, size.Own)
	low, high := rangeAfterApply(manifest, size.Wanted)
	isInvalidByIntents := low > high && ownLow <= ownHigh
	if !isInvalidByIntents || autoscaler.ApplyRecord.AppliedNull(missing) {
		return Reset{}
	}
	const format = "kubectl apply would fail: the autoscaler's manifest has no %s, so an apply gives the invalid bounds %d to %d"
	return Reset{
		Timing:      BlocksDeploys,
		Description: fmt.Sprintf(format, missing, low, high),
		Remedy:      "set " + missing + " in that manifest and deploy it. Run kubectl servicescale apply after each deploy",
		IsCertain:   true,
	}
}

// rangeAfterApply returns the minimum and the maximum once a manifest has been applied over some bounds.
func rangeAfterApply(manifest *workload.Autoscaler, live workload.Bounds) (low, high int32) {
	after := workload.Bounds{Min: cmp.Or(manifest.Bounds.Min, live.Min), Max: cmp.Or(manifest.Bounds.Max, live.Max)}
	return after.Range(workload.KindOf(manifest.Ref))
}
