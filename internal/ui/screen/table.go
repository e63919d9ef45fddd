package screen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// tableShape is what the columns depend on. It is measured over all rows, and
// not on what changes from moment to moment, so that the columns hold still.
type tableShape struct {
	manyContexts, manyNamespaces, hasIntents bool
	firstNamespace                           string
	context, namespace, name                 int
	largest                                  int32
}

func (s *tableShape) measure(row *Row) {
	if s.name == 0 {
		s.firstNamespace = row.Namespace
	}
	s.manyNamespaces = s.manyNamespaces || row.Namespace != s.firstNamespace
	s.hasIntents = s.hasIntents || len(row.Report.Intents) > 0
	s.context, s.namespace, s.name = max(s.context, len(row.Context)), max(s.namespace, len(row.Namespace)), max(s.name, len(shortName(row.Ref)))
	s.largest = max(s.largest, row.Report.Replicas.Spec, row.Report.Replicas.Current)
}

// shortName leaves out the commonest kind. It is not escaped.
func shortName(ref workload.Ref) string {
	if workload.Deployment.Matches(ref) || ref.Kind == "" {
		return ref.Name
	} else if kind := workload.KindOf(ref); kind != nil && len(kind.ShortNames) > 0 {
		return kind.ShortNames[0] + "/" + ref.Name
	}
	return ref.String()
}

// label names a workload in a list of changes.
func (s *tableShape) label(k history.Key, width int) string {
	label, wanted := shortName(k.Ref), s.name
	if s.manyNamespaces {
		label, wanted = k.Namespace+" "+label, wanted+1+s.namespace
	}
	if s.manyContexts {
		label, wanted = k.Context+" "+label, wanted+1+s.context
	}
	return fit(clipMiddle(text.Line(label), min(wanted, width/3)), min(wanted, width/3)) + " "
}

// clipMiddle keeps both ends of a name, since names often differ only at the end.
func clipMiddle(escaped string, width int) string {
	over := ansi.StringWidth(escaped) - width
	if over <= 0 || width < 5 {
		return escaped
	}
	head := (width - 1) / 2
	return ansi.Truncate(escaped, head, "") + ansi.TruncateLeft(escaped, head+over+1, "…")
}

type column struct {
	title string
	// A column starts at width and grows towards wanted.
	width, wanted int
	// dropOrder says which go first on a narrow screen; 0 never does.
	dropOrder int
	isNumber  bool
	// isDrawing marks cells that reverse video would turn upside down.
	isDrawing bool
	// gap follows the column.
	gap  int
	cell func(row *Row, width int) string
}

// gutter holds the selection's mark and the row's badge.
const gutter = 3

func (s *tableShape) allColumns(width int) []column {
	// On a narrower screen intents would be cut to nothing, and the preview has them.
	const intentsFrom = 100
	digits := len(strconv.Itoa(int(s.largest)))
	var columns []column
	name := func(title string, longest, least int, of func(*Row) string) {
		wanted := clamp(longest, len(title), 48)
		columns = append(columns, column{title: title, width: min(wanted, least), wanted: wanted,
			cell: func(row *Row, width int) string { return clipMiddle(text.Line(of(row)), width) }})
	}
	if s.manyContexts {
		name("CONTEXT", s.context, 7, func(row *Row) string { return row.Context })
	}
	if s.manyNamespaces {
		name("NAMESPACE", s.namespace, 9, func(row *Row) string { return row.Namespace })
	}
	name("NAME", s.name, 14, func(row *Row) string { return shortName(row.Ref) })
	want := max(digits, 4)
	if s.hasIntents {
		want = 2*max(digits, 2) + 1
	}
	columns = append(columns,
		column{title: "WANT", width: want, isNumber: true, cell: wantCell},
		column{title: "CUR", width: max(digits, 3), isNumber: true, dropOrder: 2, cell: func(row *Row, _ int) string { return render.Current(row.Report) }},
		column{title: "RDY", width: max(digits, 3), isNumber: true, cell: readyCell},
		column{title: "SIZES", width: 6, wanted: 24, dropOrder: 3, isDrawing: true, cell: sparkline})
	if s.hasIntents && width >= intentsFrom {
		columns = append(columns, column{title: "INTENTS", width: 18, wanted: 40, dropOrder: 1,
			cell: func(row *Row, _ int) string { return render.ShortIntents(row.Report.Intents) }})
	}
	return append(columns,
		column{title: "LAST WRITER", width: 12, wanted: 36, dropOrder: 4, cell: writerCell},
		column{title: "FINDING", width: 16, wanted: 32, cell: findingCell})
}

