package tools

import "github.com/servicescale/kubectl-servicescale/internal/model/workload"

const spinnakerCapacityAnnotation = "strategy.spinnaker.io/use-source-capacity"

// Spinnaker deploys with kubectl, so only its annotations tell it apart.
var spinnaker = &Tool{
	Name: "Spinnaker", Applies: true, WritesLastApplied: true, Exemption: "the annotation " + spinnakerCapacityAnnotation + "=true",
	instance: func(w *workload.Workload) string {
		return named("application", w.Annotations["moniker.spinnaker.io/application"])
	},
	exempts: func(w *workload.Workload) bool { return w.Annotations[spinnakerCapacityAnnotation] == "true" },
}
