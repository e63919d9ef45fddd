package tools

import (
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

var (
	fluxKustomization = &Tool{
		Name: "Flux", Managers: []string{"kustomize-controller"}, Applies: true, Forces: true, Exemption: "spec.ignore for /spec/replicas",
		BoundsExemption: "spec.ignore for their paths, such as /spec/minReplicas",
		instance:        fluxInstance(workload.KustomizationKind), source: fluxSource(workload.KustomizationKind),
		exempts: func(w *workload.Workload) bool {
			is := func(key, value string) bool {
				key = workload.KustomizationKind.Group + "/" + key
				return strings.EqualFold(w.Annotations[key], value) || strings.EqualFold(w.Labels[key], value)
			}
			return is("reconcile", "disabled") || is("ssa", "Ignore") || is("ssa", "IfNotPresent")
		},
	}
	fluxHelmRelease = &Tool{
		Name: "Flux", Managers: []string{"helm-controller"}, Applies: true, Forces: true,
		BoundsExemption: "driftDetection.ignore for their paths, such as /spec/minReplicas, though an upgrade still resets them",
		instance:        fluxInstance(workload.HelmReleaseKind), source: fluxSource(workload.HelmReleaseKind),
	}
)

func fluxInstance(kind *workload.Kind) func(*workload.Workload) string {
	label := kind.Group + "/name"
	return func(w *workload.Workload) string { return named(kind.Name, w.Labels[label]) }
}

func fluxSource(kind *workload.Kind) func(*workload.Workload) workload.Ref {
	return func(w *workload.Workload) workload.Ref {
		return kind.Ref(w.Labels[kind.Group+"/namespace"], w.Labels[kind.Group+"/name"])
	}
}
