package workload

import (
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"
)

// Placement is what a pod demands of a node.
type Placement struct {
	Requests       corev1.ResourceList
	NodeSelector   map[string]string
	Affinity       *corev1.Affinity
	Tolerations    []corev1.Toleration
	TopologySpread []corev1.TopologySpreadConstraint
	HostPorts      []int32
	Priority       int32
}

// PlacementOf returns what a pod with a spec demands of a node.
func PlacementOf(spec *corev1.PodSpec) *Placement {
	placement := &Placement{
		Requests:       resourcehelper.PodRequests(&corev1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{}),
		NodeSelector:   spec.NodeSelector,
		Priority:       ptr.Deref(spec.Priority, 0),
		Affinity:       spec.Affinity,
		Tolerations:    spec.Tolerations,
		TopologySpread: spec.TopologySpreadConstraints,
	}
	for i := range spec.Containers {
		for _, port := range spec.Containers[i].Ports {
			switch {
			case port.HostPort != 0:
				placement.HostPorts = append(placement.HostPorts, port.HostPort)
			case spec.HostNetwork:
				placement.HostPorts = append(placement.HostPorts, port.ContainerPort)
			}
		}
	}
	return placement
}
