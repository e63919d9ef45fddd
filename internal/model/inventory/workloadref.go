package inventory

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// RolloutsReferencing returns the Rollouts that have a Deployment as their workloadRef, oldest first.
func (inv *Inventory) RolloutsReferencing(deployment workload.Ref) []*workload.Workload {
	var rollouts []workload.Object
	for _, object := range inv.attached[deployment] {
		if w, ok := object.(*workload.Workload); ok && w.TemplateFrom != "" {
			rollouts = append(rollouts, w)
		}
	}
	return oldestFirst[*workload.Workload](rollouts)
}

// RolloutUsing returns the Rollout that runs a Deployment's pods in its place. Either the Rollout
// scales the Deployment down, or the Deployment is only its template. The result is nil for a
// Deployment that is a workload of its own, even if a Rollout runs the same template beside it.
func (inv *Inventory) RolloutUsing(deployment workload.Ref) *workload.Workload {
	rollouts := inv.RolloutsReferencing(deployment)
	for _, rollout := range rollouts {
		if rollout.ScalesTemplateSource() {
			return rollout
		}
	}
	if len(rollouts) > 0 && inv.isOnlyATemplate(deployment) {
		return rollouts[0]
	}
	return nil
}

// isOnlyATemplate reports whether a Deployment in a workloadRef is meant to have no pods. A count
// of 0 says so, unless an intent or an autoscaler wrote it: those will want to start it again.
func (inv *Inventory) isOnlyATemplate(deployment workload.Ref) bool {
	w := inv.Workload(deployment)
	if w == nil {
		// The Deployment is missing or was not read, so nothing says that it runs pods.
		return true
	}
	if w.Replicas > 0 {
		return false
	}
	isIdle := slices.ContainsFunc(inv.AutoscalersOf(deployment), wakesItsTarget)
	return !isIdle && !inv.wasStoppedByIntent(w)
}

// wakesItsTarget reports whether an autoscaler scales up from 0. An HPA is off at a 0 that it did not write.
func wakesItsTarget(a *workload.Autoscaler) bool {
	return a.Is(workload.ScaledObjectKind) || a.ScaledToZero
}

// wasStoppedByIntent reports whether the reconciler set a workload's count of 0. The reconciler notes
// a stop on the workload. For an autoscaled workload it does so on the autoscaler, and then in the status.
func (inv *Inventory) wasStoppedByIntent(w *workload.Workload) bool {
	serviceScale := inv.ServiceScale(w.Ref)
	if serviceScale == nil {
		return false
	}
	condition := serviceScale.Autoscaled()
	inStatus := condition != nil && condition.Reason == workload.ReasonStopped
	onWorkload := w.AppliedAnnotations().Replicas == "0"
	onAutoscaler := slices.ContainsFunc(inv.Autoscalers(w.Ref), recordsAStop)
	return inStatus || onWorkload || onAutoscaler
}

// recordsAStop reports whether an autoscaler's BoundsRecord says that the reconciler took its target to 0.
func recordsAStop(a *workload.Autoscaler) bool {
	record, err := a.Record()
	return err == nil && record != nil && record.StoppedFrom != nil
}
