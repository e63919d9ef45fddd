package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Ledger has a line for each intent: what it asks, the count after it, and who
// wrote it, when and why. An autoscaler's own bounds come first, and those in force last.
func (s Style) Ledger(r *inspect.Report) string {
	intents, scale := r.Intents, r.ServiceScale
	if len(intents) == 0 && r.Bounds == nil {
		return ""
	}
	rows := [][]string{{"INTENT", "ASKS", "COUNT", "STATE", "WRITTEN BY", "NOTES"}}
	if b := r.Bounds; b != nil {
		rows = append(rows, []string{ownBounds, between(b.Own), "", "", "", "of " + text.Line(b.Autoscaler)})
	}
	var count *int32
	for i := range intents {
		in := &intents[i]
		rows = append(rows, append(s.step(in), s.writtenBy(in.Writer, in.Author), s.notes(in)))
		count = cmp.Or(in.Result, count)
	}
	if scale != nil && count != nil {
		if bound := scale.MinReplicas; bound != nil {
			count = new(max(*count, *bound))
			rows = append(rows, []string{"minReplicas", "at least " + number(*bound), number(*count)})
		}
		if bound := scale.MaxReplicas; bound != nil {
			rows = append(rows, []string{"maxReplicas", "at most " + number(*bound), number(min(*count, *bound))})
		}
	}
	if b := r.Bounds; b != nil {
		row := []string{"(in force)", between(b.Current)}
		if b.Current != b.Desired {
			row = append(row, "", s.paint(palette.Yellow, "OutOfSync"), s.writtenBy(b.ChangedBy, ""), "the intents give "+between(b.Desired))
		}
		rows = append(rows, row)
	}
	return block(rows)
}

// ownBounds is in parentheses, which no intent's name can have.
const ownBounds = "(own bounds)"

func between(r inspect.Range) string { return fmt.Sprintf("%d to %d", r.Min, r.Max) }

func (s Style) step(in *inspect.Intent) []string {
	asks := intent.Describe(in.Intent)
	if in.Priority != 0 {
		asks += fmt.Sprintf(" (priority %d)", in.Priority)
	}
	state := text.Line(string(in.State))
	if in.By != "" {
		state += " by " + text.Line(in.By)
	}
	if in.State != inspect.IntentActive {
		state = s.paint(palette.Yellow, state)
	}
	return []string{text.Line(in.Name), asks, strings.Replace(Count(in.Result), "?", none, 1), state}
}

func (s Style) writtenBy(w *inspect.Writer, author string) string {
	switch {
	case w == nil, w.Basis == inspect.BasisUnknown:
		return cmp.Or(text.Line(author), none)
	case w.Basis == inspect.BasisInferred:
		return ShortWriter(*w)
	}
	by := text.Line(intent.DescribeWriter(w.Manager, author))
	if w.Time.IsZero() {
		return by
	}
	return by + ", " + s.Relative(w.Time)
}

func (s Style) notes(in *inspect.Intent) string {
	var notes []string
	switch {
	case in.ExpiresAt == nil:
	case in.State == inspect.IntentExpired:
		notes = append(notes, "expired "+s.Relative(in.ExpiresAt.Time))
	default:
		notes = append(notes, "expires "+s.Relative(in.ExpiresAt.Time))
	}
	if in.Reason != "" {
		notes = append(notes, text.Line(in.Reason))
	}
	return strings.Join(notes, "; ")
}
