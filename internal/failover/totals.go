package failover

import (
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/plan"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// Totals returns a total for each tier, and their sum.
func (s *Schedule) Totals() (tiers []plan.Capacity, sum plan.Capacity) {
	for i := range s.tiers {
		tier := &s.tiers[i]
		total := s.total(func(step *Step) bool { return step.Tier == tier })
		total.Tier, total.Percent = tier.Selector.String(), tier.Percent
		tiers = append(tiers, total)
	}
	return tiers, s.total(func(*Step) bool { return true })
}

// total counts a step that does not go ahead at its present size.
func (s *Schedule) total(includes func(*Step) bool) plan.Capacity {
	t := plan.Capacity{Context: s.inv.Origin().Context}
	for _, step := range s.where(includes) {
		before, after := step.sizes()
		t.Workloads, t.PodsBefore, t.PodsAfter = t.Workloads+1, t.PodsBefore+int64(before), t.PodsAfter+int64(after)
		side, pods, each := &t.Needed, float64(after-before), requestsOf(podOf(s.inv, step.target()))
		if pods < 0 {
			side, pods = &t.Freed, -pods
		}
		side.MilliCPU, side.Memory = side.MilliCPU+pods*each.MilliCPU, side.Memory+pods*each.Memory
	}
	return t
}

func (s *Step) sizes() (before, after int32) {
	if s.Change.From == nil {
		return 0, 0
	}
	if before = *s.Change.From; !s.goesAhead() {
		return before, before
	}
	return before, before + s.growth()
}

func requestsOf(pod *corev1.Pod) plan.Requests {
	if pod == nil {
		return plan.Requests{}
	}
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	return plan.Requests{MilliCPU: float64(requests.Cpu().MilliValue()), Memory: requests.Memory().AsApproximateFloat64()}
}

// podOf returns a pod as the workload would create it, or nil if that is not known.
func podOf(inv *inventory.Inventory, ref workload.Ref) *corev1.Pod {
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
