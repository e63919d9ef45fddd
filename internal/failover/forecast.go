package failover

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/servicescale/kubectl-servicescale/internal/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/mirror"
	"github.com/servicescale/kubectl-servicescale/internal/plan"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// readPolicies reads the quotas and disruption budgets that the forecast needs. No other command does.
func (u *Run) readPolicies(ctx context.Context) {
	u.policies = inventory.New(u.inv.Origin(), u.inv.Now())
	queries := cluster.Query{Namespace: u.Scope.Namespace}.For(workload.QuotaKind, workload.BudgetKind)
	// The forecast names whatever is unread.
	_ = mirror.New((*cluster.Client)(u.Cluster), u.policies, queries...).List(ctx)
}

// forecast returns what stands in the way of the new sizes, and what could not be checked.
func (s *Schedule) forecast() []string {
	var warnings []string
	grows := s.where(func(step *Step) bool { return step.goesAhead() && step.growth() > 0 })
	shrinks := s.where(func(step *Step) bool { return step.goesAhead() && step.growth() < 0 })
	if len(grows) > 0 {
		warnings = append(warnings, s.shortfall(grows)...)
		warnings = append(warnings, s.unchecked(workload.QuotaKind)...)
		warnings = append(warnings, s.exceededQuotas()...)
	}
	if len(shrinks) > 0 {
		warnings = append(warnings, s.unchecked(workload.BudgetKind)...)
		warnings = append(warnings, s.unmetBudgets(shrinks)...)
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
		if requestsOf(podOf(s.inv, step.target())) == (plan.Requests{}) {
			uncounted = append(uncounted, qualifiedName(step.target()))
		}
	}
	if len(uncounted) > 0 {
		warnings = append(warnings, fmt.Sprintf("the need is understated: no requests are known for the pods of %s", text.Few(uncounted)))
	}
	return warnings
}

func (s *Schedule) unchecked(kind *workload.Kind) []string {
	if s.policies.WasListed(kind) {
		return nil
	}
	why, unread := s.policies.WhyUnread(kind)
	if !unread {
		why = "none are in the files"
	}
	return []string{fmt.Sprintf("%s were not checked: %s", kind.Resource, why)}
}

// unmetBudgets looks at a minAvailable that is a number. Any other budget scales
// with the workload, so every size can meet it.
func (s *Schedule) unmetBudgets(shrinks []*Step) (warnings []string) {
	after, shrinking := map[workload.Ref]int32{}, map[workload.Ref]bool{}
	for i := range s.Steps {
		_, after[s.Steps[i].target()] = s.Steps[i].sizes()
	}
	for _, step := range shrinks {
		shrinking[step.target()] = true
	}
	for _, budget := range inventory.All[*workload.Budget](s.policies) {
		if budget.MinAvailable == nil || budget.MinAvailable.Type != intstr.Int {
			continue
		}
		var pods int64
		affected := false
		for w := range s.inv.TemplatesMatching(budget.Namespace, budget.Selector) {
			for _, w := range []*workload.Workload{w, s.inv.RolloutUsing(w.Ref)} {
				if w == nil {
					continue
				}
				size, planned := after[w.Ref]
				if !planned {
					size = w.Replicas
				}
				pods, affected = pods+int64(size), affected || shrinking[w.Ref]
			}
		}
		if affected && pods < int64(budget.MinAvailable.IntVal) {
			warnings = append(warnings, fmt.Sprintf("PodDisruptionBudget %s/%s wants %d available and will have %s; it does not stop the shrinking, but refuses evictions afterwards",
				budget.Namespace, budget.Name, budget.MinAvailable.IntVal, text.Count(pods, "pod")))
		}
	}
	return warnings
}

// Defeats returns a sentence for each workload where a pin or a bound keeps the
// failover's intent from having its way.
func (s *Schedule) Defeats() (warnings []string) {
	for _, step := range s.where(func(step *Step) bool { return step.verb == setIntent && step.goesAhead() }) {
		ledger, intents := map[string]inspect.Intent{}, map[string]v1alpha1.Intent{}
		for _, in := range step.Change.Intents {
			ledger[in.Name], intents[in.Name] = in, in.Intent
		}
		if in, ok := ledger[s.intent]; ok && in.State != inspect.IntentActive && !intent.IsCombined(intents, s.intent, in.By) {
			_, size := step.sizes()
			warnings = append(warnings, fmt.Sprintf("%s: %s defeats the plan, and holds it at %d", qualifiedName(step.target()), in.By, size))
		}
	}
	return warnings
}
