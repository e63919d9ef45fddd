package writes

import (
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// credits is what a Finder remembers of one workload in order to say who answers for its count.
type credits struct {
	moves Moves
	// lastScale is nil until one is seen.
	lastScale *history.Entry
}

// compareAutoscalers emits a Bounds if the step moved the bounds of an autoscaler whose workload is in scope.
// A new autoscaler counts only if its maximum is below the count. KEDA's own HPA never does, since it only has copies.
func (f *Finder) compareAutoscalers(step Step) {
	before, _ := step.Before.(*workload.Autoscaler)
	after, _ := step.After.(*workload.Autoscaler)
	if after == nil || after.IsRunByKEDA() {
		return
	}
	target := f.TargetOf(after)
	w := f.inv.Workload(target)
	change := &history.BoundsChange{Autoscaler: after.Title(), To: history.RangeOf(after)}
	isNew := before == nil || before.UID != after.UID
	switch {
	case isNew && (w == nil || w.Replicas <= after.Max):
		return
	case isNew:
		before = nil
	case before.Min == after.Min && before.Max == after.Max:
		return
	default:
		change.From = new(history.RangeOf(before))
	}
	if w == nil || !f.IsInScope(target) {
		return
	}
	e := history.NewEntry(history.TypeBounds, f.inv.Subject(target), step.Time)
	e.Bounds = change
	e.Writer = step.attribute(writer.OfMovedBounds(f.inv, before, after))
	f.credit(e)
	f.emit(e)
}

// credit takes note of a Bounds or a Scaled that is about to be emitted. If the Scaled follows from a Bounds, it gets that writer.
func (f *Finder) credit(e *history.Entry) {
	ref := e.Key().Ref
	if f.credits[ref] == nil {
		f.credits[ref] = &credits{}
	}
	f.credits[ref].moves.Add(e)
	if e.Type == history.TypeScaled {
		f.credits[ref].lastScale = e
	}
}

// Resume has the Finder carry on from the entries of the past, which it does not change.
func (f *Finder) Resume(past []*history.Entry) {
	for _, e := range past {
		isCertainScale := e.Type == history.TypeScaled && !e.Possible
		if isCertainScale || e.Type == history.TypeBounds {
			f.credit(new(*e))
		}
	}
}

// WriterOfCount names who was last seen to scale a workload to its present count, or returns "".
func (f *Finder) WriterOfCount(ref workload.Ref) string {
	known := f.credits[ref]
	if known == nil {
		return ""
	}
	return known.lastScale.WriterOfCount(f.inv.Workload(ref))
}

// CreditIn makes a report's last writer agree with the last scale that was seen, on whether
// that followed from moved bounds. The versions show this better than a snapshot can.
func (f *Finder) CreditIn(report *inspect.Report) {
	known := f.credits[report.Ref()]
	w := f.inv.Workload(report.Ref())
	if w == nil || known == nil || known.lastScale == nil {
		return
	}
	scale := known.lastScale
	switch {
	case scale.To == nil || *scale.To != w.Replicas:
	case scale.Bounds != nil:
		report.LastWriter = inspect.NewWriter(*scale.Writer)
	case report.LastWriter.Through != "":
		report.LastWriter = inspect.NewWriter(writer.Last(f.inv, w))
	}
}
