package render

import (
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Changes returns the table of the commands that change intents, with each row's details beneath it.
func (s Style) Changes(changes []apply.Change, columns Columns) string {
	return table(columns, changes, []string{"FROM", "TO", "OUTCOME"}, func(change *apply.Change) ([]string, string) {
		cells := columns.row(&change.Subject, Count(change.From), Count(change.To), s.outcome(string(change.Outcome)))
		return cells, s.ChangeDetails(change)
	})
}

// ChangeDetails returns a line for each intent, and then the change's notes and next command.
// For an autoscaled workload, the intents stand between its own bounds and those that they give.
func (s Style) ChangeDetails(change *apply.Change) string {
	var rows [][]string
	if change.Bounds != nil {
		rows = append(rows, []string{ownBounds, between(change.Bounds.Own)})
	}
	for i := range change.Intents {
		rows = append(rows, s.intentRowOfChange(&change.Intents[i]))
	}
	if change.Bounds != nil {
		rows = append(rows, []string{"(with intents)", between(change.Bounds.Desired)})
	}
	return block(rows) + s.message(change.Detail(), change.Fix)
}

// intentRowOfChange returns an intent's name, what it asks, the count after it, its state unless that is Active, and its notes.
func (s Style) intentRowOfChange(in *inspect.Intent) []string {
	// These are the cells that step returns.
	const name, asks, result, state = 0, 1, 2, 3
	cells := s.step(in)
	row := []string{cells[name], cells[asks], "", "", s.notes(in)}
	if in.Result != nil {
		row[result] = "= " + cells[result]
	}
	if in.State != inspect.IntentActive {
		row[state] = cells[state]
	}
	return row
}
