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
	// Since is when the pod was created or ceased to be ready.
	Since time.Time
	// GoneBy is when a pod that is being deleted should have terminated.
	GoneBy time.Time
	// Reason and Message are those of the pod's status. Its node sets them when it rejects or evicts the pod.
	Reason, Message string
	// Unscheduled is the reason of a false PodScheduled condition, with the scheduler's message.
	Unscheduled, SchedulerMessage string
	// Placement is set only for a pod that a scheduler has found no node for.
	Placement *Placement
	// Preempting reports that the scheduler is making room for the pod.
	Preempting bool
	// ContainersReady is the condition of that name. On a lost node it stays true, with no UnmetGate.
	ContainersReady bool
	// UnmetGate names the first readiness gate that keeps the pod unready.
	UnmetGate string
	// GateMessage is what the condition of that gate says. It is empty if nothing has set the condition.
	GateMessage string
	// SchedulingGates must all be removed before the pod is scheduled.
	SchedulingGates []string
	// Scheduler is empty for the default scheduler.
	Scheduler  string
	Finalizers []string
	// Claims name its PersistentVolumeClaims, which the scheduler's message does not.
	Claims []string
	// Containers are those that are not ready, init containers first.
	Containers []Container
	// Images are those of all its containers in its spec, init containers first.
	Images []string
	// ProbeDelay is how long its probes say that starting may take.
	ProbeDelay time.Duration
	// HasSandbox reports that the pod's volumes and network are set up.
	HasSandbox bool
}

// Container is the status of a container that is not ready.
type Container struct {
	Name, Image string
	// IsInit marks an init container that must finish before the others start. A sidecar is not one.
	IsInit  bool
	Running bool
	// Waiting and Message are the reason and the message of a container that is waiting.
	Waiting, Message string
	Restarts         int32
	// Started is zero unless it is running.
	Started time.Time
	// Exit is how the container last ended, or nil if it never did.
	Exit *Exit
}

// Exit is how a container ended.
type Exit struct {
	Reason string
	Code   int32
	Time   time.Time
	// Ran is how long the container had run; zero if that is not known.
	Ran time.Duration
	// Message is set only if the container runtime wrote it. The program's own message may hold anything.
	Message string
}

// HasStarted reports whether the pod's volumes and network are set up, by its condition or by a container that has run.
func (r *PodReport) HasStarted() bool {
	return r.HasSandbox || slices.ContainsFunc(r.Containers, func(c Container) bool { return c.Running || c.Exit != nil })
}

// IsSandboxFailure reports whether the reason of an Event is about a pod's volumes or its network.
func IsSandboxFailure(reason string) bool {
	reasons := []string{"FailedMount", "FailedAttachVolume", "FailedMapVolume", "FailedCreatePodSandBox", "NetworkNotReady"}
	return slices.Contains(reasons, reason)
}

// WasReady reports whether the pod ceased to be ready well after its containers started.
// Such a pod is failing its probes rather than starting up.
func (r *PodReport) WasReady() bool {
	// The two times may come from different clocks.
	const skew = 30 * time.Second
	mayBeStarting := func(c Container) bool {
		return c.Started.IsZero() || r.Since.Sub(c.Started) < skew
	}
	return len(r.Containers) > 0 && !slices.ContainsFunc(r.Containers, mayBeStarting)
}

func newPodReport(meta *metav1.ObjectMeta, spec *corev1.PodSpec, status *corev1.PodStatus) *PodReport {
	report := &PodReport{
		Since:           meta.CreationTimestamp.Time,
		GoneBy:          ptr.Deref(meta.DeletionTimestamp, metav1.Time{}).Time,
		Reason:          status.Reason,
		Message:         status.Message,
		Preempting:      status.NominatedNodeName != "",
		ContainersReady: isConditionMet(status, corev1.ContainersReady),
		UnmetGate:       firstUnmetGate(spec, status),
		Finalizers:      meta.Finalizers,
		Claims:          claimNames(spec),
		Containers:      unreadyContainers(spec, status),
		Images:          ImagesOf(spec),
		ProbeDelay:      max(longestProbeDelay(spec.InitContainers), longestProbeDelay(spec.Containers)),
		HasSandbox:      isConditionMet(status, corev1.PodReadyToStartContainers),
	}
	if gate := unmetCondition(status, corev1.PodConditionType(report.UnmetGate)); gate != nil {
		report.GateMessage = cmp.Or(gate.Message, gate.Reason, "its condition is "+string(gate.Status))
	}
	for _, gate := range spec.SchedulingGates {
		report.SchedulingGates = append(report.SchedulingGates, gate.Name)
	}
	if spec.SchedulerName != corev1.DefaultSchedulerName {
		report.Scheduler = spec.SchedulerName
	}
	if ready := unmetCondition(status, corev1.PodReady); ready != nil {
		report.Since = cmp.Or(ready.LastTransitionTime.Time, report.Since)
	}
	if scheduled := unmetCondition(status, corev1.PodScheduled); scheduled != nil {
		report.Unscheduled = cmp.Or(scheduled.Reason, corev1.PodReasonUnschedulable)
		report.SchedulerMessage = scheduled.Message
		if report.Unscheduled != corev1.PodReasonSchedulingGated {
			report.Placement = PlacementOf(spec)
		}
	}
	return report
}

