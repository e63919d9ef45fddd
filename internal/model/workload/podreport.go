package workload

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// PodReport is what an unready pod says of itself.
type PodReport struct {
	// Since is when it was created or ceased to be ready, and GoneBy when it should have terminated.
	Since, GoneBy time.Time
	// Reason and Message are the pod's own, as of one that its node rejected or evicted.
	Reason, Message string
	// Unscheduled is the reason of a false PodScheduled condition, with the scheduler's message.
	Unscheduled, SchedulerMessage string
	// Preempting reports that the scheduler is making room for it.
	Preempting bool
	// ContainersReady with no UnmetGate is what a pod on a lost node looks like.
	ContainersReady bool
	UnmetGate       string
	Finalizers      []string
	// Claims name its PersistentVolumeClaims, which the scheduler's message does not.
	Claims []string
	// Containers are those that are not ready, init containers first.
	Containers []Container
	// ProbeDelay is how long its probes say that starting may take.
	ProbeDelay time.Duration
	// HasSandbox reports that its volumes and network are set up.
	HasSandbox bool
}

// Container is the status of one that is not ready.
type Container struct {
	Name string
	// IsInit is false for a sidecar, which runs beside the others.
	IsInit, Running bool
	// Waiting is the reason, if it is waiting.
	Waiting, Message string
	Restarts         int32
	// Started is zero unless it is running.
	Started time.Time
	// Exit is the latest, or nil.
	Exit *Exit
}

// Exit is how a container ended.
type Exit struct {
	Reason string
	Code   int32
	Time   time.Time
	// Ran is zero if it is not known.
	Ran time.Duration
	// Message is only the runtime's. One that the program wrote may hold anything.
	Message string
}

func newPodReport(summary *Meta, meta *metav1.ObjectMeta, spec *corev1.PodSpec, status *corev1.PodStatus) *PodReport {
	r := &PodReport{
		Since: summary.Created, GoneBy: ptr.Deref(meta.DeletionTimestamp, metav1.Time{}).Time, Finalizers: meta.Finalizers,
		Reason: status.Reason, Message: status.Message, Preempting: status.NominatedNodeName != "",
	}
	met, isGated := map[corev1.PodConditionType]bool{}, false
	for _, c := range status.Conditions {
		switch met[c.Type] = c.Status == corev1.ConditionTrue; {
		case met[c.Type]:
		case c.Type == corev1.PodReady:
			r.Since, isGated = cmp.Or(c.LastTransitionTime.Time, r.Since), c.Reason == "ReadinessGatesNotReady"
		case c.Type == corev1.PodScheduled:
			r.Unscheduled, r.SchedulerMessage = cmp.Or(c.Reason, corev1.PodReasonUnschedulable), c.Message
		}
	}
	r.ContainersReady, r.HasSandbox = met[corev1.ContainersReady], met[corev1.PodReadyToStartContainers]
	for _, gate := range spec.ReadinessGates {
		if !met[gate.ConditionType] {
			r.UnmetGate = cmp.Or(r.UnmetGate, string(gate.ConditionType))
		}
	}
	// The kubelet notices a gate a moment after it is met.
	if isGated && len(spec.ReadinessGates) > 0 {
		r.UnmetGate = cmp.Or(r.UnmetGate, string(spec.ReadinessGates[0].ConditionType))
	}
	for i := range spec.Volumes {
		if claim := spec.Volumes[i].PersistentVolumeClaim; claim != nil {
			r.Claims = append(r.Claims, claim.ClaimName)
		}
	}
	isInit := map[string]bool{}
	for i, containers := 0, slices.Concat(spec.InitContainers, spec.Containers); i < len(containers); i++ {
		c := &containers[i]
		isInit[c.Name] = i < len(spec.InitContainers) && c.RestartPolicy == nil
		r.ProbeDelay = max(r.ProbeDelay, probeDelay(c))
	}
	for i, statuses := 0, slices.Concat(status.InitContainerStatuses, status.ContainerStatuses); i < len(statuses); i++ {
		c := newContainer(&statuses[i], isInit[statuses[i].Name])
		if c.Exit != nil {
			summary.noteTime(c.Exit.Time)
		}
		if ended := statuses[i].State.Terminated; !statuses[i].Ready && (!c.IsInit || ended == nil || ended.ExitCode != 0) {
			r.Containers = append(r.Containers, c)
		}
	}
	return r
}

// WasReady reports that it ceased to be ready with no container restarting, so that it is not starting.
func (r *PodReport) WasReady() bool {
	// The two times may come from different clocks.
	const skew = 30 * time.Second
	return len(r.Containers) > 0 && !slices.ContainsFunc(r.Containers, func(c Container) bool {
		return c.Started.IsZero() || r.Since.Sub(c.Started) < skew
	})
}

func probeDelay(c *corev1.Container) time.Duration {
	var seconds int64
	if probe := c.StartupProbe; probe != nil {
		seconds = int64(probe.InitialDelaySeconds) + int64(probe.FailureThreshold)*int64(probe.PeriodSeconds)
	}
	if probe := c.ReadinessProbe; probe != nil {
		seconds = max(seconds, int64(probe.InitialDelaySeconds))
	}
	return time.Duration(min(seconds, 1<<31)) * time.Second
}

func newContainer(status *corev1.ContainerStatus, isInit bool) Container {
	c := Container{Name: status.Name, IsInit: isInit, Running: status.State.Running != nil, Restarts: status.RestartCount}
	if c.Running {
		c.Started = status.State.Running.StartedAt.Time
	}
	if waiting := status.State.Waiting; waiting != nil {
		// Some kubelets append a hook's output to the reason.
		reason, output, _ := strings.Cut(waiting.Reason, ": ")
		c.Waiting, c.Message = reason, cmp.Or(waiting.Message, output)
	}
	if ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); ended != nil {
		c.Exit = &Exit{Reason: ended.Reason, Code: ended.ExitCode, Time: ended.FinishedAt.Time}
		// containerd dates the start of one that never started to 1970.
		if ended.StartedAt.Unix() > 0 {
			c.Exit.Ran = ended.FinishedAt.Sub(ended.StartedAt.Time)
		}
		if ended.Reason == "StartError" || ended.Reason == "ContainerCannotRun" {
			c.Exit.Message = ended.Message
		}
	}
	return c
}
