package screen

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/override"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Frame is all that the screen shows at one time. Nothing in it ever changes.
type Frame struct {
	Time time.Time
	// Rows are ordered worst first.
	Rows []*Row
	// Connections has each cluster's latest Connection entry.
	Connections []*history.Entry
	// Recent are the latest changes, oldest first.
	Recent []*history.Entry
	// Gaps are the latest Gap entries. A Gap without a context covers every cluster.
	Gaps []*history.Entry
	// Replay is set for a recording.
	Replay *Position
}

// Row is one workload.
type Row struct {
	history.Key
	Report *inspect.Report
	// History is oldest first, and never empty.
	History []Point
	// Overrides and Remainder are what "intents" says of the workload.
	Overrides []override.Override
	Remainder *override.Remainder
}

// Severity returns the severity of the worst finding, or "" if there is none.
func (r *Row) Severity() inspect.Severity {
	if len(r.Report.Findings) == 0 {
		return ""
	}
	return r.Report.Findings[0].Severity
}

// IsUnknown reports whether the workload could not be fully examined.
func (r *Row) IsUnknown() bool { return render.IsUnknown(r.Report) }

func (r *Row) hasDropped() bool { return r.Report.Drop != nil }

// otherFindings returns the findings but for that of a drop, worst first.
func (r *Row) otherFindings() []inspect.Finding {
	return slices.DeleteFunc(slices.Clone(r.Report.Findings), render.IsDropFinding)
}

// needsAttention reports whether the row counts as a problem. A drop does, whatever its severity.
func (r *Row) needsAttention() bool { return r.hasDropped() || r.Report.HasProblem() || r.IsUnknown() }

// countNotKnown stands in a Point for a count that is not known.
const countNotKnown = -1

// Point is a workload's size from a moment on.
type Point struct {
	Time time.Time
	// Wanted and Ready are negative if they are not known.
	Wanted, Ready int32
	// IsPast marks what was found afterwards, and may lack changes.
	IsPast bool
	// Change is what happened at that moment, if anything did.
	Change *history.Entry
}

// pointOfState returns the size that a State entry reports.
func pointOfState(state *history.Entry) Point {
	counts := state.Report.Replicas
	point := Point{Time: state.Time.Time, Wanted: counts.Spec, Ready: ptr.Deref(counts.Ready, countNotKnown)}
	if state.Report.Absent {
		point.Wanted = countNotKnown
	}
	return point
}

// after returns the point that follows this one, given a change or a Counts entry.
func (p Point) after(e *history.Entry) Point {
	p.Time = e.Time.Time
	p.Change = e
	switch e.Type {
	case history.TypeBounds, history.TypeIntent, history.TypeFinding:
		// The size stays as it was.
	case history.TypeCounts:
		p.Change = nil
		p.Wanted = ptr.Deref(e.To, countNotKnown)
		p.Ready = ptr.Deref(e.Ready, countNotKnown)
	default:
		p.Wanted = ptr.Deref(e.To, countNotKnown)
	}
	return p
}
