package render

import (
	"strings"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Changes is the table of the commands that change intents, with each row's
// steps beneath it.
func (s Style) Changes(changes []apply.Change, columns Columns) string {
	rows := make([][]string, len(changes))
	for i := range changes {
		c := &changes[i]
		rows[i] = columns.row(&c.Subject, numberOr(c.From, "?"), numberOr(c.To, "?"), s.outcome(string(c.Outcome)))
	}
	lines := columns.table(columns.header("FROM", "TO", "OUTCOME"), rows)
	first := len(lines) - len(changes)
	for i := range changes {
		lines[first+i] += s.ChangeDetails(&changes[i])
	}
	return strings.Join(lines, "")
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
	return block(rows) + s.message(c.Detail, c.Fix)
}
