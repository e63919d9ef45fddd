// Package forecast says which quotas and disruption budgets stand in the way of new sizes.
package forecast

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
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

// Obstacles returns what stands in the way of the resizes, and what could not be checked.
// policies holds the quotas and budgets, and must have been read before the first write.
func Obstacles(inv, policies *inventory.Inventory, resizes []Resize) []Obstacle {
	var growing, shrinking []workload.Ref
	for _, resize := range resizes {
		switch {
		case resize.To > resize.From:
			growing = append(growing, resize.Ref)
		case resize.To < resize.From:
			shrinking = append(shrinking, resize.Ref)
		}
	}
	var obstacles []Obstacle
	if len(growing) > 0 {
		obstacles = append(obstacles, unreadWarnings(policies, workload.QuotaKind, growing)...)
		obstacles = append(obstacles, exceededQuotas(inv, policies, resizes)...)
	}
	if len(shrinking) > 0 {
		obstacles = append(obstacles, unreadWarnings(policies, workload.BudgetKind, shrinking)...)
		obstacles = append(obstacles, unmetBudgets(inv, policies, resizes)...)
	}
	return obstacles
}

// unreadWarnings returns one warning for the workloads if a kind of policy was not read, and otherwise none.
func unreadWarnings(policies *inventory.Inventory, kind *workload.Kind, workloads []workload.Ref) []Obstacle {
	if policies.WasListed(kind) {
		return nil
	}
	why, hasReason := policies.WhyUnread(kind)
	if !hasReason {
		why = "none are in the files"
	}
	return []Obstacle{{Workloads: workloads, Warning: fmt.Sprintf("%s were not checked: %s", kind.Resource, why)}}
}
