package screen

import (
	"slices"
	"strconv"

	"github.com/servicescale/kubectl-servicescale/internal/history"
)

// tableShape is what the columns depend on, besides the names. It is measured over all rows, and
// not on what changes from moment to moment, so that the columns hold still.
type tableShape struct {
	hasIntents, hasOverrides bool
	largestCount             int32
}

// measure makes the shape fit one more row.
func (s *tableShape) measure(row *Row) {
	if len(row.Report.Intents) > 0 {
		s.hasIntents = true
	}
	if len(row.Overrides) > 0 {
		s.hasOverrides = true
	}
	s.largestCount = max(s.largestCount, row.Report.Replicas.Spec, row.Report.Replicas.Current)
}

// gutter is the width before the first column, which holds the selection's mark and the row's badge.
const gutter = 3

// columns returns the columns of the table of workloads that fit a screen.
func (s *tableShape) columns(names *places, screenWidth int) []column[*Row] {
	keyOf := func(row *Row) history.Key { return row.Key }
	columns := placeColumns(names, keyOf)
	if s.hasOverrides {
		columns = append(columns, column[*Row]{width: 1, dropOrder: dropLast, cell: anyWidth(overrideCell)})
	}
	columns = slices.Concat(columns, s.countColumns(), s.detailColumns(screenWidth))
	return layOut(columns, screenWidth-gutter)
}

// countColumns returns the columns for the wanted, current and ready pods.
func (s *tableShape) countColumns() []column[*Row] {
	digits := len(strconv.Itoa(int(s.largestCount)))
	wantWidth := max(digits, len("WANT"))
	if s.hasIntents {
		// There is room for two counts and an arrow, as in "10→20".
		wantWidth = 2*max(digits, 2) + 1
	}
	return []column[*Row]{
		{title: "WANT", width: wantWidth, isNumber: true, cell: anyWidth(wantCell)},
		{title: "CUR", width: max(digits, len("CUR")), isNumber: true, dropOrder: dropSecond, cell: anyWidth(currentCell)},
		{title: "RDY", width: max(digits, len("RDY")), isNumber: true, dropOrder: dropLast, cell: anyWidth(readyCell)},
	}
}

// detailColumns returns the columns after the counts.
func (s *tableShape) detailColumns(screenWidth int) []column[*Row] {
	// On a narrower screen intents would be cut to nothing, and the preview has them.
	const widthForIntents = 100
	columns := []column[*Row]{{title: "SIZES", width: 6, wanted: 24, dropOrder: dropThird, isDrawing: true, cell: sparkline}}
	if s.hasIntents && screenWidth >= widthForIntents {
		columns = append(columns, column[*Row]{title: "INTENTS", width: 18, wanted: 40, dropOrder: dropFirst, cell: anyWidth(intentsCell)})
	}
	return append(columns,
		column[*Row]{title: "LAST WRITER", width: 13, wanted: 36, dropOrder: dropReluctantly, cell: writerCell},
		column[*Row]{title: "FINDING", narrowest: 12, width: 16, wanted: 32, cell: findingCell},
	)
}
