package failover

import (
	"github.com/servicescale/kubectl-servicescale/internal/decide/forecast"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
)

// Totals returns what each tier frees and needs, and the same for the whole cluster.
func (s *Schedule) Totals() (tiers []plan.Capacity, sum plan.Capacity) {
	for i := range s.tiers {
		tier := &s.tiers[i]
		total := s.total(s.stepsWhere(func(step *Step) bool { return step.Tier == tier }))
		total.Tier = tier.Selector.String()
		total.Percent = tier.Percent
		tiers = append(tiers, total)
	}
	return tiers, s.total(s.allSteps())
}

// total adds up the steps' pods before and after, and the CPU and memory requests that they free and need.
// Some steps count at their present size, and so free and need nothing: those that are withheld or have
// failed, and those whose workload's own controller will not act on a new count.
func (s *Schedule) total(steps []*Step) plan.Capacity {
	total := plan.Capacity{Context: s.snap.Origin().Context, Workloads: len(steps)}
	for _, step := range steps {
		before, after := step.sizes()
		if action.IsHalted(s.snap, &step.Change) {
			after = before
		}
		total.PodsBefore += int64(before)
		total.PodsAfter += int64(after)
		if after < before {
			addPods(&total.Freed, before-after, s.requestsPerPod(step))
		} else {
			addPods(&total.Needed, after-before, s.requestsPerPod(step))
		}
	}
	return total
}

func addPods(sum *plan.Requests, pods int32, perPod plan.Requests) {
	sum.MilliCPU += float64(pods) * perPod.MilliCPU
	sum.Memory += float64(pods) * perPod.Memory
}

func (s *Schedule) requestsPerPod(step *Step) plan.Requests {
	milliCPU, memory := forecast.RequestsOf(forecast.PodOf(s.snap, step.target()))
	return plan.Requests{MilliCPU: milliCPU, Memory: memory}
}
