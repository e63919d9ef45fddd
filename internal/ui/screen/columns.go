package screen

import (
	"slices"
	"strconv"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// tableShape is what the columns depend on. It is measured over all rows, and
// not on what changes from moment to moment, so that the columns hold still.
type tableShape struct {
	manyContexts, manyNamespaces, hasIntents bool
	firstNamespace                           string
	// These are the lengths of the longest context, namespace and name.
	contextWidth, namespaceWidth, nameWidth int
	largestCount                            int32
}

// measure makes the shape fit one more row.
func (s *tableShape) measure(row *Row) {
	isFirstRow := s.nameWidth == 0
	if isFirstRow {
		s.firstNamespace = row.Namespace
	}
	if row.Namespace != s.firstNamespace {
		s.manyNamespaces = true
	}
	if len(row.Report.Intents) > 0 {
		s.hasIntents = true
	}
	s.contextWidth = max(s.contextWidth, len(row.Context))
	s.namespaceWidth = max(s.namespaceWidth, len(row.Namespace))
	s.nameWidth = max(s.nameWidth, len(shortName(row.Ref)))
	s.largestCount = max(s.largestCount, row.Report.Replicas.Spec, row.Report.Replicas.Current)
}

// shortName returns "sts/db", or the bare name for a Deployment, which is the commonest kind. It is not escaped.
func shortName(ref workload.Ref) string {
	if workload.Deployment.Matches(ref) || ref.Kind == "" {
		return ref.Name
	}
	kind := workload.KindOf(ref)
	if kind != nil && len(kind.ShortNames) > 0 {
		return kind.ShortNames[0] + "/" + ref.Name
	}
	return ref.String()
}

// label names a workload in a list of changes. All labels are equally wide, and take up to a third of the screen.
func (s *tableShape) label(workloadKey history.Key, screenWidth int) string {
	label := shortName(workloadKey.Ref)
	width := s.nameWidth
	if s.manyNamespaces {
		label = workloadKey.Namespace + " " + label
		width += s.namespaceWidth + len(" ")
	}
	if s.manyContexts {
		label = workloadKey.Context + " " + label
		width += s.contextWidth + len(" ")
	}
	width = min(width, screenWidth/3)
	return fit(clipMiddle(text.Line(label), width), width) + " "
}

// column is one column of the table of workloads.
type column struct {
	title string
	// A column starts at width and, where there is room, grows towards wanted.
	width, wanted int
	dropOrder     dropOrder
	isNumber      bool
	// isDrawing marks cells that reverse video would turn upside down.
	isDrawing bool
	// gap is the number of spaces after the column.
	gap int
	// cell returns a row's text, escaped, for a column of some width.
	cell func(row *Row, width int) string
}

// dropOrder says when a column is left out of a screen that is too narrow for all.
type dropOrder int

const (
	dropNever dropOrder = iota
	dropFirst
	dropSecond
	dropThird
	dropLast
)

// gutter is the width before the first column, which holds the selection's mark and the row's badge.
const gutter = 3

// columns returns the columns that fit a screen, with the room that is left shared among them.
func (s *tableShape) columns(screenWidth int) []column {
	const wideScreen = 120
	gap := 1
	if screenWidth >= wideScreen {
		gap = 2
	}
	columns := slices.Concat(s.nameColumns(), s.countColumns(), s.detailColumns(screenWidth))
	for i := range columns {
		columns[i].gap = gap
	}
	// The last column needs no gap.
	room := screenWidth - gutter + gap
	for order := dropFirst; order <= dropLast && widthOfColumns(columns) > room; order++ {
		columns = slices.DeleteFunc(columns, func(c column) bool { return c.dropOrder == order })
	}
	growColumns(columns, room-widthOfColumns(columns))
	return columns
}

func widthOfColumns(columns []column) int {
	width := 0
	for _, c := range columns {
		width += c.width + c.gap
	}
	return width
}

// growColumns shares spare cells among the columns in rounds, until none is left or no column
// wants more. Columns that want much grow faster.
func growColumns(columns []column, spare int) {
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

// nameColumns returns the name's column, after the context's and the namespace's if there are several of those.
func (s *tableShape) nameColumns() []column {
	// A column is cut no narrower than this.
	const (
		narrowestContext   = 7
		narrowestNamespace = 9
		narrowestName      = 14
	)
	var columns []column
	if s.manyContexts {
		contextOf := func(row *Row) string { return row.Context }
		columns = append(columns, nameColumn("CONTEXT", narrowestContext, s.contextWidth, contextOf))
	}
	if s.manyNamespaces {
		namespaceOf := func(row *Row) string { return row.Namespace }
		columns = append(columns, nameColumn("NAMESPACE", narrowestNamespace, s.namespaceWidth, namespaceOf))
	}
	nameOf := func(row *Row) string { return shortName(row.Ref) }
	return append(columns, nameColumn("NAME", narrowestName, s.nameWidth, nameOf))
}

// nameColumn returns a column that grows to fit the longest name, and otherwise cuts names in the middle.
func nameColumn(title string, narrowest, longestName int, nameOf func(*Row) string) column {
	const widest = 48
	wanted := clamp(longestName, len(title), widest)
	return column{
		title:  title,
		width:  min(wanted, narrowest),
		wanted: wanted,
		cell:   func(row *Row, width int) string { return clipMiddle(text.Line(nameOf(row)), width) },
	}
}

// countColumns returns the columns for the wanted, current and ready pods.
func (s *tableShape) countColumns() []column {
	digits := len(strconv.Itoa(int(s.largestCount)))
	wantWidth := max(digits, len("WANT"))
	if s.hasIntents {
		// There is room for two counts and an arrow, as in "10→20".
		wantWidth = 2*max(digits, 2) + 1
	}
	return []column{
		{title: "WANT", width: wantWidth, isNumber: true, cell: anyWidth(wantCell)},
		{title: "CUR", width: max(digits, len("CUR")), isNumber: true, dropOrder: dropSecond, cell: anyWidth(currentCell)},
		{title: "RDY", width: max(digits, len("RDY")), isNumber: true, cell: anyWidth(readyCell)},
	}
}

// detailColumns returns the columns after the counts.
func (s *tableShape) detailColumns(screenWidth int) []column {
	// On a narrower screen intents would be cut to nothing, and the preview has them.
	const widthForIntents = 100
	columns := []column{{title: "SIZES", width: 6, wanted: 24, dropOrder: dropThird, isDrawing: true, cell: sparkline}}
	if s.hasIntents && screenWidth >= widthForIntents {
		columns = append(columns, column{title: "INTENTS", width: 18, wanted: 40, dropOrder: dropFirst, cell: anyWidth(intentsCell)})
	}
	return append(columns,
		column{title: "LAST WRITER", width: 12, wanted: 36, dropOrder: dropLast, cell: writerCell},
		column{title: "FINDING", width: 16, wanted: 32, dropOrder: dropNever, cell: findingCell},
	)
}

// anyWidth adapts a cell that is the same at any width of its column.
func anyWidth(cell func(*Row) string) func(*Row, int) string {
	return func(row *Row, _ int) string { return cell(row) }
}
