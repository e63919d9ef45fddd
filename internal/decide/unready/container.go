package unready

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// whyFailing gives the cause of a container that has gone wrong. isFailing is false if the container is only starting.
func (p *unreadyPod) whyFailing(container *workload.Container) (cause Cause, isFailing bool) {
	switch container.Waiting {
	case "CrashLoopBackOff":
		return p.whyCrashing(container), true
	case "", "ContainerCreating", "PodInitializing":
		if p.isBetweenBackOffs(container) {
			return p.whyCrashing(container), true
		}
		return Cause{}, false
	case "ErrImagePull", "ImagePullBackOff":
		detail := joinIfAny(nameOf(container), p.pullFailure(container))
		return Cause{State: "in ImagePullBackOff", Detail: detail, Lasting: true}, true
	}
	detail := joinIfAny(nameOf(container), p.quote(container.Waiting, container.Message))
	return Cause{State: "in " + container.Waiting, Detail: detail, Lasting: true}, true
}

// nameOf returns "container NAME" or "init container NAME".
func nameOf(container *workload.Container) string {
	if container.IsInit {
		return "init container " + container.Name
	}
	return "container " + container.Name
}

// nameAndImageOf returns "container NAME (IMAGE)", for a container of which nothing else tells it from a good one.
func nameAndImageOf(container *workload.Container) string {
	if container.Image == "" {
		return nameOf(container)
	}
	return nameOf(container) + " (" + container.Image + ")"
}

// isBetweenBackOffs reports whether a container is in a crash loop, although it is running or has just ended.
// Its restarts are not enough to go by, since they count its whole life.
func (p *unreadyPod) isBetweenBackOffs(container *workload.Container) bool {
	exit := container.Exit
	if container.Restarts <= 1 || exit == nil {
		return false
	}
	exitTime := cmp.Or(exit.Time, p.asOf)
	ranBriefly := exit.Ran < recentWindow
	endedRecently := p.since(exitTime) < recentWindow
	wasReadyAfterExit := p.report.Since.After(exitTime)
	return ranBriefly && endedRecently && !wasReadyAfterExit
}

// pullFailure returns why a container's image cannot be pulled. It prefers an Event,
// since the back-off's own message may lack the registry's answer.
func (p *unreadyPod) pullFailure(container *workload.Container) string {
	for _, event := range p.events {
		if strings.HasPrefix(event.Message, "Failed to pull image") {
			return event.Message
		}
	}
	return container.Message
}

// whyCrashing gives the cause of a container in a crash loop, with how it last ended.
func (p *unreadyPod) whyCrashing(container *workload.Container) Cause {
	cause := Cause{
		State:   "in CrashLoopBackOff",
		Detail:  nameOf(container) + " has restarted " + text.Count(container.Restarts, "time"),
		Lasting: true,
		Crashed: container.Name,
	}
	exit := container.Exit
	if exit == nil {
		return cause
	}
	cause.Detail += fmt.Sprintf(", and last ended with exit code %d", exit.Code)
	cause.Detail = joinIfAny(cause.Detail, p.quote(exit.Reason, exit.Message))
	killingProbe := p.lastFailedProbe("Liveness", "Startup")
	switch {
	case exit.Reason == "OOMKilled":
		cause.State += " (OOMKilled)"
		cause.Detail += ", for want of memory. Raise its limit, or find what uses it"
	case killingProbe != nil:
		cause.State += " (killed by a probe)"
		cause.Detail += "; " + p.quoteProbe(killingProbe)
	case exit.Reason != "" && exit.Reason != "Error":
		cause.State += " (" + exit.Reason + ")"
	}
	return cause
}

// whyRunningUnready gives the cause of a container that runs and is not ready.
func (p *unreadyPod) whyRunningUnready(container *workload.Container) Cause {
	if container.IsInit {
		return Cause{State: "still running the init container " + container.Name}
	}
	probe := p.lastFailedProbe("Readiness", "Startup")
	if probe == nil {
		return Cause{State: "running but not ready", Detail: nameAndImageOf(container) + " has not passed its probes"}
	}
	return Cause{
		State:  "failing the " + strings.ToLower(probeKind(probe)) + " probe",
		Detail: nameOf(container) + ": " + p.quoteProbe(probe),
	}
}

// lastFailedProbe returns the pod's latest Event about a failed probe of one of the kinds, or nil.
func (p *unreadyPod) lastFailedProbe(kinds ...string) *workload.Event {
	for _, event := range slices.Backward(p.events) {
		if event.Reason == "Unhealthy" && slices.Contains(kinds, probeKind(event)) {
			return event
		}
	}
	return nil
}

// probeKind returns the first word of an Unhealthy Event: "Liveness", "Readiness" or "Startup".
func probeKind(event *workload.Event) string {
	kind, _, _ := strings.Cut(event.Message, " ")
	return kind
}
