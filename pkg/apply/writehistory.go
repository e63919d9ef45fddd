package apply

import (
	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// maxRepeats is how often one reconcile writes the same decision while another writer reverts it.
const maxRepeats = 3

// writeHistory is what a reconcile remembers of its own writes.
type writeHistory struct {
	// last is the latest plan that was carried out in full; nil until there is one.
	last *completedWrite
	// autoscalerBefore is the autoscaler from before its latest write; nil until there is one.
	autoscalerBefore *workload.Autoscaler
	// mayHaveResized reports that a write changed the count, or was meant to and lost its reply.
	mayHaveResized bool
}

// completedWrite is a plan that was carried out.
type completedWrite struct {
	// annotations identify the decision, by the ServiceScale's generation and the count.
	annotations workload.AppliedAnnotations
	// repeats counts the writes of this decision in a row, this one included.
	repeats int
	// before is the target as it was read, and after as it was stored.
	// after is nil if only the autoscaler was written.
	before, after *workload.Workload
}

// repeatsOf returns how many times in a row the latest writes were of this decision.
func (h *writeHistory) repeatsOf(annotations workload.AppliedAnnotations) int {
	if h.last == nil || h.last.annotations != annotations {
		return 0
	}
	return h.last.repeats
}

// isNewerThan reports whether a plan's view is from before the latest write, as a lagging API server can give.
func (h *writeHistory) isNewerThan(p *plan.Plan) bool {
	return h.showsOldAutoscaler(p) || h.showsOldTarget(p)
}

func (h *writeHistory) showsOldAutoscaler(p *plan.Plan) bool {
	if h.autoscalerBefore == nil || p.BoundsPlan == nil || p.BoundsPlan.BoundsObject == nil {
		return false
	}
	seen := p.BoundsPlan.BoundsObject
	return seen.UID == h.autoscalerBefore.UID && seen.ResourceVersion == h.autoscalerBefore.ResourceVersion
}

func (h *writeHistory) showsOldTarget(p *plan.Plan) bool {
	if h.last == nil || h.last.after == nil {
		return false
	}
	seen := p.Target
	if seen == nil || seen.UID != h.last.after.UID || p.Resolution.Err != nil {
		return false
	}
	return seen.ResourceVersion == h.last.before.ResourceVersion || seen.Generation < h.last.after.Generation
}
