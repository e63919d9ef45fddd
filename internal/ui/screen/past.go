package screen

import (
	"slices"
	"sort"

	"github.com/servicescale/kubectl-servicescale/internal/history"
)

// addPast takes an entry from before the watch.
func (b *Board) addPast(wrapper *history.Entry) {
	e := wrapper.Unwrapped()
	// The chart marks all time before the watch as incomplete, so a Gap adds nothing.
	if !e.IsWrite() && e.Type != history.TypeCounts {
		return
	}
	s := b.findOrAddSlot(e.Key())
	if s.isLive {
		return
	}
	// The server's clock dated the entry, and may be ahead of ours.
	if e.Time.After(wrapper.Time.Time) {
		e.Time = wrapper.Time
	}
	b.addPastPoints(s, e)
	if e.IsWrite() {
		b.insertRecent(e)
	}
}

// addPastPoints adds the point of an entry, after one for the count before it if the history does not end at that count.
func (b *Board) addPastPoints(s *slot, e *history.Entry) {
	before := Point{Wanted: countNotKnown, Ready: countNotKnown, IsPast: true}
	if len(s.History) > 0 {
		before = s.History[len(s.History)-1]
	}
	if e.From != nil && *e.From != before.Wanted {
		before = Point{Time: e.Time.Time, Wanted: *e.From, Ready: countNotKnown, IsPast: true}
		b.addPoint(s, before)
	}
	b.addPoint(s, before.after(e))
}

// insertRecent puts a change among the recent ones by its time, since each cluster's past arrives by itself.
func (b *Board) insertRecent(e *history.Entry) {
	i := sort.Search(len(b.recent), func(i int) bool { return b.recent[i].Time.After(e.Time.Time) })
	// A frame may hold the old list, so this makes a new one.
	recent := slices.Concat(b.recent[:i], []*history.Entry{e}, b.recent[i:])
	excess := max(len(recent)-maxRecent, 0)
	b.recent = recent[excess:]
}
