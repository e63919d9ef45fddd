package evidence

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// BudgetsKeeping returns the disruption budgets that forbid the eviction of a pod. The
// API server refuses to evict a pod that has several, whatever they allow.
func BudgetsKeeping(inv *inventory.Inventory, pod *workload.Pod) []*workload.Budget {
	if !pod.IsActive() || pod.Phase == corev1.PodPending {
		return nil
	}
	budgets := slices.DeleteFunc(inv.Budgets(pod.Namespace), func(b *workload.Budget) bool { return !b.Selector.Matches(pod.Labels) })
	if len(budgets) != 1 {
		return budgets
	}
	budget := budgets[0]
	hasEnoughOthers := budget.Healthy >= budget.Needed && budget.Needed > 0
	mayGoUnready := !pod.Ready && (budget.AllowsUnhealthy || hasEnoughOthers)
	if budget.Allowed > 0 || !budget.HasStatus || mayGoUnready {
		return nil
	}
	return budgets
}

// WhyKept says why the budgets that BudgetsKeeping returned forbid an eviction.
func WhyKept(budgets []*workload.Budget) string {
	if len(budgets) == 1 {
		return describeBudget(budgets[0])
	}
	var names []string
	for _, budget := range budgets {
		names = append(names, budget.Name)
	}
	return "the PodDisruptionBudgets " + text.Few(names) + " all select it, and a pod with more than one cannot be evicted"
}

func describeBudget(budget *workload.Budget) string {
	subject := budget.KindAndName()
	switch {
	case budget.Failure != "":
		return subject + " allows no eviction, since its controller cannot count the pods: " + text.Quote(budget.Failure)
	case !budget.HasStatus:
		return subject + " selects its pods"
	case budget.Allowed == 0:
		needed := text.Count(budget.Needed, "pod")
		return fmt.Sprintf("%s needs %s ready and has %d, so it allows no eviction", subject, needed, budget.Healthy)
	}
	return fmt.Sprintf("%s allows %s now", subject, text.Count(budget.Allowed, "eviction"))
}

// budgets returns an item for each disruption budget of the pods. It is relevant if it allows no eviction.
func (s *surroundings) budgets() (items []Item) {
	for _, budget := range s.inv.Budgets(s.w.Namespace) {
		selects := func(pod *workload.Pod) bool { return budget.Selector.Matches(pod.Labels) }
		if !slices.ContainsFunc(s.pods, selects) {
			continue
		}
		keeps := func(pod *workload.Pod) bool { return slices.Contains(BudgetsKeeping(s.inv, pod), budget) }
		// A budget is used up whenever a pod is missing, which is no news.
		isRelevant := slices.ContainsFunc(s.pods, keeps) && !s.w.IsShort()
		message := describeBudget(budget)
		items = append(items, Item{About: budget.Ref, Message: message, Quote: message, IsRelevant: isRelevant})
	}
	return items
}
