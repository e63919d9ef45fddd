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

// ReadPolicies reads the quotas and disruption budgets in the namespaces that a snapshot's options cover.
func ReadPolicies(ctx context.Context, client *cluster.Client, scope snapshot.Options) *inventory.Inventory {
	var queries []cluster.Query
	for _, namespace := range namespacesOf(scope) {
		inNamespace := cluster.Query{Namespace: namespace}
		queries = append(queries, inNamespace.For(workload.QuotaKind, workload.BudgetKind)...)
	}
	policies := inventory.New(client.Origin(), client.Now())
	// The inventory records what could not be read, and the forecast reports that.
	_ = mirror.New(client, policies, queries...).List(ctx)
	return policies
}

// namespacesOf returns the scope's namespace and those of its named workloads. The one namespace "" stands for all.
func namespacesOf(scope snapshot.Options) []string {
	namespaces := []string{scope.Namespace}
	if scope.Namespace == "" {
		return namespaces
	}
	for _, name := range scope.Names {
		if name.Namespace != "" && !slices.Contains(namespaces, name.Namespace) {
			namespaces = append(namespaces, name.Namespace)
		}
	}
	return namespaces
}

// Resizes returns the counts before and after each change that will take effect, as far as is known.
func Resizes(inv *inventory.Inventory, changes []apply.Change) []forecast.Resize {
	var resizes []forecast.Resize
	for i := range changes {
		change := &changes[i]
		hasCounts := change.From != nil && change.To != nil
		if hasCounts && change.GoesAhead() && !IsHalted(inv, change) {
			resizes = append(resizes, forecast.Resize{Ref: change.Ref(), From: *change.From, To: *change.To})
		}
	}
	return resizes
}

// IsHalted reports whether the workload's own controller will not act on the change's count.
func IsHalted(inv *inventory.Inventory, change *apply.Change) bool {
	return drift.WhyResizeIsHalted(inv, inv.Workload(change.Ref())) != ""
}

// warnOfObstacles adds to each change a warning for each quota or disruption budget that stands in its way.
func (c *Changes) warnOfObstacles(changes []apply.Change) {
	warnings := map[workload.Ref][]string{}
	for _, obstacle := range forecast.Obstacles(c.Snapshot, c.Policies, Resizes(c.Snapshot, changes)) {
		for _, ref := range obstacle.Workloads {
			warnings[ref] = append(warnings[ref], obstacle.Warning)
		}
	}
	for i := range changes {
		change := &changes[i]
		change.Warn(warnings[change.Ref()]...)
	}
}
