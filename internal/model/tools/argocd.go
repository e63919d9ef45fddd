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

var argoCD = &Tool{
	Name:              "Argo CD",
	Managers:          argoCDManagers,
	Applies:           true,
	Forces:            true,
	WritesLastApplied: true,
	Exemption:         "ignoreDifferences for this workload and RespectIgnoreDifferences=true",
	BoundsExemption:   "ignoreDifferences for managedFieldsManagers: [servicescale], and RespectIgnoreDifferences=true",
	instance:          func(marks workload.ToolMarks) string { return instanceName("application", applicationName(marks)) },
	source:            applicationRef,
}

// applicationRef refers to an object's Application. Outside Argo CD's own namespace, its name is NAMESPACE_NAME.
func applicationRef(marks workload.ToolMarks) workload.Ref {
	application := applicationName(marks)
	if namespace, name, ok := strings.Cut(application, "_"); ok {
		return workload.ApplicationKind.Ref(namespace, name)
	}
	return workload.ApplicationKind.Ref("", application)
}

// applicationName returns the Application that tracks an object, by an annotation or, in older setups, by a label.
func applicationName(marks workload.ToolMarks) string {
	// An operator may copy the annotation to what it makes, so it counts only where it names the object.
	application, tracked, _ := strings.Cut(marks.Annotations["argocd.argoproj.io/tracking-id"], ":")
	namesObject := strings.HasPrefix(tracked, marks.Group+"/"+marks.Kind+":") && strings.HasSuffix(tracked, "/"+marks.Name)
	if namesObject {
		return application
	}
	labelled := marks.Labels["argocd.argoproj.io/instance"]
	// Charts set the default label too, so it counts only where Argo CD has written the object.
	isArgoCD := func(entry workload.FieldOwner) bool { return slices.Contains(argoCDManagers, entry.Manager) }
	if slices.ContainsFunc(marks.FieldOwners, isArgoCD) || slices.ContainsFunc(marks.OtherManagers, isArgoCD) {
		return cmp.Or(labelled, marks.Labels["app.kubernetes.io/instance"])
	}
	return labelled
}
