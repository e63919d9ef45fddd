package inspect

import (
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/autoscaling"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func (e *examination) autoscalerParty(a *workload.Autoscaler) Party {
	party := Party{Name: a.Title(), Role: RoleAutoscaler}
	if a.KEDA.PausedAt != nil {
		party.Replicas = new(*a.KEDA.PausedAt)
		party.Detail = "paused at this count"
		return party
	}
	if a.KEDA.Paused {
		party.Detail = "paused, so it leaves the count as it is"
		return party
	}
	party.Detail = fmt.Sprintf("between %d and %d", a.Min, a.Max)
	if a.KEDA.IdleAt != nil {
		party.Detail += fmt.Sprintf(", or %d when idle", *a.KEDA.IdleAt)
	}
	if e.targetsServiceScale(a) {
		party.Detail += ", as the intent autoscaler"
	}
	activity := e.activityOf(a)
	party.Replicas, party.Note = activity.wants, activity.note
	if activity.state != "" {
		party.Detail += "; " + activity.state
	}
	return party
}

// autoscalerActivity is what an autoscaler that is not paused is doing. Any part may be empty.
type autoscalerActivity struct {
	// state is a few words, such as "idle".
	state string
	wants *int32
	note  string
}

// activityOf says what an autoscaler that is not paused is doing, and which count it wants.
func (e *examination) activityOf(a *workload.Autoscaler) autoscalerActivity {
	keda := &a.KEDA
	count := e.countSeenBy(a)
	isAtZero := count != nil && *count == 0
	isIdleByKEDA := count != nil && tools.IsIdle(a, *count)
	switch {
	case e.isSwitchedOff(a):
		return autoscalerActivity{state: "switched off at 0"}
	case isIdleByKEDA, isAtZero && a.ScaledToZero:
		return autoscalerActivity{state: "idle", wants: count}
	case keda.IsFailing():
		return autoscalerActivity{state: "failing", wants: keda.Fallback}
	case isAtZero && ptr.Deref(keda.Active, false) && !keda.ScaleOutPaused:
		note := "KEDA did not set this 0, and will scale it up again; to hold it there, set " + workload.PausedReplicasAnnotation + " to 0"
		return autoscalerActivity{state: "active", wants: new(max(a.Min, 1)), note: note}
	}
	activity := autoscalerActivity{state: autoscaling.Restraint(a), note: autoscaling.Arithmetic(a)}
	// Desired goes stale when metrics fail.
	if a.Desired > 0 && a.MetricsFailure == "" {
		activity.wants = new(a.Desired)
	}
	return activity
}

// countSeenBy returns the workload's count, or the intent's for an autoscaler that targets the ServiceScale. It
// returns nil if that workload or intent is missing.
func (e *examination) countSeenBy(a *workload.Autoscaler) *int32 {
	switch {
	case e.targetsServiceScale(a):
		return e.serviceScale.Spec.Intents[v1alpha1.IntentAutoscaler].Replicas
	case e.workload == nil:
		return nil
	}
	return new(e.workload.Replicas)
}
