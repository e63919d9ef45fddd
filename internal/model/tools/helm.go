package tools

import (
	"cmp"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

const (
	helmReleaseAnnotation   = "meta.helm.sh/release-name"
	helmNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

// Helm 3 patches and keeps its manifest in a Secret; Helm 4 applies server-side.
var Helm = &Tool{
	Name: "Helm", Managers: []string{"helm"}, Applies: true,
	instance: func(w *workload.Workload) string { return named("release", w.Annotations[helmReleaseAnnotation]) },
}

// RunsHelm reports whether the tool keeps Helm's records of what it applies.
func (t *Tool) RunsHelm() bool { return t == Helm || t == fluxHelmRelease }

// HelmRelease names a workload's release, if it has one, and where its records may be.
func HelmRelease(w *workload.Workload) (name string, namespaces []string) {
	namespaces = []string{cmp.Or(w.Annotations[helmNamespaceAnnotation], w.Namespace)}
	// Flux keeps them beside the HelmRelease by default.
	return w.Annotations[helmReleaseAnnotation], slices.Compact(append(namespaces, cmp.Or(fluxHelmRelease.Source(w).Namespace, namespaces[0])))
}

// HelmOwnership returns the marks without which the workload's release refuses to take
// over an object that exists. They do nothing until its chart has that object.
func HelmOwnership(w *workload.Workload) (labels, annotations map[string]string) {
	name, namespaces := HelmRelease(w)
	if name == "" {
		return nil, nil
	}
	return map[string]string{"app.kubernetes.io/managed-by": "Helm"}, map[string]string{helmReleaseAnnotation: name, helmNamespaceAnnotation: namespaces[0]}
}

// IsHelm reports whether Helm itself wrote an entry.
func IsHelm(owner workload.FieldOwner) bool { return Helm.writesAs(owner.Manager) }

// DescribeHelmUndoing completes "a Helm upgrade or rollback", for a field that was Helm's and is written by another.
func DescribeHelmUndoing(owner workload.FieldOwner) string {
	if owner.ServerSide {
		return "fails with a conflict on it, and with --force-conflicts sets it back"
	}
	return "may set it back"
}
