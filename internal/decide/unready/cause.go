package unready

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

const (
	// A node autoscaler answers a pod that lacks room within nodeAnswerTime.
	nodeAnswerTime = 15 * time.Second
	// eventTime is how long a Warning about a pod that has not started may pass by itself.
	eventTime = 2 * time.Minute
	// recent is how long a crash or a rejection says something about the present.
	recent = 10 * time.Minute
)

// lacksRoom matches what a pod that stops may cure.
var lacksRoom = regexp.MustCompile("Insufficient|Too many pods|free ports|anti-affinity|topology spread|ReadWriteOncePod|max volume count|no available disk|cannot allocate")

var sandboxFailures = []string{"FailedMount", "FailedAttachVolume", "FailedMapVolume", "FailedCreatePodSandBox", "NetworkNotReady"}

// Cause is why a pod is not ready.
type Cause struct {
	// State completes "the pod is", and is the same for pods that are to be counted together.
	State string
	// Detail is what the cluster says of it.
	Detail string
	// Lasting marks a cause that waiting does not fix.
	Lasting bool
	// Crashed names a container whose previous logs have more.
	Crashed string
	// isOfNode marks a cause that no template corrects.
	isOfNode bool
	// extraTime is allowed on top of what starting takes.
	extraTime time.Duration
}

// pod is one unready pod, with what bears on it.
type pod struct {
	*workload.Pod
	report *workload.PodReport
	// events are oldest first.
	events []*workload.Event
	asOf   time.Time
	isLive bool
	// followsAnother reports that a pod of the same workload is stopping, and will leave room.
	followsAnother bool
	// omitsOutput leaves out every message that may hold what a container printed.
	omitsOutput bool
}

func (p *pod) cause() Cause {
	switch r := p.report; {
	case p.Deleting:
		c := Cause{State: "terminating", Lasting: p.asOf.Sub(r.GoneBy) > time.Minute}
		if len(r.Finalizers) > 0 {
			c.Detail = "held by the finalizer " + text.Few(r.Finalizers)
		} else if c.Lasting {
			c.Detail = "node " + p.Node + " has not confirmed that it stopped"
		}
		return c
	case p.Phase == corev1.PodFailed || p.Phase == corev1.PodSucceeded:
		return p.whyEnded()
	case p.Node == "" && len(r.Containers) == 0 || r.Unscheduled != "":
		return p.whyUnscheduled()
	}
	for _, c := range p.report.Containers {
		if cause, ok := p.whyFailing(&c); ok {
			return cause
		}
	}
	return p.whyWaiting()
}

func (p *pod) whyEnded() Cause {
	r := p.report
	wasEvicted := r.Reason == "Evicted" && !strings.HasPrefix(r.Message, "Pod was rejected")
	switch {
	case r.Reason == "":
		return Cause{State: "no longer running (" + string(p.Phase) + ")", Detail: p.quote(r.Reason, r.Message)}
	case wasEvicted, r.Reason == "Terminated":
		return Cause{State: "no longer running (" + r.Reason + ")", Detail: r.Message}
	}
	return Cause{State: "rejected by the node (" + r.Reason + ")", Detail: r.Message, Lasting: true}
}

func (p *pod) whyUnscheduled() Cause {
	r := p.report
	switch r.Unscheduled {
	case "":
		if failed := p.lastEvent("FailedScheduling"); failed != nil {
			return p.whyUnschedulable(failed.Message)
		}
		return Cause{State: "not scheduled yet", Detail: "no scheduler has given a reason"}
	case corev1.PodReasonSchedulingGated:
		return Cause{State: "held by a scheduling gate", Detail: r.SchedulerMessage}
	}
	return p.whyUnschedulable(r.SchedulerMessage)
}

// whyUnschedulable waits for a node or a volume that is on its way.
func (p *pod) whyUnschedulable(message string) Cause {
	// The rest says that preemption would not help either.
	message, _, _ = strings.Cut(message, " preemption: ")
	message = strings.TrimSuffix(strings.TrimSuffix(message, " no new claims to deallocate,"), " not found")
	if claims := p.report.Claims; len(claims) > 0 && (strings.Contains(message, "unbound") || strings.Contains(message, "volume")) {
		message += " It claims " + text.Few(claims) + "."
	}
	c := Cause{State: "unschedulable", Detail: message, Lasting: true}
	answer := p.lastEvent("TriggeredScaleUp", "Nominated", "NotTriggerScaleUp", "FailedScaleUp")
	switch {
	case answer != nil && (answer.Reason == "TriggeredScaleUp" || answer.Reason == "Nominated"):
		return Cause{State: "waiting for a new node", Detail: message + " " + answer.Message, extraTime: startTime}
	case answer != nil:
		c.Detail += " " + answer.Message
	case p.report.Preempting:
		return Cause{State: "waiting for the pods that it preempts", Detail: message}
	case p.followsAnother && lacksRoom.MatchString(message):
		return Cause{State: "waiting for an older pod to stop", Detail: message}
	case !p.isLive:
		// A dump is older than its newest timestamp by an unknown time.
	case strings.Contains(message, "unbound immediate"):
		c.Lasting = p.asOf.Sub(p.Created) > eventTime
	default:
		c.Lasting = p.asOf.Sub(p.Created) > nodeAnswerTime
	}
	return c
}

