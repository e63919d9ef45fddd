package past

import (
	"context"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/scope"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

// lookBack reads the past of one cluster.
type lookBack struct {
	client *cluster.Client
	// inv is the cluster as it is now, with the workloads in scope selected.
	inv    *inventory.Inventory
	scope  *scope.Scope
	window time.Duration
	// maxLists is how many old versions may be listed one by one. With 0, a version is listed only
	// if it precedes a write that no controller has observed yet, or a recent move of bounds.
	maxLists int
	// waitForDeletes spends a second on finding what was deleted after the last write that inv has.
	waitForDeletes bool
	// findsFalls lists the version before a fall even where a whole cluster is read.
	findsFalls bool
}

// since returns the start of the window.
func (l *lookBack) since() time.Time { return l.inv.Now().Add(-l.window) }

// readAll reads the old versions, Events and Helm's records at the same time, and merges them.
// With an error, the past has what was read until then.
func (l *lookBack) readAll(ctx context.Context) (*Past, error) {
	records := l.inv.Subset(l.inv.Workloads()...)
	request := details.Request{
		Topics:     details.Changes,
		Workloads:  records.Workloads(),
		Namespaces: l.scope.Namespaces,
		Since:      l.since(),
	}
	var streams []stream
	var err error
	parallel.Do(
		func() { streams = l.readVersions(ctx) },
		func() { err = details.Read(ctx, l.client, records, request) },
	)
	if err != nil {
		records.MarkFailed(workload.EventKind, err)
	}
	return l.conclude(records, streams), err
}

// conclude makes a past of what was read, with no further request. records has the
// selected workloads, with their Events and Helm's revisions.
func (l *lookBack) conclude(records *inventory.Inventory, streams []stream) *Past {
	var versions []mirror.Version
	for _, s := range streams {
		versions = append(versions, s.Versions...)
	}
	until := l.client.Now()
	for _, version := range versions {
		until = later(until, version.Metadata().Updated)
	}
	dated := dateVersions(versions, until)
	replayed := replayVersions(l.inv, l.scope, dated)
	p := &Past{
		Entries: merge(records, replayed),
		Until:   until,
		Fights:  replayed.finder.Fights(),
		records: records,
	}
	p.versionsErr = firstError(streams)
	p.trimTo(l.window)
	completeSince := l.versionsCompleteSince(p, streams, dated, replayed)
	p.Caveats = slices.Concat(l.caveatsOfVersions(p, streams, completeSince), caveatsOfRecords(records))
	if completeSince.After(p.Since) {
		p.addGapBeforeVersions(l.inv.Origin().Context, completeSince)
	}
	return p
}

// addGapBeforeVersions marks the time from the start of the window until the old versions begin.
func (p *Past) addGapBeforeVersions(context string, versionsBegin time.Time) {
	const why = "the API server keeps no older versions"
	gap := history.NewGap(context, p.Since, versionsBegin, why)
	gap.Source = history.SourceVersions
	p.Entries = slices.Insert(p.Entries, 0, gap)
	history.SortByTime(p.Entries)
}
