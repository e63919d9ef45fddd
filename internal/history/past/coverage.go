package past

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

const readAuditLog = "For every change, read the API server's audit log with --audit-log FILE."

// versionsCompleteSince returns since when the old versions have every change of the workloads in scope, and of their bounds.
func (l *lookBack) versionsCompleteSince(p *Past, streams []stream, versions []datedVersion, replayed *versionReplay) time.Time {
	if unsupportedKindIn(l.inv.Workloads()) != "" {
		return p.Until
	}
	replayBegan := firstReplayedWrites(streams, versions)
	created := seenFromCreation(versions, replayed.knownSince)
	completeSince := p.Since
	note := func(ref workload.Ref, oldestVersion time.Time) {
		// The replay of a kind is whole from its first write on, whichever object that was of.
		completeSince = later(completeSince, earlier(oldestVersion, replayBegan[workload.KindOf(ref)]))
	}
	for ref, since := range replayed.knownSince {
		if !created.Has(ref) {
			note(ref, since)
		}
	}
	for ref, oldest := range replayed.oldestAutoscalers {
		movedAt := lastMoveOf(oldest.Object.(*workload.Autoscaler))
		if oldest.Type != watch.Added && !movedAt.IsZero() && l.isInScope(oldest.Object) {
			note(ref, movedAt)
		}
	}
	return completeSince
}

// caveatsOfVersions returns the main reason why the old versions may lack a change, if there is one.
func (l *lookBack) caveatsOfVersions(p *Past, streams []stream, completeSince time.Time) []history.Caveat {
	caveat := history.Caveat{Advice: readAuditLog}
	otherKind := unsupportedKindIn(l.inv.Workloads())
	failed := slices.IndexFunc(streams, func(s stream) bool { return s.err != nil })
	// A workload that was deleted before the replay began has left nothing to walk back from.
	mayLackDeleted := !l.scope.HasOnlyNames() || len(l.scope.Missing) > 0
	switch {
	case otherKind != "":
		caveat.Problem = "Changes may be missing. Old versions of a " + otherKind + " are not read."
	case failed >= 0:
		s := streams[failed]
		caveat.Problem = fmt.Sprintf("Changes may be missing. Old versions of %s could not be read: %s.",
			s.Kind.Resource, inventory.DescribeFailure(s.err))
	case completeSince.After(p.Since):
		caveat.Problem = "The API server keeps no older versions."
		caveat.Reach = max(p.Until.Sub(completeSince), time.Second)
	case mayLackDeleted:
		return []history.Caveat{{Problem: "Deleted workloads may be missing."}}
	default:
		return nil
	}
	return []history.Caveat{caveat}
}

// firstReplayedWrites returns, for each kind that was replayed whole, the time of the first write in that replay.
func firstReplayedWrites(streams []stream, versions []datedVersion) map[*workload.Kind]time.Time {
	first := map[*workload.Kind]time.Time{}
	for _, v := range versions {
		kind := workload.KindOf(v.Metadata().Ref)
		// A version that came from a list has no type of watch event.
		isWrite := v.Type != ""
		if isWrite && first[kind].IsZero() && isInReplayOfKind(v.Metadata(), streams) {
			first[kind] = v.at
		}
	}
	return first
}

// isInReplayOfKind reports whether a version came from the replay of a whole kind, and not from a list or
// a query by name. A replay has the writes whose resourceVersion is above its From.
func isInReplayOfKind(version *workload.Meta, streams []stream) bool {
	return slices.ContainsFunc(streams, func(s stream) bool {
		isOfWholeKind := s.err == nil && s.FieldSelector == "" && s.Kind.Matches(version.Ref)
		return isOfWholeKind && version.ResourceVersionNumber() > s.From
	})
}

// seenFromCreation returns the workloads whose oldest known version is their first.
func seenFromCreation(versions []datedVersion, knownSince map[workload.Ref]time.Time) sets.Set[workload.Ref] {
	created := sets.New[workload.Ref]()
	for _, v := range versions {
		ref := v.Metadata().Ref
		since, isKnown := knownSince[ref]
		if isKnown && v.Type == watch.Added && v.at.Equal(since) {
			created.Insert(ref)
		}
	}
	return created
}

// unsupportedKindIn names a kind among the workloads whose old versions cannot be read, or returns "".
func unsupportedKindIn(refs []workload.Ref) string {
	for _, ref := range slices.Backward(refs) {
		if workload.KindOf(ref) == nil {
			return ref.Kind
		}
	}
	return ""
}

// caveatsOfRecords says which of the selected workloads' Events and Helm revisions could not be read.
func caveatsOfRecords(inv *inventory.Inventory) []history.Caveat {
	var caveats []history.Caveat
	if why, isUnread := inv.WhyUnread(workload.EventKind); isUnread {
		caveats = append(caveats, history.Caveat{Problem: "Events could not be read: " + why + "."})
	}
	if why, isUnread := inv.WhyUnread(workload.HelmRevisionKind); isUnread && lacksRelease(inv) {
		caveats = append(caveats, history.Caveat{Problem: "Helm's revisions are missing, because secrets could not be read: " + why + "."})
	}
	return caveats
}

// caveatsOfFiles says what a dump lacks.
func caveatsOfFiles(inv *inventory.Inventory) []history.Caveat {
	caveats := []history.Caveat{{Problem: "Changes may be missing. A dump shows only some of them.", Advice: readAuditLog}}
	if !inv.WasListed(workload.EventKind) {
		caveats = append(caveats, history.Caveat{Problem: "The files have no events.", Advice: "Add events to the dump."})
	}
	if lacksRelease(inv) {
		caveats = append(caveats, history.Caveat{Problem: "The files do not have Helm's revisions."})
	}
	return caveats
}

// lacksRelease reports whether a selected workload is in a Helm release of which no revision was read.
func lacksRelease(inv *inventory.Inventory) bool {
	return slices.ContainsFunc(inv.Workloads(), func(ref workload.Ref) bool {
		w := inv.Workload(ref)
		if w == nil {
			return false
		}
		name, _ := tools.HelmRelease(w)
		return name != "" && len(inv.HelmRevisions(w)) == 0
	})
}

// describePeriod says what time a file covers.
func describePeriod(file string, first, last time.Time) string {
	return fmt.Sprintf("The %s covers %s to %s.", file, first.UTC().Format(time.RFC3339), last.UTC().Format(time.RFC3339))
}
