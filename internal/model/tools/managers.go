package tools

import (
	"cmp"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const (
	// ClientSideApply is the field manager of "kubectl apply".
	ClientSideApply = "kubectl-client-side-apply"
)

// WriterName puts a field manager into words a person knows. Manager names are
// self-declared, and one that is not known is given as it is.
func WriterName(w *workload.Workload, owner workload.FieldOwner) string {
	if tool := ByManager(owner.Manager); tool != nil {
		return tool.Title(w)
	}
	if tool := LastApplier(w); owner.Manager == ClientSideApply && tool != nil && len(tool.Managers) == 0 {
		return tool.Title(w)
	}
	switch manager := owner.Manager; {
	case owner.IsByHPA():
		return "an HPA"
	case manager == "kubectl" && owner.ViaScale:
		return "kubectl scale"
	case manager == "kubectl" && owner.ServerSide:
		return "kubectl apply --server-side"
	case manager == ClientSideApply:
		return "kubectl apply"
	case manager == "kubectl-edit", manager == "kubectl-patch", manager == "kubectl-create", manager == "kubectl-replace", manager == "kubectl-set":
		return strings.Replace(manager, "-", " ", 1)
	case manager == v1alpha1.FieldManager:
		return "its ServiceScale"
	case manager == workload.PlaceholderManager:
		return "a writer from before server-side apply"
	}
	return cmp.Or(owner.Manager, "an unnamed client")
}

// IsDeploy reports whether an entry is that of a tool which is known to write manifests.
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
	return owner.Manager == "kubectl" && owner.ServerSide && !owner.ViaScale
}
