package forecast

import (
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// RequestsOf returns millicores and bytes; none for a nil pod.
func RequestsOf(pod *corev1.Pod) (milliCPU, memory float64) {
	if pod == nil {
		return 0, 0
	}
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	return float64(requests.Cpu().MilliValue()), requests.Memory().AsApproximateFloat64()
}

// PodOf returns a pod as the workload would create it, or nil if that is not known.
func PodOf(inv *inventory.Inventory, ref workload.Ref) *corev1.Pod {
	w := inv.Workload(ref)
	if w != nil && w.TemplateFrom != "" {
		w = inv.Workload(w.TemplateSource())
	}
	if w == nil {
		return nil
	}
	template := w.Template.Decode()
	if template == nil {
		return nil
	}
	for _, containers := range [][]corev1.Container{template.Spec.InitContainers, template.Spec.Containers} {
		for i := range containers {
			defaultRequests(&containers[i].Resources)
		}
	}
	return &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
}

// defaultRequests does what the API server does to a pod, but not to a template.
func defaultRequests(resources *corev1.ResourceRequirements) {
	if resources.Requests == nil {
		resources.Requests = corev1.ResourceList{}
	}
	for name, limit := range resources.Limits {
		if _, requested := resources.Requests[name]; !requested {
			resources.Requests[name] = limit
		}
	}
}
