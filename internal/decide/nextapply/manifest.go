package nextapply

import (
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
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

// Count is what a manifest is known to say of replicas.
type Count int

// The values of Count.
const (
	// Sets means that it has Replicas, and MaySet that its tool applied that number,
	// which may have been a copy of the live count.
	Sets Count = iota
	MaySet
	Omits
	// KeepsLive means that its tool leaves the count as it finds it.
	KeepsLive
	NotKnown
)

// Manifest is a source that is applied to a workload, and will be again.
type Manifest struct {
	Name     string
	Style    Style
	Count    Count
	Replicas int32
	// OmittedBy names the file under review, if that takes replicas out of this manifest.
	OmittedBy string
	// Tool is nil for kubectl, and for a manager that is not known.
	Tool *tools.Tool
	// Source is what drives the tool, and Release Helm's record, where they were read.
	Source  *workload.GitOps
	Release *Release
}

// HasReplicas reports whether Replicas holds a number.
func (m *Manifest) HasReplicas() bool { return m.Count == Sets || m.Count == MaySet }

// Manifests returns those of a workload, the ones with a number first. One under
// review is taken for the next version of the first that was applied.
func Manifests(inv *inventory.Inventory, w *workload.Workload) []Manifest {
	applied := appliedManifests(inv, w)
	if w.Overlay == nil {
		return applied
	}
	file, next := w.Overlay.File, w.Overlay.Manifest
	switch hasReplicas := len(applied) > 0 && applied[0].HasReplicas(); {
	case len(applied) > 0 && applied[0].Count == KeepsLive && applied[0].Release == nil, !hasReplicas && next.OmitsReplicas:
	case !hasReplicas:
		return []Manifest{{Name: file, Style: Unrecorded, Replicas: next.Replicas}}
	case !next.OmitsReplicas:
		applied[0].Name, applied[0].Count, applied[0].Replicas = applied[0].Name+", in "+file, Sets, next.Replicas
	case applied[0].apply(w, false) == Kept:
		return applied[1:]
	default:
		applied[0].Name, applied[0].Count, applied[0].OmittedBy = applied[0].Name+", as last applied", Sets, file
	}
	return applied
}

func appliedManifests(inv *inventory.Inventory, w *workload.Workload) []Manifest {
	manifests := recordedManifests(w)
	for _, tool := range tools.Appliers(w) {
		if slices.ContainsFunc(manifests, func(m Manifest) bool { return m.Tool == tool }) {
			continue
		}
		// Its number leaves the object when someone else scales it.
		m := Manifest{Name: tool.Title(w), Tool: tool, Style: Patched, Count: NotKnown}
		if entry := tool.EntryOn(w); entry != nil && entry.ServerSide {
			m.Style = ServerSide
		} else if tool.WritesLastApplied && w.HasLastApplied && w.LastApplied == nil {
			m.Style, m.Count = LastApplied, Omits
		}
		manifests = append(manifests, m)
	}
	for i := range manifests {
		if m := &manifests[i]; m.Tool != nil {
			m.readRelease(inv, w)
			m.readExemption(inv, w)
		}
	}
	slices.SortStableFunc(manifests, func(a, b Manifest) int { return int(max(a.Count, MaySet) - max(b.Count, MaySet)) })
	return manifests
}

// recordedManifests are those whose number is on the workload.
func recordedManifests(w *workload.Workload) []Manifest {
	var manifests []Manifest
	for _, owner := range w.FieldOwners {
		tool := tools.ByManager(owner.Manager)
		switch {
		case owner.ViaScale, strings.Contains(owner.Manager, "handover"), tool != nil && !tool.Applies:
		case owner.ServerSide:
			manifests = append(manifests, Manifest{Name: tools.WriterName(w, owner), Tool: tool, Style: ServerSide, Replicas: w.Replicas})
		// An update owns the default of 1 even when its manifest has no replicas.
		case tool != nil && w.Replicas != 1 && (w.LastApplied == nil || !tool.WritesLastApplied):
			manifests = append(manifests, Manifest{Name: tools.WriterName(w, owner), Tool: tool, Style: Patched, Replicas: w.Replicas})
		}
	}
	// kubectl keeps the annotation up to date after a move to server-side apply.
	// Karmada copies it from its control plane, where the count is that of all members.
	if w.LastApplied != nil && (len(manifests) == 0 || manifests[0].Style != ServerSide) && !tools.Karmada.Marks(w) {
		m := Manifest{Name: "kubectl apply", Tool: tools.LastApplier(w), Style: LastApplied, Replicas: *w.LastApplied}
		if m.Tool != nil {
			m.Name = m.Tool.Title(w)
		}
		manifests = append(manifests, m)
	}
	return manifests
}

// readExemption finds out whether the tool has been told to keep the live count.
func (m *Manifest) readExemption(inv *inventory.Inventory, w *workload.Workload) {
	m.Source = inv.GitOps(m.Tool.Source(w), w.Ref)
	switch {
	case m.Count == Omits:
	case m.Tool.Exempts(w), m.Source != nil && m.Source.KeepsIgnored && m.Source.Ignores(w):
		m.Count = KeepsLive
	case m.Count == Sets && (m.Source == nil || m.Source.HasOtherRules) && m.Tool.HidesExemption() && !m.hasOverwritten(inv, w):
		m.Count = MaySet
	}
}

// hasOverwritten reports a number that cannot be a copy of the live count: the tool
// took the field from whatever sizes the workload, or set it below what that allows.
func (m *Manifest) hasOverwritten(inv *inventory.Inventory, w *workload.Workload) bool {
	owner, _ := w.LastOwner()
	wroteLast := tools.ByManager(owner.Manager) == m.Tool
	if written, ok := workload.ParseCount(w.AppliedAnnotations().Replicas); ok && wroteLast && written != w.Replicas {
		return true
	}
	return slices.ContainsFunc(inv.Autoscalers(w.Ref), func(a *workload.Autoscaler) bool {
		return wroteLast && !a.LastScale.IsZero() || m.Replicas > 0 && m.Replicas < a.Min
	})
}

// sharesCount reports whether another manager owns the count, so that it outlasts this manifest's.
func (m *Manifest) sharesCount(w *workload.Workload) bool {
	if m.Release == nil {
		return len(w.FieldOwners) > 1
	}
	return slices.ContainsFunc(w.FieldOwners, func(owner workload.FieldOwner) bool { return tools.ByManager(owner.Manager) != m.Tool })
}
