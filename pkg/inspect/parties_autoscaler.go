package inspect

import (
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/autoscaling"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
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
	if floor := autoscaling.Floor(a); floor > a.Min {
		party.Detail += fmt.Sprintf(", but never below %d", floor)
	}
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
	obstacle, hasObstacle := e.obstacleOf(a)
	switch {
	case e.isSwitchedOff(a):
		return autoscalerActivity{state: "switched off at 0"}
	case hasObstacle:
		return autoscalerActivity{state: obstacle.State, note: e.followingLoad(a).note}
	case isIdleByKEDA, isAtZero && a.ScaledToZero:
		return autoscalerActivity{state: "idle", wants: count, note: text.Sentences(e.triggerAdvice(a)...)}
	case keda.IsFailing():
		return autoscalerActivity{state: "failing", wants: autoscaling.FallbackCount(a, ptr.Deref(count, a.Current))}
	case isAtZero && ptr.Deref(keda.Active, false) && !keda.ScaleOutPaused:
		note := "KEDA did not set this 0, and will scale it up again; to hold it there, set " + workload.PausedReplicasAnnotation + " to 0"
		return autoscalerActivity{state: "active", wants: new(max(a.Min, 1)), note: note}
	}
	return e.followingLoad(a)
}

// followingLoad gives an autoscaler's count, and how it came to that: its sum, what may surprise in it, and its last reason.
func (e *examination) followingLoad(a *workload.Autoscaler) autoscalerActivity {
	// More would push the rest of an explanation off the screen.
	const maxAdvice = 3
	pods := e.podsSeenBy(a)
	sum := autoscaling.Add(a, pods)
	events := e.inv.Events(&a.Meta)
	advice := slices.Concat(e.triggerAdvice(a), e.rolloutAdvice(events), autoscaling.Advice(a, pods, sum))

	sentences := []string{autoscaling.Arithmetic(a, pods, sum)}
	sentences = append(sentences, firstOf(advice, maxAdvice)...)
	state := autoscaling.Restraint(a, sum)
	reason := autoscaling.LastReason(a, events)
	if state == "" {
		state = reason.Brief
	} else {
		sentences = append(sentences, reason.Quote)
	}
	return autoscalerActivity{state: state, wants: autoscaling.DesiredCount(a), note: text.Sentences(sentences...)}
}

// triggerAdvice says what a ScaledObject's triggers do to the count that it sees.
func (e *examination) triggerAdvice(a *workload.Autoscaler) []string {
	count := e.countSeenBy(a)
	if count == nil {
		return nil
	}
	countSince := e.inv.AsOf()
	if target := e.inv.Get(a.Target); target != nil {
		countSince = target.Metadata().Updated
	}
	return autoscaling.TriggerAdvice(a, *count, countSince, e.inv.AsOf())
}

// rolloutAdvice has a sentence if an HPA's Events show that it grew as the workload's last rollout began.
func (e *examination) rolloutAdvice(events []*workload.Event) []string {
	if e.workload == nil || len(events) == 0 {
		return nil
	}
	if growth := autoscaling.GrowthInRollout(events, e.inv.ReplicaSets(e.workload), e.inv.AsOf()); growth != "" {
		return []string{growth}
	}
	return nil
}

// podsSeenBy counts the workload's pods as an autoscaler does.
func (e *examination) podsSeenBy(a *workload.Autoscaler) *autoscaling.Pods {
	pods := autoscaling.CountPods(e.inv, e.workload)
	if e.targetsServiceScale(a) {
		pods.Spec = ptr.Deref(e.countSeenBy(a), 0)
	}
	return &pods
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
