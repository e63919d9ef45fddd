package plan

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// The reasons of the Ready condition. docs/intents.md lists them.
const (
	ReasonReady = "Ready"

	ReasonOutOfSync          = "OutOfSync"
	ReasonResizing           = "Resizing"
	ReasonNotObserved        = "NotObserved"
	ReasonPodsPending        = "PodsNotReady"
	ReasonAutoscalerNotReady = "AutoscalerNotReady"

	ReasonDuplicateTarget       = "DuplicateTarget"
	ReasonTargetMissing         = workload.ReasonTargetMissing
	ReasonTargetUnsupported     = "TargetUnsupported"
	ReasonMultipleAutoscalers   = "MultipleAutoscalers"
	ReasonAutoscalerUnsupported = "AutoscalerUnsupported"
	ReasonAutoscalerPaused      = "AutoscalerPaused"
	ReasonSuspended             = "Suspended"
	ReasonNoBaseline            = "NoBaseline"
	ReasonCountRefused          = "CountRefused"
	ReasonDowntime              = "DowntimeWithheld"
	ReasonOverwrite             = workload.ReasonOverwriteWithheld
	ReasonDataLoss              = workload.ReasonDataLossWithheld
	ReasonWriteRefused          = workload.ReasonWriteRefused
	ReasonWritersFighting       = workload.ReasonWritersFighting
	ReasonScalingHalted         = "ScalingHalted"
	ReasonRolloutStuck          = "RolloutStuck"
	// ReasonNoController is given by commands that would rely on one, and never stored.
	ReasonNoController = "NoController"
	// ReasonIntentNotInForce is given by waits and failovers, and never stored.
	ReasonIntentNotInForce = "IntentNotInForce"
	ReasonDeadlineExceeded = "ProgressDeadlineExceeded"
)

// Progress is how far a target has come.
type Progress struct {
	Workflow        v1alpha1.WorkflowStatus
	Reason, Message string
	// Fix is a next command, if there is one.
	Fix string
}

// Progressing is for what waiting may fix.
func Progressing(reason, message string) Progress {
	return Progress{Workflow: v1alpha1.WorkflowProgressing, Reason: reason, Message: message}
}

// Failed is for what waiting will not fix.
func Failed(reason, message string) Progress {
	return Progress{Workflow: v1alpha1.WorkflowFailed, Reason: reason, Message: message}
}

func (p Progress) withFix(command string) Progress {
	p.Fix = command
	return p
}

// String is for a condition or an Event, which has no field for the next command.
func (p Progress) String() string {
	if p.Fix == "" {
		return p.Message
	}
	return p.Message + "; see: " + p.Fix
}

const maxConditionMessage = 2048

// Status returns the ServiceScale's status for this much progress. Conditions that are
// not this package's are kept.
func (p *Plan) Status(v Progress) v1alpha1.ServiceScaleStatus {
	status := v1alpha1.ServiceScaleStatus{
		ObservedGeneration: p.ServiceScale.Generation,
		RaisedReplicas:     p.recordedRaisedTo(),
		WorkflowStatus:     v.Workflow,
		Conditions:         slices.Clone(p.ServiceScale.Status.Conditions),
	}
	if p.Resolution.Err == nil {
		status.DesiredReplicas = new(p.Count())
	}
	if p.Target != nil {
		scale := p.Target.ScaleStatus()
		status.Replicas, status.Selector = scale.Replicas, scale.Selector
	}
	message := v.String()
	message = strings.ToValidUTF8(message[:min(len(message), maxConditionMessage)], "")
	for _, c := range []struct {
		name  string
		holds v1alpha1.WorkflowStatus
	}{
		{v1alpha1.ConditionReady, v1alpha1.WorkflowSucceeded},
		{v1alpha1.ConditionReconciling, v1alpha1.WorkflowProgressing},
		{v1alpha1.ConditionStalled, v1alpha1.WorkflowFailed},
	} {
		condition := metav1.Condition{
			Type: c.name, Status: metav1.ConditionFalse, Reason: v.Reason, Message: message,
			ObservedGeneration: p.ServiceScale.Generation, LastTransitionTime: metav1.NewTime(p.View.Now()),
		}
		if v.Workflow == c.holds {
			condition.Status = metav1.ConditionTrue
		}
		meta.SetStatusCondition(&status.Conditions, condition)
	}
	p.setAutoscaled(&status.Conditions, v)
	p.setAtRest(&status.Conditions, v)
	return status
}

// recordedRaisedTo is the person's count that the workload's record was written with. A blocked
// plan writes no record, and its person may yet take their count back.
func (p *Plan) recordedRaisedTo() *int32 {
	if p.Blocker != nil {
		return p.ServiceScale.Status.RaisedReplicas
	}
	return p.raisedToKeep()
}

// HasUnverifiedResize reports whether an earlier reconcile resized the target and
// ended before it could look for drift. The status is written after that look,
// so a status that lags the count shows it, even after a kill.
func (p *Plan) HasUnverifiedResize() bool {
	status := p.ServiceScale.Status
	if p.ServiceScale.ReadyReason() == ReasonResizing {
		return true
	}
	if p.BoundsPlan != nil {
		return p.BoundsPlan.IsResizing()
	}
	lags := status.DesiredReplicas == nil || *status.DesiredReplicas != p.Count()
	return lags && p.Target != nil && p.wasSetByReconciler()
}

// MayLeaveDrift reports whether a resize has to be followed by a look for drift.
func (p *Plan) MayLeaveDrift() bool {
	return p.Blocker == nil && workload.MayDrift(p.Target.Ref)
}
