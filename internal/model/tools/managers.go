package tools

import (
	"cmp"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const (
	// ClientSideApply is the field manager of "kubectl apply".
	ClientSideApply = "kubectl-client-side-apply"
	// KubectlManager is the field manager of "kubectl apply --server-side" and of "kubectl scale".
	KubectlManager = "kubectl"
	// UndoManager is the field manager under which "undo" writes a size back. That write is a person's, and no intent's.
	UndoManager = "kubectl-servicescale-undo"
)

// ManagersOfPeople returns the field managers by which a person changes a live object. The hold lets their writes pass.
func ManagersOfPeople() []string {
	return []string{workload.BreakGlassManager, "kubectl-annotate", "kubectl-edit", "kubectl-label", "kubectl-patch", UndoManager}
}

// kubectlVerbManagers are the field managers that are named for a verb of kubectl.
var kubectlVerbManagers = []string{"kubectl-edit", "kubectl-patch", "kubectl-create", "kubectl-replace", "kubectl-set"}

// WriterName puts a field manager into words a person knows. Manager names are
// self-declared, and one that is not known is given as it is.
func WriterName(object workload.Deployable, owner workload.FieldOwner) string {
	if tool := ByManager(owner.Manager); tool != nil {
		return tool.Title(object)
	}
	if owner.Manager == ClientSideApply {
		// A tool with no manager of its own runs kubectl.
		if tool := LastApplier(object); tool != nil && len(tool.Managers) == 0 {
			return tool.Title(object)
		}
	}
	switch manager := owner.Manager; {
	case owner.IsByHPA():
		return "an HPA"
	case manager == KubectlManager && owner.ViaScale:
		return "kubectl scale"
	case manager == KubectlManager && owner.ServerSide:
		return "kubectl apply --server-side"
	case manager == ClientSideApply:
		return "kubectl apply"
	case slices.Contains(kubectlVerbManagers, manager):
		return strings.Replace(manager, "-", " ", 1)
	case manager == UndoManager:
		return "kubectl servicescale undo"
	case manager == v1alpha1.FieldManager:
		return "its ServiceScale"
	case manager == workload.PlaceholderManager:
		return "a writer from before server-side apply"
	}
	return cmp.Or(owner.Manager, "an unnamed client")
}

// IsDeploy reports whether an entry belongs to a tool that is known to write manifests.
func IsDeploy(owner workload.FieldOwner) bool {
	if owner.ViaScale {
		return false
	}
	if tool := ByManager(owner.Manager); tool != nil {
		return tool.Applies
	}
	return owner.Manager == ClientSideApply || owner.Manager == "kubectl-replace" || IsKubectlServerSide(owner)
}

// IsKubectlServerSide reports whether an entry is that of "kubectl apply --server-side".
func IsKubectlServerSide(owner workload.FieldOwner) bool {
	return owner.Manager == KubectlManager && owner.ServerSide && !owner.ViaScale
}
