// Package forecast says which quotas and disruption budgets stand in the way of new sizes.
package forecast

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Resize is a workload's count before and after a change. They may be the same.
type Resize struct {
	workload.Ref
	From, To int32
}

// Obstacle is a warning, and the workloads whose resize it is about.
type Obstacle struct {
	Workloads []workload.Ref
	Warning   string
}

// Obstacles returns what stands in the way, and what could not be checked. policies
// holds the quotas and budgets, and must have been read before the first write.
func Obstacles(inv, policies *inventory.Inventory, resizes []Resize) (obstacles []Obstacle) {
	var growing, shrinking []workload.Ref
	for _, r := range resizes {
		if r.To > r.From {
			growing = append(growing, r.Ref)
		} else if r.To < r.From {
			shrinking = append(shrinking, r.Ref)
		}
	}
	if len(growing) > 0 {
		obstacles = append(unchecked(policies, workload.QuotaKind, growing), exceededQuotas(inv, policies, resizes)...)
	}
	if len(shrinking) > 0 {
		obstacles = append(obstacles, unchecked(policies, workload.BudgetKind, shrinking)...)
		obstacles = append(obstacles, unmetBudgets(inv, policies, resizes)...)
	}
	return obstacles
}

func unchecked(policies *inventory.Inventory, kind *workload.Kind, workloads []workload.Ref) []Obstacle {
	if policies.WasListed(kind) {
		return nil
	}
	why, unread := policies.WhyUnread(kind)
	if !unread {
		why = "none are in the files"
	}
	return []Obstacle{{workloads, fmt.Sprintf("%s were not checked: %s", kind.Resource, why)}}
}

// unmetBudgets looks at a minAvailable that is a number. Any other budget scales
// with the workload, so every size can meet it.
func unmetBudgets(inv, policies *inventory.Inventory, resizes []Resize) (obstacles []Obstacle) {
	planned := map[workload.Ref]Resize{}
	for _, r := range resizes {
		planned[r.Ref] = r
	}
	for _, budget := range inventory.All[*workload.Budget](policies) {
		if budget.MinAvailable == nil || budget.MinAvailable.Type != intstr.Int {
			continue
		}
		var pods int64
		var shrinking []workload.Ref
		for w := range inv.TemplatesMatching(budget.Namespace, budget.Selector) {
			for _, w := range append([]*workload.Workload{w}, inv.RolloutsReferencing(w.Ref)...) {
				r, ok := planned[w.Ref]
				if !ok {
					r.From, r.To = w.Replicas, w.Replicas
				}
				if pods += int64(r.To); r.To < r.From {
					shrinking = append(shrinking, w.Ref)
				}
			}
		}
		if len(shrinking) > 0 && pods < int64(budget.MinAvailable.IntVal) {
			obstacles = append(obstacles, Obstacle{shrinking, fmt.Sprintf("PodDisruptionBudget %s/%s wants %d available and will have %s; it does not stop the shrinking, but refuses evictions afterwards",
				budget.Namespace, budget.Name, budget.MinAvailable.IntVal, text.Count(pods, "pod"))})
		}
	}
	return obstacles
}
