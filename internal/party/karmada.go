package party

import "github.com/servicescale/kubectl-servicescale/internal/workload"

var karmada = &Tool{Name: "Karmada", reverts: func(w *workload.Workload) string {
	const retainReplicas = "resourcetemplate.karmada.io/retain-replicas"
	if w.Labels["karmada.io/managed"] != "true" || w.Labels[retainReplicas] == "true" {
		return ""
	}
	return "Karmada manages it and reverts any other count; change it in Karmada's control plane, or label it there with " + retainReplicas + "=true"
}}
