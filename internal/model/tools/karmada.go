package tools

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

const karmadaRetainLabel = "resourcetemplate.karmada.io/retain-replicas"

// Karmada copies a workload from its control plane to each member, with that member's share of the count.
var Karmada = &Tool{
	Name: "Karmada", Managers: []string{"karmada-controller-manager", "karmada-agent"}, Applies: true, Forces: true,
	Exemption: "the label " + karmadaRetainLabel + "=true", marks: isKarmadaMember, exempts: retainsReplicas,
	reverts: func(w *workload.Workload) string {
		if !isKarmadaMember(w) || retainsReplicas(w) {
			return ""
		}
		return "Karmada manages it and reverts any other count; change it in Karmada's control plane, or label it there with " + karmadaRetainLabel + "=true"
	},
}

func isKarmadaMember(w *workload.Workload) bool { return w.Labels["karmada.io/managed"] == "true" }
func retainsReplicas(w *workload.Workload) bool { return w.Labels[karmadaRetainLabel] == "true" }

// IsKarmadaTemplate reports a workload in Karmada's control plane. Its ReplicaSets and pods
// are in the members, and its status adds theirs up.
func IsKarmadaTemplate(w *workload.Workload) bool {
	return !isKarmadaMember(w) && slices.ContainsFunc([]string{"propagationpolicy.karmada.io/", "clusterpropagationpolicy.karmada.io/"}, func(prefix string) bool {
		return w.Labels[prefix+"permanent-id"] != "" || w.Annotations[prefix+"name"] != ""
	})
}
