package workload

import (
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Pod holds what the ReplicaSet controller ranks pods by, and what an unready one reports.
type Pod struct {
	Meta
	Node         string
	Phase        corev1.PodPhase
	Ready        bool
	ReadySince   time.Time
	DeletionCost int32
	// Restarts is the highest restart count among the containers, and SidecarRestarts among the sidecars.
	Restarts, SidecarRestarts int32
	Requests                  Requests
	// Unready is nil for a pod that is ready and active.
	Unready *PodReport
	// DisruptionTarget is nil unless that condition is true.
	DisruptionTarget *DisruptionTarget
}

// IsActive reports whether a controller counts the pod as one of its replicas.
func (p *Pod) IsActive() bool {
	return !p.Deleting && !p.HasFinished()
}

// HasFinished reports whether all of the pod's containers have ended for good.
func (p *Pod) HasFinished() bool {
	return p.Phase == corev1.PodSucceeded || p.Phase == corev1.PodFailed
}

func decodePod(in Encoded) (Object, error) {
	object, err := unpack[corev1.PodSpec, corev1.PodStatus](in)
	if err != nil {
		return nil, err
	}
	return NewPod(in, &object.Metadata, &object.Spec, &object.Status), nil
}

// NewPod returns the summary of a pod that was decoded from in.
func NewPod(in Encoded, meta *metav1.ObjectMeta, spec *corev1.PodSpec, status *corev1.PodStatus) *Pod {
	pod := &Pod{
		Meta:            newMeta(in, meta),
		Node:            spec.NodeName,
		Phase:           status.Phase,
		DeletionCost:    deletionCost(meta.Annotations),
		Restarts:        mostRestarts(status),
		SidecarRestarts: mostSidecarRestarts(spec, status),
		Requests:        newRequests(meta.Annotations, spec),
	}
	pod.DisruptionTarget = newDisruptionTarget(status)
	for _, c := range status.Conditions {
		pod.noteTime(c.LastTransitionTime.Time)
		if c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue {
			pod.Ready = true
			pod.ReadySince = c.LastTransitionTime.Time
		}
	}
	if !pod.Ready || !pod.IsActive() {
		pod.Unready = newPodReport(meta, spec, status)
		pod.noteExitTimes(status.InitContainerStatuses)
		pod.noteExitTimes(status.ContainerStatuses)
	}
	return pod
}

// deletionCost reads the annotation pod-deletion-cost. A value that is missing or not valid counts as 0.
func deletionCost(annotations map[string]string) int32 {
	cost, err := strconv.ParseInt(annotations[corev1.PodDeletionCost], 10, 32)
	if err != nil {
		return 0
	}
	return int32(cost)
}

func mostRestarts(status *corev1.PodStatus) int32 {
	var most int32
	for i := range status.ContainerStatuses {
		most = max(most, status.ContainerStatuses[i].RestartCount)
	}
	return most
}

func mostSidecarRestarts(spec *corev1.PodSpec, status *corev1.PodStatus) int32 {
	var most int32
	for i := range status.InitContainerStatuses {
		container := &status.InitContainerStatuses[i]
		if isSidecar(spec, container.Name) {
			most = max(most, container.RestartCount)
		}
	}
	return most
}

// isSidecar reports whether the named container is an init container that keeps running beside the others.
func isSidecar(spec *corev1.PodSpec, name string) bool {
	return slices.ContainsFunc(spec.InitContainers, func(c corev1.Container) bool {
		return c.Name == name && ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
	})
}

// noteExitTimes counts the latest exit of each container as a change to the pod.
func (p *Pod) noteExitTimes(statuses []corev1.ContainerStatus) {
	for i := range statuses {
		if exit := latestExit(&statuses[i]); exit != nil {
			p.noteTime(exit.FinishedAt.Time)
		}
	}
}
