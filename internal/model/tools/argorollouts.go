package tools

import "github.com/servicescale/kubectl-servicescale/internal/model/workload"

// IsArgoExperiment reports a ReplicaSet of an experiment step, which has its Rollout's labels on purpose. w may be nil.
func IsArgoExperiment(w *workload.Workload) bool {
	return w != nil && w.Controller != nil && w.Controller.Group == workload.Rollout.Group && w.Controller.Kind == "Experiment"
}
