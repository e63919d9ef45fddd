package render

import (
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Columns says which columns a table has.
type Columns struct {
	Context, Namespace bool
	Wide               bool
	NoHeaders          bool
}

func (c Columns) row(subject *inventory.Subject, cells ...string) []string {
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

// table aligns a row for each item under a header, as kubectl does, with any details beneath it.
func table[T any](c Columns, items []T, titles []string, rowOf func(*T) (cells []string, details string)) string {
	rows, details := make([][]string, len(items)+1), make([]string, len(items)+1)
	rows[0] = c.lead("CONTEXT", "NAMESPACE", "NAME", titles)
	for i := range items {
		rows[i+1], details[i+1] = rowOf(&items[i])
	}
	if c.NoHeaders {
		rows, details = rows[1:], details[1:]
	}
	var out strings.Builder
	for i, line := range Align("", 3, rows) {
		out.WriteString(line + details[i])
	}
	return out.String()
}

// Align returns a line for each row of escaped cells, which may be coloured.
// A column with nothing in it takes no room.
func Align(prefix string, gap int, rows [][]string) []string {
	var used []bool
	for _, row := range rows {
		used = append(used, make([]bool, max(len(row)-len(used), 0))...)
		for i, cell := range row {
			used[i] = used[i] || cell != ""
		}
	}
	var out strings.Builder
	// tablewriter's defaults draw borders, and wrap, trim and reformat cells.
	table := tablewriter.NewTable(&out,
		tablewriter.WithRendition(tw.Rendition{Borders: tw.BorderNone, Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone}}),
		tablewriter.WithPadding(tw.Padding{Right: strings.Repeat(" ", gap), Overwrite: true}),
		tablewriter.WithRowAlignment(tw.AlignLeft), tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off), tablewriter.WithTrimLine(tw.Off))
	for _, row := range rows {
		var cells []string
		for i, isUsed := range used {
			if isUsed && i < len(row) {
				cells = append(cells, row[i])
			}
		}
		// Neither call can fail on strings and a strings.Builder.
		_ = table.Append(cells)
	}
	_ = table.Render()
	lines := make([]string, len(rows))
	for i, line := range strings.SplitN(out.String(), "\n", len(rows)) {
		lines[i] = strings.TrimRight(prefix+line, " \n") + "\n"
	}
	return lines
}

// block aligns the rows of a section.
func block(rows [][]string) string {
	return strings.Join(Align(indent, 2, rows), "")
}
