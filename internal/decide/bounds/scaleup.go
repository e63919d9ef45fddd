package bounds

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// An HPA is off while its workload is at 0, unless its minimum is 0. Such an HPA would
// wake the workload for load, so a stop also disables its scale-up.

const scaleUpDisabled = autoscalingv2.DisabledPolicySelect

// disablesScaleUp reports that the stop takes a disabled scale-up of the reconciler's own.
func (s *BoundsPlan) disablesScaleUp() bool {
	a := s.object()
	isPlainHPA := a.Is(workload.HPAKind) && a.ScaledObject == ""
	return s.Stops() && isPlainHPA && s.Own.Min == 0 && s.ownScaleUp() != scaleUpDisabled
}

// ownScaleUp is the HPA's selectPolicy without the reconciler.
func (s *BoundsPlan) ownScaleUp() autoscalingv2.ScalingPolicySelect {
	if isScaleUpDisabledByReconciler(s.object(), s.record) {
		return *s.record.OwnScaleUp
	}
	return s.object().ScaleUpPolicy()
}

func isScaleUpDisabledByReconciler(a *workload.Autoscaler, record *workload.BoundsRecord) bool {
	return record != nil && record.OwnScaleUp != nil && a.ScaleUpPolicy() == scaleUpDisabled
}

// MayWake reports a stop that the HPA is still free to end.
func (s *BoundsPlan) MayWake() bool {
	return s.disablesScaleUp() && !isScaleUpDisabledByReconciler(s.object(), s.record)
}

// CannotStop reports an HPA that would take a stop for its own scale to 0, and raise the
// workload to its minimum at once. Only a rescale of its own clears that condition.
func (s *BoundsPlan) CannotStop() bool {
	return s.Stops() && s.live > 0 && s.Own.Min > 0 && s.Autoscaler.ScaledObject == "" && s.Autoscaler.ScaledToZero
}

// ScaleUp returns the selectPolicy to write, or nil to leave it. An empty one removes the whole behavior.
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
	_, others := w.BoundsObject.ManagedFields.OwnersOf("behavior")
	if *stored.OwnScaleUp == "" && len(others) > 0 {
		// Its owner has given it a behavior meanwhile, which must stay.
		return new(autoscalingv2.MaxChangePolicySelect)
	}
	return stored.OwnScaleUp
}
