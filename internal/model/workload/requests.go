package workload

import (
	"slices"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// defaultContainerAnnotation names a pod's main container. An injector that puts its own first sets it.
const defaultContainerAnnotation = "kubectl.kubernetes.io/default-container"

// ContainerRequests is what one container requests, in thousandths of a core and of a byte. It is 0 for no request.
type ContainerRequests struct {
	Name        string
	CPU, Memory int64
}

// Of returns the request for cpu or for memory.
func (c ContainerRequests) Of(resource corev1.ResourceName) int64 {
	if resource == corev1.ResourceMemory {
		return c.Memory
	}
	return c.CPU
}

// Requests is what an HPA divides a pod's usage by. It is an interned list, so it
// takes one word of each pod, and is equal for pods that request the same.
type Requests struct {
	list unique.Handle[requestsNode]
}

type requestsNode struct {
	container ContainerRequests
	rest      Requests
}

// Equal reports whether two pods have the same containers, with the same requests.
func (r Requests) Equal(other Requests) bool { return r == other }

// Containers returns the containers and sidecars, the main one first. There are none if the pod has requests of its own.
func (r Requests) Containers() []ContainerRequests {
	var containers []ContainerRequests
	for r != (Requests{}) {
		node := r.list.Value()
		containers = append(containers, node.container)
		r = node.rest
	}
	return containers
}

// Requests returns those of the pods that the template makes, before admission changes them.
func (t *Template) Requests() Requests {
	decoded := t.Decode()
	if decoded == nil {
		return Requests{}
	}
	return newRequests(decoded.Annotations, &decoded.Spec)
}

func newRequests(annotations map[string]string, spec *corev1.PodSpec) Requests {
	var requests Requests
	if spec.Resources != nil && len(spec.Resources.Requests) > 0 {
		return requests
	}
	// The list is built from its end.
	for i := len(spec.InitContainers) - 1; i >= 0; i-- {
		container := &spec.InitContainers[i]
		if ptr.Deref(container.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			requests = requests.after(container)
		}
	}
	main := slices.IndexFunc(spec.Containers, func(c corev1.Container) bool { return c.Name == annotations[defaultContainerAnnotation] })
	for i := len(spec.Containers) - 1; i >= 0; i-- {
		if i != main {
			requests = requests.after(&spec.Containers[i])
		}
	}
	if main >= 0 {
		requests = requests.after(&spec.Containers[main])
	}
	return requests
}

// after returns the list with a container put before it.
func (r Requests) after(container *corev1.Container) Requests {
	first := ContainerRequests{
		Name:   container.Name,
		CPU:    requestOf(container, corev1.ResourceCPU),
		Memory: requestOf(container, corev1.ResourceMemory),
	}
	return Requests{list: unique.Make(requestsNode{container: first, rest: r})}
}

// requestOf returns a container's request in thousandths. The API server fills a missing one in from the limit,
// but only in a pod, and not in a template.
func requestOf(container *corev1.Container, resource corev1.ResourceName) int64 {
	amount, isStated := container.Resources.Requests[resource]
	if !isStated {
		amount = container.Resources.Limits[resource]
	}
	return amount.MilliValue()
}
