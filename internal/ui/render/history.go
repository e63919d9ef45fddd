package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// History is the table of "history".
func (s Style) History(entries []*history.Entry, c Columns) string {
	rows := [][]string{append([]string{"TIME"}, c.lead("CONTEXT", "NAMESPACE", "NAME", []string{"FROM", "TO", "SOURCE", "WRITER"})...)}
	for _, e := range entries {
		from, to, name := Count(e.From), Count(e.To), text.Line(e.Key().String())
		var what string
		switch e.Type {
		case history.TypeScaled:
			what = text.Line(e.Who() + e.Doubts())
		case history.TypeCreated:
			from, what = none, "created by "+text.Line(e.Who()+e.Doubts())
		case history.TypeGap:
			from, to, name, what = none, none, none, s.paint(palette.Yellow, "gap: "+e.Describe())
		default:
			from, to, what = none, none, e.Describe()
		}
		cells := c.lead(cmp.Or(text.Line(e.Context), none), cmp.Or(text.Line(e.Namespace), none), name, []string{from, to, text.Line(string(e.Source)), what})
		rows = append(rows, append([]string{e.Time.UTC().Format(time.RFC3339)}, cells...))
	}
	if c.NoHeaders {
		rows = rows[1:]
	}
	return strings.Join(Align("", 3, rows), "")
}

// HistorySummary is one workload's part of "history --summary".
func (s Style) HistorySummary(summary *history.Summary) string {
	subject := inventory.Subject{Metadata: inventory.Metadata{Namespace: summary.Namespace}, Context: summary.Context}
	out := s.paint(palette.Bold, text.Line(summary.Key().String())) + " in " + Place(&subject) + "\n"
	field := func(label, words string) {
		if first := fmt.Sprintf("%s%-15s", indent, label+":"); words != "" {
			out += s.wrap(first, strings.Repeat(" ", len(first)), words)
		}
	}
	sizes := "not in this source"
	if summary.Min != nil {
		sizes = strings.Join(slices.Compact([]string{Count(summary.Min), Count(summary.Max)}), " to ")
	}
	field("Sizes", sizes)
	var writers []string
	for _, w := range summary.Writers {
		counts := []string{text.Count(w.Changes, "change"), fmt.Sprintf("%d possible", w.Possible)}
		writers = append(writers, w.Name+" ("+strings.Join(counts[1-min(w.Changes, 1):1+min(w.Possible, 1)], ", ")+")")
	}
	field("Writers", strings.Join(writers, ", "))
	field("Fight", summary.Fight)
	if summary.ShortSeconds == nil {
		field("Short of pods", "not in this source")
		return out
	}
	field("Short of pods", inSeconds(*summary.ShortSeconds)+" since "+summary.ReadinessSince.UTC().Format(time.RFC3339))
	var rows [][]string
	for _, change := range summary.Changes {
		ready := "not seen ready"
		if change.ReadySeconds != nil {
			ready = "ready after " + inSeconds(*change.ReadySeconds)
		} else if change.Type == history.TypeDeleted {
			ready = none
		}
		rows = append(rows, []string{change.Time.UTC().Format(time.RFC3339), ready, change.Describe()})
	}
	return out + strings.Join(Align(indent+indent, 2, rows), "")
}

func inSeconds(n float64) string {
	return time.Duration(n * float64(time.Second)).Round(time.Second).String()
}
