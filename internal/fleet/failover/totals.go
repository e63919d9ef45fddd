package failover

import (
	"github.com/servicescale/kubectl-servicescale/internal/decide/forecast"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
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

// total counts a step that does not go ahead, or is halted, at its present size.
func (s *Schedule) total(includes func(*Step) bool) plan.Capacity {
	t := plan.Capacity{Context: s.inv.Origin().Context}
	for _, step := range s.where(includes) {
		before, after := step.sizes()
		if action.IsHalted(s.inv, &step.Change) {
			after = before
		}
		t.Workloads, t.PodsBefore, t.PodsAfter = t.Workloads+1, t.PodsBefore+int64(before), t.PodsAfter+int64(after)
		side, pods, each := &t.Needed, float64(after-before), s.requestsOf(step)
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

func (s *Schedule) requestsOf(step *Step) (each plan.Requests) {
	each.MilliCPU, each.Memory = forecast.RequestsOf(forecast.PodOf(s.inv, step.target()))
	return each
}