// whyFailing is ok for a container that has gone wrong.
func (p *pod) whyFailing(c *workload.Container) (Cause, bool) {
	name := "container " + c.Name
	if c.IsInit {
		name = "init " + name
	}
	// Between two back-offs it is running, or has just ended. Restarts counts its whole life.
	loops := c.Restarts > 1 && c.Exit != nil && c.Exit.Ran < recent && (c.Exit.Time.IsZero() || p.asOf.Sub(c.Exit.Time) < recent) && !p.report.Since.After(cmp.Or(c.Exit.Time, p.asOf))
	switch c.Waiting {
	case "CrashLoopBackOff":
	case "", "ContainerCreating", "PodInitializing":
		if !loops {
			return Cause{}, false
		}
	case "ErrImagePull", "ImagePullBackOff":
		message := c.Message
		// The back-off's own message may lack the registry's answer.
		if i := slices.IndexFunc(p.events, func(e *workload.Event) bool { return strings.HasPrefix(e.Message, "Failed to pull image") }); i >= 0 {
			message = p.events[i].Message
		}
		return Cause{State: "in ImagePullBackOff", Detail: joinIfAny(name, message), Lasting: true}, true
	default:
		return Cause{State: "in " + c.Waiting, Detail: joinIfAny(name, p.quote(c.Waiting, c.Message)), Lasting: true}, true
	}
	cause := Cause{State: "in CrashLoopBackOff", Detail: name + " has restarted " + text.Count(c.Restarts, "time"), Lasting: true, Crashed: c.Name}
	if c.Exit == nil {
		return cause, true
	}
	cause.Detail = joinIfAny(fmt.Sprintf("%s, and last ended with exit code %d", cause.Detail, c.Exit.Code), p.quote(c.Exit.Reason, c.Exit.Message))
	switch probe := p.lastProbe("Liveness", "Startup"); {
	case c.Exit.Reason == "OOMKilled":
		cause.State, cause.Detail = cause.State+" (OOMKilled)", cause.Detail+", for want of memory; raise its limit, or find what uses it"
	case probe != nil:
		cause.State, cause.Detail = cause.State+" (killed by a probe)", cause.Detail+"; "+p.quoteProbe(probe)
	case c.Exit.Reason != "" && c.Exit.Reason != "Error":
		cause.State += " (" + c.Exit.Reason + ")"
	}
	return cause, true
}

// whyWaiting is for a pod that reports no failure in its status.
func (p *pod) whyWaiting() Cause {
	r := p.report
	switch {
	case r.ContainersReady && r.UnmetGate != "":
		return Cause{State: "waiting for the readiness gate " + r.UnmetGate}
	case r.ContainersReady, p.Phase == corev1.PodUnknown, r.Reason == "NodeLost":
		return Cause{State: "on a node that is not ready", Detail: "node " + p.Node + " has stopped reporting", Lasting: true, isOfNode: true}
	}
	if i := slices.IndexFunc(r.Containers, func(c workload.Container) bool { return c.Running }); i >= 0 {
		if c := r.Containers[i]; c.IsInit {
			return Cause{State: "still running the init container " + c.Name}
		} else if probe := p.lastProbe("Readiness", "Startup"); probe != nil {
			kind, _, _ := strings.Cut(probe.Message, " ")
			return Cause{State: "failing the " + strings.ToLower(kind) + " probe", Detail: "container " + c.Name + ": " + p.quoteProbe(probe)}
		}
		return Cause{State: "running but not ready", Detail: "container " + r.Containers[i].Name + " has not passed its probes"}
	}
	pull := p.lastEvent("Pulling", "Pulled")
	for _, e := range slices.Backward(p.events) {
		// An image is pulled only once the volumes and the network are there.
		isOver := slices.Contains(sandboxFailures, e.Reason) && (r.HasSandbox || pull != nil && !pull.Time.Before(e.Time))
		if e.Warning && e.Reason != "FailedScheduling" && !isOver && p.asOf.Sub(e.Time) < recent {
			missing := e.Reason == "FailedMount" && (strings.HasSuffix(e.Message, "not found") || strings.Contains(e.Message, "non-existent"))
			return Cause{State: "unable to start (" + e.Reason + ")", Detail: p.quote(e.Reason, e.Message), Lasting: missing || e.Time.Sub(e.First) > eventTime}
		}
	}
	if pull != nil && pull.Reason == "Pulling" {
		return Cause{State: "still pulling an image", Detail: pull.Message}
	} else if p.Phase == corev1.PodRunning {
		return Cause{State: "running but not ready"}
	}
	return Cause{State: "still starting", Detail: "node " + p.Node + " reports no failure"}
}

func (p *pod) lastEvent(reasons ...string) *workload.Event {
	for _, e := range slices.Backward(p.events) {
		if slices.Contains(reasons, e.Reason) {
			return e
		}
	}
	return nil
}

func (p *pod) lastProbe(kinds ...string) *workload.Event {
	for _, e := range slices.Backward(p.events) {
		if kind, _, _ := strings.Cut(e.Message, " "); e.Reason == "Unhealthy" && slices.Contains(kinds, kind) {
			return e
		}
	}
	return nil
}

func joinIfAny(what, message string) string {
	if message == "" {
		return what
	}
	return what + ": " + message
}
