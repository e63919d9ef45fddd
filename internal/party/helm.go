package party

import (
	"cmp"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

const helmReleaseAnnotation = "meta.helm.sh/release-name"

// Helm 3 patches and keeps its manifest in a Secret; Helm 4 applies server-side.
var Helm = &Tool{
	Name: "Helm", Managers: []string{"helm"}, Applies: true,
	instance: func(w *workload.Workload) string { return named("release", w.Annotations[helmReleaseAnnotation]) },
}

// RunsHelm reports whether the tool keeps Helm's records of what it applies.
func (t *Tool) RunsHelm() bool { return t == Helm || t == fluxHelmRelease }

// HelmRelease names a workload's release, if it has one, and where its records may be.
func HelmRelease(w *workload.Workload) (name string, namespaces []string) {
	namespaces = []string{cmp.Or(w.Annotations["meta.helm.sh/release-namespace"], w.Namespace)}
	// Flux keeps them beside the HelmRelease by default.
	return w.Annotations[helmReleaseAnnotation], slices.Compact(append(namespaces, cmp.Or(fluxHelmRelease.Source(w).Namespace, namespaces[0])))
}
