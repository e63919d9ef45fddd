package party

import "github.com/servicescale/kubectl-servicescale/internal/workload"

var (
	fluxKustomization = &Tool{
		Name: "Flux", Managers: []string{"kustomize-controller"}, Applies: true,
		instance: func(w *workload.Workload) string {
			return named("Kustomization", w.Labels["kustomize.toolkit.fluxcd.io/name"])
		},
	}
	fluxHelmRelease = &Tool{
		Name: "Flux", Managers: []string{"helm-controller"}, Applies: true,
		instance: func(w *workload.Workload) string {
			return named("HelmRelease", w.Labels["helm.toolkit.fluxcd.io/name"])
		},
	}
)
