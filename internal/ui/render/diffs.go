package render

import (
	"cmp"

	"github.com/servicescale/kubectl-servicescale/internal/diff"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// Diffs is the table of "diff".
func (s Style) Diffs(diffs []diff.Diff, c Columns) string {
	return table(c, diffs, []string{"APPLIER", "FROM", "TO", "NEXT", "OUTCOME"}, func(d *diff.Diff) ([]string, string) {
		from, next, outcome := Count(d.From), none, string(d.Outcome)
		if d.Outcome == diff.Created {
			from = none
		}
		if d.Next != nil {
			next = Count(d.Next)
		}
		if d.Fails() {
			outcome = s.paint(palette.Yellow, outcome)
		}
		return c.row(&d.Subject, cmp.Or(string(d.Applier), none), from, Count(d.To), next, outcome), s.message(d.Message, d.Fix)
	})
}
