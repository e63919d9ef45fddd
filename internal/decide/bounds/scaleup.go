package bounds

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// An HPA is off while its workload is at 0, unless its minimum is 0. Such an HPA would
// wake the workload for load, so a stop also disables its scale-up.

const scaleUpDisabled = autoscalingv2.DisabledPolicySelect

// disablesScaleUp reports whether the intents' stop needs the reconciler to disable the HPA's scale-up.
func (p *Plan) disablesScaleUp() bool {
	object := p.object()
	isPlainHPA := object.Is(workload.HPAKind) && object.ScaledObject == ""
	return p.Stops() && isPlainHPA && p.Own.Min == 0 && p.ownScaleUp() != scaleUpDisabled
}

// ownScaleUp returns the selectPolicy that the HPA's owner gave it.
func (p *Plan) ownScaleUp() autoscalingv2.ScalingPolicySelect {
	if isScaleUpDisabledByReconciler(p.object(), p.record) {
		return *scaleUpToRestore(p.object(), p.record)
	}
	return p.object().ScaleUpPolicy()
}

// scaleUpToRestore returns the own selectPolicy of an HPA whose scale-up the reconciler has disabled:
// the one that the hold has noted from a deploy, or else the one in the record.
func scaleUpToRestore(hpa *workload.Autoscaler, record *workload.BoundsRecord) *autoscalingv2.ScalingPolicySelect {
	if noted := hpa.Labels[v1alpha1.ScaleUpLabel]; noted != "" {
		return new(autoscalingv2.ScalingPolicySelect(noted))
	}
	return record.OwnScaleUp
}

// isScaleUpDisabledByReconciler reports whether the record says so, and the
// scale-up is still disabled. record may be nil.
func isScaleUpDisabledByReconciler(hpa *workload.Autoscaler, record *workload.BoundsRecord) bool {
	return record != nil && record.OwnScaleUp != nil && hpa.ScaleUpPolicy() == scaleUpDisabled
}

// MayWake reports whether the intents want a stop that the HPA is still free to end.
func (p *Plan) MayWake() bool {
	return p.disablesScaleUp() && !isScaleUpDisabledByReconciler(p.object(), p.record)
}

// ScaleUp returns the selectPolicy to write: Disabled for a stop, and the HPA's own at the end of
// the stop. It returns nil to leave the policy alone. An empty policy removes the whole behavior.
func (w *Write) ScaleUp() *autoscalingv2.ScalingPolicySelect {
	if w.Record == nil {
		return nil
	}
	if w.Record.OwnScaleUp != nil {
		return new(scaleUpDisabled)
	}
	stored := recordOf(w.BoundsObject)
	if !isScaleUpDisabledByReconciler(w.BoundsObject, stored) {
		return nil
	}
	own := scaleUpToRestore(w.BoundsObject, stored)
	hadNoBehavior := *own == ""
	_, otherOwners := w.BoundsObject.ManagedFields.OwnersOf("behavior")
	if hadNoBehavior && len(otherOwners) > 0 {
		// Its owner has given it a behavior meanwhile, which must stay. Max is the default policy.
		return new(autoscalingv2.MaxChangePolicySelect)
	}
	return own
}