// isConditionMet reports whether the pod has a condition of this type with the status True.
func isConditionMet(status *corev1.PodStatus, conditionType corev1.PodConditionType) bool {
	return slices.ContainsFunc(status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == conditionType && c.Status == corev1.ConditionTrue
	})
}

// unmetCondition returns the pod's condition of this type if its status is False or Unknown, and otherwise nil.
func unmetCondition(status *corev1.PodStatus, conditionType corev1.PodConditionType) *corev1.PodCondition {
	for i := range status.Conditions {
		c := &status.Conditions[i]
		if c.Type == conditionType && c.Status != corev1.ConditionTrue {
			return c
		}
	}
	return nil
}

// firstUnmetGate names the first readiness gate that keeps a pod unready. It is empty if none does.
func firstUnmetGate(spec *corev1.PodSpec, status *corev1.PodStatus) string {
	for _, gate := range spec.ReadinessGates {
		if !isConditionMet(status, gate.ConditionType) {
			return string(gate.ConditionType)
		}
	}
	// The kubelet notices a gate a moment after it is met, and blames the gates until then.
	ready := unmetCondition(status, corev1.PodReady)
	kubeletBlamesGates := ready != nil && ready.Reason == "ReadinessGatesNotReady"
	if kubeletBlamesGates && len(spec.ReadinessGates) > 0 {
		return string(spec.ReadinessGates[0].ConditionType)
	}
	return ""
}

// ImagesOf returns the images of all the containers in a pod's spec, init containers first.
func ImagesOf(spec *corev1.PodSpec) (images []string) {
	for i := range spec.InitContainers {
		images = append(images, spec.InitContainers[i].Image)
	}
	for i := range spec.Containers {
		images = append(images, spec.Containers[i].Image)
	}
	return images
}

func claimNames(spec *corev1.PodSpec) []string {
	var names []string
	for i := range spec.Volumes {
		if claim := spec.Volumes[i].PersistentVolumeClaim; claim != nil {
			names = append(names, claim.ClaimName)
		}
	}
	return names
}

// longestProbeDelay returns the longest time that the probes of any of the containers allow for starting.
func longestProbeDelay(containers []corev1.Container) time.Duration {
	var seconds int64
	for i := range containers {
		if startup := containers[i].StartupProbe; startup != nil {
			retries := int64(startup.FailureThreshold) * int64(startup.PeriodSeconds)
			seconds = max(seconds, int64(startup.InitialDelaySeconds)+retries)
		}
		if readiness := containers[i].ReadinessProbe; readiness != nil {
			seconds = max(seconds, int64(readiness.InitialDelaySeconds))
		}
	}
	// The limit keeps the Duration from overflowing.
	const mostSeconds = 1 << 31
	return time.Duration(min(seconds, mostSeconds)) * time.Second
}

// unreadyContainers returns the containers that are not ready, init containers first.
// An init container that has succeeded is left out.
func unreadyContainers(spec *corev1.PodSpec, podStatus *corev1.PodStatus) []Container {
	var unready []Container
	statuses := slices.Concat(podStatus.InitContainerStatuses, podStatus.ContainerStatuses)
	for i := range statuses {
		status := &statuses[i]
		isInit := runsToCompletion(spec, status.Name)
		hasSucceeded := status.State.Terminated != nil && status.State.Terminated.ExitCode == 0
		if status.Ready || (isInit && hasSucceeded) {
			continue
		}
		container := newContainer(status)
		container.IsInit = isInit
		unready = append(unready, container)
	}
	return unready
}

// runsToCompletion reports whether the named container is an init container with no restart policy of its own.
func runsToCompletion(spec *corev1.PodSpec, name string) bool {
	return slices.ContainsFunc(spec.InitContainers, func(c corev1.Container) bool {
		return c.Name == name && c.RestartPolicy == nil
	})
}

func newContainer(status *corev1.ContainerStatus) Container {
	container := Container{Name: status.Name, Image: status.Image, Restarts: status.RestartCount}
	if running := status.State.Running; running != nil {
		container.Running = true
		container.Started = running.StartedAt.Time
	}
	if waiting := status.State.Waiting; waiting != nil {
		// Some kubelets append a hook's output to the reason.
		reason, output, _ := strings.Cut(waiting.Reason, ": ")
		container.Waiting = reason
		container.Message = cmp.Or(waiting.Message, output)
	}
	if ended := latestExit(status); ended != nil {
		container.Exit = newExit(ended)
	}
	return container
}

// latestExit returns how a container last ended, whether or not it has restarted since. It is nil if it never ended.
func latestExit(status *corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	return cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
}

func newExit(ended *corev1.ContainerStateTerminated) *Exit {
	exit := &Exit{Reason: ended.Reason, Code: ended.ExitCode, Time: ended.FinishedAt.Time}
	// containerd gives 1970 as the start of a container that never started.
	if ended.StartedAt.Unix() > 0 {
		exit.Ran = ended.FinishedAt.Sub(ended.StartedAt.Time)
	}
	isFromRuntime := ended.Reason == "StartError" || ended.Reason == "ContainerCannotRun"
	if isFromRuntime {
		exit.Message = ended.Message
	}
	return exit
}

// TrimSchedulerMessage drops the end of the scheduler's message, which only says that preemption would not help either.
func TrimSchedulerMessage(message string) string {
	message, _, _ = strings.Cut(message, " preemption: ")
	message = strings.TrimSuffix(message, " no new claims to deallocate,")
	return strings.TrimSuffix(message, " not found")
}
