package past

import (
	"slices"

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
	falls := &Falls{Series: map[workload.Ref]drop.Series{}, Partial: p.whyFallsArePartial(), records: p.records, until: p.Until}
	for _, ref := range p.records.Workloads() {
		w := p.records.Workload(ref)
		if !mayHaveFallen(p.records, w) {
			continue
		}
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

// seriesOf returns a workload's series from its known writes, oldest first. It fills in what Events leave open.
func seriesOf(inv *inventory.Inventory, w *workload.Workload, writes []*history.Entry) (series drop.Series) {
	if unreported := unreportedFall(inv, w, writes); unreported != nil {
		writes = append(writes, unreported)
	}
	var previous *history.Entry
	for i, known := range writes {
		e := *known
		if e.From == nil && previous != nil {
			e.From = previous.To
		}
		isLatest := i == len(writes)-1
		if e.Source == history.SourceEvents && !isLatest {
			e.Writer = new(writer.OfEarlierChange(w, e.Change()))
		}
		if e.Replaced == nil && previous != nil {
			e.Replaced = writerReplacedBy(&e, previous)
		}
		series = history.AddToSeries(series, &e)
		previous = &e
	}
	return series
}

// writerReplacedBy returns the writer of the count that a change replaced, going by the change before, or nil. An
// unknown writer counts as another if the change took back just what that one did, as a deploy that resets a scale does.
func writerReplacedBy(e, previous *history.Entry) *writer.Writer {
	follows := e.From != nil && previous.To != nil && *e.From == *previous.To
	if !follows {
		return nil
	}
	takesItBack := e.To != nil && previous.From != nil && *e.To == *previous.From
	if previous.Writer.Basis == writer.Unknown && !takesItBack {
		return nil
	}
	return previous.Writer
}

// unreportedFall returns a fall to the present count that no known write accounts for, or nil. Most kinds
// report no resize, and a Deployment's may pass for a step of the rollout that came with it.
func unreportedFall(inv *inventory.Inventory, w *workload.Workload, writes []*history.Entry) *history.Entry {
	events := inv.Events(&w.Meta)
	var last *history.Entry
	if len(writes) > 0 {
		last = writes[len(writes)-1]
		events = slices.DeleteFunc(events, func(event *workload.Event) bool { return event.Time.Before(last.Time.Time) })
	}
	isAccountedFor := last != nil && (last.To == nil || *last.To <= w.Replicas)
	if isAccountedFor {
		return nil
	}
	from, at := drop.HigherCountIn(w, events)
	if last != nil && *last.To >= from {
		from = *last.To
		at = earlier(at, later(w.Updated, last.Time.Time))
	}
	if from <= w.Replicas {
		return nil
	}
	e := history.NewEntry(history.TypeScaled, inv.Subject(w.Ref), at)
	e.Source = history.SourceEvents
	e.From = &from
	e.To = new(w.Replicas)
	e.Writer = new(writer.OfScalingEvent())

	only := []*history.Entry{e}
	attributeToServiceScale(inv, w, only)
	(&merger{inv: inv, workload: w}).attributeLatest(only)
	mergeRevisions(inv, w, only)
	return e
}
