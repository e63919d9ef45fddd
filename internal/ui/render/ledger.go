package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Ledger returns a line for each intent: its rule, the count after it, and who wrote it, when and why.
// An autoscaler's own bounds come first, and its current bounds last.
func (s Style) Ledger(r *inspect.Report) string {
	if len(r.Intents) == 0 && r.Bounds == nil {
		return ""
	}
	rows := [][]string{{"INTENT", "ASKS", "COUNT", "STATE", "WRITTEN BY", "NOTES"}}
	if r.Bounds != nil {
		rows = append(rows, []string{ownBounds, describeRange(r.Bounds.Own), "", "", "", "of " + text.Line(r.Bounds.Autoscaler)})
	}
	for i := range r.Intents {
		rows = append(rows, s.ledgerRow(&r.Intents[i]))
	}
	rows = append(rows, replicaLimitRows(r)...)
	if r.Bounds != nil {
		rows = append(rows, s.currentBoundsRow(r.Bounds))
	}
	if s.fits(rows) {
		return block(rows)
	}
	return s.narrowLedger(rows)
}

// narrowLedger lays out a ledger's rows with the writer and the notes beneath each.
func (s Style) narrowLedger(rows [][]string) string {
	const writerColumn = 4
	rows[0] = rows[0][:writerColumn]
	for _, row := range rows {
		switch {
		case len(row) <= writerColumn || row[writerColumn] == "":
		case row[writerColumn] == none:
			row[writerColumn] = ""
		default:
			row[writerColumn] = "by " + row[writerColumn]
		}
	}
	return s.foldedBlock(rows, writerColumn)
}

// replicaLimitRows returns a row each for the ServiceScale's minReplicas and maxReplicas, with the count after it.
// There are none unless an intent gives a count.
func replicaLimitRows(r *inspect.Report) [][]string {
	afterIntents := countAfterIntents(r.Intents)
	if r.ServiceScale == nil || afterIntents == nil {
		return nil
	}
	var rows [][]string
	count := *afterIntents
	if floor := r.ServiceScale.MinReplicas; floor != nil {
		count = max(count, *floor)
		rows = append(rows, []string{"minReplicas", "at least " + number(*floor), number(count)})
	}
	if ceiling := r.ServiceScale.MaxReplicas; ceiling != nil {
		count = min(count, *ceiling)
		rows = append(rows, []string{"maxReplicas", "at most " + number(*ceiling), number(count)})
	}
	return rows
}

// countAfterIntents returns the count after the last intent that was applied, or nil if none was.
func countAfterIntents(intents []inspect.Intent) *int32 {
	var count *int32
	for i := range intents {
		if intents[i].Result != nil {
			count = intents[i].Result
		}
	}
	return count
}

// currentBoundsRow returns the row for an autoscaler's present bounds. If the intents give
// other bounds, the row says so, and who changed them.
func (s Style) currentBoundsRow(bounds *inspect.Bounds) []string {
	row := []string{"(in force)", describeRange(bounds.Current)}
	if bounds.Current == bounds.Desired {
		return row
	}
	state := s.paint(palette.Yellow, "OutOfSync")
	return append(row, "", state, s.writtenBy(bounds.ChangedBy, ""), "the intents give "+describeRange(bounds.Desired))
}

// ownBounds names the row for an autoscaler's own bounds. No intent's name can have parentheses.
const ownBounds = "(own bounds)"

// describeRange returns "3 to 30".
func describeRange(r inspect.Range) string { return fmt.Sprintf("%d to %d", r.Min, r.Max) }

// ledgerRow returns an intent's name, its rule, the count after it, its state, its writer and its notes.
func (s Style) ledgerRow(in *inspect.Intent) []string {
	count := none
	if in.Result != nil {
		count = number(*in.Result)
	}
	rule := intentRule(in.Intent)
	return []string{text.Line(in.Name), rule, count, s.intentState(in), s.writtenBy(in.Writer, in.Author), s.intentNotes(in)}
}

// intentRule returns what an intent does to the count, such as "at least 4 (priority 10)".
func intentRule(in v1alpha1.Intent) string {
	rule := intent.Describe(in)
	if in.Priority != 0 {
		rule += fmt.Sprintf(" (priority %d)", in.Priority)
	}
	return rule
}

// intentState returns an intent's state, with the intent or bound that overrode or limited it. Every state but Active is coloured.
func (s Style) intentState(in *inspect.Intent) string {
	state := text.Line(string(in.State))
	if in.By != "" {
		state += " by " + text.Line(in.By)
	}
	if in.State == inspect.IntentActive {
		return state
	}
	return s.paint(palette.Yellow, state)
}

// writtenBy returns the cell that says who wrote an intent or a bound, and when. The writer may be nil,
// and the author empty.
func (s Style) writtenBy(writer *inspect.Writer, author string) string {
	if writer == nil || writer.Basis == inspect.BasisUnknown {
		return cmp.Or(text.Line(author), none)
	}
	if writer.Basis == inspect.BasisInferred {
		return ShortWriter(*writer)
	}
	who := text.Line(intent.DescribeWriter(writer.Manager, author))
	if writer.Time.IsZero() {
		return who
	}
	return who + ", " + s.Relative(writer.Time)
}

// intentNotes returns an intent's expiry and reason, as in "expires in 2h; west is down".
func (s Style) intentNotes(in *inspect.Intent) string {
	var notes []string
	if in.ExpiresAt != nil {
		verb := "expires"
		if in.State == inspect.IntentExpired {
			verb = "expired"
		}
		notes = append(notes, verb+" "+s.Relative(in.ExpiresAt.Time))
	}
	if in.Reason != "" {
		notes = append(notes, text.Line(in.Reason))
	}
	return strings.Join(notes, "; ")
}
