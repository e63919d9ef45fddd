package screen

import (
	"slices"
	"strconv"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// drawHistory is a chart of the given size, its ruler, and the lanes beneath it.
func drawHistory(frame *Frame, row *Row, span time.Duration, zone *time.Location, room size, mostLanes int) []string {
	a, labels := newAxis(frame, row, span, room.width), labelWidth(room.width)
	return slices.Concat(chart(row.History, a, labels, room.height), []string{a.ruler(labels, zone)}, lanes(row.History, a, labels, mostLanes))
}

// sample is one column of the chart.
type sample struct {
	known, isPast bool
	// wanted is entered at from and left at to, and spans low to high between.
	from, to, low, high int32
	ready               int32
}

func samplesOf(points []Point, a axis) []sample {
	samples := make([]sample, len(a.unseen))
	var s sample
	for x, next := -1, 0; x < len(samples); x++ {
		s.from, s.low, s.high = s.to, s.to, s.to
		for ; next < len(points) && a.column(points[next].Time) <= x; next++ {
			wanted := points[next].Wanted
			if wanted < 0 {
				s = sample{}
				continue
			} else if !s.known {
				s = sample{known: true, from: wanted, low: wanted, high: wanted}
			}
			s.to, s.low, s.high, s.ready = wanted, min(s.low, wanted), max(s.high, wanted), points[next].Ready
			s.isPast = points[next].IsPast
		}
		if x >= 0 {
			samples[x] = s
		}
	}
	return samples
}

// chart draws the wanted size as a line, over the ready pods as an area.
func chart(points []Point, a axis, labelWidth, height int) []string {
	samples, peak := samplesOf(points, a), int32(1)
	for _, s := range samples {
		peak = max(peak, s.high, s.ready)
	}
	// Only 0 is on the lowest level.
	level := func(n int32) int {
		return max(int((int64(n)*int64(height-1)+int64(peak)/2)/int64(peak)), int(min(n, 1)))
	}
	labels := map[int]int32{0: 0}
	for _, s := range samples {
		if s.known {
			labels[level(s.to)] = s.to
		}
	}
	labels[height-1] = peak
	lines := make([]string, height)
	for y := range height {
		cells := make([]cell, len(samples))
		for x, s := range samples {
			if cells[x] = s.cellAt(y, level); a.unseen[x] && s.known && s.low == s.high {
				cells[x] = cell{'╱', &palette.Faint}
			}
		}
		label, edge := "", "│"
		if n, ok := labels[y]; ok {
			label, edge = strconv.Itoa(int(n)), "┤"
		}
		lines[height-1-y] = fitRight(label, labelWidth) + " " + palette.Faint.Render(edge) + paint(cells)
	}
	return lines
}

func (s sample) cellAt(y int, level func(int32) int) cell {
	from, to, low, high := level(s.from), level(s.to), level(s.low), level(s.high)
	if s.known && low <= y && y <= high {
		// Indexed by which of left, right, up and down the line leaves by.
		joints, ways := []rune(" ╸╺━╹┛┗┻╻┓┏┳┃┫┣╋"), 0
		if s.isPast {
			joints = []rune(" ╴╶─╵┘└┴╷┐┌┬│┤├┼")
		}
		for bit, leaves := range []bool{y == from, y == to, y < high, y > low} {
			if leaves {
				ways |= 1 << bit
			}
		}
		return cell{joints[ways], &palette.Cyan}
	}
	ready := level(s.ready)
	if s.ready < s.to {
		// A shortfall shows as a gap under the line, however small it is.
		ready = min(ready, max(to-2, 0))
	}
	if s.known && s.ready > 0 && y <= ready {
		return cell{'░', &palette.Green}
	}
	return cell{}
}
