package screen

import (
	"cmp"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
)

// The bounds of history. When all workloads together reach maxPoints, those with
// the longest histories lose their oldest points first.
const (
	maxPoints            = 50_000
	maxPointsPerWorkload = 1_000
	maxRecent            = 200
)

// Board folds entries into frames. The zero value is ready for use.
type Board struct {
	slots map[history.Key]*slot
	// order has the slots that are shown, worst first. It is nil when it has to be worked out again.
	order []*slot
	// points counts those of all slots.
	points int
	// connections is sorted by context.
	connections  []*history.Entry
	recent, gaps []*history.Entry
	// lastTime is that of the last entry.
	lastTime time.Time
}

// slot holds the latest version of a row. A frame may hold the row, so a change replaces it.
// The row's Report is nil, and the row hidden, until the workload's first State in the present watch.
type slot struct {
	*Row
	rank int
	// isLive is set at the first State, after which the past has nothing to add.
	isLive bool
	// lastScale is the latest Scaled entry, whose writer a State may yet show.
	lastScale *history.Entry
}

// Apply updates the board with the next entry.
func (b *Board) Apply(e *history.Entry) {
	switch e.Type {
	case history.TypeRecording:
		b.restart(e.Time.Time)
	case history.TypeConnection:
		b.setConnection(e)
	case history.TypeState:
		b.setState(e)
	case history.TypeGone:
		b.forget(e.Key())
	case history.TypeGap:
		b.gaps = appendBounded(b.gaps, e, maxRecent)
	case history.TypePast:
		b.addPast(e)
	case history.TypeScaled, history.TypeBounds, history.TypeIntent, history.TypeFinding, history.TypeCreated, history.TypeDeleted:
		b.addChange(e)
	default:
	}
	if e.IsChange() {
		b.recent = appendBounded(b.recent, e, maxRecent)
	}
	b.lastTime = e.Time.Time
}

// Frame returns the board as it stands.
func (b *Board) Frame(now time.Time) *Frame {
	if b.order == nil {
		b.order = b.shownWorstFirst()
	}
	rows := make([]*Row, len(b.order))
	for i, s := range b.order {
		rows[i] = s.Row
	}
	return &Frame{Time: now, Rows: rows, Connections: slices.Clone(b.connections), Recent: b.recent, Gaps: b.gaps}
}

func (b *Board) shownWorstFirst() []*slot {
	shown := make([]*slot, 0, len(b.slots))
	for _, s := range b.slots {
		if s.Report != nil {
			shown = append(shown, s)
		}
	}
	slices.SortFunc(shown, func(x, y *slot) int { return cmp.Or(x.rank-y.rank, x.Compare(y.Key)) })
	return shown
}

// restart begins a new watch. It hides every row until that watch reports it, and keeps the rows' histories.
func (b *Board) restart(at time.Time) {
	if !b.lastTime.IsZero() {
		b.gaps = appendBounded(b.gaps, history.NewGap("", b.lastTime, at, ""), maxRecent)
	}
	for key, s := range b.slots {
		if s.Report == nil {
			b.forget(key)
		} else {
			s.Row = &Row{Key: key, History: s.History}
		}
	}
	b.order = nil
	b.connections = nil
}

func (b *Board) setConnection(e *history.Entry) {
	byContext := func(x, y *history.Entry) int { return cmp.Compare(x.Context, y.Context) }
	i, isKnown := slices.BinarySearchFunc(b.connections, e, byContext)
	if isKnown {
		b.connections[i] = e
	} else {
		b.connections = slices.Insert(b.connections, i, e)
	}
}

func (b *Board) forget(key history.Key) {
	s := b.slots[key]
	if s == nil {
		return
	}
	b.points -= len(s.History)
	b.order = nil
	delete(b.slots, key)
}

// findOrAddSlot returns a workload's slot. For a new workload it first adds an empty one.
func (b *Board) findOrAddSlot(key history.Key) *slot {
	if b.slots == nil {
		b.slots = map[history.Key]*slot{}
	}
	if b.slots[key] == nil {
		b.slots[key] = &slot{Row: &Row{Key: key}}
	}
	return b.slots[key]
}

// setState gives a row its new report, and a new point if its size has changed.
func (b *Board) setState(state *history.Entry) {
	s := b.findOrAddSlot(state.Key())
	row := &Row{Key: s.Key, Report: state.Report, History: s.History, Overrides: overridesOf(state), Remainder: state.Remainder}
	wasHidden := s.Report == nil
	if wasHidden || s.rank != render.Rank(row.Report) {
		b.order = nil
	}
	s.Row = row
	s.rank = render.Rank(row.Report)
	s.isLive = true

	b.attributeLastScale(s, state)
	if point := pointOfState(state); !s.endsAtLiveSize(point) {
		b.addPoint(s, point)
	}
}

// endsAtLiveSize reports whether the slot's last point was seen live, and has the size of another point.
func (s *slot) endsAtLiveSize(point Point) bool {
	if len(s.History) == 0 {
		return false
	}
	last := s.History[len(s.History)-1]
	return !last.IsPast && last.Wanted == point.Wanted && last.Ready == point.Ready
}

// attributeLastScale puts in a slot's history the writer of its last scale, if a State has just shown that.
func (b *Board) attributeLastScale(s *slot, state *history.Entry) {
	if s.lastScale == nil {
		return
	}
	attributed := s.lastScale.AttributedBy(state)
	if attributed == nil {
		return
	}
	points := slices.Clone(s.History)
	for i := range points {
		if points[i].Change == s.lastScale {
			points[i].Change = attributed
		}
	}
	s.lastScale = attributed
	b.setHistory(s, points)
}

// addChange adds a point for a change of a workload that has a history.
func (b *Board) addChange(e *history.Entry) {
	s := b.slots[e.Key()]
	if s == nil || len(s.History) == 0 {
		return
	}
	if e.Type == history.TypeScaled {
		s.lastScale = e
	}
	b.addPoint(s, s.History[len(s.History)-1].after(e))
}

func (b *Board) addPoint(s *slot, point Point) {
	b.setHistory(s, appendBounded(s.History, point, maxPointsPerWorkload))
	if b.olderPoints() > maxPoints {
		b.cutLongestHistories()
	}
}

// olderPoints counts the points that may be dropped. Each workload keeps its latest, however many workloads there are.
func (b *Board) olderPoints() int { return b.points - len(b.slots) }

// cutLongestHistories lowers a limit on every history, an eighth at a time, until an eighth of maxPoints is free.
func (b *Board) cutLongestHistories() {
	limit := maxPointsPerWorkload
	for b.olderPoints() > maxPoints*7/8 {
		limit = max(limit*7/8, 1)
		for _, s := range b.slots {
			if excess := len(s.History) - limit; excess > 0 {
				b.setHistory(s, slices.Clone(s.History[excess:]))
			}
		}
	}
}

func (b *Board) setHistory(s *slot, points []Point) {
	b.points += len(points) - len(s.History)
	row := *s.Row
	row.History = points
	s.Row = &row
}

// appendBounded appends an item, and first drops the oldest quarter of a list that is full.
// It never overwrites an element, since a frame may hold the list.
func appendBounded[T any](list []T, item T, limit int) []T {
	if len(list) >= limit {
		list = slices.Clone(list[limit/4:])
	}
	return append(list, item)
}
