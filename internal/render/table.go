package render

import (
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Columns says which columns a table has.
type Columns struct {
	Context, Namespace bool
	Wide               bool
	NoHeaders          bool
}

func (c Columns) header(titles ...string) []string {
	return c.lead("CONTEXT", "NAMESPACE", "NAME", titles)
}

func (c Columns) row(subject *inspect.Subject, cells ...string) []string {
	return c.lead(text.Line(subject.Context), text.Line(subject.Metadata.Namespace), Name(subject), cells)
}

func (c Columns) lead(context, namespace, name string, rest []string) []string {
	cells := make([]string, 0, 3+len(rest))
	if c.Context {
		cells = append(cells, context)
	}
	if c.Namespace {
		cells = append(cells, namespace)
	}
	return append(append(cells, name), rest...)
}

// table aligns rows under a header, as kubectl does.
func (c Columns) table(header []string, rows [][]string) []string {
	if c.NoHeaders {
		return Align("", 3, rows)
	}
	return Align("", 3, slices.Concat([][]string{header}, rows))
}

// Align returns a line for each row of escaped cells. It pads with tablewriter's
// measure, which knows wide characters and colours, but not through its Table,
// which takes longer over a fleet than reading the fleet does.
func Align(prefix string, gap int, rows [][]string) []string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], twwidth.Width(cell))
		}
	}
	lines := make([]string, len(rows))
	for r, row := range rows {
		var line strings.Builder
		line.WriteString(prefix)
		for i, cell := range row {
			if widths[i] > 0 {
				line.WriteString(tw.PadRight(cell, " ", widths[i]+gap))
			}
		}
		lines[r] = strings.TrimRight(line.String(), " ") + "\n"
	}
	return lines
}

// block aligns the rows of a section.
func block(rows [][]string) string {
	return strings.Join(Align(indent, 2, rows), "")
}
