package failover

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/forecast"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// forecast returns what stands in the way of the new sizes, and what could not be checked.
func (s *Schedule) forecast() (warnings []string) {
	if grows := s.where(func(step *Step) bool { return step.goesAhead() && step.growth() > 0 }); len(grows) > 0 {
		warnings = s.shortfall(grows)
	}
	for _, obstacle := range forecast.Obstacles(s.inv, s.policies, action.Resizes(s.inv, s.Results())) {
		warnings = append(warnings, obstacle.Warning)
	}
	return warnings
}

func (s *Schedule) shortfall(grows []*Step) (warnings []string) {
	_, sum := s.Totals()
	var short []string
	balance := sum.Balance()
	if balance.MilliCPU < 0 {
		short = append(short, text.Cores(-balance.MilliCPU)+" CPU")
	}
	if balance.Memory < 0 {
		short = append(short, text.Bytes(-balance.Memory)+" of memory")
	}
	if len(short) > 0 {
		warnings = append(warnings, "shortfall: growth needs "+text.List(short)+" more than shrinking frees, which must come from spare or new nodes")
	}
	var uncounted []string
	for _, step := range grows {
		if s.requestsOf(step) == (plan.Requests{}) {
			uncounted = append(uncounted, qualifiedName(step.target()))
		}
	}
	if len(uncounted) > 0 {
		warnings = append(warnings, fmt.Sprintf("the need is understated: no requests are known for the pods of %s", text.Few(uncounted)))
	}
	return warnings
}

// Defeats returns a sentence for each workload where a pin or a bound keeps the
// failover's intent from having its way.
func (s *Schedule) Defeats() (warnings []string) {
	for _, step := range s.where(func(step *Step) bool { return step.verb == setIntent && step.goesAhead() }) {
		for _, in := range step.Change.Intents {
			if in.Name != s.intent || in.State == inspect.IntentActive {
				continue
			}
			_, size := step.sizes()
			warnings = append(warnings, fmt.Sprintf("%s: %s defeats the plan, and holds it at %d", qualifiedName(step.target()), in.By, size))
		}
	}
	return warnings
}
