package render

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// History returns the table of "history".
func (s Style) History(entries []*history.Entry, c Columns) string {
	var rows [][]string
	if !c.NoHeaders {
		titles := c.withNameCells("CONTEXT", "NAMESPACE", "NAME", []string{"FROM", "TO", "SOURCE", "WRITER"})
		rows = append(rows, slices.Insert(titles, 0, "TIME"))
	}
	for _, e := range entries {
		rows = append(rows, s.historyRow(e, c))
	}
	return strings.Join(Align("", tableGap, rows), "")
}

func (s Style) historyRow(e *history.Entry, c Columns) []string {
	name := text.Line(e.Key().String())
	from, to := none, none
	var what string
	switch e.Type {
	case history.TypeScaled:
		from = Count(e.From)
		to = Count(e.To)
		what = text.Line(writerAndCause(e) + doubtsAbout(e))
	case history.TypeCreated:
		to = Count(e.To)
		what = "created by " + text.Line(writerAndCause(e)+doubtsAbout(e))
	case history.TypeGap:
		name = none
		what = s.paint(palette.Yellow, "gap: "+describeGap(e))
	default:
		what = DescribeChange(e)
	}
	context := cmp.Or(text.Line(e.Context), none)
	namespace := cmp.Or(text.Line(e.Namespace), none)
	cells := c.withNameCells(context, namespace, name, []string{from, to, text.Line(string(e.Source)), what})
	return slices.Insert(cells, 0, inUTC(e.Time.Time))
}

// describeGap is DescribeChange for a row of the table. Why the old versions begin there is said below the table.
func describeGap(gap *history.Entry) string {
	if gap.Source == history.SourceVersions {
		return "earlier changes may be missing"
	}
	return DescribeChange(gap)
}

func inUTC(t time.Time) string { return t.UTC().Format(time.RFC3339) }
