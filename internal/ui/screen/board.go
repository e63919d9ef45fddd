package screen

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// The bounds of history. When all workloads together reach MaxPoints, those with
// the longest histories lose their oldest points first.
const (
	MaxPoints            = 50_000
	MaxPointsPerWorkload = 1_000
	maxRecent            = 200
)

// Frame is everything there is to show at one moment. Nothing in it ever changes.
type Frame struct {
	Time time.Time
	// Rows are ordered worst first.
	Rows []*Row
	// Connections has each cluster's latest Connection entry.
	Connections []*history.Entry
	// Recent are the latest changes, oldest first.
	Recent []*history.Entry
	// Gaps are the latest Gap entries. One without a context covers all.
	Gaps []*history.Entry
	// Replay is set for a recording.
	Replay *Position
}

// Row is one workload.
type Row struct {
	history.Key
	Report *inspect.Report
	// History is oldest first, and never empty.
	History []Point
	// Fall is a change before the watch that at least halved the count, while that lasts.
	Fall *history.Entry
}

// Point is a workload's size from a moment on.
type Point struct {
	Time time.Time
	// Wanted and Ready are negative if they are not known.
	Wanted, Ready int32
	// IsPast marks what was found afterwards, and may lack changes.
	IsPast bool
	// Change is what happened at that moment, if anything did.
	Change *history.Entry
}

// Severity is that of the worst finding, or empty.
func (r *Row) Severity() inspect.Severity {
	if len(r.Report.Findings) == 0 {
		return ""
	}
	return r.Report.Findings[0].Severity
}

// IsUnknown reports whether the workload could not be fully examined.
func (r *Row) IsUnknown() bool {
	return r.Report.Absent || r.Report.Drift == inspect.DriftUnknown
}

// rank is lower for worse. It leaves out readiness, or rows would never hold still.
func (r *Row) rank() int {
	switch {
	case r.Severity() == inspect.SeverityError:
		return 0
	case r.Severity() == inspect.SeverityWarning:
		return 1
	case r.IsUnknown():
		return 2
	case r.Fall != nil:
		return 3
	}
	return 4
}

// Board folds entries into frames. The zero value is ready for use.
type Board struct {
	slots map[history.Key]*slot
	// order is nil when it has to be worked out again.
	order        []*slot
	points       int
	connections  []*history.Entry
	recent, gaps []*history.Entry
	last         time.Time
}

// slot holds a row's latest version. Its Report is nil until its first State.
type slot struct {
	*Row
	rank int
	// isLive is set at its first State, after which the past has nothing to add.
	isLive bool
}

// Apply takes the next entry.
func (b *Board) Apply(e *history.Entry) {
	switch e.Type {
	case history.TypeRecording:
		b.restart(e)
	case history.TypeConnection:
		b.connect(e)
	case history.TypeState:
		b.setState(e)
	case history.TypeGone:
		b.drop(e.Key())
	case history.TypeGap:
		b.gaps = appendBounded(b.gaps, e, maxRecent)
	case history.TypePast:
		b.addPast(e)
	case history.TypeScaled, history.TypeIntent, history.TypeFinding, history.TypeCreated, history.TypeDeleted:
		b.addChange(e)
	default:
	}
	if e.IsChange() {
		b.recent = appendBounded(b.recent, e, maxRecent)
	}
	b.last = e.Time.Time
}

// Frame returns the board as it stands.
func (b *Board) Frame(now time.Time) *Frame {
	if b.order == nil {
		b.order = make([]*slot, 0, len(b.slots))
		for _, s := range b.slots {
			if s.Report != nil {
				b.order = append(b.order, s)
			}
		}
		slices.SortFunc(b.order, func(x, y *slot) int { return cmp.Or(x.rank-y.rank, x.Compare(y.Key)) })
	}
	rows := make([]*Row, len(b.order))
	for i, s := range b.order {
		rows[i] = s.Row
	}
	return &Frame{Time: now, Rows: rows, Connections: slices.Clone(b.connections), Recent: b.recent, Gaps: b.gaps}
}

// restart hides every row until the new watch reports it, and keeps its history.
func (b *Board) restart(e *history.Entry) {
	if !b.last.IsZero() {
		b.gaps = appendBounded(b.gaps, &history.Entry{Time: e.Time, Type: history.TypeGap, Since: history.Time{Time: b.last}}, maxRecent)
	}
	for key, s := range b.slots {
		if s.Report == nil {
			b.drop(key)
		} else {
			s.Row = &Row{Key: key, History: s.History, Fall: s.Fall}
		}
	}
	b.order, b.connections = nil, nil
}

