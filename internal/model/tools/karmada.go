package tools

import "github.com/servicescale/kubectl-servicescale/internal/model/workload"

const karmadaRetainLabel = "resourcetemplate.karmada.io/retain-replicas"

// karmada copies a workload from its control plane to each member, with that member's share of the count.
var karmada = &Tool{
	Name:      "Karmada",
	Managers:  []string{"karmada-controller-manager", "karmada-agent"},
	Applies:   true,
	Forces:    true,
	Exemption: "the label " + karmadaRetainLabel + "=true",
	manages:   isKarmadaCopy,
	exempts:   retainsReplicas,
	reverts:   whyKarmadaReverts,
}

func isKarmadaCopy(marks workload.ToolMarks) bool {
	return marks.Labels["karmada.io/managed"] == "true"
}

func retainsReplicas(marks workload.ToolMarks) bool {
	return marks.Labels[karmadaRetainLabel] == "true"
}

func whyKarmadaReverts(w *workload.Workload) string {
	if !IsKarmadaCopy(w) || retainsReplicas(w.ToolMarks()) {
		return ""
	}
	return "Karmada manages it and reverts any other count. Change it in Karmada's control plane, or label it there with " +
		karmadaRetainLabel + "=true"
}

// IsKarmadaCopy reports whether a workload is Karmada's copy in a member cluster.
func IsKarmadaCopy(w *workload.Workload) bool { return isKarmadaCopy(w.ToolMarks()) }

// IsKarmadaTemplate reports whether a workload is in Karmada's control plane. Its ReplicaSets
// and pods are in the members, and its status adds theirs up.
func IsKarmadaTemplate(w *workload.Workload) bool {
	if IsKarmadaCopy(w) {
		return false
	}
	isClaimedBy := func(policy string) bool {
		return w.Labels[policy+"/permanent-id"] != "" || w.Annotations[policy+"/name"] != ""
	}
	return isClaimedBy("propagationpolicy.karmada.io") || isClaimedBy("clusterpropagationpolicy.karmada.io")
}
