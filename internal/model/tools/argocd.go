package tools

import (
	"cmp"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// ArgoCDNamespace is where Applications are unless their name says otherwise, or Argo CD was installed elsewhere.
const ArgoCDNamespace = "argocd"

var argoCDManagers = []string{"argocd-controller", "argocd-application-controller"}

// ArgoCD tracks a workload by an annotation or, in older setups, by a label.
var ArgoCD = &Tool{
	Name: "Argo CD", Managers: argoCDManagers, Applies: true, Forces: true, WritesLastApplied: true,
	Exemption:       "ignoreDifferences and RespectIgnoreDifferences=true",
	BoundsExemption: "ignoreDifferences for managedFieldsManagers: [servicescale], and RespectIgnoreDifferences=true",
	instance:        func(w *workload.Workload) string { return named("application", applicationOf(w)) },
	source: func(w *workload.Workload) workload.Ref {
		if namespace, name, ok := strings.Cut(applicationOf(w), "_"); ok {
			return workload.ApplicationKind.Ref(namespace, name)
		}
		return workload.ApplicationKind.Ref("", applicationOf(w))
	},
}

func applicationOf(w *workload.Workload) string {
	// An operator may copy the annotation to what it makes, so it counts only where it names the object.
	application, object, _ := strings.Cut(w.Annotations["argocd.argoproj.io/tracking-id"], ":")
	if strings.HasPrefix(object, w.Group+"/"+w.Kind+":") && strings.HasSuffix(object, "/"+w.Name) {
		return application
	}
	// Charts set the default label too.
	isArgoCD := func(entry workload.FieldOwner) bool { return slices.Contains(argoCDManagers, entry.Manager) }
	if slices.ContainsFunc(w.FieldOwners, isArgoCD) || slices.ContainsFunc(w.OtherManagers, isArgoCD) {
		return cmp.Or(w.Labels["argocd.argoproj.io/instance"], w.Labels["app.kubernetes.io/instance"])
	}
	return w.Labels["argocd.argoproj.io/instance"]
}
