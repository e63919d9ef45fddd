package forecast

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// unmetBudgets warns of each PodDisruptionBudget that shrinking leaves with too few pods. It looks only
// at a minAvailable that is a number. Any other budget scales with the workload, so every size can meet it.
func unmetBudgets(inv, policies *inventory.Inventory, resizes []Resize) []Obstacle {
	planned := map[workload.Ref]Resize{}
	for _, resize := range resizes {
		planned[resize.Ref] = resize
	}
	var obstacles []Obstacle
	for _, budget := range inventory.All[*workload.Budget](policies) {
		if budget.MinAvailable == nil || budget.MinAvailable.Type != intstr.Int {
			continue
		}
		pods, shrinking := podsAfter(planned, coveredBy(inv, budget))
		if len(shrinking) > 0 && pods < int64(budget.MinAvailable.IntVal) {
			obstacles = append(obstacles, Obstacle{Workloads: shrinking, Warning: budgetWarning(budget, pods)})
		}
	}
	return obstacles
}

// coveredBy returns the workloads whose pods a budget selects, and each Rollout that runs the template of one of them.
func coveredBy(inv *inventory.Inventory, budget *workload.Budget) []*workload.Workload {
	var covered []*workload.Workload
	for w := range inv.TemplatesMatching(budget.Namespace, budget.Selector) {
		covered = append(covered, w)
		covered = append(covered, inv.RolloutsReferencing(w.Ref)...)
	}
	return covered
}

// podsAfter adds up the counts that some workloads have after the planned resizes, and returns those that shrink.
func podsAfter(planned map[workload.Ref]Resize, workloads []*workload.Workload) (pods int64, shrinking []workload.Ref) {
	for _, w := range workloads {
		resize, isPlanned := planned[w.Ref]
		if !isPlanned {
			pods += int64(w.Replicas)
			continue
		}
		pods += int64(resize.To)
		if resize.To < resize.From {
			shrinking = append(shrinking, w.Ref)
		}
	}
	return pods, shrinking
}

func budgetWarning(budget *workload.Budget, pods int64) string {
	return fmt.Sprintf("PodDisruptionBudget %s/%s wants %d available and will have %s. "+
		"It does not stop the shrinking, but refuses evictions afterwards",
		budget.Namespace, budget.Name, budget.MinAvailable.IntVal, text.Count(pods, "pod"))
}
