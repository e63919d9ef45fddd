package screen

import (
	"slices"
	"sort"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// addPast takes an entry from before the watch. The chart marks all such time, so a Gap adds nothing.
func (b *Board) addPast(wrapped *history.Entry) {
	e := wrapped.Unwrapped()
	if e.Type == "" || e.Type == history.TypeGap || e.Type == history.TypeFinding || b.slotFor(e.Key()).isLive {
		return
	}
	// The server's clock dated it, and may be ahead of ours.
	if e.Time.After(wrapped.Time.Time) {
		e.Time = wrapped.Time
	}
	s, point := b.slotFor(e.Key()), Point{Wanted: -1, Ready: -1, IsPast: true}
	if n := len(s.History); n > 0 {
		point = s.History[n-1]
	}
	if e.From != nil && *e.From != point.Wanted {
		point = Point{Time: e.Time.Time, Wanted: *e.From, Ready: -1, IsPast: true}
		b.addPoint(s, point)
	}
	if b.addPoint(s, point.after(e)); isFall(e) {
		s.Fall = e
	} else if s.Fall != nil && (e.Type == history.TypeDeleted || e.To != nil && *e.To > *s.Fall.From/2) {
		s.Fall = nil
	}
	if e.IsWrite() {
		// Each cluster's past comes by itself.
		i := sort.Search(len(b.recent), func(i int) bool { return b.recent[i].Time.After(e.Time.Time) })
		b.recent = slices.Concat(b.recent[:i], []*history.Entry{e}, b.recent[i:])
		b.recent = b.recent[max(len(b.recent)-maxRecent, 0):]
	}
}

// isFall leaves out an HPA, whose job that is.
func isFall(e *history.Entry) bool {
	return e.Type == history.TypeScaled && e.From != nil && e.To != nil && *e.To <= *e.From/2 && e.Writer.Manager != workload.HPAManager
}
