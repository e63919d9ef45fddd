package drop

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// defaultReplicas is the count that is left when the field is cleared.
const defaultReplicas = 1

// Reset is a deploy that cleared the count, overwrote another writer's, or set an autoscaler's maximum below its count.
type Reset struct {
	By      writer.Writer
	Cleared bool
	// Overwritten is the writer of the count that it overwrote, who may be unknown. It is zero for the other two.
	Overwritten writer.Writer
}

// resetIn returns the Reset that a fall was, or nil if it was no deploy's, or the deploy lowered a count of its own.
// isKnown is false if nothing shows which of those it was.
func resetIn(inv *inventory.Inventory, w *workload.Workload, fall step) (reset *Reset, isKnown bool) {
	if fall.role != writer.RoleManifest {
		return nil, fall.By.Basis != writer.Unknown || !wasDeployedSince(w, fall.Time)
	}
	wasInChart := fall.askedBefore != nil && ptr.Equal(fall.askedBefore.Replicas, &fall.From)
	isOwnCount := fall.Replaced != nil && fall.Replaced.Name == fall.By.Name
	switch {
	case fall.By.Through != "":
		return &Reset{By: fall.By}, true
	case fall.To == defaultReplicas && omitsReplicas(inv, w, fall.By, fall.asked):
		return &Reset{By: fall.By, Cleared: true}, true
	case wasInChart, isOwnCount:
		return nil, true
	case fall.Replaced != nil:
		return &Reset{By: fall.By, Overwritten: *fall.Replaced}, true
	case fall.askedBefore != nil, wasAutoscaledTo(inv, w, fall.From), writer.RepeatedManifest(inv, w, fall.forWriter()):
		return &Reset{By: fall.By, Overwritten: writer.Writer{Basis: writer.Unknown}}, true
	}
	return nil, false
}

// wasDeployedSince reports whether a deploy has written a workload at about a time, or later.
func wasDeployedSince(w *workload.Workload, at time.Time) bool {
	return slices.ContainsFunc(slices.Concat(w.FieldOwners, w.OtherManagers), func(entry workload.FieldOwner) bool {
		return tools.IsDeploy(entry) && at.Sub(entry.Time) <= nextapply.ClockSlack
	})
}

// needsRelease reports whether Helm made a fall, and only its records could show whether that was a Reset.
// Client-side, Helm owns the default of 1 just as it owns a 1 in its chart.
func needsRelease(w *workload.Workload, fall step) bool {
	if !fall.By.IsHelm() {
		return false
	}
	owner, _ := w.LastOwner()
	mayBeCleared := fall.To == defaultReplicas && !owner.ServerSide
	return fall.asked == nil && (mayBeCleared || fall.Replaced == nil)
}

// WithRelease returns the series with what the Helm revisions in inv say of its changes. It keeps that when they are gone.
func (s Series) WithRelease(inv *inventory.Inventory, w *workload.Workload) Series {
	release := writer.ReleaseOf(inv, w)
	s = slices.Clone(s)
	for i := range s {
		change := &s[i]
		attributed, _ := notSupersededAt(release, change.Time).Attribute([]writer.Change{change.forWriter()})
		change.By = attributed[0].Writer
		if change.By.Revision > 0 && change.asked == nil {
			change.asked, change.askedBefore = helmManifestsOf(inv, w, change.By.Revision)
		}
	}
	return s
}

// notSupersededAt leaves out the revisions that another had followed by a time. A series lacks the changes that those made.
func notSupersededAt(release writer.Release, at time.Time) writer.Release {
	for len(release) > 1 && wasFollowedBy(release[0], release[1], at) {
		release = release[1:]
	}
	return release
}

// wasFollowedBy reports whether the next revision had followed one by a time. A watch dates a change by the server's
// clock, which it knows up to a second late. That must not give the change to an earlier revision of the same count.
func wasFollowedBy(revision, next *writer.Revision, at time.Time) bool {
	if next.Count() == revision.Count() {
		at = at.Add(time.Second)
	}
	return !next.Time.Truncate(time.Second).After(at)
}

// helmManifestsOf returns what a revision and the one before it render for a workload. Each is nil if it was not read.
func helmManifestsOf(inv *inventory.Inventory, w *workload.Workload, number int32) (asked, askedBefore *workload.Rendered) {
	for _, revision := range inv.HelmRevisions(w) {
		switch revision.Number {
		case number:
			asked = new(revision.Workloads[w.Ref])
		case number - 1:
			askedBefore = new(revision.Workloads[w.Ref])
		}
	}
	return asked, askedBefore
}

// omitsReplicas reports whether a deploy's manifest has no count. asked is Helm's record of that manifest, or nil.
func omitsReplicas(inv *inventory.Inventory, w *workload.Workload, by writer.Writer, asked *workload.Rendered) bool {
	if asked != nil {
		return asked.Replicas == nil
	}
	// The default has an owner only after an update. An apply that states 1 has one too.
	if w.HasManagedFields && len(w.FieldOwners) == 0 {
		return true
	}
	if writer.WritesLastApplied(w, by) && w.HasLastApplied {
		return w.LastApplied == nil
	}
	return slices.ContainsFunc(nextapply.Manifests(inv, w), func(manifest nextapply.Manifest) bool {
		return manifest.Name == by.Name && manifest.Count == nextapply.Omits
	})
}

// wasAutoscaledTo reports whether a count is one that the workload's autoscaler, which has scaled before, may have given it.
func wasAutoscaledTo(inv *inventory.Inventory, w *workload.Workload, count int32) bool {
	return slices.ContainsFunc(inv.Autoscalers(w.Ref), func(autoscaler *workload.Autoscaler) bool {
		return !autoscaler.LastScale.IsZero() && autoscaler.Min <= count && count <= autoscaler.Max
	})
}
