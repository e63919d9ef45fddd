package writer

import (
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/party"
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
	// Unrecorded is for a manifest under review, whose applier has left no record.
	Unrecorded
)

// Manifest is a source that sets replicas, and will set it again.
type Manifest struct {
	Name     string
	Style    Style
	Replicas int32
	// OmittedBy names the file under review, if that takes replicas out of this manifest.
	OmittedBy string
}

// Manifests returns the manifests that are known to set a workload's count. One
// under review is taken for the next version of the first that was applied.
func Manifests(w *workload.Workload) []Manifest {
	applied := appliedManifests(w)
	if w.Overlay == nil {
		return applied
	}
	file, next := w.Overlay.File, w.Overlay.Manifest
	switch {
	case len(applied) == 0 && next.OmitsReplicas:
	case len(applied) == 0:
		return []Manifest{{Name: file, Style: Unrecorded, Replicas: next.Replicas}}
	case !next.OmitsReplicas:
		applied[0].Name, applied[0].Replicas = applied[0].Name+", in "+file, next.Replicas
	case applied[0].Style == ServerSide && len(w.FieldOwners) > 1:
		// The field's other owner keeps the count.
		return applied[1:]
	default:
		applied[0].Name, applied[0].OmittedBy = applied[0].Name+", as last applied", file
	}
	return applied
}

func appliedManifests(w *workload.Workload) []Manifest {
	var manifests []Manifest
	for _, owner := range w.FieldOwners {
		tool := party.ByManager(owner.Manager)
		switch {
		case owner.ViaScale, strings.Contains(owner.Manager, "handover"):
		case owner.Applied:
			manifests = append(manifests, Manifest{Name: Name(w, owner), Style: ServerSide, Replicas: w.Replicas})
		// An update owns the default of 1 even when its manifest has no replicas.
		case tool != nil && tool.Applies && w.Replicas != 1 && (w.LastApplied == nil || tool == party.Helm):
			manifests = append(manifests, Manifest{Name: Name(w, owner), Style: Patched, Replicas: w.Replicas})
		}
	}
	// kubectl keeps the annotation up to date after a move to server-side apply.
	if w.LastApplied != nil && (len(manifests) == 0 || manifests[0].Style != ServerSide) {
		name := "kubectl apply"
		if party.IsFromArgoCD(w) {
			name = party.ArgoCD.Title(w)
		}
		manifests = append(manifests, Manifest{Name: name, Style: LastApplied, Replicas: *w.LastApplied})
	}
	return manifests
}

// Advice says what the next apply will do, and how to take replicas out of the
// manifest without a drop to 1. The command changes no count.
func (m Manifest) Advice(origin inventory.Origin, w *workload.Workload) (advice, command string) {
	next := fmt.Sprintf("the next apply sets it back to %d", m.Replicas)
	if m.Style == ServerSide {
		next = fmt.Sprintf("once it is scaled, the next apply fails with a conflict or forces it back to %d", m.Replicas)
	}
	if m.OmittedBy != "" {
		next = "applying " + m.OmittedBy + ", which has none, drops it to 1"
	}
	switch m.Style {
	case LastApplied:
		return next + ". Delete replicas from the last-applied record first and from the manifest second; the other order drops it to 1",
			origin.Command(w.Namespace, "apply", "edit-last-applied", workload.Arg(w.Ref))
	case ServerSide:
		advice = next + ". Delete replicas from the manifest only after another writer has changed the count; before that it drops to 1"
	case Patched:
		advice = next + ". Just deleting replicas from the manifest drops it to 1: " +
			"render the live count instead, or move to server-side apply and delete it after another writer has changed the count"
	case Unrecorded:
		advice = fmt.Sprintf("applying it sets the count to %d, or fails with a conflict if done server-side. "+
			"Take replicas out of it; but if the last release had replicas too, Helm 3 then drops it to 1", m.Replicas)
	}
	return advice, origin.Command(w.Namespace, "get", workload.Arg(w.Ref), "-o", "yaml", "--show-managed-fields")
}
