package scheduling

import (
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
)

// computeResource is a request or a limit that each container must state, if a ResourceQuota limits it.
type computeResource uint8

const (
	cpuRequest computeResource = 1 << iota
	memoryRequest
	cpuLimit
	memoryLimit
)

// computeResources are by the names that a quota has for them.
var computeResources = map[corev1.ResourceName]computeResource{
	corev1.ResourceCPU:            cpuRequest,
	corev1.ResourceRequestsCPU:    cpuRequest,
	corev1.ResourceMemory:         memoryRequest,
	corev1.ResourceRequestsMemory: memoryRequest,
	corev1.ResourceLimitsCPU:      cpuLimit,
	corev1.ResourceLimitsMemory:   memoryLimit,
}

// Omits reports whether a quota on a resource refuses the pod, since one of its containers does not state it.
func (s *Spec) Omits(name corev1.ResourceName) bool { return s.omitted&computeResources[name] != 0 }

// omittedBy returns all that some container of a pod does not state. A pod with resources of its own need state none.
func omittedBy(pod *corev1.Pod) computeResource {
	var omitted computeResource
	if resourcehelper.IsPodLevelResourcesSet(pod) {
		return omitted
	}
	check := func(list corev1.ResourceList, name corev1.ResourceName, which computeResource) {
		if _, isStated := list[name]; !isStated {
			omitted |= which
		}
	}
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			resources := &containers[i].Resources
			check(resources.Requests, corev1.ResourceCPU, cpuRequest)
			check(resources.Requests, corev1.ResourceMemory, memoryRequest)
			check(resources.Limits, corev1.ResourceCPU, cpuLimit)
			check(resources.Limits, corev1.ResourceMemory, memoryLimit)
		}
	}
	return omitted
}
