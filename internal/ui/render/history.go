package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

const notInSource = "not in this source"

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

// HistorySummary returns one workload's part of "history --summary".
func (s Style) HistorySummary(summary *history.Summary) string {
	place := Place(&inventory.Subject{Metadata: inventory.Metadata{Namespace: summary.Namespace}, Context: summary.Context})
	out := s.paint(palette.Bold, text.Line(summary.Key().String())) + " in " + place + "\n"
	out += s.summaryField("Sizes", rangeOfSizes(summary))
	out += s.summaryField("Writers", writerTotals(summary.Writers))
	out += s.summaryField("Fight", summary.Fight)
	for _, span := range summary.Drops {
		out += s.summaryField("Drop", describeDropSpan(span))
	}
	out += s.summaryField("Short of pods", timeShortOfPods(summary))
	if summary.UnreadySeconds == nil {
		return out
	}
	return out + outcomesTable(summary.Changes)
}

// describeDropSpan says what a drop was and how long it lasted. The text is not escaped.
func describeDropSpan(span history.DropSpan) string {
	end := " so far"
	if !span.Until.IsZero() {
		end = ", until " + inUTC(span.Until.Time)
	}
	return fmt.Sprintf("%d to %d at %s, by %s. Below %d for %s%s.",
		span.From, span.To, inUTC(span.Time.Time), span.Writer.Describe(), span.From, inSeconds(span.Seconds), end)
}

// timeShortOfPods returns how long a workload was short of pods, and what that figure counts.
func timeShortOfPods(summary *history.Summary) string {
	if summary.ShortSeconds == nil {
		return notInSource
	}
	short := inSeconds(*summary.ShortSeconds)
	if summary.UnreadySeconds == nil {
		return short + ", or more. This source does not show when pods were ready."
	}
	since := inUTC(summary.ReadinessSince.Time)
	if len(summary.Drops) == 0 {
		return short + " since " + since
	}
	unready := inSeconds(*summary.UnreadySeconds)
	return fmt.Sprintf("%s. That includes %s with fewer pods ready than wanted, since %s.", short, unready, since)
}

// summaryField returns a label with its words wrapped beside it, or "" if there are no words.
func (s Style) summaryField(label, words string) string {
	if words == "" {
		return ""
	}
	return s.wrapBeside(fmt.Sprintf("%s%-15s", indent, label+":"), words)
}

// wrapBeside wraps words in a column to the right of a label.
func (s Style) wrapBeside(label, words string) string {
	return s.wrap(label, strings.Repeat(" ", len(label)), words)
}

func rangeOfSizes(summary *history.Summary) string {
	switch {
	case summary.Min == nil:
		return notInSource
	case ptr.Equal(summary.Min, summary.Max):
		return Count(summary.Min)
	}
	return Count(summary.Min) + " to " + Count(summary.Max)
}

// writerTotals returns a list such as "alice (2 changes, 1 possible), Helm (1 possible)".
func writerTotals(totals []history.WriterTotal) string {
	var writers []string
	for _, total := range totals {
		var counts []string
		if total.Changes > 0 {
			counts = append(counts, text.Count(total.Changes, "change"))
		}
		if total.Possible > 0 {
			counts = append(counts, fmt.Sprintf("%d possible", total.Possible))
		}
		writers = append(writers, total.Name+" ("+strings.Join(counts, ", ")+")")
	}
	return strings.Join(writers, ", ")
}

// outcomesTable returns a row for each change, with how long its pods took to be ready.
func outcomesTable(outcomes []history.Outcome) string {
	var rows [][]string
	for _, outcome := range outcomes {
		ready := "not seen ready"
		if outcome.ReadySeconds != nil {
			ready = "ready after " + inSeconds(*outcome.ReadySeconds)
		} else if outcome.Type == history.TypeDeleted {
			ready = none
		}
		rows = append(rows, []string{inUTC(outcome.Time.Time), ready, DescribeChange(outcome.Entry)})
	}
	return strings.Join(Align(indent+indent, blockGap, rows), "")
}

func inUTC(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func inSeconds(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}
