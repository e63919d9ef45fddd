package nextapply

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Helm's statuses for the revision in force, and for those before it.
const helmDeployed, helmSuperseded = "deployed", "superseded"

// Release is what Helm's records add to a manifest.
type Release struct {
	Revision int32
	// Status is Helm's, and empty for a revision that is deployed.
	Status string
	Time   time.Time
	// Conflict is the manager over whose count the revision failed.
	Conflict string
	// ClearedFrom is the count of the revision before, if this one took replicas out and so dropped it to 1.
	ClearedFrom *int32
}

func (m *Manifest) readRelease(inv *inventory.Inventory, w *workload.Workload) {
	if !m.Tool.RunsHelm() {
		return
	}
	name, _ := tools.HelmRelease(w)
	revisions := slices.DeleteFunc(inv.HelmRevisions(w.Ref), func(r *workload.HelmRevision) bool { return r.Release != name })
	// A revision that failed is what will be tried again.
	i := slices.IndexFunc(revisions, func(r *workload.HelmRevision) bool {
		return r.Status == helmDeployed || r.Status != helmSuperseded && r.Workloads[w.Ref].Replicas != nil
	})
	if i < 0 {
		return
	}
	revision, rendered := revisions[i], revisions[i].Workloads[w.Ref]
	m.Release = &Release{Revision: revision.Number, Time: revision.Time, Conflict: rendered.Conflict}
	if revision.Status != helmDeployed {
		m.Release.Status = revision.Status
	}
	if m.Style = Patched; revision.ServerSide {
		m.Style = ServerSide
	}
	switch {
	case rendered.LooksUp && rendered.Conflict == "":
		m.Count = KeepsLive
	case rendered.Replicas != nil:
		m.Count, m.Replicas = Sets, *rendered.Replicas
	default:
		m.Count = Omits
		before := slices.IndexFunc(revisions, func(r *workload.HelmRevision) bool { return r.Number < revision.Number && r.Status == helmSuperseded })
		if before >= 0 && m.MayHaveCleared(inv, w) {
			if was := revisions[before].Workloads[w.Ref].Replicas; was != nil && *was != 1 {
				m.Release.ClearedFrom = was
			}
		}
	}
}

// MayHaveCleared reports a count of 1 that nobody has written since a revision without replicas.
func (m *Manifest) MayHaveCleared(inv *inventory.Inventory, w *workload.Workload) bool {
	return m.Release != nil && m.Count == Omits && w.Replicas == 1 && !m.sharesCount(w) &&
		!slices.ContainsFunc(inv.Autoscalers(w.Ref), func(a *workload.Autoscaler) bool { return a.LastScale.After(m.Release.Time) })
}

// Clearing returns the manifest whose last revision dropped the workload to the default of 1, or nil.
func Clearing(manifests []Manifest) *Manifest {
	for i := range manifests {
		if release := manifests[i].Release; release != nil && release.ClearedFrom != nil {
			return &manifests[i]
		}
	}
	return nil
}
