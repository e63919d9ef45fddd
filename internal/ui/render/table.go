package render

import (
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// The number of spaces between columns.
const (
	// tableGap is that of kubectl's tables.
	tableGap = 3
	// blockGap is that of the rows within a section.
	blockGap = 2
)

// Columns says which columns a table has.
type Columns struct {
	Context, Namespace bool
	Wide               bool
	NoHeaders          bool
}

// row returns the cells that name a workload, followed by the given ones.
func (c Columns) row(subject *inventory.Subject, cells ...string) []string {
	return c.withNameCells(text.Line(subject.Context), text.Line(subject.Metadata.Namespace), Name(subject), cells)
}

// withNameCells returns a row of the context and the namespace, where the table has them, then the name and the rest.
func (c Columns) withNameCells(context, namespace, name string, rest []string) []string {
	const mostLeadingCells = 3
	cells := make([]string, 0, mostLeadingCells+len(rest))
	if c.Context {
		cells = append(cells, context)
	}
	if c.Namespace {
		cells = append(cells, namespace)
	}
	cells = append(cells, name)
	return append(cells, rest...)
}

// table aligns a row for each item under a header, as kubectl does, with any details beneath it.
func table[T any](c Columns, items []T, titles []string, rowOf func(*T) (cells []string, details string)) string {
	var rows annotatedRows
	if !c.NoHeaders {
		rows.add(c.withNameCells("CONTEXT", "NAMESPACE", "NAME", titles), "")
	}
	for i := range items {
		rows.add(rowOf(&items[i]))
	}
	return rows.align("", tableGap)
}

// annotatedRows are rows that may each have lines of text beneath them. That text takes no part in the alignment.
type annotatedRows struct {
	cells   [][]string
	beneath []string
}

func (r *annotatedRows) add(cells []string, beneath string) {
	r.cells = append(r.cells, cells)
	r.beneath = append(r.beneath, beneath)
}

// align returns the rows as Align lays them out, each followed by its text.
func (r *annotatedRows) align(prefix string, gap int) string {
	var out strings.Builder
	for i, line := range Align(prefix, gap, r.cells) {
		out.WriteString(line)
		out.WriteString(r.beneath[i])
	}
	return out.String()
}

// block aligns the rows of a section.
func block(rows [][]string) string {
	return strings.Join(Align(indent, blockGap, rows), "")
}

// fits reports whether the block of some rows is within the style's width.
func (s Style) fits(rows [][]string) bool {
	isTooWide := func(line string) bool { return ansi.StringWidth(line) > s.Width }
	return s.Width == 0 || !slices.ContainsFunc(Align(indent, blockGap, rows), isTooWide)
}

// foldedBlock aligns the first few columns of some rows, and puts each row's other cells in prose beneath it.
// Those must not be coloured.
func (s Style) foldedBlock(rows [][]string, columns int) string {
	var folded annotatedRows
	for _, row := range rows {
		cut := min(columns, len(row))
		rest := slices.DeleteFunc(slices.Clone(row[cut:]), func(cell string) bool { return cell == "" })
		var beneath string
		if len(rest) > 0 {
			beneath = s.Prose(indent+indent, strings.Join(rest, "; "))
		}
		folded.add(row[:cut], beneath)
	}
	return folded.align(indent, blockGap)
}

// Align returns a line for each row of escaped cells, which may be coloured. Each line begins with
// prefix, and has gap spaces between its columns. A column with nothing in it takes no room.
func Align(prefix string, gap int, rows [][]string) []string {
	var out strings.Builder
	writer := newPlainTableWriter(&out, gap)
	isUsed := usedColumns(rows)
	for _, row := range rows {
		var cells []string
		for column, cell := range row {
			if isUsed[column] {
				cells = append(cells, cell)
			}
		}
		// Neither Append nor Render can fail on strings and a strings.Builder.
		_ = writer.Append(cells)
	}
	_ = writer.Render()

	lines := make([]string, len(rows))
	for i, line := range strings.SplitN(out.String(), "\n", len(rows)) {
		lines[i] = strings.TrimRight(prefix+line, " \n") + "\n"
	}
	return lines
}

// usedColumns reports, for each column, whether any row has text in it.
func usedColumns(rows [][]string) []bool {
	columns := 0
	for _, row := range rows {
		columns = max(columns, len(row))
	}
	isUsed := make([]bool, columns)
	for _, row := range rows {
		for column, cell := range row {
			if cell != "" {
				isUsed[column] = true
			}
		}
	}
	return isUsed
}

// newPlainTableWriter returns a writer that only pads cells. tablewriter's defaults draw
// borders, and wrap, trim and reformat cells.
func newPlainTableWriter(out io.Writer, gap int) *tablewriter.Table {
	noLines := tw.Rendition{Borders: tw.BorderNone, Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone}}
	return tablewriter.NewTable(out,
		tablewriter.WithRendition(noLines),
		tablewriter.WithPadding(tw.Padding{Right: strings.Repeat(" ", gap), Overwrite: true}),
		tablewriter.WithRowAlignment(tw.AlignLeft),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithTrimLine(tw.Off),
	)
}
