package unready

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// nodeAnswerTime is how soon a node autoscaler answers a pod that lacks room.
const nodeAnswerTime = 15 * time.Second

// lacksRoom matches the scheduler's messages about what another pod frees when it stops.
var lacksRoom = regexp.MustCompile("Insufficient|Too many pods|free ports|anti-affinity|topology spread|" +
	"ReadWriteOncePod|max volume count|no available disk|cannot allocate")

// whyUnscheduled gives the cause of a pod that has no node.
func (p *unreadyPod) whyUnscheduled() Cause {
	switch p.report.Unscheduled {
	case "":
		if failure := p.lastEvent("FailedScheduling"); failure != nil {
			return p.whyUnschedulable(failure.Message)
		}
		return p.whyUnanswered()
	case corev1.PodReasonSchedulingGated:
		detail := "whatever set " + cmp.Or(text.Few(p.report.SchedulingGates), "the gate") + " must remove it"
		return Cause{State: "held by a scheduling gate", Detail: detail}
	}
	return p.whyUnschedulable(p.report.SchedulerMessage)
}

// whyUnanswered gives the cause of a pod that no scheduler has said anything about.
func (p *unreadyPod) whyUnanswered() Cause {
	if p.report.Scheduler == "" {
		return Cause{State: "not scheduled yet", Detail: "no scheduler has given a reason"}
	}
	return Cause{State: "not scheduled yet", Detail: "its scheduler " + p.report.Scheduler + " has given no reason, and may not be running"}
}

// whyUnschedulable gives the cause of a pod that the scheduler could not place.
// The cause is not lasting while a node, room on a node or a volume may be on its way.
func (p *unreadyPod) whyUnschedulable(schedulerMessage string) Cause {
	message := p.withClaims(workload.TrimSchedulerMessage(schedulerMessage))
	// These are the Events of Cluster Autoscaler and Karpenter.
	if answer := p.lastEvent("TriggeredScaleUp", "Nominated", "NotTriggerScaleUp", "FailedScaleUp"); answer != nil {
		detail := message + " " + answer.Message
		isNodeComing := answer.Reason == "TriggeredScaleUp" || answer.Reason == "Nominated"
		if isNodeComing {
			return Cause{State: "waiting for a new node", Detail: detail, extraTime: startTime}
		}
		return Cause{State: "unschedulable", Detail: detail, Lasting: true}
	}
	switch {
	case p.report.Preempting:
		return Cause{State: "waiting for the pods that it preempts", Detail: message}
	case p.followsAnother && lacksRoom.MatchString(message):
		return Cause{State: "waiting for an older pod to stop", Detail: message}
	}
	return Cause{State: "unschedulable", Detail: message, Lasting: p.hasWaitedTooLong(message)}
}

// hasWaitedTooLong reports whether an unschedulable pod has had time for its claim to be bound, or a node autoscaler to answer.
func (p *unreadyPod) hasWaitedTooLong(schedulerMessage string) bool {
	switch {
	case !p.isLive:
		// A dump was made an unknown time after its newest timestamp.
		return true
	case strings.Contains(schedulerMessage, "unbound immediate"):
		return p.since(p.Created) > warningTime
	}
	return p.since(p.Created) > nodeAnswerTime
}

// withClaims adds the names of the pod's claims to a scheduler's message about volumes, which does not give them.
func (p *unreadyPod) withClaims(message string) string {
	isAboutVolumes := strings.Contains(message, "unbound") || strings.Contains(message, "volume")
	if !isAboutVolumes || len(p.report.Claims) == 0 {
		return message
	}
	return message + " It claims " + text.Few(p.report.Claims) + "."
}
