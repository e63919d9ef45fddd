package render

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Changes is the table of the commands that change intents, with each row's
// steps beneath it.
func (s Style) Changes(changes []apply.Change, columns Columns) string {
	return table(columns, changes, []string{"FROM", "TO", "OUTCOME"}, func(c *apply.Change) ([]string, string) {
		return columns.row(&c.Subject, Count(c.From), Count(c.To), s.outcome(string(c.Outcome))), s.ChangeDetails(c)
	})
}

// ChangeDetails gives the steps to the count and what else there is to say.
func (s Style) ChangeDetails(c *apply.Change) string {
	rows := make([][]string, len(c.Intents))
	for i := range c.Intents {
		in := &c.Intents[i]
		cells := s.step(in)
		name, asks, result, state := cells[0], cells[1], "= "+cells[2], cells[3]
		if in.Result == nil {
			result = ""
		}
		if in.State == inspect.IntentActive {
			state = ""
		}
		rows[i] = []string{name, asks, result, state, s.notes(in)}
	}
	if b := c.Bounds; b != nil {
		rows = slices.Concat([][]string{{ownBounds, between(b.Own)}}, rows, [][]string{{"(with intents)", between(b.Desired)}})
	}
	return block(rows) + s.message(c.Detail, c.Fix)
}
