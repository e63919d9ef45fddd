package past

import (
	"cmp"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/audit"
)

// auditedAutoscaler is one autoscaler as the requests so far have left it.
type auditedAutoscaler struct {
	title  string
	bounds history.Range
	// writtenAt is the time of the last request that may have moved a bound.
	writtenAt time.Time
}

// autoscalersIn returns the autoscalers that some requests wrote, but for KEDA's own HPAs, whose bounds are only copies.
func autoscalersIn(requests []*audit.Request) map[workload.Ref]*auditedAutoscaler {
	autoscalers := map[workload.Ref]*auditedAutoscaler{}
	for _, r := range requests {
		if r.IsOfAutoscaler() && autoscalers[r.Ref] == nil {
			autoscalers[r.Ref] = &auditedAutoscaler{title: titleOf(r.Ref)}
		}
	}
	for _, r := range requests {
		hasKEDAsName := workload.HPAKind.Matches(r.Ref) && strings.HasPrefix(r.Name, kedaHPAPrefix)
		if r.IsOfKEDAsHPA || hasKEDAsName {
			delete(autoscalers, r.Ref)
		}
	}
	return autoscalers
}

func titleOf(ref workload.Ref) string {
	autoscaler := workload.Autoscaler{Meta: workload.Meta{Ref: ref}}
	if workload.ScaledObjectKind.Matches(ref) {
		autoscaler.ScaledObject = ref.Name
	}
	return autoscaler.Title()
}

// addAutoscalerWrite follows an autoscaler's bounds through a request, and adds a Bounds if the request moved them, or may have.
// A new autoscaler counts only if its maximum is below the count.
func (a *auditedWorkload) addAutoscalerWrite(r *audit.Request) {
	autoscaler := a.autoscalers[r.Ref]
	if autoscaler == nil {
		return
	}
	written := history.Range{Min: r.Min, Max: r.Max}
	switch r.Effect {
	case audit.ShowsBounds:
		// A status that was logged just after a write may have been stored before it.
		mayBeOutdated := r.ResourceVersion == 0 && a.now.Sub(autoscaler.writtenAt) <= skew
		if !mayBeOutdated {
			autoscaler.bounds = written
		}
	case audit.Creates:
		autoscaler.bounds = written
		if r.Max != nil && a.count != nil && *a.count > *r.Max {
			a.addWrite(history.TypeBounds, r).Bounds = &history.BoundsChange{Autoscaler: autoscaler.title, To: written}
		}
	case audit.EditsBounds:
		a.addMove(r, autoscaler, written)
	default:
		autoscaler.bounds = history.Range{}
	}
}

// addMove adds the Bounds of a request that wrote an autoscaler's spec, unless the log shows that it moved neither bound.
func (a *auditedWorkload) addMove(r *audit.Request, autoscaler *auditedAutoscaler, written history.Range) {
	before := autoscaler.bounds
	after := written
	if !written.IsUnknown() {
		after = history.Range{Min: cmp.Or(written.Min, before.Min), Max: cmp.Or(written.Max, before.Max)}
	}
	autoscaler.bounds = after
	autoscaler.writtenAt = a.now

	change := &history.BoundsChange{Autoscaler: autoscaler.title, To: after}
	if !before.IsUnknown() {
		change.From = &before
	}
	var moves, isCertain bool
	for _, bound := range workload.BothBounds() {
		if change.Moves(bound) {
			moves = true
			isCertain = isCertain || before.Of(bound) != nil
		}
	}
	if !moves && !after.IsUnknown() {
		return
	}
	e := a.addWrite(history.TypeBounds, r)
	e.Bounds = change
	e.Possible = !isCertain
}
