package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Reports returns the table of "get".
func (s Style) Reports(reports []inspect.Report, columns Columns) string {
	titles := []string{"REPLICAS", "CURRENT", "READY", "INTENTS", "LAST-WRITER", "FINDING"}
	if columns.Wide {
		titles = append(titles, "DRIFT", "MANAGER", "MESSAGE")
	}
	return table(columns, reports, titles, func(r *inspect.Report) ([]string, string) {
		cells := columns.row(&r.Subject,
			Size(r), Current(r), Count(r.Replicas.Ready), ShortIntents(r.Intents), ShortWriter(r.LastWriter), s.worstFinding(r))
		if columns.Wide {
			drift := cmp.Or(string(r.Drift), none)
			manager := cmp.Or(text.Line(r.LastWriter.Manager), none)
			cells = append(cells, drift, manager, worstMessage(r))
		}
		return cells, ""
	})
}

// Current returns the number of pods, or "?".
func Current(r *inspect.Report) string {
	if r.Absent || r.NoStatus {
		return "?"
	}
	return number(r.Replicas.Current)
}

// Size returns "10", or "10->20" while the intents give another count. A workload that is absent has the size "?".
func Size(r *inspect.Report) string {
	size := number(r.Replicas.Spec)
	if r.Absent {
		size = "?"
	}
	desired := r.Replicas.Desired
	if desired == nil {
		return size
	}
	if r.Absent || *desired != r.Replicas.Spec {
		return size + "->" + number(*desired)
	}
	return size
}

// ShortIntents returns "steady=10,event>=30". Intents that take no part in the
// count are in parentheses.
func ShortIntents(intents []inspect.Intent) string {
	short := make([]string, len(intents))
	for i := range intents {
		short[i] = shortIntent(&intents[i])
		if intents[i].Result == nil {
			short[i] = "(" + short[i] + ")"
		}
	}
	return cmp.Or(text.Line(strings.Join(short, ",")), none)
}

func shortIntent(in *inspect.Intent) string {
	switch {
	case in.AtLeast != nil:
		return in.Name + ">=" + number(*in.AtLeast)
	case in.AtMost != nil:
		return in.Name + "<=" + number(*in.AtMost)
	default:
		return in.Name + "=" + intent.Describe(in.Intent)
	}
}

// ShortWriter returns a writer's name, marked if it is not on record.
func ShortWriter(w inspect.Writer) string {
	if w.Through != "" {
		w.Name += " through " + w.Through
	}
	switch w.Basis {
	case inspect.BasisRecorded:
		return text.Line(cmp.Or(w.Name, w.Manager))
	case inspect.BasisInferred:
		return text.Line(w.Name) + " (inferred)"
	default:
		return "unknown"
	}
}

// worstFinding returns "Error: WritersFighting +1": the worst finding, and how many more there are. A drop
// comes first, and then any other problem. A workload that could not be examined is "unknown", so that it never passes for healthy.
func (s Style) worstFinding(r *inspect.Report) string {
	if len(r.Findings) == 0 {
		if IsUnknown(r) {
			return "unknown"
		}
		return none
	}
	var shown []string
	others := slices.Clone(r.Findings)
	if i := slices.IndexFunc(others, IsDropFinding); i >= 0 {
		shown = append(shown, s.paintedTitle(&others[i])+fmt.Sprintf(" (fell %d->%d)", r.Drop.From, r.Drop.To))
		others = slices.Delete(others, i, i+1)
	}
	hasProblem := len(others) > 0 && others[0].Severity != inspect.SeverityInfo
	if shown == nil || hasProblem {
		shown = append(shown, s.paintedTitle(&others[0]))
	}
	cell := strings.Join(shown, ", ")
	if more := len(r.Findings) - len(shown); more > 0 {
		cell += fmt.Sprintf(" +%d", more)
	}
	return cell
}

func (s Style) paintedTitle(f *inspect.Finding) string {
	return s.paint(severityColors[f.Severity], findingTitle(f))
}

// worstMessage returns the message of the worst finding, escaped.
func worstMessage(r *inspect.Report) string {
	if len(r.Findings) == 0 {
		return none
	}
	return text.Line(r.Findings[0].Message)
}
