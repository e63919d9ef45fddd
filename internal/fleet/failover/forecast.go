package failover

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/forecast"
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// forecast returns warnings of what stands in the way of the new sizes, and of what could not be checked.
func (s *Schedule) forecast() []string {
	var warnings []string
	toGrow := s.stepsWhere(func(step *Step) bool { return step.goesAhead() && step.growth() > 0 })
	if len(toGrow) > 0 {
		if lacking := s.lackingResources(); len(lacking) > 0 {
			warnings = append(warnings,
				"shortfall: growth needs "+text.List(lacking)+" more than shrinking frees. That must come from spare or new nodes")
		}
		if uncounted := s.withoutRequests(toGrow); len(uncounted) > 0 {
			warnings = append(warnings, "the CPU and memory needed are not known for "+fewNames(uncounted)+": the pods have no requests")
		}
	}
	for _, obstacle := range forecast.Obstacles(s.snap, s.policies, action.Resizes(s.snap, s.Results())) {
		warnings = append(warnings, obstacle.Warning)
	}
	return warnings
}

// lackingResources returns how much more CPU and memory growth needs than shrinking frees, such as "2 CPU".
func (s *Schedule) lackingResources() []string {
	total := s.total(s.allSteps())
	balance := total.Balance()
	var lacking []string
	if balance.MilliCPU < 0 {
		lacking = append(lacking, text.Cores(-balance.MilliCPU)+" CPU")
	}
	if balance.Memory < 0 {
		lacking = append(lacking, text.Bytes(-balance.Memory)+" of memory")
	}
	return lacking
}

// withoutRequests returns the steps whose pods request neither CPU nor memory, as far as is known.
func (s *Schedule) withoutRequests(steps []*Step) []*Step {
	var without []*Step
	for _, step := range steps {
		if s.requestsPerPod(step) == (plan.Requests{}) {
			without = append(without, step)
		}
	}
	return without
}

// Defeats returns a warning for each workload where a pin or a bound keeps the
// failover's intent from giving the size that it asks for.
func (s *Schedule) Defeats() []string {
	var warnings []string
	for _, step := range s.stepsWhere(func(step *Step) bool { return step.verb == setIntent && step.goesAhead() }) {
		for _, in := range step.Change.Intents {
			if in.Name == s.intentName && in.State != inspect.IntentActive {
				_, size := step.sizes()
				warnings = append(warnings, fmt.Sprintf("%s: %s defeats the plan, and holds it at %d", step.name(), in.By, size))
			}
		}
	}
	return warnings
}
