package screen

import (
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// column is one column of a table whose rows are of type R.
type column[R any] struct {
	title string
	// A column starts at width and, where there is room, grows towards wanted.
	width, wanted int
	// narrowest is how far the column gives way where room is short. It is 0 for one that does not.
	narrowest int
	dropOrder dropOrder
	isNumber  bool
	// isDrawing marks cells that reverse video would turn upside down.
	isDrawing bool
	// gap is the number of spaces after the column.
	gap int
	// cell returns a row's text, escaped, for a column of some width.
	cell func(row R, width int) string
}

// dropOrder says when a column is left out of a screen that is too narrow for all.
type dropOrder int

const (
	dropNever dropOrder = iota
	dropFirst
	dropSecond
	dropThird
	// The other columns give way a little before one of these two is dropped.
	dropReluctantly
	dropLast
)

// pad fits a cell to the column, and adds the gap. Numbers are at the right.
func (c *column[R]) pad(cell string) string {
	if c.isNumber {
		return fitRight(cell, c.width) + spaces(c.gap)
	}
	return fit(cell, c.width) + spaces(c.gap)
}

// anyWidth adapts a cell that is the same at any width of its column.
func anyWidth[R any](cell func(R) string) func(R, int) string {
	return func(row R, _ int) string { return cell(row) }
}

// headings returns the line of the columns' titles, after a gutter of some width.
func headings[R any](columns []column[R], gutter int) string {
	line := spaces(gutter)
	for _, c := range columns {
		line += c.pad(c.title)
	}
	return palette.Bold.Render(strings.TrimRight(line, " "))
}

// cellsOf returns a row's cells side by side, each with its gap.
func cellsOf[R any](row R, columns []column[R]) string {
	var line strings.Builder
	for _, c := range columns {
		line.WriteString(c.pad(c.cell(row, c.width)))
	}
	return line.String()
}

// layOut returns the columns that fit a width, with the room that is left shared among them.
func layOut[R any](columns []column[R], width int) []column[R] {
	const wideTable = 117
	gap := 1
	if width >= wideTable {
		gap = 2
	}
	for i := range columns {
		columns[i].gap = gap
	}
	// The last column needs no gap.
	room := width + gap
	for order := dropFirst; order <= dropLast; order++ {
		if widthOfColumns(columns)-room > tolerance(columns, order) {
			columns = slices.DeleteFunc(columns, func(c column[R]) bool { return c.dropOrder == order })
		}
	}
	narrowColumns(columns, widthOfColumns(columns)-room)
	growColumns(columns, room-widthOfColumns(columns))
	return columns
}

// tolerance returns how many cells the columns give up to keep those of a drop order.
func tolerance[R any](columns []column[R], order dropOrder) int {
	if order < dropReluctantly {
		return 0
	}
	slack := 0
	for i := range columns {
		slack += columns[i].slack()
	}
	if order == dropReluctantly {
		return slack / 2
	}
	return slack
}

// slack returns how many more cells the column can give up.
func (c *column[R]) slack() int {
	if c.narrowest == 0 {
		return 0
	}
	return max(c.width-c.narrowest, 0)
}

func widthOfColumns[R any](columns []column[R]) int {
	width := 0
	for _, c := range columns {
		width += c.width + c.gap
	}
	return width
}

// narrowColumns takes excess cells from the columns, each from the column that can best spare it.
func narrowColumns[R any](columns []column[R], excess int) {
	for range excess {
		loosest := &columns[0]
		for i := range columns {
			if columns[i].slack() >= loosest.slack() {
				loosest = &columns[i]
			}
		}
		if loosest.slack() == 0 {
			return
		}
		loosest.width--
	}
}

// growColumns shares spare cells among the columns in rounds, until none is left or no column
// wants more. Columns that want much grow faster.
func growColumns[R any](columns []column[R], spare int) {
	const wantedPerStep = 16
	for spare > 0 {
		spareBefore := spare
		for i := range columns {
			c := &columns[i]
			step := max(c.wanted/wantedPerStep, 1)
			step = min(step, c.wanted-c.width, spare)
			if step > 0 {
				c.width += step
				spare -= step
			}
		}
		if spare == spareBefore {
			return
		}
	}
}
