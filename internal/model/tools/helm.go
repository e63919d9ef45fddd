package tools

import (
	"cmp"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

const (
	helmReleaseAnnotation   = "meta.helm.sh/release-name"
	helmNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

// Helm is Helm 3, which patches, or Helm 4, which applies server-side. Both keep their manifest in a Secret.
var Helm = &Tool{
	Name:     "Helm",
	Managers: []string{"helm"},
	Applies:  true,
	instance: func(marks workload.ToolMarks) string {
		return instanceName("release", marks.Annotations[helmReleaseAnnotation])
	},
}

// RunsHelm reports whether the tool keeps Helm's records of what it applies. t may be nil.
func (t *Tool) RunsHelm() bool { return t == Helm || t == fluxHelmRelease }

// HelmRelease names an object's release, if it has one, and the namespaces where its
// records may be. The first is the release's own.
func HelmRelease(object workload.Deployable) (name string, namespaces []string) {
	marks := object.ToolMarks()
	own := cmp.Or(marks.Annotations[helmNamespaceAnnotation], marks.Namespace)
	namespaces = []string{own}
	// Flux keeps the records beside the HelmRelease by default.
	if ofFlux := fluxHelmRelease.sourceOn(marks).Namespace; ofFlux != "" && ofFlux != own {
		namespaces = append(namespaces, ofFlux)
	}
	return marks.Annotations[helmReleaseAnnotation], namespaces
}

// HelmOwnership returns the marks without which the workload's release refuses to take
// over an object that exists. They do nothing until its chart has that object.
func HelmOwnership(w *workload.Workload) (labels, annotations map[string]string) {
	name, namespaces := HelmRelease(w)
	if name == "" {
		return nil, nil
	}
	labels = map[string]string{"app.kubernetes.io/managed-by": "Helm"}
	annotations = map[string]string{helmReleaseAnnotation: name, helmNamespaceAnnotation: namespaces[0]}
	return labels, annotations
}

// IsHelm reports whether Helm itself wrote an entry.
func IsHelm(owner workload.FieldOwner) bool { return Helm.writesAs(owner.Manager) }

// LastHelmWrite returns when Helm, run by hand or by Flux, last changed an object. It is zero if managedFields do not say.
func LastHelmWrite(object workload.Deployable) (last time.Time) {
	for _, tool := range []*Tool{Helm, fluxHelmRelease} {
		if entry := tool.EntryOn(object); entry != nil && entry.Time.After(last) {
			last = entry.Time
		}
	}
	return last
}

// IsKeptByHelm reports whether an object is marked to stay when it leaves its release.
func IsKeptByHelm(object workload.Deployable) bool {
	return object.ToolMarks().Annotations["helm.sh/resource-policy"] == "keep"
}
