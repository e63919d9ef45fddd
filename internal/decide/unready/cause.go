package unready

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

const (
	// warningTime is how long a Warning about a pod that has not started may take to pass by itself.
	warningTime = 2 * time.Minute
	// recentWindow is how long a crash or a rejection says something about the present.
	recentWindow = 10 * time.Minute
	// terminationSlack is how long after its grace period a pod may still be terminating.
	terminationSlack = time.Minute
)

// Cause is why a pod is not ready.
type Cause struct {
	// State completes "the pod is", and is the same for pods that are to be counted together.
	State string
	// Detail is what the cluster says about the state.
	Detail string
	// Lasting marks a cause that waiting does not fix.
	Lasting bool
	// Crashed names a container whose previous logs say more.
	Crashed string
	// isOfNode marks a cause that no change of template corrects.
	isOfNode bool
	// extraTime is allowed on top of what starting takes.
	extraTime time.Duration
}

// unreadyPod is one pod that is not ready, with what bears on it.
type unreadyPod struct {
	*workload.Pod
	report *workload.PodReport
	// events are oldest first.
	events []*workload.Event
	// node is nil if it was not read.
	node *workload.Node
	// asOf is what ages are counted to. A dump may have been made as late as atLatest.
	asOf, atLatest time.Time
	isLive         bool
	// followsAnother reports that a pod of the same workload is stopping, and will leave room.
	followsAnother bool
	// omitsOutput leaves out every message that may hold what a container printed.
	omitsOutput bool
}

// since returns how long ago a time was.
func (p *unreadyPod) since(t time.Time) time.Duration { return p.asOf.Sub(t) }

// cause says why the pod is not ready.
func (p *unreadyPod) cause() Cause {
	hasNoSignOfNode := p.Node == "" && len(p.report.Containers) == 0
	switch {
	case p.Deleting:
		return p.whyTerminating()
	case p.Phase == corev1.PodFailed || p.Phase == corev1.PodSucceeded:
		return p.whyEnded()
	case hasNoSignOfNode || p.report.Unscheduled != "":
		return p.whyUnscheduled()
	}
	for i := range p.report.Containers {
		if cause, isFailing := p.whyFailing(&p.report.Containers[i]); isFailing {
			return cause
		}
	}
	return p.whyWaiting()
}

// whyTerminating gives the cause of a pod that is being deleted, which is lasting once the pod is overdue.
func (p *unreadyPod) whyTerminating() Cause {
	cause := Cause{State: "terminating", Lasting: p.since(p.report.GoneBy) > terminationSlack}
	switch {
	case p.isOnLostNode():
		cause.Detail = "node " + p.Node + " is not ready, so it cannot confirm that the pod stopped. " +
			"Once the node is known to be off, delete that Node or taint it out-of-service"
		// A dump was made an unknown time after its newest timestamp.
		cause.Lasting = cause.Lasting || !p.isLive
	case len(p.report.Finalizers) > 0:
		cause.Detail = "held by the finalizer " + text.Few(p.report.Finalizers)
	case cause.Lasting:
		cause.Detail = "node " + p.Node + " has not confirmed that it stopped"
	}
	return cause
}

// isOnLostNode reports whether the pod's node is not ready, by the node itself or else by the pod's Events.
func (p *unreadyPod) isOnLostNode() bool {
	if p.node == nil {
		return p.lastEvent("NodeNotReady") != nil && !p.Ready
	}
	return p.node.IsUnready()
}

// whyEnded gives the cause of a pod whose phase is Failed or Succeeded. Only a rejection by its node is lasting.
func (p *unreadyPod) whyEnded() Cause {
	reason, message := p.report.Reason, p.report.Message
	// A node under pressure rejects pods with the reason Evicted too.
	wasEvicted := reason == "Evicted" && !strings.HasPrefix(message, "Pod was rejected")
	switch {
	case reason == "":
		return Cause{State: "no longer running (" + string(p.Phase) + ")", Detail: p.quote(reason, message)}
	case wasEvicted, reason == "Terminated":
		return Cause{State: "no longer running (" + reason + ")", Detail: message}
	}
	return Cause{State: "rejected by the node (" + reason + ")", Detail: message, Lasting: true}
}

