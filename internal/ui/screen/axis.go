package screen

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// axis maps time to the columns that the chart and the lanes share.
type axis struct {
	start time.Time
	// span is the time that all the columns cover, and step that of one.
	span, step time.Duration
	// unseen has an element for each column, which is true if changes may have been missed in it.
	unseen []bool
}

// beforeAxis is the column of any time before an axis starts.
const beforeAxis = -1

// chartSpans are the lengths of time that a chart can cover, shortest first.
var chartSpans = []time.Duration{
	5 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 3 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 3 * time.Hour, 12 * time.Hour, 48 * time.Hour,
}

// rulerIntervals are the lengths of time between two marks of a ruler, shortest first.
var rulerIntervals = append([]time.Duration{time.Second, 2 * time.Second}, chartSpans...)

// roundUpAmong returns the shortest of some sorted durations that is at least d, or else the longest.
func roundUpAmong(sorted []time.Duration, d time.Duration) time.Duration {
	i, _ := slices.BinarySearch(sorted, d)
	return sorted[min(i, len(sorted)-1)]
}

// spanFor returns a span that covers a whole history, or as many of its latest writes as can be told apart.
func spanFor(points []Point, now time.Time, columns int) time.Duration {
	const cellsPerWrite = 5
	writes := 0
	for _, point := range slices.Backward(points) {
		if point.Change == nil || point.Change.Type != history.TypeScaled {
			continue
		}
		writes++
		if writes*cellsPerWrite >= columns {
			return roundUpAmong(chartSpans, now.Sub(point.Time))
		}
	}
	const shortest = 30 * time.Second
	whole := now.Sub(chartStart(points, now))
	return roundUpAmong(chartSpans, max(whole, shortest))
}

// chartStart returns the time from which a history is worth drawing. For a history that begins before the
// watch, that is a little before its first event, since a quiet hour would squeeze the events into a corner.
func chartStart(points []Point, now time.Time) time.Time {
	if !points[0].IsPast {
		return points[0].Time
	}
	firstEvent := slices.IndexFunc(points, func(point Point) bool {
		hasChanged := point.Change != nil && point.Change.Type != history.TypeCreated
		return hasChanged || !point.IsPast
	})
	eventTime := points[max(firstEvent, 0)].Time
	leadIn := now.Sub(eventTime) / 8
	return eventTime.Add(-leadIn)
}

// chartLabelWidth returns the width of the margin that holds the chart's scale and the lanes' names.
func chartLabelWidth(screenWidth int) int {
	const narrowest, widest = 12, 28
	return clamp(screenWidth/4+1, narrowest, widest)
}

// chartEdgeWidth is the space and the vertical line between the labels and the first column.
const chartEdgeWidth = 2

// newAxis returns an axis that fits a screen and ends at the frame's time. If span is 0, it chooses one.
func newAxis(frame *Frame, row *Row, span time.Duration, screenWidth int) axis {
	const rightMargin = 1
	columns := max(screenWidth-chartLabelWidth(screenWidth)-chartEdgeWidth-rightMargin, 1)
	if span == 0 {
		span = spanFor(row.History, frame.Time, columns)
	}
	step := span / time.Duration(columns)
	// Columns begin at multiples of the step, so that the picture slides whole, and does not shimmer.
	lastColumnStart := frame.Time.Truncate(step)
	a := axis{
		start:  lastColumnStart.Add(-step * time.Duration(columns-1)),
		span:   span,
		step:   step,
		unseen: make([]bool, columns),
	}
	for _, gap := range frame.Gaps {
		coversAllContexts := gap.Context == ""
		if coversAllContexts || gap.Context == row.Context {
			a.markUnseen(gap.Since.Time, gap.Time.Time)
		}
	}
	for _, lost := range withStatus(frame, history.StatusLost) {
		if lost.Context == row.Context {
			a.markUnseen(lost.Time.Time, frame.Time)
		}
	}
	return a
}

// markUnseen marks the columns from one time to another as possibly lacking changes.
func (a axis) markUnseen(from, to time.Time) {
	for x := max(a.column(from), 0); x <= a.column(to); x++ {
		a.unseen[x] = true
	}
}

func (a axis) columns() int { return len(a.unseen) }

// column returns the column of a time. A time before the axis gives beforeAxis, and a time after it the last column.
func (a axis) column(t time.Time) int {
	if t.Before(a.start) {
		return beforeAxis
	}
	steps := int64(t.Sub(a.start) / a.step)
	return int(min(steps, int64(a.columns()-1)))
}

// chartRulerHeight is the one line that a ruler takes.
const chartRulerHeight = 1

// ruler returns the foot of the chart, with round times along it.
func (a axis) ruler(labelWidth int, zone *time.Location) string {
	const cellsPerMark = 14
	interval := roundUpAmong(rulerIntervals, a.step*cellsPerMark)
	firstMark := a.start.Truncate(interval).Add(interval)
	end := a.start.Add(a.span)
	line := []rune(strings.Repeat("─", a.columns()))
	for t := firstMark; t.Before(end); t = t.Add(interval) {
		mark := []rune("┴" + t.In(zone).Format(time.TimeOnly))
		x := a.column(t)
		if x+len(mark) <= len(line) {
			copy(line[x:], mark)
		}
	}
	label := fitRight("last "+duration.HumanDuration(a.span), labelWidth)
	return palette.Faint.Render(label + " └" + string(line))
}
