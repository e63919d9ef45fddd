package party

import "github.com/servicescale/kubectl-servicescale/internal/workload"

// Helm 3 patches and keeps its manifest in a Secret; Helm 4 applies server-side.
var Helm = &Tool{
	Name: "Helm", Managers: []string{"helm"}, Applies: true,
	instance: func(w *workload.Workload) string { return named("release", w.Annotations["meta.helm.sh/release-name"]) },
}
