package details

import (
	"slices"

	"k8s.io/apimachinery/pkg/fields"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// eventQuery is the query for an object's Events. It goes by name alone, so it also
// covers an HPA and a ServiceScale that are called like their target.
func eventQuery(ref workload.Ref) cluster.Query {
	byName := fields.OneTermEqualSelector("involvedObject.name", ref.Name)
	return cluster.Query{Kind: workload.EventKind, Namespace: ref.Namespace, FieldSelector: byName.String()}
}

// wideEventQueries returns the queries for the Events that match a field selector, in the namespaces of some workloads.
func (r *reader) wideEventQueries(fieldSelector string, workloads []*workload.Workload) []cluster.Query {
	return r.wideQueries(cluster.Query{Kind: workload.EventKind, FieldSelector: fieldSelector}, workloads)
}

// ownEventQueries returns the queries for all the Events around each workload that is read in detail.
func (r *reader) ownEventQueries() []cluster.Query {
	return r.relatedEventQueries(r.workloadsFor(Detail, anyWorkload))
}

// changeEventQueries returns the queries for the Events that tell of changes of count.
func (r *reader) changeEventQueries() []cluster.Query {
	workloads := r.workloadsFor(Resizes, anyWorkload)
	if len(workloads) == 1 {
		return r.relatedEventQueries(workloads)
	}
	isAutoscaled := func(w *workload.Workload) bool { return len(r.inv.Autoscalers(w.Ref)) > 0 }
	return slices.Concat(
		r.wideEventQueries("reason="+workload.ScalingReason, r.workloadsFor(Resizes, (*workload.Workload).HasReplicaSets)),
		r.wideEventQueries("reason="+workload.RescaleReason, r.workloadsFor(Resizes, isAutoscaled)),
		r.wideEventQueries("involvedObject.kind="+workload.ServiceScaleKind.Name, workloads),
		r.podCountEventQueries(),
	)
}

// podCountEventQueries returns the queries for the Events of workloads that report only each pod that they create or
// delete. Those of a few ReplicaSets are asked for by name, since most of that kind's Events are about revisions.
func (r *reader) podCountEventQueries() (queries []cluster.Query) {
	for _, kind := range workload.Kinds() {
		workloads := r.workloadsFor(Resizes, func(w *workload.Workload) bool { return w.Is(kind) && !w.HasReplicaSets() })
		if kind == workload.ReplicaSet && len(workloads) <= maxNarrowLists {
			queries = append(queries, r.relatedEventQueries(workloads)...)
		} else {
			queries = append(queries, r.wideEventQueries("involvedObject.kind="+kind.Name, workloads)...)
		}
	}
	return queries
}

// relatedEventQueries returns the queries for the Events of each workload, its autoscalers and its ServiceScale.
func (r *reader) relatedEventQueries(workloads []*workload.Workload) (queries []cluster.Query) {
	for _, w := range workloads {
		queries = append(queries, eventQuery(w.Ref))
		for _, autoscaler := range r.inv.AutoscalersOf(w.Ref) {
			queries = append(queries, eventQuery(autoscaler.Ref))
		}
		if serviceScale := r.inv.ServiceScale(w.Ref); serviceScale != nil {
			queries = append(queries, eventQuery(serviceScale.Ref))
		}
	}
	return queries
}

// rescaleEventQueries returns the queries for the Events of autoscalers that have scaled lately. It uses
// one wide list even for a few workloads, since the server goes through every Event for each list.
func (r *reader) rescaleEventQueries() []cluster.Query {
	scaledLately := r.workloadsFor(Fights, func(w *workload.Workload) bool {
		autoscalers := r.inv.Autoscalers(w.Ref)
		return len(autoscalers) == 1 && r.inv.Now().Sub(autoscalers[0].LastScale) < fight.Window
	})
	return r.wideEventQueries("reason="+workload.RescaleReason, scaledLately)
}

// scalingEventQueries returns the queries for the Events of Deployments whose autoscaler's Events suggest a fight.
func (r *reader) scalingEventQueries() []cluster.Query {
	mayBeFoughtOver := r.workloadsFor(Fights, func(w *workload.Workload) bool {
		autoscalers := r.inv.Autoscalers(w.Ref)
		if len(autoscalers) != 1 || !w.Is(workload.Deployment) {
			return false
		}
		return fight.MayShowInEvents(r.inv.Events(&autoscalers[0].Meta), r.inv.Now())
	})
	return r.wideEventQueries("reason="+workload.ScalingReason, mayBeFoughtOver)
}