func (b *Board) connect(e *history.Entry) {
	i, known := slices.BinarySearchFunc(b.connections, e, func(x, y *history.Entry) int { return cmp.Compare(x.Context, y.Context) })
	if known {
		b.connections[i] = e
	} else {
		b.connections = slices.Insert(b.connections, i, e)
	}
}

func (b *Board) drop(key history.Key) {
	if s := b.slots[key]; s != nil {
		b.points, b.order = b.points-len(s.History), nil
		delete(b.slots, key)
	}
}

func (b *Board) slotFor(key history.Key) *slot {
	if b.slots == nil {
		b.slots = map[history.Key]*slot{}
	}
	if b.slots[key] == nil {
		b.slots[key] = &slot{Row: &Row{Key: key}}
	}
	return b.slots[key]
}

func (b *Board) setState(e *history.Entry) {
	key, counts := e.Key(), e.Report.Replicas
	s := b.slotFor(key)
	row := &Row{Key: key, Report: e.Report, History: nameLastWrite(s.History, e), Fall: s.Fall}
	if row.Fall != nil && counts.Spec > *row.Fall.From/2 {
		row.Fall = nil
	}
	if s.Report == nil || s.rank != row.rank() {
		b.order = nil
	}
	s.Row, s.rank, s.isLive = row, row.rank(), true
	point := Point{Time: e.Time.Time, Wanted: counts.Spec, Ready: -1}
	if counts.Ready != nil {
		point.Ready = *counts.Ready
	}
	if e.Report.Absent {
		point.Wanted = -1
	}
	if n := len(row.History); n == 0 || row.History[n-1].IsPast || row.History[n-1].Wanted != point.Wanted || row.History[n-1].Ready != point.Ready {
		b.addPoint(s, point)
	}
}

// nameLastWrite fills in an anonymous write once there is evidence: an HPA
// reports what it did only after it has done it.
func nameLastWrite(points []Point, state *history.Entry) []Point {
	const soon = 2 * time.Second
	last := state.Report.LastWriter
	for i := len(points) - 1; last.Basis == inspect.BasisInferred && i >= 0 && state.Time.Sub(points[i].Time) < soon; i-- {
		if write := points[i].Change; write != nil && write.Type == history.TypeScaled {
			if write.Writer.Basis == inspect.BasisUnknown && write.Source == "" && *write.To == state.Report.Replicas.Spec {
				named := *write
				named.Writer = &history.Writer{Basis: last.Basis, Name: last.Name, Why: last.Why}
				points = slices.Clone(points)
				points[i].Change = &named
			}
			break
		}
	}
	return points
}

func (b *Board) addChange(e *history.Entry) {
	s := b.slots[e.Key()]
	if s != nil && len(s.History) > 0 {
		b.addPoint(s, s.History[len(s.History)-1].after(e))
	}
}

func (p Point) after(e *history.Entry) Point {
	if p.Time, p.Change = e.Time.Time, e; e.Type == history.TypeCounts {
		p.Change, p.Ready = nil, ptr.Deref(e.Ready, -1)
	}
	if e.Type != history.TypeIntent && e.Type != history.TypeFinding {
		p.Wanted = ptr.Deref(e.To, -1)
	}
	return p
}

func (b *Board) addPoint(s *slot, point Point) {
	b.setHistory(s, appendBounded(s.History, point, MaxPointsPerWorkload))
	// Each workload keeps its latest point, however many workloads there are.
	if b.points-len(b.slots) <= MaxPoints {
		return
	}
	for keep := MaxPointsPerWorkload; b.points-len(b.slots) > MaxPoints*7/8; {
		keep = max(keep*7/8, 1)
		for _, other := range b.slots {
			if over := len(other.History) - keep; over > 0 {
				b.setHistory(other, slices.Clone(other.History[over:]))
			}
		}
	}
}

func (b *Board) setHistory(s *slot, points []Point) {
	b.points += len(points) - len(s.History)
	s.Row = &Row{Key: s.Key, Report: s.Report, History: points, Fall: s.Fall}
}

// appendBounded never writes to an element that a frame may hold.
func appendBounded[T any](list []T, item T, limit int) []T {
	if len(list) >= limit {
		list = slices.Clone(list[limit/4:])
	}
	return append(list, item)
}
