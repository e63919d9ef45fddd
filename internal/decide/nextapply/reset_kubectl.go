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
	if size.IsHeld {
		return Reset{}
	}
	applier, isKnown := inferApplier(autoscaler)
	if !isKnown || !applier.isKubectl() || applier.ServerSide {
		return Reset{}
	}
	manifest, hasManifest := autoscaler.ApplyRecord.LastApplied(&autoscaler.Meta).(*workload.Autoscaler)
	if !hasManifest {
		return Reset{}
	}
	stated := manifest.Bounds
	after := workload.Bounds{Min: cmp.Or(stated.Min, size.Wanted.Min), Max: cmp.Or(stated.Max, size.Wanted.Max)}
	low, high := after.Range(workload.KindOf(autoscaler.Ref))
	if low <= high {
		return Reset{}
	}
	missing, maxField, _ := autoscaler.BoundFields()
	if stated.Min != nil {
		missing = maxField
	}
	const format = "kubectl apply would fail: the autoscaler's manifest has no %s, so an apply gives the bounds %d to %d, which are invalid"
	return Reset{
		Timing:      BlocksDeploys,
		Description: fmt.Sprintf(format, missing, low, high),
		Remedy:      "state " + missing + " in that manifest, and give each apply the bounds in force",
		IsCertain:   true,
	}
}
