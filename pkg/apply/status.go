package apply

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const maxConditionMessage = 2048

// status returns the ServiceScale's status for a verdict. Conditions that are
// not this package's are kept.
func (p *plan) status(v verdict) v1alpha1.ServiceScaleStatus {
	status := v1alpha1.ServiceScaleStatus{
		ObservedGeneration: p.scale.Generation,
		WorkflowStatus:     v.status,
		Conditions:         slices.Clone(p.scale.Status.Conditions),
	}
	if p.resolution.Err == nil {
		status.DesiredReplicas = new(p.count())
	}
	if p.target != nil {
		status.Replicas, status.Selector = p.target.Current, p.target.Selector().String()
	}
	message := strings.ToValidUTF8(v.message[:min(len(v.message), maxConditionMessage)], "")
	for _, c := range []struct {
		name  string
		holds v1alpha1.WorkflowStatus
	}{
		{v1alpha1.ConditionReady, v1alpha1.WorkflowSucceeded},
		{v1alpha1.ConditionReconciling, v1alpha1.WorkflowProgressing},
		{v1alpha1.ConditionStalled, v1alpha1.WorkflowFailed},
	} {
		condition := metav1.Condition{
			Type: c.name, Status: metav1.ConditionFalse, Reason: v.reason, Message: message,
			ObservedGeneration: p.scale.Generation, LastTransitionTime: metav1.NewTime(p.view.Now()),
		}
		if v.status == c.holds {
			condition.Status = metav1.ConditionTrue
		}
		meta.SetStatusCondition(&status.Conditions, condition)
	}
	return status
}

// storedReason is the reason that the last reconcile gave, if there was one.
func (p *plan) storedReason() string {
	if ready := meta.FindStatusCondition(p.scale.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
		return ready.Reason
	}
	return ""
}

// hasUnverifiedResize reports whether an earlier reconcile resized the target and
// ended before it could look for drift. The status is written after that look,
// so a status that lags the count shows it, even after a kill.
func (p *plan) hasUnverifiedResize() bool {
	status := p.scale.Status
	if p.storedReason() == reasonResizing {
		return true
	}
	lags := status.DesiredReplicas == nil || *status.DesiredReplicas != p.count()
	return lags && p.target != nil && p.wasSetByReconciler()
}

func (p *plan) mayLeaveDrift() bool {
	return p.obstacle == nil && p.target.Is(workload.Deployment)
}
