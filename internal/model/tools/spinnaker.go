package tools

import "github.com/servicescale/kubectl-servicescale/internal/model/workload"

const spinnakerCapacityAnnotation = "strategy.spinnaker.io/use-source-capacity"

// spinnaker deploys with kubectl, so only its annotations tell it apart.
var spinnaker = &Tool{
	Name:              "Spinnaker",
	Applies:           true,
	WritesLastApplied: true,
	Exemption:         "the annotation " + spinnakerCapacityAnnotation + "=true",
	instance: func(marks workload.ToolMarks) string {
		return instanceName("application", marks.Annotations["moniker.spinnaker.io/application"])
	},
	exempts: func(marks workload.ToolMarks) bool {
		return marks.Annotations[spinnakerCapacityAnnotation] == "true"
	},
}
