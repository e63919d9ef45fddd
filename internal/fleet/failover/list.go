package failover

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

func newInventory(client *cluster.Client) *inventory.Inventory {
	return inventory.New(client.Origin(), client.Now())
}

// listAll lists into an inventory, and fails unless every query is answered. A failover
// lists again and again in place of watching, so that it needs no right to watch.
func listAll(ctx context.Context, client *cluster.Client, into *inventory.Inventory, queries ...cluster.Query) error {
	lists := mirror.New(client, into, queries...)
	if err := lists.List(ctx); err != nil {
		return err
	}
	for _, query := range queries {
		if err := lists.Err(query.Kind); err != nil {
			return err
		}
		// The kind was there when the run began, and a server that restarts lacks it for a moment.
		if into.NotServed(query.Kind) {
			return cluster.ErrNotServed
		}
	}
	return nil
}

// listFor runs the queries in the namespaces of some steps.
func (r *Run) listFor(ctx context.Context, steps []*Step, into *inventory.Inventory, queries ...cluster.Query) error {
	namespaces := namespacesToList(steps)
	var all []cluster.Query
	for _, query := range queries {
		for _, namespace := range namespaces {
			query.Namespace = namespace
			all = append(all, query)
		}
	}
	return listAll(ctx, r.Batch.Cluster, into, all...)
}

// namespacesToList returns the steps' namespaces if they are few. Otherwise it returns "", which stands for all.
func namespacesToList(steps []*Step) []string {
	const few = 4
	namespaces := sets.New[string]()
	for _, step := range steps {
		namespaces.Insert(step.ref.Namespace)
	}
	if len(namespaces) > few {
		return []string{""}
	}
	return sets.List(namespaces)
}

// kindsOf returns the kinds of the steps' workloads.
func kindsOf(steps []*Step) []*workload.Kind {
	var kinds []*workload.Kind
	for _, kind := range workload.Kinds() {
		isOfKind := func(step *Step) bool { return kind.Matches(step.target()) }
		if slices.ContainsFunc(steps, isOfKind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}
