package nextapply

import (
	"maps"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Helm's statuses for the current revision, and for those before it.
const (
	helmDeployed   = "deployed"
	helmSuperseded = "superseded"
)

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

// currentRevision returns the Helm revision that an upgrade of an object's release starts from, or nil if none was
// read. That revision need not contain the object, so the search is by the release's name.
func currentRevision(inv *inventory.Inventory, object workload.Deployable) *workload.HelmRevision {
	name, namespaces := tools.HelmRelease(object)
	isOfRelease := func(revision *workload.HelmRevision) bool {
		// Workloads is nil if the record could not be decoded.
		wasReadable := revision.Workloads != nil
		return wasReadable && revision.Release == name && slices.Contains(namespaces, revision.Namespace)
	}
	// These two shortcuts spare a large review the search of all objects for each workload.
	if !inv.Origin().Live && !inv.WasListed(workload.HelmRevisionKind) {
		return nil
	}
	for _, revision := range inv.HelmRevisions(object.Metadata().Ref) {
		if isOfRelease(revision) && revision.Status == helmDeployed {
			return revision
		}
	}

	var revisions []*workload.HelmRevision
	for revision := range inventory.Each[*workload.HelmRevision](inv) {
		if isOfRelease(revision) {
			revisions = append(revisions, revision)
		}
	}
	return deployedOrLatest(revisions)
}

// deployedOrLatest returns the latest revision that is deployed or, if none is, the latest of all. It returns nil if
// revisions is empty.
func deployedOrLatest(revisions []*workload.HelmRevision) *workload.HelmRevision {
	var latest, deployed *workload.HelmRevision
	for _, revision := range revisions {
		if latest == nil || revision.Number > latest.Number {
			latest = revision
		}
		isLaterDeployed := deployed == nil || revision.Number > deployed.Number
		if revision.Status == helmDeployed && isLaterDeployed {
			deployed = revision
		}
	}
	if deployed != nil {
		return deployed
	}
	return latest
}

// fillFromRelease sets a Helm manifest's Release, Revision, Method and Count from the release's records. It changes
// nothing if they were not read.
func (m *Manifest) fillFromRelease(inv *inventory.Inventory, w *workload.Workload) {
	if !m.IsHelm() {
		return
	}
	name, _ := tools.HelmRelease(w)
	revisions := slices.DeleteFunc(inv.HelmRevisions(w.Ref), func(revision *workload.HelmRevision) bool { return revision.Release != name })
	revision := revisionAppliedNext(revisions, w.Ref)
	if revision == nil {
		return
	}
	m.Revision = deployedOrLatest(revisions)
	m.ServerSide = revision.ServerSide
	m.fillMethod(w.Ref)

	rendered := revision.Workloads[w.Ref]
	m.Release = &Release{Revision: revision.Number, Time: revision.Time, Conflict: rendered.Conflict}
	if revision.Status != helmDeployed {
		m.Release.Status = revision.Status
	}
	switch {
	case rendered.LooksUp && rendered.Conflict == "":
		m.Count = KeepsLive
	case rendered.Replicas != nil:
		m.Count, m.Replicas = Sets, *rendered.Replicas
	default:
		m.Count = Omits
		if m.MayHaveCleared(inv, w) {
			m.Release.ClearedFrom = countBefore(revision, revisions, w.Ref)
		}
	}
}

// revisionAppliedNext returns the revision that the next upgrade is taken to repeat: the deployed revision, or a
// later one that has a count and failed, since it will be tried again. It returns nil if there is neither. revisions
// are newest first.
func revisionAppliedNext(revisions []*workload.HelmRevision, ref workload.Ref) *workload.HelmRevision {
	for _, revision := range revisions {
		if revision.Status == helmDeployed {
			return revision
		}
		if revision.Status != helmSuperseded && revision.Workloads[ref].Replicas != nil {
			return revision
		}
	}
	return nil
}

// countBefore returns the count in the last superseded revision before the given revision. It returns nil if that
// earlier revision was not read, had no count, or had the default. revisions are newest first.
func countBefore(revision *workload.HelmRevision, revisions []*workload.HelmRevision, ref workload.Ref) *int32 {
	i := slices.IndexFunc(revisions, func(earlier *workload.HelmRevision) bool {
		return earlier.Number < revision.Number && earlier.Status == helmSuperseded
	})
	if i < 0 {
		return nil
	}
	count := revisions[i].Workloads[ref].Replicas
	if count == nil || *count == defaultReplicas {
		return nil
	}
	return count
}

// MayHaveCleared reports whether the count is a 1 that nobody has written since a revision without replicas.
func (m *Manifest) MayHaveCleared(inv *inventory.Inventory, w *workload.Workload) bool {
	if m.Release == nil || m.Count != Omits || w.Replicas != defaultReplicas {
		return false
	}
	isOtherOwner := func(owner workload.FieldOwner) bool { return tools.ByManager(owner.Manager) != m.Tool }
	hasScaledSince := func(autoscaler *workload.Autoscaler) bool { return autoscaler.LastScale.After(m.Release.Time) }
	return !slices.ContainsFunc(w.FieldOwners, isOtherOwner) && !slices.ContainsFunc(inv.Autoscalers(w.Ref), hasScaledSince)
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

// Pruned returns the autoscalers and ServiceScales that a Helm upgrade of a workload deletes unless its
// chart still has them, each with its previous manifest. Where the release's record was not read, they
// are the workload's own that Helm has written, and their manifests are nil.
func (a *Applier) Pruned(inv *inventory.Inventory, w *workload.Workload) map[workload.Ref]workload.Object {
	pruned := map[workload.Ref]workload.Object{}
	if a.Revision != nil {
		maps.Copy(pruned, a.Revision.Related)
	} else if a.IsHelm() {
		for object := range inventory.Each[workload.Deployable](inv.Subset(w.Ref)) {
			if a.hasWrittenForReleaseOf(w, object) {
				pruned[object.Metadata().Ref] = nil
			}
		}
	}
	maps.DeleteFunc(pruned, func(ref workload.Ref, _ workload.Object) bool {
		live, exists := inv.Get(ref).(workload.Deployable)
		return exists && live.ToolMarks().Annotations["helm.sh/resource-policy"] == "keep"
	})
	return pruned
}

// hasWrittenForReleaseOf reports whether an object is an autoscaler or a ServiceScale that Helm wrote for the workload's release.
func (a *Applier) hasWrittenForReleaseOf(w *workload.Workload, object workload.Deployable) bool {
	if _, isWorkload := object.(*workload.Workload); isWorkload {
		return false
	}
	workloadsRelease, _ := tools.HelmRelease(w)
	objectsRelease, _ := tools.HelmRelease(object)
	return objectsRelease == workloadsRelease && a.Tool.EntryOn(object) != nil
}
