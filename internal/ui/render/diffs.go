package render

import (
	"cmp"

	"github.com/servicescale/kubectl-servicescale/internal/diff"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// Diffs returns the table of "diff".
func (s Style) Diffs(diffs []diff.Diff, columns Columns) string {
	headers := []string{"APPLIER", "FROM", "TO", "NEXT", "OUTCOME"}
	return table(columns, diffs, headers, func(d *diff.Diff) ([]string, string) {
		return columns.row(&d.Subject, s.diffCells(d)...), s.message(d.Message, d.Fix)
	})
}

// diffCells returns the cells under the headers of Diffs.
func (s Style) diffCells(d *diff.Diff) []string {
	from := Count(d.From)
	if d.Outcome == diff.Created {
		from = none
	}
	next := none
	if d.Next != nil {
		next = Count(d.Next)
	}
	outcome := string(d.Outcome)
	if d.Fails(diff.FailOnAny) {
		outcome = s.paint(palette.Yellow, outcome)
	}
	return []string{cmp.Or(string(d.Applier), none), from, Count(d.To), next, outcome}
}
