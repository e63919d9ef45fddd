package party

import "github.com/servicescale/kubectl-servicescale/internal/workload"

const karmadaRetainReplicas = "resourcetemplate.karmada.io/retain-replicas"

// KarmadaWarning is for a write to a member cluster's workload that Karmada will revert.
func KarmadaWarning(w *workload.Workload) (string, bool) {
	if w.Labels["karmada.io/managed"] != "true" || w.Labels[karmadaRetainReplicas] == "true" {
		return "", false
	}
	return "Karmada manages it and reverts any other count; change it in Karmada's control plane, or label it there with " + karmadaRetainReplicas + "=true", true
}
