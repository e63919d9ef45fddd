package failover

import (
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// Total adds up steps. One that does not go ahead counts at its present size.
type Total struct {
	// Tier is nil in a failback, and in the sum of all tiers.
	Tier                  *Tier
	Workloads             int
	PodsBefore, PodsAfter int64
	Freed, Needed         Requests
}

// Requests are in millicores and bytes. Floats cannot wrap, and are only ever shown rounded.
type Requests struct{ MilliCPU, Memory float64 }

// Totals returns a total for each tier, and their sum.
func (s *Schedule) Totals() (tiers []Total, sum Total) {
	index := map[*Tier]int{}
	for i := range s.tiers {
		index[&s.tiers[i]] = i
		tiers = append(tiers, Total{Tier: &s.tiers[i]})
	}
	for i := range s.Steps {
		step := &s.Steps[i]
		each := requestsOf(podOf(s.inv, step.target()))
		sum.add(step, each)
		if step.Tier != nil {
			tiers[index[step.Tier]].add(step, each)
		}
	}
	return tiers, sum
}

func (t *Total) add(step *Step, each Requests) {
	t.Workloads++
	before, after := step.sizes()
	t.PodsBefore, t.PodsAfter = t.PodsBefore+int64(before), t.PodsAfter+int64(after)
	side, pods := &t.Needed, float64(after-before)
	if pods < 0 {
		side, pods = &t.Freed, -pods
	}
	side.MilliCPU += pods * each.MilliCPU
	side.Memory += pods * each.Memory
}

// Balance is what is freed less what is needed.
func (t *Total) Balance() Requests {
	return Requests{MilliCPU: t.Freed.MilliCPU - t.Needed.MilliCPU, Memory: t.Freed.Memory - t.Needed.Memory}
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

func requestsOf(pod *corev1.Pod) Requests {
	if pod == nil {
		return Requests{}
	}
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	return Requests{MilliCPU: float64(requests.Cpu().MilliValue()), Memory: requests.Memory().AsApproximateFloat64()}
}

// podOf returns a pod as the workload would create it, or nil if that is not known.
func podOf(inv *inventory.Inventory, ref workload.Ref) *corev1.Pod {
	w := templateOwner(inv, ref)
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

func templateOwner(inv *inventory.Inventory, ref workload.Ref) *workload.Workload {
	w := inv.Workload(ref)
	if w != nil && w.TemplateFrom != "" {
		return inv.Workload(w.TemplateSource())
	}
	return w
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
