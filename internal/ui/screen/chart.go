package screen

import (
	"slices"
	"strconv"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// historyChart is a plot of one workload's size over time, with a ruler and lanes beneath it.
type historyChart struct {
	frame *Frame
	row   *Row
	zone  *time.Location
	// span is how much time the chart covers; 0 chooses by itself.
	span                         time.Duration
	width, plotHeight, mostLanes int
}

func (c historyChart) draw() []string {
	a := newAxis(c.frame, c.row, c.span, c.width)
	labelWidth := chartLabelWidth(c.width)
	return slices.Concat(
		drawPlot(c.row.History, a, labelWidth, c.plotHeight),
		[]string{a.ruler(labelWidth, c.zone)},
		drawLanes(c.row.History, a, labelWidth, c.mostLanes),
	)
}

// sample is one column of the plot.
type sample struct {
	isKnown bool
	// isPast marks a size from before the watch.
	isPast bool
	// from and to are the wanted size at the column's start and end. In between it ranges from low to high.
	from, to, low, high int32
	ready               int32
}

// continued returns the sample of the next column, before any point in that column.
func (s sample) continued() sample {
	s.from = s.to
	s.low = s.to
	s.high = s.to
	return s
}

// with returns the sample after one more point in its column. A point of unknown size makes it unknown.
func (s sample) with(point Point) sample {
	if point.Wanted < 0 {
		return sample{}
	}
	if !s.isKnown {
		s = sample{isKnown: true, from: point.Wanted, low: point.Wanted, high: point.Wanted}
	}
	s.to = point.Wanted
	s.low = min(s.low, point.Wanted)
	s.high = max(s.high, point.Wanted)
	s.ready = point.Ready
	s.isPast = point.IsPast
	return s
}

// samplesOf returns a sample for each column of an axis. The points before the axis give the size that it starts at.
func samplesOf(points []Point, a axis) []sample {
	samples := make([]sample, a.columns())
	var current sample
	for x := beforeAxis; x < len(samples); x++ {
		current = current.continued()
		for len(points) > 0 && a.column(points[0].Time) <= x {
			current = current.with(points[0])
			points = points[1:]
		}
		if x != beforeAxis {
			samples[x] = current
		}
	}
	return samples
}

// plotScale maps counts to the levels of a plot. Level 0 is its bottom line.
type plotScale struct {
	// peak is the count at topLevel. It is at least 1.
	peak     int32
	topLevel int
}

func scaleFor(samples []sample, height int) plotScale {
	scale := plotScale{peak: 1, topLevel: height - 1}
	for _, s := range samples {
		scale.peak = max(scale.peak, s.high, s.ready)
	}
	return scale
}

// level returns the level nearest to a count, except that no count above 0 is on the bottom line.
func (p plotScale) level(count int32) int {
	if count <= 0 {
		return 0
	}
	peak := int64(p.peak)
	nearest := (int64(count)*int64(p.topLevel) + peak/2) / peak
	return max(int(nearest), 1)
}

// labels returns the count to write beside each level that has one: 0, the peak, and the latest size at any other level.
func (p plotScale) labels(samples []sample) map[int]int32 {
	labels := map[int]int32{0: 0}
	for _, s := range samples {
		if s.isKnown {
			labels[p.level(s.to)] = s.to
		}
	}
	labels[p.topLevel] = p.peak
	return labels
}

// drawPlot draws the wanted size as a line, over the ready pods as an area.
func drawPlot(points []Point, a axis, labelWidth, height int) []string {
	samples := samplesOf(points, a)
	scale := scaleFor(samples, height)
	labels := scale.labels(samples)
	lines := make([]string, 0, height)
	for level := scale.topLevel; level >= 0; level-- {
		cells := make([]cell, len(samples))
		for x, s := range samples {
			// A size that seems steady may not have been, while nothing was seen.
			isSteady := s.isKnown && s.low == s.high
			if a.unseen[x] && isSteady {
				cells[x] = unseenCell
			} else {
				cells[x] = s.cellAt(level, scale)
			}
		}
		label, edge := "", "│"
		if count, hasLabel := labels[level]; hasLabel {
			label = strconv.Itoa(int(count))
			edge = "┤"
		}
		lines = append(lines, fitRight(label, labelWidth)+" "+palette.Faint.Render(edge)+paint(cells))
	}
	return lines
}

// cellAt returns what a sample shows at one level: a piece of the line, the area of ready pods, or a blank.
func (s sample) cellAt(level int, scale plotScale) cell {
	if !s.isKnown {
		return cell{}
	}
	isOnLine := scale.level(s.low) <= level && level <= scale.level(s.high)
	if isOnLine {
		return cell{char: s.linePiece(level, scale), style: &palette.Cyan}
	}
	if s.ready > 0 && level <= s.readyLevel(scale) {
		return cell{char: '░', style: &palette.Green}
	}
	return cell{}
}

// The sides by which a line leaves a cell. Their sum is an index into heavyLinePieces or lightLinePieces.
const (
	leavesLeft = 1 << iota
	leavesRight
	leavesUp
	leavesDown
)

var (
	heavyLinePieces = []rune(" ╸╺━╹┛┗┻╻┓┏┳┃┫┣╋")
	lightLinePieces = []rune(" ╴╶─╵┘└┴╷┐┌┬│┤├┼")
)

// linePiece returns the character of the line at a level that it passes through. The line is light before the watch.
func (s sample) linePiece(level int, scale plotScale) rune {
	sides := 0
	if level == scale.level(s.from) {
		sides |= leavesLeft
	}
	if level == scale.level(s.to) {
		sides |= leavesRight
	}
	if level < scale.level(s.high) {
		sides |= leavesUp
	}
	if level > scale.level(s.low) {
		sides |= leavesDown
	}
	if s.isPast {
		return lightLinePieces[sides]
	}
	return heavyLinePieces[sides]
}

// readyLevel returns the top of the area of ready pods. If any pod is missing, however few, the area
// ends low enough to leave a blank under the line.
func (s sample) readyLevel(scale plotScale) int {
	level := scale.level(s.ready)
	if s.ready >= s.to {
		return level
	}
	const lineAndBlank = 2
	return clamp(level, 0, scale.level(s.to)-lineAndBlank)
}
