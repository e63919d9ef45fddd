package action

import (
	"context"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/decide/forecast"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// ReadPolicies reads the quotas and disruption budgets of what a snapshot is loaded with.
func ReadPolicies(ctx context.Context, c *cluster.Client, scope snapshot.Options) *inventory.Inventory {
	client, namespaces := c, []string{scope.Namespace}
	for _, name := range scope.Names {
		if scope.Namespace != "" && name.Namespace != "" && !slices.Contains(namespaces, name.Namespace) {
			namespaces = append(namespaces, name.Namespace)
		}
	}
	var queries []cluster.Query
	for _, namespace := range namespaces {
		queries = append(queries, cluster.Query{Namespace: namespace}.For(workload.QuotaKind, workload.BudgetKind)...)
	}
	policies := inventory.New(client.Origin(), client.Now())
	// The forecast names whatever is unread.
	_ = mirror.New(client, policies, queries...).List(ctx)
	return policies
}

// Resizes returns those of the changes that will add or remove pods, as far as is known.
func Resizes(inv *inventory.Inventory, changes []apply.Change) (resizes []forecast.Resize) {
	for i := range changes {
		if c := &changes[i]; c.From != nil && c.To != nil && c.Outcome != apply.Skipped && c.Outcome != apply.Failed && !IsHalted(inv, c) {
			resizes = append(resizes, forecast.Resize{Ref: c.Ref(), From: *c.From, To: *c.To})
		}
	}
	return resizes
}

// IsHalted reports a change whose count the workload's own controller will not act on.
func IsHalted(inv *inventory.Inventory, c *apply.Change) bool {
	return drift.WhyResizeIsHalted(inv, inv.Workload(c.Ref())) != ""
}

func (c *Changes) warnOfObstacles(changes []apply.Change) {
	inv, warnings := c.Snapshot, map[workload.Ref][]string{}
	for _, obstacle := range forecast.Obstacles(inv, c.Policies, Resizes(inv, changes)) {
		for _, ref := range obstacle.Workloads {
			warnings[ref] = append(warnings[ref], obstacle.Warning)
		}
	}
	for i := range changes {
		changes[i].Warnings = slices.Concat(changes[i].Warnings, warnings[changes[i].Ref()])
	}
}