func (s *tableShape) columns(width int) []column {
	const roomy = 120
	columns, gap := s.allColumns(width), 1
	if width >= roomy {
		gap = 2
	}
	spare := func() int {
		left := width - gutter + gap
		for _, c := range columns {
			left -= c.width + gap
		}
		return left
	}
	for order := 1; order <= 4 && spare() < 0; order++ {
		columns = slices.DeleteFunc(columns, func(c column) bool { return c.dropOrder == order })
	}
	for left, grew := spare(), true; left > 0 && grew; {
		grew = false
		for i := range columns {
			// Those that want much grow faster.
			if c := &columns[i]; c.width < c.wanted && left > 0 {
				step := min(max(c.wanted/16, 1), c.wanted-c.width, left)
				c.width, left, grew = c.width+step, left-step, true
			}
		}
	}
	for i := range columns {
		columns[i].gap = gap
	}
	return columns
}

func (c *column) place(cell string) string {
	if c.isNumber {
		return fitRight(cell, c.width) + spaces(c.gap)
	}
	return fit(cell, c.width) + spaces(c.gap)
}

func headings(columns []column) string {
	line := spaces(gutter)
	for _, c := range columns {
		line += c.place(c.title)
	}
	return palette.Bold.Render(strings.TrimRight(line, " "))
}

func tableLine(columns []column, row *Row, isSelected, isStale bool, width int) string {
	sign, color := badge(row.Severity())
	if sign == " " && (row.IsUnknown() || isStale) {
		sign = "?"
	}
	line, selected := " "+color.Render(sign)+" ", color.Reverse(true)
	if isSelected {
		line = selected.Render("›" + sign + " ")
	}
	for _, c := range columns {
		cell := c.cell(row, c.width)
		switch {
		case isSelected && c.isDrawing:
			line += cell + selected.Render(spaces(c.gap))
		case isSelected:
			line += selected.Render(ansi.Strip(c.place(cell)))
		case isStale:
			line += palette.Faint.Render(ansi.Strip(c.place(cell)))
		default:
			line += c.place(cell)
		}
	}
	if isSelected {
		line += selected.Render(spaces(width - ansi.StringWidth(line)))
	}
	return ansi.Truncate(line, width, "")
}

func wantCell(row *Row, _ int) string {
	return strings.Replace(render.Size(row.Report), "->", "→", 1)
}

func readyCell(row *Row, _ int) string {
	counts := row.Report.Replicas
	if counts.Ready != nil && *counts.Ready < counts.Spec {
		return palette.Yellow.Bold(true).Render(render.Count(counts.Ready))
	}
	return render.Count(counts.Ready)
}

func writerCell(row *Row, width int) string {
	const mark = " (inferred)"
	last := row.Report.LastWriter
	name := render.ShortWriter(last)
	// However narrow the column, a guess must not pass for a record.
	if last.Basis == inspect.BasisInferred && ansi.StringWidth(name) > width {
		return clip(strings.TrimSuffix(name, mark), width-1) + "?"
	} else if last.Basis == inspect.BasisUnknown {
		return palette.Faint.Render(name)
	}
	return name
}

func findingCell(row *Row, width int) string {
	findings := row.Report.Findings
	switch {
	case row.Fall != nil && !row.Report.HasProblem():
		return palette.Bold.Render(fmt.Sprintf("▼ fell %d→%d", *row.Fall.From, *row.Fall.To))
	case len(findings) == 0 && row.IsUnknown():
		return "unknown"
	case len(findings) == 0:
		return palette.Faint.Render("-")
	}
	_, color := badge(findings[0].Severity)
	code := text.Line(string(findings[0].Code))
	if findings[0].Code == inspect.CodeReplicaSetAnnotationDrift && len(code) > width {
		// Cut short, the code would lose the one word that matters.
		code = text.Line("Drift: " + string(row.Report.Drift))
	}
	if more := " +" + strconv.Itoa(len(findings)-1); len(findings) > 1 && len(code+more) <= width {
		return color.Render(code) + more
	}
	return color.Render(clip(code, width))
}

// sparkline has a cell for each of the latest sizes, and not for each span of
// time, so that a fight shows as a saw whatever its period.
func sparkline(row *Row, width int) string {
	var sizes []int32
	for _, point := range slices.Backward(row.History) {
		if len(sizes) == width {
			break
		} else if point.Wanted >= 0 && (len(sizes) == 0 || sizes[len(sizes)-1] != point.Wanted) {
			sizes = append(sizes, point.Wanted)
		}
	}
	if len(sizes) <= 1 {
		return palette.Faint.Render(strings.Repeat("─", width))
	}
	// Never the full block, which would merge with the row above.
	levels, peak := []rune("▁▂▃▄▅▆▇"), max(int64(slices.Max(sizes)), 1)
	var bars strings.Builder
	for _, n := range slices.Backward(sizes) {
		bars.WriteRune(levels[max(int64(n), 0)*int64(len(levels)-1)/peak])
	}
	return palette.Faint.Render(strings.Repeat("─", width-len(sizes))) + palette.Cyan.Render(bars.String())
}
