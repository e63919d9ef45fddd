package past

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// coverageOfVersions says since when the old versions have every change of the workloads in scope.
// knownSince has the time of each workload's oldest version.
func (l *lookBack) coverageOfVersions(
	p *Past, streams []stream, versions []datedVersion, knownSince map[workload.Ref]time.Time,
) history.Coverage {
	replayBegan := firstReplayedWrites(streams, versions)
	created := seenFromCreation(versions, knownSince)
	coverage := history.Coverage{Source: history.SourceVersions, Since: p.Since}
	for ref, since := range knownSince {
		if !created.Has(ref) {
			// The replay of a kind is whole from its first write on, whichever object that was of.
			completeSince := earlier(since, replayBegan[workload.KindOf(ref)])
			coverage.Since = later(coverage.Since, completeSince)
		}
	}

	otherKind := unsupportedKindIn(l.inv.Workloads())
	failed := slices.IndexFunc(streams, func(s stream) bool { return s.err != nil })
	// A workload that was deleted before the replay began has left nothing to walk back from.
	mayLackDeleted := !l.scope.HasOnlyNames() || len(l.scope.Missing) > 0 || len(created) > 0
	switch {
	case otherKind != "":
		coverage.Since = p.Until
		coverage.Limit = "those of a " + otherKind + " are not read"
	case failed >= 0:
		s := streams[failed]
		coverage.Limit = "those of " + s.Kind.Resource + " could not be replayed: " + inventory.DescribeFailure(s.err)
	case coverage.Since.After(p.Since):
		coverage.Limit = "earlier changes may be missing"
	case mayLackDeleted:
		coverage.Limit = "workloads that have been deleted may be missing"
	}
	return coverage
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

// coverageOfRecords says how far back the Events of the selected workloads go, and Helm's revisions if there is a release.
func coverageOfRecords(inv *inventory.Inventory) []history.Coverage {
	events := history.Coverage{
		Source: history.SourceEvents,
		Limit:  "they leave out repeats, bursts, resizes during a rollout, and for most kinds all that no HPA did",
	}
	helm := history.Coverage{
		Source: history.SourceHelm,
		Limit:  "a revision shows what its manifest asked, and not what the count was",
	}
	var hasRelease, lacksRecords bool
	for _, ref := range inv.Workloads() {
		w := inv.Workload(ref)
		if w == nil {
			continue
		}
		events.Since = earlier(events.Since, firstScalingEvent(inv, w))
		release := writer.ReleaseOf(inv, w)
		if len(release) > 0 {
			helm.Since = earlier(helm.Since, release[0].Time)
		}
		if name, _ := tools.HelmRelease(w); name != "" {
			hasRelease = true
			lacksRecords = lacksRecords || len(release) == 0
		}
	}
	coverage := []history.Coverage{withLimitOfKind(events, inv, workload.EventKind)}
	// Releases that are kept in ConfigMaps need no Secrets.
	if lacksRecords {
		helm = withLimitOfKind(helm, inv, workload.HelmRevisionKind)
	}
	if hasRelease {
		coverage = append(coverage, helm)
	}
	return coverage
}

// firstScalingEvent returns the time of the oldest Event that gives a size, of a workload or its autoscalers; zero if there is none.
func firstScalingEvent(inv *inventory.Inventory, w *workload.Workload) time.Time {
	events := inv.Events(&w.Meta)
	for _, autoscaler := range inv.Autoscalers(w.Ref) {
		events = append(events, inv.Events(&autoscaler.Meta)...)
	}
	all := occurrencesOf(events)
	if len(all) == 0 {
		return time.Time{}
	}
	return all[0].at
}

// withLimitOfKind returns a source's coverage. If the source's kind could not be read, or gave
// nothing, the limit says so in place of the usual one.
func withLimitOfKind(coverage history.Coverage, inv *inventory.Inventory, kind *workload.Kind) history.Coverage {
	why, isUnread := inv.WhyUnread(kind)
	gaveNothing := coverage.Since.IsZero()
	switch {
	case isUnread:
		coverage.Limit = kind.Resource + " could not be read: " + why
	case gaveNothing && !inv.Origin().Live && !inv.WasListed(kind):
		coverage.Limit = "the files have no " + kind.Resource
	case gaveNothing:
		coverage.Limit = "none gives a size"
	}
	return coverage
}
