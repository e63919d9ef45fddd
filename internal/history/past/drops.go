package past

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history/scope"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
)

const (
	// versionsTimeout bounds the time for old versions, where they are not what was asked for.
	versionsTimeout = 3 * time.Second
	// maxWalks bounds the workloads, of many, whose version from before a fall is listed.
	maxWalks = 32
)

// FallsGap is the resource under which a report says that a drop may be missing.
const FallsGap = "recent changes"

// Falls is what the last hour shows of some workloads' counts, as far as it bears on drops.
type Falls struct {
	// Series has an entry for each workload whose count fell, and has not come back.
	Series map[workload.Ref]drop.Series
	// Partial says what could not be read, so that a drop may be missing. It is empty if all was read.
	Partial string

	// records has those workloads with their Events and Helm's revisions.
	records *inventory.Inventory
	until   time.Time
}

// Drops returns the drop of each workload that is in one.
func (f *Falls) Drops() map[workload.Ref]drop.Drop {
	drops := map[workload.Ref]drop.Drop{}
	for ref, series := range f.Series {
		if found, isDropped := drop.Find(f.records, f.records.Workload(ref), series, f.until); isDropped {
			drops[ref] = found
		}
	}
	return drops
}

// AddGapTo records in an inventory that a drop may be missing, if something could not be read.
func (f *Falls) AddGapTo(inv *inventory.Inventory) {
	if f.Partial != "" {
		inv.AddUnread(FallsGap, f.Partial+", so a drop may not show")
	}
}

// ReadFalls reads the falls of a snapshot's workloads, whatever its depth, and leaves the snapshot as it is.
// It asks only about workloads that were written in the last hour. A nil client means that the snapshot came from files.
func ReadFalls(ctx context.Context, client *cluster.Client, snap *inventory.Inventory) *Falls {
	written := slices.DeleteFunc(snap.Workloads(), func(ref workload.Ref) bool { return !drop.MayHaveFallen(snap, snap.Workload(ref)) })
	if len(written) == 0 {
		return &Falls{}
	}
	records := recordsOf(snap, written)
	if client == nil {
		return OfFiles(records, drop.Window).Falls()
	}
	selected := scope.OfSelection(records)
	if len(selected.Namespaces) > fewWorkloads {
		selected.Namespaces = []string{metav1.NamespaceAll}
	}
	l := &lookBack{client: client, inv: records.Subset(written...), scope: &selected, window: drop.Window}
	request := details.Request{Topics: details.Resizes, Workloads: written, Namespaces: selected.Namespaces}
	var streams []stream
	var err error
	parallel.Do(
		func() { streams = l.readRecentVersions(ctx) },
		func() { err = details.Read(ctx, client, records, request) },
	)
	if err != nil {
		records.MarkFailed(workload.EventKind, err)
	}
	return l.concludeWithReleases(ctx, records, streams).Falls()
}

// recordsOf returns a copy of what a snapshot has on some workloads, and on who may have scaled them.
func recordsOf(snap *inventory.Inventory, refs []workload.Ref) *inventory.Inventory {
	records := snap.Subset(refs...)
	for _, ref := range refs {
		if primary := snap.Workload(tools.FlaggerPrimaryOf(ref)); primary != nil {
			records.Put(primary)
		}
		events := eventsOfServiceScale(snap, ref)
		for _, autoscaler := range snap.Autoscalers(ref) {
			events = append(events, snap.Events(&autoscaler.Meta)...)
		}
		for _, event := range events {
			records.Put(event)
		}
	}
	return records
}

// readRecentVersions returns the old versions that a few round trips give. Of many workloads it reads only their own.
func (l *lookBack) readRecentVersions(ctx context.Context) []stream {
	ctx, cancel := context.WithTimeout(ctx, versionsTimeout)
	defer cancel()
	if len(l.inv.Workloads()) <= fewWorkloads {
		return l.readVersions(ctx)
	}
	kinds := sets.New[*workload.Kind]()
	for _, ref := range l.inv.Workloads() {
		kinds.Insert(workload.KindOf(ref))
	}
	queries := slices.DeleteFunc(l.queries(), func(query cluster.Query) bool { return !kinds.Has(query.Kind) })
	streams := parallel.Map(maxParallel, queries, func(query cluster.Query) stream { return l.replay(ctx, query) })
	l.walkBackFromFalls(ctx, streams)
	return streams
}

// walkBackFromFalls adds the version before, where a workload's oldest version seems to have lowered its count.
func (l *lookBack) walkBackFromFalls(ctx context.Context, streams []stream) {
	walks := slices.DeleteFunc(l.planWalks(streams), func(w *walk) bool {
		oldest, _ := w.from().(*workload.Workload)
		return oldest == nil || oldest.Observed || oldest.Current <= oldest.Replicas
	})
	l.takeWalks(ctx, walks[:min(len(walks), maxWalks)])
}

// concludeWithReleases is conclude, after it has added to records the Helm revisions of the workloads that Helm may
// have lowered, or whose bounds it moved. Those records are large, and only they tell a chart's own change from a reset.
func (l *lookBack) concludeWithReleases(ctx context.Context, records *inventory.Inventory, streams []stream) *Past {
	p := l.conclude(records, streams)
	request := details.Request{Topics: details.Revisions, Namespaces: l.scope.Namespaces}
	for ref, series := range p.Falls().Series {
		if mayBeLoweredByHelm(records.Workload(ref), series) {
			request.Workloads = append(request.Workloads, ref)
		}
	}
	for _, e := range p.Entries {
		if isMoveByHelm(e) && !slices.Contains(request.Workloads, e.Key().Ref) {
			request.Workloads = append(request.Workloads, e.Key().Ref)
		}
	}
	// A copy keeps a refusal out of records: most users may not read Secrets, and a drop says if it needed them.
	releases := records.Subset(request.Workloads...)
	if len(request.Workloads) == 0 || details.Read(ctx, l.client, releases, request) != nil {
		return p
	}
	for revision := range inventory.Each[*workload.HelmRevision](releases) {
		records.Put(revision)
	}
	return l.conclude(records, streams)
}

// mayBeLoweredByHelm reports whether Helm wrote a workload during a series, in which a fall is Helm's or nobody's.
func mayBeLoweredByHelm(w *workload.Workload, series drop.Series) bool {
	release, _ := tools.HelmRelease(w)
	written := tools.LastHelmWrite(w)
	wroteEarlier := !written.IsZero() && series[0].Time.Sub(written) > lag
	if release == "" || wroteEarlier {
		return false
	}
	return slices.ContainsFunc(series, func(change drop.Change) bool {
		mayBeHelm := change.By.Basis != writer.Recorded || change.By.IsHelm()
		return mayBeHelm && change.To < change.From
	})
}

func firstError(streams []stream) error {
	for _, s := range streams {
		if s.err != nil {
			return s.err
		}
	}
	return nil
}
