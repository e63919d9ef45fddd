package workload

import (
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Pod holds what the ReplicaSet controller ranks pods by, and what an unready one reports.
type Pod struct {
	Meta
	Node         string
	Phase        corev1.PodPhase
	Ready        bool
	ReadySince   time.Time
	DeletionCost int32
	// The most restarts of any container, and of any sidecar.
	Restarts, SidecarRestarts int32
	// Unready is nil for a pod that is ready and not being deleted.
	Unready *PodReport
}

// IsActive reports whether a controller counts the pod as one of its replicas.
func (p *Pod) IsActive() bool {
	return !p.Deleting && p.Phase != corev1.PodSucceeded && p.Phase != corev1.PodFailed
}

func decodePod(in Encoded) (Object, error) {
	e, err := unpack[corev1.PodSpec, corev1.PodStatus](in)
	if err != nil {
		return nil, err
	}
	p := &Pod{Meta: newMeta(in, &e.Metadata), Node: e.Spec.NodeName, Phase: e.Status.Phase}
	if cost, err := strconv.ParseInt(e.Metadata.Annotations[corev1.PodDeletionCost], 10, 32); err == nil {
		p.DeletionCost = int32(cost)
	}
	for _, c := range e.Status.Conditions {
		p.noteTime(c.LastTransitionTime.Time)
		if c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue {
			p.Ready, p.ReadySince = true, c.LastTransitionTime.Time
		}
	}
	for i := range e.Status.ContainerStatuses {
		p.Restarts = max(p.Restarts, e.Status.ContainerStatuses[i].RestartCount)
	}
	for i := range e.Status.InitContainerStatuses {
		status := &e.Status.InitContainerStatuses[i]
		if slices.ContainsFunc(e.Spec.InitContainers, func(c corev1.Container) bool {
			return c.Name == status.Name && c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
		}) {
			p.SidecarRestarts = max(p.SidecarRestarts, status.RestartCount)
		}
	}
	if !p.Ready || p.Deleting {
		p.Unready = newPodReport(&p.Meta, &e.Metadata, &e.Spec, &e.Status)
	}
	return p, nil
}
