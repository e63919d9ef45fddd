package past

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// dropFinder finds each drop of one workload, and how long its count then stayed below the size before.
type dropFinder struct {
	inv      *inventory.Inventory
	workload *workload.Workload
	// series has the changes since the last drop was found or ended.
	series drop.Series
	spans  []history.DropSpan
	// inSpan are the entries with a count during the ongoing drop. The last may turn out to begin another.
	inSpan []*history.Entry
}

// dropsOf returns a workload's drops that had not ended when the window began. entries are all
// of the workload's, oldest first, those from before the window included.
func (p *Past) dropsOf(key history.Key, entries []*history.Entry) []history.DropSpan {
	f := &dropFinder{inv: p.records}
	if p.records != nil {
		f.workload = p.records.Workload(key.Ref)
	}
	isOnRecord := f.workload != nil
	if isOnRecord {
		entries = withCompletedWrites(f.inv, f.workload, entries)
	} else {
		f.inv, f.workload = standIn(key.Ref, p.parties[key], p.Until)
		entries = slices.DeleteFunc(slices.Clone(entries), func(e *history.Entry) bool { return e.Possible })
	}
	for _, e := range entries {
		f.add(e)
	}
	if span := f.ongoing(); span != nil {
		f.takeCountsInto(span)
		if isOnRecord && f.workload.Replicas >= span.From {
			// No source has the change that ended it, so this is the latest that it can have ended.
			f.end(span, f.workload.Updated)
		}
	}
	return slices.DeleteFunc(f.spans, func(span history.DropSpan) bool { return !span.Until.IsZero() && span.Until.Before(p.Since) })
}

// withCompletedWrites returns a workload's certain entries in their order, with what completeWrites adds to them.
func withCompletedWrites(inv *inventory.Inventory, w *workload.Workload, entries []*history.Entry) []*history.Entry {
	certain := slices.DeleteFunc(slices.Clone(entries), func(e *history.Entry) bool { return e.Possible })
	writes := slices.DeleteFunc(slices.Clone(certain), func(e *history.Entry) bool { return !e.IsWriteOfCount() })
	completed := completeWrites(inv, w, writes)
	for i, e := range certain {
		if e.IsWriteOfCount() {
			certain[i], completed = completed[0], completed[1:]
		}
	}
	return append(certain, completed...)
}

// standIn returns a workload that only a log has, with whatever sizes it. parties are those of its reports, if there are any.
func standIn(ref workload.Ref, parties []inspect.Party, until time.Time) (*inventory.Inventory, *workload.Workload) {
	inv := inventory.New(inventory.Origin{}, until)
	w := &workload.Workload{Meta: workload.Meta{Ref: ref}}
	for _, party := range parties {
		switch party.Role {
		case inspect.RoleOwner, inspect.RoleDownscaler:
			w.Controller = &workload.Owner{}
		case inspect.RoleAutoscaler:
			// Its bounds are not known, and only KEDA scales to 0.
			autoscaler := &workload.Autoscaler{Target: ref, Min: 1, Max: math.MaxInt32, LastScale: until}
			autoscaler.Ref = workload.HPAKind.Ref(ref.Namespace, party.Name)
			if strings.HasPrefix(party.Name, "KEDA") {
				autoscaler.Min = 0
			}
			inv.Put(autoscaler)
		default:
		}
	}
	return inv, w
}

// withParties adds a report's parties to those of earlier reports. A downscaler is one only while it holds the workload.
func withParties(known []inspect.Party, report *inspect.Report) []inspect.Party {
	for _, party := range report.Parties {
		isSame := func(other inspect.Party) bool { return other.Role == party.Role && other.Name == party.Name }
		if !slices.ContainsFunc(known, isSame) {
			known = append(known, party)
		}
	}
	return known
}

// ongoing returns the drop that has not ended, or nil.
func (f *dropFinder) ongoing() *history.DropSpan {
	if len(f.spans) == 0 || !f.spans[len(f.spans)-1].Until.IsZero() {
		return nil
	}
	return &f.spans[len(f.spans)-1]
}

// add takes the workload's next entry.
func (f *dropFinder) add(e *history.Entry) {
	span := f.ongoing()
	if span != nil && f.ends(span, e) {
		// A change without an exact time may have been made as early as Since.
		f.end(span, cmp.Or(e.Since.Time, e.Time.Time))
		return
	}
	if span != nil && e.To != nil {
		f.inSpan = append(f.inSpan, e)
	}
	f.series = history.AddToSeries(f.series, e)
	if e.Type != history.TypeScaled || e.To == nil {
		return
	}
	if found, isDropped := drop.Find(f.inv, f.workloadAt(*e.To), f.series, e.Time.Time); isDropped {
		f.series = nil
		f.begin(found)
	}
}

// begin starts the span of a drop, and ends the ongoing one. Within that one's first hour it is only a further step, as in the finding.
func (f *dropFinder) begin(found drop.Drop) {
	began := found.Until.Add(-drop.Window)
	if span := f.ongoing(); span != nil {
		if found.Time.Sub(span.Time.Time) < drop.Window {
			return
		}
		f.inSpan = slices.DeleteFunc(f.inSpan, func(e *history.Entry) bool { return !e.Time.Before(began) })
		f.end(span, began)
	}
	f.spans = append(f.spans, history.DropSpan{Time: history.Time{Time: began}, From: found.From, To: found.To, Writer: found.By})
}

func (f *dropFinder) end(span *history.DropSpan, at time.Time) {
	f.takeCountsInto(span)
	span.Until.Time = later(at, span.Time.Time)
	f.series = nil
}

// takeCountsInto lowers a span's To to the lowest count during it.
func (f *dropFinder) takeCountsInto(span *history.DropSpan) {
	for _, e := range f.inSpan {
		span.To = min(span.To, *e.To)
	}
	f.inSpan = nil
}

// ends reports whether an entry ends a drop: the count is back at the size before or the workload is gone,
// an intent has taken over, or an autoscaler or a tool has chosen a count that would be no drop.
func (f *dropFinder) ends(span *history.DropSpan, e *history.Entry) bool {
	switch {
	case e.Type == history.TypeDeleted, e.Type == history.TypeGone:
		return true
	case e.To == nil:
		return false
	case *e.To >= span.From:
		return true
	case e.Type != history.TypeScaled:
		return false
	}
	role := writer.RoleOf(f.inv, f.workloadAt(*e.To), e.Change())
	isChosen := role == writer.RoleAutoscaler || role == writer.RoleTool
	return role == writer.RoleIntent || isChosen && !drop.IsHalved(span.From, *e.To)
}

// workloadAt returns the workload as it was when it had a count.
func (f *dropFinder) workloadAt(count int32) *workload.Workload {
	then := *f.workload
	then.Replicas = count
	then.Deleting = false
	return &then
}
