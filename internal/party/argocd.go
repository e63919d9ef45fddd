package party

import (
	"cmp"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// ArgoCD tracks a workload by an annotation or, in older setups, by a label.
var ArgoCD = &Tool{
	Name: "Argo CD", Managers: []string{"argocd-controller", "argocd-application-controller"}, Applies: true,
	instance: func(w *workload.Workload) string {
		application, _, _ := strings.Cut(w.Annotations["argocd.argoproj.io/tracking-id"], ":")
		return named("application", cmp.Or(application, w.Labels["argocd.argoproj.io/instance"]))
	},
}

// IsFromArgoCD tells Argo CD's last-applied annotation from kubectl's.
func IsFromArgoCD(w *workload.Workload) bool {
	return ArgoCD.Instance(w) != "" || slices.ContainsFunc(w.FieldOwners, func(owner workload.FieldOwner) bool { return strings.HasPrefix(owner.Manager, "argocd-") })
}
