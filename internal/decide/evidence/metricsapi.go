package evidence

import (
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// FailingMetricsAPI names the API group from which one of a workload's autoscalers cannot get its metrics, or returns "".
func FailingMetricsAPI(inv *inventory.Inventory, w *workload.Workload) string {
	for _, a := range inv.AutoscalersOf(w.Ref) {
		switch {
		case strings.Contains(a.MetricsFailure, "external metrics API"):
			return "external.metrics.k8s.io"
		case strings.Contains(a.MetricsFailure, "custom metrics API"):
			return "custom.metrics.k8s.io"
		case strings.Contains(a.MetricsFailure, "fetch metrics from resource metrics API"):
			return "metrics.k8s.io"
		}
	}
	return ""
}

// metricsAPI says which Service answers for the metrics that an autoscaler cannot get. A cluster has only one for each group.
func (s *surroundings) metricsAPI() (items []Item) {
	group := FailingMetricsAPI(s.inv, s.w)
	if group == "" {
		return nil
	}
	for _, g := range s.inv.Generics() {
		_, groupOfService, _ := strings.Cut(g.Name, ".")
		if !g.Is(workload.APIServiceKind) || groupOfService != group {
			continue
		}
		message := g.KindAndName() + " sends every request for such metrics to the Service " + g.Setting(workload.ServicePath)
		if status := describeStatus(statementsOf(g)); status != "" {
			message = text.Sentences(message, "it "+status)
		}
		items = append(items, Item{About: g.Ref, Message: message, IsRelevant: true})
	}
	return items
}
