package details

import (
	"k8s.io/apimachinery/pkg/fields"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// eventsOf goes by name alone, which covers an HPA and a ServiceScale called like their target.
func eventsOf(ref workload.Ref) cluster.Query {
	return cluster.Query{Kind: workload.EventKind, Namespace: ref.Namespace, FieldSelector: fields.OneTermEqualSelector("involvedObject.name", ref.Name).String()}
}

func (r *reader) ownEvents() []cluster.Query { return r.eventsAround(r.about(Detail, anyWorkload)) }

func (r *reader) changeEvents() (queries []cluster.Query) {
	workloads := r.about(Changes, anyWorkload)
	if len(workloads) == 1 {
		return r.eventsAround(workloads)
	}
	for _, selector := range []string{"reason=" + workload.ScalingReason, "reason=" + workload.RescaleReason, "involvedObject.kind=" + workload.ServiceScaleKind.Name} {
		queries = append(queries, r.wide(cluster.Query{Kind: workload.EventKind, FieldSelector: selector}, workloads)...)
	}
	return queries
}

func (r *reader) eventsAround(workloads []*workload.Workload) (queries []cluster.Query) {
	for _, w := range workloads {
		queries = append(queries, eventsOf(w.Ref))
		for _, a := range r.inv.AutoscalersOf(w.Ref) {
			queries = append(queries, eventsOf(a.Ref))
		}
		if serviceScale := r.inv.ServiceScale(w.Ref); serviceScale != nil {
			queries = append(queries, eventsOf(serviceScale.Ref))
		}
	}
	return queries
}

// rescales is one list even for a few workloads, since the server goes through every Event for each.
func (r *reader) rescales() []cluster.Query {
	return r.wide(cluster.Query{Kind: workload.EventKind, FieldSelector: "reason=" + workload.RescaleReason}, r.about(Fights, func(w *workload.Workload) bool {
		autoscalers := r.inv.Autoscalers(w.Ref)
		return len(autoscalers) == 1 && r.inv.Now().Sub(autoscalers[0].LastScale) < fight.Window
	}))
}

func (r *reader) scalings() []cluster.Query {
	return r.wide(cluster.Query{Kind: workload.EventKind, FieldSelector: "reason=" + workload.ScalingReason}, r.about(Fights, func(w *workload.Workload) bool {
		autoscalers := r.inv.Autoscalers(w.Ref)
		return len(autoscalers) == 1 && w.Is(workload.Deployment) && fight.MayShowInEvents(r.inv.Events(&autoscalers[0].Meta), r.inv.Now())
	}))
}
