package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Reports is the table of "get".
func (s Style) Reports(reports []inspect.Report, columns Columns) string {
	titles := []string{"REPLICAS", "CURRENT", "READY", "INTENTS", "LAST-WRITER", "FINDING"}
	if columns.Wide {
		titles = append(titles, "DRIFT", "MANAGER", "MESSAGE")
	}
	return table(columns, reports, titles, func(r *inspect.Report) ([]string, string) {
		cells := columns.row(&r.Subject, Size(r), Current(r), Count(r.Replicas.Ready), ShortIntents(r.Intents), ShortWriter(r.LastWriter), s.WorstFinding(r))
		if columns.Wide {
			message := none
			if len(r.Findings) > 0 {
				message = r.Findings[0].Message
			}
			cells = append(cells, cmp.Or(string(r.Drift), none), cmp.Or(text.Line(r.LastWriter.Manager), none), text.Line(message))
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

// Size returns "10", or "10->20" while the intents give another count.
func Size(r *inspect.Report) string {
	size := number(r.Replicas.Spec)
	if r.Absent {
		size = "?"
	}
	if desired := r.Replicas.Desired; desired != nil && (r.Absent || *desired != r.Replicas.Spec) {
		size += "->" + number(*desired)
	}
	return size
}

// ShortIntents returns "steady=10,event>=30". Those that take no part in the
// count are in parentheses.
func ShortIntents(intents []inspect.Intent) string {
	short := make([]string, len(intents))
	for i := range intents {
		in := &intents[i]
		switch {
		case in.AtLeast != nil:
			short[i] = in.Name + ">=" + number(*in.AtLeast)
		case in.AtMost != nil:
			short[i] = in.Name + "<=" + number(*in.AtMost)
		default:
			short[i] = in.Name + "=" + intent.Describe(in.Intent)
		}
		if in.Result == nil {
			short[i] = "(" + short[i] + ")"
		}
	}
	return cmp.Or(text.Line(strings.Join(short, ",")), none)
}

// ShortWriter returns a writer's name, marked if it is not on record.
func ShortWriter(w inspect.Writer) string {
	switch w.Basis {
	case inspect.BasisRecorded:
		return text.Line(cmp.Or(w.Name, w.Manager))
	case inspect.BasisInferred:
		return text.Line(w.Name) + " (inferred)"
	default:
		return "unknown"
	}
}

// WorstFinding never shows a workload that could not be examined as healthy.
func (s Style) WorstFinding(r *inspect.Report) string {
	switch {
	case len(r.Findings) > 0:
		worst := r.Findings[0]
		cell := s.paint(severityColors[worst.Severity], text.Line(fmt.Sprintf("%s: %s", worst.Severity, worst.Code)))
		if more := len(r.Findings) - 1; more > 0 {
			cell += fmt.Sprintf(" +%d", more)
		}
		return cell
	case r.Absent || r.Drift == inspect.DriftUnknown:
		return "unknown"
	}
	return none
}
