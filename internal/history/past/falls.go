package past

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Falls returns the falls of the selected workloads, with no further request.
func (p *Past) Falls() *Falls {
	writesOf := map[workload.Ref][]*history.Entry{}
	for _, e := range p.Entries {
		if e.IsWriteOfCount() && !e.Possible {
			ref := e.Key().Ref
			writesOf[ref] = append(writesOf[ref], e)
		}
	}
	falls := &Falls{Series: map[workload.Ref]drop.Series{}, records: p.records, until: p.Until}
	partial := p.whyFallsArePartial()
	for _, ref := range p.records.Workloads() {
		w := p.records.Workload(ref)
		if !drop.MayHaveFallen(p.records, w) {
			continue
		}
		falls.Partial = partial
		if series := seriesOf(p.records, w, writesOf[ref]); len(series) > 0 {
			falls.Series[ref] = series
		}
	}
	return falls
}

// whyFallsArePartial names the source of changes that could not be read, or returns "".
func (p *Past) whyFallsArePartial() string {
	why, lacksEvents := p.records.WhyUnread(workload.EventKind)
	switch {
	case lacksEvents:
		return "events could not be read: " + why
	case p.versionsErr != nil:
		return "old versions could not be watched: " + inventory.DescribeFailure(p.versionsErr)
	case !p.records.Origin().Live && !p.records.WasListed(workload.EventKind):
		return "the files have no events"
	}
	return ""
}

// seriesOf returns a workload's series from its known writes, oldest first.
func seriesOf(inv *inventory.Inventory, w *workload.Workload, writes []*history.Entry) (series drop.Series) {
	for _, e := range completeWrites(inv, w, writes) {
		series = history.AddToSeries(series, e)
	}
	return series.WithRelease(inv, w)
}

// completeWrites returns copies of a workload's known writes, in which it has filled in what Events leave open.
func completeWrites(inv *inventory.Inventory, w *workload.Workload, writes []*history.Entry) (completed []*history.Entry) {
	if unreported := unreportedFall(inv, w, writes); unreported != nil {
		writes = append(writes, unreported)
	}
	var previous *history.Entry
	for i, known := range writes {
		e := *known
		if e.From == nil && e.Type == history.TypeScaled {
			fillCountBefore(inv, w, &e, previous)
		}
		isLatest := i == len(writes)-1
		if e.Source == history.SourceEvents && !isLatest {
			e.Writer = new(writer.OfEarlierChange(w, e.Change()))
		}
		if e.Replaced == nil && previous != nil {
			e.Replaced = writerReplacedBy(&e, previous, writer.HasIntentInForce(inv, w))
		}
		completed = append(completed, &e)
		previous = &e
	}
	return completed
}

// fillCountBefore gives a scale the count before it, if the previous write or the workload's Events show one.
func fillCountBefore(inv *inventory.Inventory, w *workload.Workload, scale, previous *history.Entry) {
	if previous != nil && previous.Type == history.TypeScaled {
		scale.From = previous.To
		return
	}
	if count, _ := higherCountSince(inv, w, scale.Time.Add(-skew)); count > 0 {
		scale.From = &count
		scale.Possible = true
	}
}

// writerReplacedBy returns the writer of the count that a change replaced, going by the change before, or nil. An
// unknown writer counts as another if the change took back just what that one did, as a deploy that resets a scale does.
// The same goes for an intent that has ended, since its end leaves the manifest's own count.
func writerReplacedBy(e, previous *history.Entry, hasIntentInForce bool) *writer.Writer {
	follows := e.From != nil && previous.To != nil && *e.From == *previous.To
	if !follows {
		return nil
	}
	takesItBack := e.To != nil && previous.From != nil && *e.To == *previous.From
	mayBeEndOfIntent := previous.Writer.IsServiceScale() && !hasIntentInForce
	mayBeOwnCount := previous.Writer.Basis == writer.Unknown || mayBeEndOfIntent
	if mayBeOwnCount && !takesItBack {
		return nil
	}
	return previous.Writer
}

// unreportedFall returns a fall to the present count that no known write accounts for, or nil. Most kinds
// report no resize, and a Deployment's may pass for a step of the rollout that came with it.
func unreportedFall(inv *inventory.Inventory, w *workload.Workload, writes []*history.Entry) *history.Entry {
	var last *history.Entry
	var since time.Time
	if len(writes) > 0 {
		last = writes[len(writes)-1]
		since = last.Time.Time
	}
	if last != nil && accountsForCount(last, w) {
		return nil
	}
	from, at := higherCountSince(inv, w, since)
	if last != nil && *last.To >= from {
		from = *last.To
		at = earlier(at, later(w.Updated, last.Time.Time))
	}
	if from <= w.Replicas {
		return nil
	}
	e := history.NewEntry(history.TypeScaled, inv.Subject(w.Ref), at)
	e.Source = history.SourceEvents
	e.Possible = true
	e.From = &from
	e.To = new(w.Replicas)
	e.Writer = new(writer.OfScalingEvent())

	only := []*history.Entry{e}
	attributeToServiceScale(inv, w, only)
	(&merger{inv: inv, workload: w}).attributeLatest(only)
	return e
}

// accountsForCount reports whether a workload's last known write leaves no room for a later fall. Old versions miss
// none. After a fall that another source shows, the Events of a higher count may be those of that fall.
func accountsForCount(last *history.Entry, w *workload.Workload) bool {
	if last.Source == history.SourceVersions || last.To == nil {
		return true
	}
	mayBeFall := last.Type == history.TypeScaled && (last.From == nil || *last.From > *last.To)
	return mayBeFall && *last.To <= w.Replicas
}

// higherCountSince is drop.HigherCountIn for the Events of a workload from a time on.
func higherCountSince(inv *inventory.Inventory, w *workload.Workload, since time.Time) (count int32, at time.Time) {
	events := slices.DeleteFunc(inv.Events(&w.Meta), func(event *workload.Event) bool { return event.Time.Before(since) })
	return drop.HigherCountIn(w, events)
}
