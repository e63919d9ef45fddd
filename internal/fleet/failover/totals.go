package failover

import (
	"github.com/servicescale/kubectl-servicescale/internal/decide/fit"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
)

// Totals returns what each tier frees and needs, and the same for the whole cluster.
func (r *Run) Totals() (tiers []plan.Capacity, sum plan.Capacity) {
	for i := range r.tiers {
		tier := &r.tiers[i]
		total := r.total(r.stepsWhere(func(step *Step) bool { return step.Tier == tier }))
		total.Tier = tier.Selector.String()
		total.Percent = tier.Percent
		total.TakesOver = tier.TakesOver
		tiers = append(tiers, total)
	}
	return tiers, r.total(r.allSteps())
}

// total adds up the steps' pods before and after, the requests that they free and need, and the pods that fit.
// Some steps count at their present size, and so free and need nothing: those that are withheld or have
// failed, and those whose workload's own controller will not act on a new count.
func (r *Run) total(steps []*Step) plan.Capacity {
	total := plan.Capacity{Context: r.snap.Origin().Context, Workloads: len(steps)}
	for _, step := range steps {
		before, after := step.sizes()
		if action.IsHalted(r.snap, &step.Change) {
			after = before
		}
		total.PodsBefore += int64(before)
		total.PodsAfter += int64(after)
		if r.Fit == nil || !step.goesAhead() {
			continue
		}
		requests := r.Fit.Requests[step.target()]
		total.Freed.MilliCPU += max(-requests.MilliCPU, 0)
		total.Freed.Memory += max(-requests.Memory, 0)
		total.Needed.MilliCPU += max(requests.MilliCPU, 0)
		total.Needed.Memory += max(requests.Memory, 0)
		if forecast := r.Fit.Workloads[step.target()]; forecast != nil && forecast.Verdict != fit.Unknown {
			total.PodsPlaced += int64(forecast.Replicas)
			total.PodsThatFit += int64(forecast.Fits)
		}
	}
	return total
}
