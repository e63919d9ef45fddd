package plan

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// maxConditionMessage is the most bytes that a condition's message may have.
const maxConditionMessage = 2048

// Status returns the ServiceScale's status for this much progress. It keeps the
// conditions that other controllers have set.
func (p *Plan) Status(progress Progress) v1alpha1.ServiceScaleStatus {
	status := v1alpha1.ServiceScaleStatus{
		ObservedGeneration: p.ServiceScale.Generation,
		RaisedReplicas:     p.raisedToReport(),
		StoppedFrom:        p.stoppedFromToReport(),
		WorkflowStatus:     progress.Workflow,
		Conditions:         slices.Clone(p.ServiceScale.Status.Conditions),
	}
	if p.Resolution.Err == nil {
		status.DesiredReplicas = new(p.Count())
	}
	if p.Target != nil {
		scale := p.Target.ScaleStatus()
		status.Replicas = scale.Replicas
		status.Selector = scale.Selector
	}
	p.setWorkflowConditions(&status.Conditions, progress)
	p.setAutoscaled(&status.Conditions, progress)
	p.setAtRest(&status.Conditions, progress)
	return status
}

// raisedToReport returns the person's count for the status, which repeats the workload's record. A blocked
// plan writes no record, and the person may yet take their count back, so the status then keeps what it has.
func (p *Plan) raisedToReport() *int32 {
	if p.Blocker != nil {
		return p.ServiceScale.Status.RaisedReplicas
	}
	return p.raisedToKeep()
}

// trueCondition returns a condition that holds for this generation.
func (p *Plan) trueCondition(conditionType, reason, message string) metav1.Condition {
	return metav1.Condition{
		Type:               conditionType,
		Status:             metav1.ConditionTrue,
		Reason:             reason,
		Message:            message,
		ObservedGeneration: p.ServiceScale.Generation,
		LastTransitionTime: metav1.NewTime(p.View.Now()),
	}
}

// setWorkflowConditions sets Ready, Reconciling and Stalled, of which one is true, as kstatus expects.
func (p *Plan) setWorkflowConditions(conditions *[]metav1.Condition, progress Progress) {
	message := progress.String()
	message = message[:min(len(message), maxConditionMessage)]
	// The cut may have split a character.
	message = strings.ToValidUTF8(message, "")

	set := func(conditionType string, trueWhen v1alpha1.WorkflowStatus) {
		condition := p.trueCondition(conditionType, progress.Reason, message)
		if progress.Workflow != trueWhen {
			condition.Status = metav1.ConditionFalse
		}
		meta.SetStatusCondition(conditions, condition)
	}
	set(v1alpha1.ConditionReady, v1alpha1.WorkflowSucceeded)
	set(v1alpha1.ConditionReconciling, v1alpha1.WorkflowProgressing)
	set(v1alpha1.ConditionStalled, v1alpha1.WorkflowFailed)
}

// setAutoscaled sets the condition Autoscaled. Its observedGeneration is the last generation whose bounds
// were completed, so a stored condition stays as it is until the bounds and the count are written.
func (p *Plan) setAutoscaled(conditions *[]metav1.Condition, progress Progress) {
	if p.BoundsPlan == nil {
		p.retireAutoscaled(conditions)
		return
	}
	title := p.BoundsPlan.Autoscaler.Title()
	isCompleted := p.HasWrittenBounds() && progress.Reason != ReasonResizing
	if isCompleted {
		message := fmt.Sprintf("%s sizes it, with the bounds %s", title, p.BoundsPlan.Wanted)
		meta.SetStatusCondition(conditions, p.trueCondition(v1alpha1.ConditionAutoscaled, p.BoundsPlan.Reason(), message))
		return
	}
	if p.ServiceScale.Autoscaled() != nil {
		return
	}
	// No generation is completed yet, and the bounds may have been moved.
	first := p.trueCondition(v1alpha1.ConditionAutoscaled, bounds.ReasonBoundsMoved, title+" sizes it")
	first.ObservedGeneration = 0
	if p.BoundsPlan.IsStopped() {
		first.Reason = bounds.ReasonStopped
	}
	meta.SetStatusCondition(conditions, first)
}

// retireAutoscaled removes the condition Autoscaled if the plan has no BoundsPlan. It leaves the condition
// while this reconcile cannot finish, and during a stop, since a later reconcile learns of the autoscaler from it.
func (p *Plan) retireAutoscaled(conditions *[]metav1.Condition) {
	isUnfinished := p.Blocker != nil || p.Unread != nil || p.InitialAutoscalerCount != nil
	if isUnfinished {
		return
	}
	if p.keepsStop() && p.Repointed == nil {
		// The autoscaler may only be between a delete and a create, and the next one has no record of the stop.
		kept := *p.ServiceScale.Autoscaled()
		kept.ObservedGeneration = p.ServiceScale.Generation
		kept.Message = "it was stopped under an autoscaler that is gone"
		meta.SetStatusCondition(conditions, kept)
		return
	}
	meta.RemoveStatusCondition(conditions, v1alpha1.ConditionAutoscaled)
}

// setAtRest sets the condition AtRest once the plan lets go and no resize is under way, and otherwise removes it.
func (p *Plan) setAtRest(conditions *[]metav1.Condition, progress Progress) {
	if !p.LetsGo() || progress.Reason == ReasonResizing {
		meta.RemoveStatusCondition(conditions, v1alpha1.ConditionAtRest)
		return
	}
	atRest := p.trueCondition(v1alpha1.ConditionAtRest, "NoIntentInForce", "the count is left to the workload's owners")
	meta.SetStatusCondition(conditions, atRest)
}

// HasUnverifiedResize reports whether an earlier reconcile resized the target and
// ended before it could check for drift. The status is written after that check,
// so a status that lags the count shows that the check is missing, even after a kill.
func (p *Plan) HasUnverifiedResize() bool {
	if p.ServiceScale.ReadyReason() == ReasonResizing {
		return true
	}
	if p.BoundsPlan != nil {
		return p.BoundsPlan.IsResizing()
	}
	reported := p.ServiceScale.Status.DesiredReplicas
	statusLags := reported == nil || *reported != p.Count()
	return statusLags && p.Target != nil && p.wasSetByReconciler()
}

// MayLeaveDrift reports whether a resize has to be followed by a check for drift.
// It is false for a blocked plan and for an unread target, because neither is resized.
func (p *Plan) MayLeaveDrift() bool {
	if p.Target == nil {
		return false
	}
	return p.Blocker == nil && workload.MayDrift(p.Target.Ref)
}

// needsDriftCheck reports whether the target may have drift that this view does not rule out.
func (p *Plan) needsDriftCheck() bool {
	if !p.MayLeaveDrift() {
		return false
	}
	return p.HasUnverifiedResize() || !p.View.WasListed(workload.ReplicaSet)
}
