package forecast

import (
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// RequestsOf returns what a pod requests, in millicores and bytes. Both are 0 for a nil pod.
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
	for i := range template.Spec.InitContainers {
		fillDefaultRequests(&template.Spec.InitContainers[i].Resources)
	}
	for i := range template.Spec.Containers {
		fillDefaultRequests(&template.Spec.Containers[i].Resources)
	}
	return &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
}

// fillDefaultRequests copies each limit to the requests, where there is none.
// The API server does so to a pod, but not to a template.
func fillDefaultRequests(resources *corev1.ResourceRequirements) {
	if resources.Requests == nil {
		resources.Requests = corev1.ResourceList{}
	}
	for name, limit := range resources.Limits {
		if _, requested := resources.Requests[name]; !requested {
			resources.Requests[name] = limit
		}
	}
}
