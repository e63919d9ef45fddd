package failover

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fit"
	"github.com/servicescale/kubectl-servicescale/internal/decide/forecast"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// question returns what is to be forecast. A step that changes no count is part of it if its tier is one that grows or
// shrinks, since the pods may not have followed an earlier run.
func (s *Schedule) question(withoutNodes labels.Selector) fit.Question {
	question := fit.Question{WithoutNodes: withoutNodes}
	for _, step := range s.allSteps() {
		resizes := action.Resizes(s.snap, []apply.Change{step.Change})
		if len(resizes) == 0 {
			continue
		}
		shrinks := step.growth() < 0 || step.growth() == 0 && step.mayHaveShrunkEarlier()
		if shrinks || step.isOfGrowth() || withoutNodes != nil {
			question.Resizes = append(question.Resizes, fit.Resize{Resize: resizes[0], Shrinks: shrinks, Tier: step.tierIndex()})
		}
	}
	return question
}

// startForecast starts to find out whether the growth will fit, unless that is under way. It goes by the steps' dry runs.
func (r *Run) startForecast(ctx context.Context) {
	if r.forecast != nil || r.Fit != nil {
		return
	}
	question := r.question(r.WithoutNodes)
	if r.Room == nil || !question.NeedsNodes() {
		r.Fit = fit.Forecast(r.snap, scheduling.Unreadable("the nodes were not read"), question)
		return
	}
	r.forecast = r.Room.Forecast(ctx, r.snap, question)
}

// withFits returns the changes with their forecasts, and sets Fit. Only a dry run waits long for that.
func (r *Run) withFits(ctx context.Context, changes []apply.Change) []apply.Change {
	if r.forecast == nil {
		return changes
	}
	r.Fit, r.FitErr = r.forecast.Await(ctx, action.PatienceOf(r.options.DryRun))
	if r.FitErr == nil {
		r.forecast.AddTo(changes, r.Fit)
	}
	return changes
}

// findObstacles reads the quotas and disruption budgets, and sets Obstacles.
func (r *Run) findObstacles(ctx context.Context) {
	policies := r.snap
	if r.Batch.Cluster != nil {
		policies = action.ReadPolicies(ctx, r.Batch.Cluster, r.Scope)
	}
	r.Obstacles = nil
	for _, obstacle := range forecast.Obstacles(r.snap, policies, action.Resizes(r.snap, r.Results())) {
		r.Obstacles = append(r.Obstacles, obstacle.Warning)
	}
}

// ForecastWarnings returns those of the forecast, and those of pins and bounds that defeat the plan.
func (r *Run) ForecastWarnings() []string {
	var warnings []string
	if r.Fit != nil && r.Fit.Verdict.IsShort() {
		warnings = append(warnings, "shortfall: not all pods will fit")
	}
	return slices.Concat(warnings, r.Obstacles, r.defeats())
}

// defeats returns a warning for each workload where a pin or a bound keeps the
// failover's intent from giving the size that it asks for.
func (s *Schedule) defeats() []string {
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
