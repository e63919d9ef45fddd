package forecast

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// systemPriorities are those of the two PriorityClasses that every cluster has.
var systemPriorities = map[string]int32{"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}

// WithDefaults returns a copy of a template's pod, with what the API server and its default admission plugins add
// to a pod and not to a template. It cannot know what a webhook adds.
func WithDefaults(template *corev1.Pod, cluster *scheduling.Cluster) *corev1.Pod {
	pod := template.DeepCopy()
	defaultResources(pod, cluster)
	applyPriorityClass(&pod.Spec, cluster)
	applyRuntimeClass(&pod.Spec, cluster)
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		forAWhile := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute}
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, forAWhile)
	}
	return pod
}

// WithRequests returns a copy of a pod that requests no less than a spec does. It stands for a template's pod
// to which webhooks add, when only a live pod shows by how much.
func WithRequests(pod *corev1.Pod, spec *scheduling.Spec) *corev1.Pod {
	stated := scheduling.NewSpec(pod)
	added := corev1.ResourceList{}
	for _, request := range spec.Requests {
		more := request.Value - stated.Request(request.Name)
		switch {
		case more <= 0:
		case request.Name == corev1.ResourceCPU:
			added[request.Name] = *resource.NewMilliQuantity(more, resource.DecimalSI)
		default:
			added[request.Name] = *resource.NewQuantity(more, resource.DecimalSI)
		}
	}
	injected := corev1.Container{Resources: corev1.ResourceRequirements{Requests: added}}
	larger := *pod
	larger.Spec.Containers = append(slices.Clone(pod.Spec.Containers), injected)
	return &larger
}

// defaultResources fills in each missing request from its limit, and what the LimitRanges give.
func defaultResources(pod *corev1.Pod, cluster *scheduling.Cluster) {
	var containers []*corev1.ResourceRequirements
	for _, list := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range list {
			containers = append(containers, &list[i].Resources)
		}
	}
	for _, resources := range containers {
		fillIn(&resources.Requests, resources.Limits)
	}
	// Before Kubernetes 1.37, a pod's own requests are set before the LimitRanges have given its containers any.
	if cluster.MinorVersion < 37 {
		defaultPodRequests(pod)
	}
	for _, resources := range containers {
		applyLimitRanges(resources, cluster.LimitRanges[pod.Namespace])
	}
	defaultPodRequests(pod)
}

func applyLimitRanges(resources *corev1.ResourceRequirements, limitRanges []*workload.LimitRange) {
	for _, limitRange := range limitRanges {
		for _, item := range limitRange.Limits {
			if item.Type == corev1.LimitTypeContainer {
				fillIn(&resources.Limits, item.Default)
				fillIn(&resources.Requests, item.DefaultRequest)
			}
		}
	}
}

// defaultPodRequests gives a pod that has limits of its own the requests that it lacks: the CPU and memory of its
// containers together, or else its limits.
func defaultPodRequests(pod *corev1.Pod) {
	own := pod.Spec.Resources
	if own == nil || len(own.Limits) == 0 {
		return
	}
	together := resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{})
	maps.DeleteFunc(together, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return name != corev1.ResourceCPU && name != corev1.ResourceMemory
	})
	fillIn(&own.Requests, together)
	fillIn(&own.Requests, own.Limits)
}

// fillIn gives a list each of the defaults that it lacks.
func fillIn(list *corev1.ResourceList, defaults corev1.ResourceList) {
	filled := corev1.ResourceList{}
	maps.Copy(filled, defaults)
	maps.Copy(filled, *list)
	*list = filled
}

// applyPriorityClass sets the priority from the pod's class, or else from the default class. It leaves the priority
// nil if the class is not known.
func applyPriorityClass(spec *corev1.PodSpec, cluster *scheduling.Cluster) {
	class := cluster.PriorityClasses[spec.PriorityClassName]
	if spec.PriorityClassName == "" {
		class = defaultPriorityClass(cluster)
	}
	if class != nil {
		spec.PriorityClassName = class.Name
		spec.Priority = &class.Value
		spec.PreemptionPolicy = class.PreemptionPolicy
		return
	}
	if priority, isSystem := systemPriorities[spec.PriorityClassName]; isSystem {
		spec.Priority = &priority
	}
}

// defaultPriorityClass returns the lowest of the classes that are marked as the default, or nil.
func defaultPriorityClass(cluster *scheduling.Cluster) *scheduling.PriorityClass {
	var lowest *scheduling.PriorityClass
	for _, name := range slices.Sorted(maps.Keys(cluster.PriorityClasses)) {
		class := cluster.PriorityClasses[name]
		if class.IsDefault && (lowest == nil || class.Value < lowest.Value) {
			lowest = class
		}
	}
	return lowest
}

func applyRuntimeClass(spec *corev1.PodSpec, cluster *scheduling.Cluster) {
	if spec.RuntimeClassName == nil {
		return
	}
	class := cluster.RuntimeClasses[*spec.RuntimeClassName]
	if class == nil {
		return
	}
	if class.Overhead != nil {
		spec.Overhead = class.Overhead.PodFixed
	}
	if class.Scheduling != nil {
		spec.NodeSelector = labels.Merge(spec.NodeSelector, class.Scheduling.NodeSelector)
		spec.Tolerations = append(spec.Tolerations, class.Scheduling.Tolerations...)
	}
}
