package writer

import (
	"cmp"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const (
	clientSideApply = "kubectl-client-side-apply"
	helm            = "helm"
	// placeholderManager is the API server's name for owners it never knew.
	placeholderManager = "before-first-apply"
)

// Name puts a field manager into words a person knows. Manager names are
// self-declared, and one that is not known is given as it is.
func Name(w *workload.Workload, claim workload.Claim) string {
	if name, ok := deployTool(w, claim.Manager); ok {
		return name
	}
	switch manager := claim.Manager; {
	case claim.IsByHPA():
		return "an HPA"
	case manager == "kubectl" && claim.ViaScale:
		return "kubectl scale"
	case manager == "kubectl" && claim.Applied:
		return "kubectl apply --server-side"
	case manager == clientSideApply:
		return "kubectl apply"
	case manager == "kubectl-edit", manager == "kubectl-patch", manager == "kubectl-create", manager == "kubectl-replace":
		return strings.Replace(manager, "-", " ", 1)
	case manager == "keda", manager == "keda-operator":
		return "KEDA"
	case manager == v1alpha1.FieldManager:
		return "its ServiceScale"
	case manager == placeholderManager:
		return "a writer from before server-side apply"
	}
	return cmp.Or(claim.Manager, "an unnamed client")
}

// deployTool names a manager that writes a manifest again and again.
func deployTool(w *workload.Workload, manager string) (string, bool) {
	named := func(tool, kind, name string) (string, bool) {
		if name == "" {
			return tool, true
		}
		return tool + " " + kind + " " + name, true
	}
	switch manager {
	case helm:
		return named("Helm", "release", HelmRelease(w))
	case "argocd-controller", "argocd-application-controller":
		application, _, _ := strings.Cut(w.Annotations["argocd.argoproj.io/tracking-id"], ":")
		return named("Argo CD", "application", cmp.Or(application, w.Labels["argocd.argoproj.io/instance"]))
	case "kustomize-controller":
		return named("Flux", "Kustomization", w.Labels["kustomize.toolkit.fluxcd.io/name"])
	case "helm-controller":
		return named("Flux", "HelmRelease", w.Labels["helm.toolkit.fluxcd.io/name"])
	case "kapp", "Terraform", "pulumi-kubernetes", "werf":
		return manager, true
	}
	return "", false
}

// HelmRelease names the Helm release that a workload belongs to, if any.
func HelmRelease(w *workload.Workload) string {
	return w.Annotations["meta.helm.sh/release-name"]
}
