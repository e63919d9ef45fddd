package inspect

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/autoscaling"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// checkScalers reports the scalers of any other kind that say that they fail, or have slept through their wake-up.
func checkScalers(e *examination) {
	for _, scaler := range e.scalers {
		if !scaler.IsScaler {
			continue
		}
		fix := e.commandToDescribe(scaler.Ref)
		if failure := scaler.Failure(e.inv, e.workload); failure != "" {
			e.add(CodeAutoscalerNotReady, SeverityWarning, fix,
				"%s %s, and %s", scaler.KindAndName(), scaler.Relation, e.withoutOutput(failure))
		}
		due, wasMissed := tools.MissedWakeUp(scaler.Generic, e.inv.AsOf())
		if wasMissed && e.workload.Replicas == 0 {
			e.add(CodeWakeUpMissed, SeverityWarning, fix,
				"%s should have woken it at %s (%s), and its last operation is still the sleep. kube-green does not catch up, "+
					"so scale it yourself, and check that kube-green is running",
				scaler.KindAndName(), scaler.Setting("spec.wakeUpAt"), due.UTC().Format(time.RFC3339))
		}
	}
}

// checkVerticalAutoscalers reports a VerticalPodAutoscaler that changes the request by which an HPA divides.
// That is a Warning once the HPA is at its limit.
func checkVerticalAutoscalers(e *examination) {
	for _, vpa := range e.scalers {
		if !tools.IsVerticalAutoscaler(vpa.Generic) {
			continue
		}
		for _, a := range e.autoscalers {
			shared := sharedResources(vpa.Generic, e.workload, a)
			if len(shared) == 0 {
				continue
			}
			severity := SeverityInfo
			if autoscaling.IsAtLimit(a) {
				severity = SeverityWarning
			}
			e.add(CodeVerticalAutoscalerConflict, severity, e.commandToDescribe(vpa.Ref),
				"%s sets the pods' %s request, by which %s divides, so the count moves without any change in load. "+
					"Let only one of them act on that resource; a higher maximum is no cure",
				vpa.KindAndName(), text.List(shared), a.Title())
		}
	}
}

// sharedResources returns the resources whose request a VerticalPodAutoscaler sets, and on whose utilization an HPA scales.
func sharedResources(vpa *workload.Generic, w *workload.Workload, a *workload.Autoscaler) (shared []string) {
	for _, resource := range []string{string(corev1.ResourceCPU), string(corev1.ResourceMemory)} {
		isOnUtilization := func(metric workload.Metric) bool {
			return metric.Form == workload.Utilization && string(metric.Resource) == resource
		}
		if slices.ContainsFunc(a.Metrics, isOnUtilization) && tools.SetsRequestOf(vpa, w, resource) {
			shared = append(shared, resource)
		}
	}
	return shared
}
