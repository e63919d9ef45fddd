package details

import (
	"context"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

// ReadDisruptions adds to an inventory the Events and the pods that may show an eviction or a preemption,
// in one round of lists. The Request's Topics are ignored. What cannot be read is marked in the inventory as unread.
func ReadDisruptions(ctx context.Context, client *cluster.Client, inv *inventory.Inventory, request Request) error {
	request.Topics = Pods
	r := newReader(inv, request)
	queries := slices.Concat(
		r.wideEventQueries(mayBeDisruptions, r.workloads),
		r.wideEventQueries(killedByOthers, r.workloads),
		r.disruptedPodQueries(),
	)
	return mirror.New(client, inv, unique(queries)...).List(ctx)
}

// disruptedPodQueries returns the queries for all pods of a few workloads. For more, that would be most of a
// cluster, so they are for the pods that have failed, and for the unready ones of workloads that are short.
func (r *reader) disruptedPodQueries() (queries []cluster.Query) {
	if len(r.workloads) > maxNarrowLists {
		failed := cluster.Query{Kind: workload.PodKind, FieldSelector: "status.phase=Failed"}
		return append(r.wideQueries(failed, r.workloads), r.unreadyPodQueries(r.shortWorkloads())...)
	}
	for _, w := range r.workloads {
		if selector := w.Selector().String(); selector != "" {
			queries = append(queries, cluster.Query{Kind: workload.PodKind, Namespace: w.Namespace, LabelSelector: selector})
		}
	}
	return queries
}
