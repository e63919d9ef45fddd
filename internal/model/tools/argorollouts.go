package tools

import "github.com/servicescale/kubectl-servicescale/internal/model/workload"

// argoRolloutsManager scales the Deployment in a Rollout's workloadRef.
const argoRolloutsManager = "rollouts-controller"

// IsArgoExperiment reports whether w is the ReplicaSet of an experiment step, which has
// its Rollout's labels on purpose. w may be nil.
func IsArgoExperiment(w *workload.Workload) bool {
	if w == nil || w.Controller == nil {
		return false
	}
	return w.Controller.Group == workload.Rollout.Group && w.Controller.Kind == "Experiment"
}
