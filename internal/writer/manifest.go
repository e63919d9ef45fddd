package writer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// Style is how a manifest is applied, which decides how replicas can be taken out of it.
type Style int

// The values of Style.
const (
	// LastApplied is client-side apply, which keeps the manifest in an annotation.
	LastApplied Style = iota
	// ServerSide is server-side apply.
	ServerSide
	// Patched is a tool that keeps its manifest elsewhere, as Helm 3 does.
	Patched
)

// Manifest is a source that sets replicas, and will set it again.
type Manifest struct {
	Name     string
	Style    Style
	Replicas int32
}

// Manifests returns the manifests that are known to set a workload's count.
func Manifests(w *workload.Workload) []Manifest {
	var manifests []Manifest
	for _, claim := range w.Claims {
		_, isTool := deployTool(w, claim.Manager)
		switch {
		case claim.ViaScale, strings.Contains(claim.Manager, "handover"):
		case claim.Applied:
			manifests = append(manifests, Manifest{Name(w, claim), ServerSide, w.Replicas})
		// An update owns the default of 1 even when its manifest has no replicas.
		case isTool && w.Replicas != 1 && (w.LastApplied == nil || claim.Manager == helm):
			manifests = append(manifests, Manifest{Name(w, claim), Patched, w.Replicas})
		}
	}
	// kubectl keeps the annotation up to date after a move to server-side apply.
	if w.LastApplied != nil && (len(manifests) == 0 || manifests[0].Style != ServerSide) {
		name := "kubectl apply"
		if isFromArgoCD(w) {
			name, _ = deployTool(w, "argocd-controller")
		}
		manifests = append(manifests, Manifest{name, LastApplied, *w.LastApplied})
	}
	return manifests
}

func isFromArgoCD(w *workload.Workload) bool {
	return w.Annotations["argocd.argoproj.io/tracking-id"] != "" || w.Labels["argocd.argoproj.io/instance"] != "" ||
		slices.ContainsFunc(w.Claims, func(claim workload.Claim) bool { return strings.HasPrefix(claim.Manager, "argocd-") })
}

// Advice says what the next apply will do, and how to take replicas out of the
// manifest without a drop to 1. The command changes no count.
func (m Manifest) Advice(origin inventory.Origin, w *workload.Workload) (advice, command string) {
	next := fmt.Sprintf("the next apply sets it back to %d", m.Replicas)
	switch m.Style {
	case LastApplied:
		return next + ". Delete replicas from the last-applied record first and from the manifest second; the other order drops it to 1",
			origin.Command(w.Namespace, "apply", "edit-last-applied", w.Arg())
	case ServerSide:
		advice = fmt.Sprintf("once it is scaled, the next apply fails with a conflict or forces it back to %d. "+
			"Delete replicas from the manifest only after another writer has changed the count; before that it drops to 1", m.Replicas)
	case Patched:
		advice = next + ". Just deleting replicas from the manifest drops it to 1: " +
			"render the live count instead, or move to server-side apply and delete it after another writer has changed the count"
	}
	return advice, origin.Command(w.Namespace, "get", w.Arg(), "-o", "yaml", "--show-managed-fields")
}
