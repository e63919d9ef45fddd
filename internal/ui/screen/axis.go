package screen

import (
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// axis maps time to the columns that the chart and the lanes share.
type axis struct {
	start      time.Time
	span, step time.Duration
	// unseen marks the columns in which changes may have been missed.
	unseen []bool
}

func spans() []time.Duration {
	const s, m, h = time.Second, time.Minute, time.Hour
	return []time.Duration{5 * s, 15 * s, 30 * s, m, 2 * m, 3 * m, 5 * m, 10 * m, 15 * m, 30 * m, h, 3 * h, 12 * h, 48 * h}
}

// spanFor covers the whole history, or as many of the latest writes as can be told apart.
func spanFor(row *Row, now time.Time, columns int) time.Duration {
	const cellsPerWrite = 5
	from, writes, least := row.History[0].Time, 0, 30*time.Second
	if row.History[0].IsPast {
		// A quiet hour would squeeze what happened into a corner.
		first := slices.IndexFunc(row.History, func(p Point) bool { return p.Change != nil && p.Change.Type != history.TypeCreated || !p.IsPast })
		from = row.History[max(first, 0)].Time
		from = from.Add(-now.Sub(from) / 8)
	}
	for _, point := range slices.Backward(row.History) {
		if point.Change != nil && point.Change.Type == history.TypeScaled {
			if writes++; writes*cellsPerWrite >= columns {
				from, least = point.Time, 0
				break
			}
		}
	}
	all := spans()
	i, _ := slices.BinarySearch(all, max(now.Sub(from), least))
	return all[min(i, len(all)-1)]
}

// labelWidth is the margin that the chart's scale and the lanes' names are in.
func labelWidth(width int) int { return clamp(width/4+1, 12, 28) }

// newAxis fits a screen's width. With no span it chooses one.
func newAxis(frame *Frame, row *Row, span time.Duration, width int) axis {
	columns := max(width-labelWidth(width)-3, 1)
	if span == 0 {
		span = spanFor(row, frame.Time, columns)
	}
	a := axis{span: span, step: span / time.Duration(columns), unseen: make([]bool, columns)}
	// On fixed boundaries the picture slides whole, and does not shimmer.
	a.start = frame.Time.Truncate(a.step).Add(-a.step * time.Duration(columns-1))
	hide := func(from, to time.Time) {
		for x := max(a.column(from), 0); x <= min(a.column(to), columns-1); x++ {
			a.unseen[x] = true
		}
	}
	for _, gap := range frame.Gaps {
		if gap.Context == row.Context || gap.Context == "" {
			hide(gap.Since.Time, gap.Time.Time)
		}
	}
	for _, lost := range withStatus(frame, history.StatusLost) {
		if lost.Context == row.Context {
			hide(lost.Time.Time, frame.Time)
		}
	}
	return a
}

// column is -1 for any time before the axis.
func (a axis) column(t time.Time) int {
	if t.Before(a.start) {
		return -1
	}
	return int(min(t.Sub(a.start)/a.step, time.Duration(len(a.unseen)-1)))
}

// ruler is the foot of the chart, with round times along it.
func (a axis) ruler(labelWidth int, zone *time.Location) string {
	const cellsPerMark = 14
	all := append([]time.Duration{time.Second, 2 * time.Second}, spans()...)
	i, _ := slices.BinarySearch(all, a.step*cellsPerMark)
	every := all[min(i, len(all)-1)]
	line := []rune(strings.Repeat("─", len(a.unseen)))
	for t := a.start.Truncate(every).Add(every); t.Before(a.start.Add(a.span)); t = t.Add(every) {
		if mark, x := []rune("┴"+t.In(zone).Format(time.TimeOnly)), a.column(t); x+len(mark) <= len(line) {
			copy(line[x:], mark)
		}
	}
	return palette.Faint.Render(fitRight("last "+duration.HumanDuration(a.span), labelWidth) + " └" + string(line))
}

// cell is a character of a drawing.
type cell struct {
	char  rune
	style *lipgloss.Style // nil for a blank
}

// paint joins cells, with one escape for each run of a style.
func paint(cells []cell) string {
	var line, run strings.Builder
	for i, c := range cells {
		if c.style == nil {
			line.WriteByte(' ')
			continue
		}
		run.WriteRune(c.char)
		if i == len(cells)-1 || cells[i+1].style != c.style {
			line.WriteString(c.style.Render(run.String()))
			run.Reset()
		}
	}
	return line.String()
}