// whyWaiting gives the cause of a scheduled pod whose containers report no failure.
func (p *unreadyPod) whyWaiting() Cause {
	report := p.report
	switch {
	case report.ContainersReady && report.UnmetGate != "":
		detail := cmp.Or(report.GateMessage, "nothing has set that condition")
		return Cause{State: "waiting for the readiness gate " + report.UnmetGate, Detail: detail}
	// With its containers ready and no gate unmet, a pod is unready only because its node has stopped reporting.
	case report.ContainersReady, p.Phase == corev1.PodUnknown, report.Reason == "NodeLost":
		detail := "node " + p.Node + " has stopped reporting"
		return Cause{State: "on a node that is not ready", Detail: detail, Lasting: true, isOfNode: true}
	}
	for i := range report.Containers {
		if container := &report.Containers[i]; container.Running {
			return p.whyRunningUnready(container)
		}
	}
	return p.whyNotStarted()
}

// whyNotStarted gives the cause of a pod that has no unready container running, by its Events.
func (p *unreadyPod) whyNotStarted() Cause {
	pull := p.lastEvent("Pulling", "Pulled")
	if warning := p.standingWarning(pull); warning != nil {
		hasRepeated := warning.Time.Sub(warning.First) > warningTime
		return Cause{
			State:  "unable to start (" + warning.Reason + ")",
			Detail: p.quote(warning.Reason, warning.Message),
			// A dump may have been made long after the last Warning, which would then have been repeated.
			Lasting: hasRepeated || isAboutMissingVolumeSource(warning) || p.endsDump(warning),
		}
	}
	switch {
	case pull != nil && pull.Reason == "Pulling":
		return Cause{State: "still pulling an image", Detail: pull.Message}
	case p.Phase == corev1.PodRunning:
		return Cause{State: "running but not ready"}
	}
	return Cause{State: "still starting", Detail: "node " + p.Node + " reports no failure"}
}

// endsDump reports whether the pod is from a dump that shows nothing much later than an Event, and that is not fresh.
func (p *unreadyPod) endsDump(event *workload.Event) bool {
	return !p.isLive && p.since(event.Time) < warningTime && p.atLatest.Sub(event.First) > warningTime
}

// standingWarning returns the latest Warning about a step that the pod has not got past, or nil.
// pull is the pod's latest Event about pulling an image, or nil.
func (p *unreadyPod) standingWarning(pull *workload.Event) *workload.Event {
	for _, event := range slices.Backward(p.events) {
		// A volume that cannot be attached is reported only once.
		isOfSandbox := workload.IsSandboxFailure(event.Reason)
		isOld := p.since(event.Time) >= recentWindow && !isOfSandbox
		if !event.Warning || event.Reason == "FailedScheduling" || isOld {
			continue
		}
		// An image is pulled only once the volumes and the network are there.
		hasPulledSince := pull != nil && !pull.Time.Before(event.Time)
		hasSandbox := p.report.HasStarted() || hasPulledSince
		if hasSandbox && isOfSandbox {
			continue
		}
		return event
	}
	return nil
}

// isAboutMissingVolumeSource reports whether an Event says that a Secret or a ConfigMap to mount, or a key of one, does not exist.
func isAboutMissingVolumeSource(event *workload.Event) bool {
	if event.Reason != "FailedMount" {
		return false
	}
	return strings.HasSuffix(event.Message, "not found") || strings.Contains(event.Message, "non-existent")
}

// lastEvent returns the pod's latest Event that has one of the reasons, or nil.
func (p *unreadyPod) lastEvent(reasons ...string) *workload.Event {
	for _, event := range slices.Backward(p.events) {
		if slices.Contains(reasons, event.Reason) {
			return event
		}
	}
	return nil
}

// joinIfAny returns "WHAT: MESSAGE", or only what if the message is empty.
func joinIfAny(what, message string) string {
	if message == "" {
		return what
	}
	return what + ": " + message
}
