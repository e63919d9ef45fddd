package drift

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// The changes that a Rollout may be waiting to carry out, as messages name them.
const (
	theAbort         = "the abort"
	theRestart       = "the restart"
	theFullPromotion = "the full promotion"
)

// RolloutFamily is an Argo Rollout with its ReplicaSets, in its controller's terms.
type RolloutFamily struct {
	Rollout *workload.Workload
	All     []*workload.Workload
	// New has the Rollout's template, and Stable is the last that was promoted. Either may be nil, and they may be the same.
	New, Stable *workload.Workload
}

// NewRolloutFamily returns the family of a Rollout and its ReplicaSets. New is the ReplicaSet of the
// highest revision, which Argo gives to that of the template even while the Rollout is stuck.
// The templates cannot be compared, since they differ by defaults and by what Argo injects.
func NewRolloutFamily(rollout *workload.Workload, replicaSets []*workload.Workload) RolloutFamily {
	f := RolloutFamily{Rollout: rollout, All: replicaSets}
	var highest int32
	for _, rs := range replicaSets {
		revision, _ := workload.ParseCount(rs.RevisionAnnotations.Revision)
		if revision >= highest {
			f.New = rs
			highest = revision
		}
	}
	f.Stable = f.replicaSetWithHash(f.state().Stable)
	return f
}

// state returns the fields that only a Rollout has.
func (f RolloutFamily) state() *workload.RolloutState { return f.Rollout.Rollout }

// replicaSetWithHash returns the ReplicaSet that has a pod template hash, or nil.
func (f RolloutFamily) replicaSetWithHash(hash string) *workload.Workload {
	if hash == "" {
		return nil
	}
	for _, rs := range f.All {
		if rs.RevisionAnnotations.Hash == hash {
			return rs
		}
	}
	return nil
}

// stale returns those of Stable and New that were sized for another count. While there is
// any, Argo resizes and does nothing else. Argo ignores the annotations of other ReplicaSets.
func (f RolloutFamily) stale() []*workload.Workload {
	var stale []*workload.Workload
	for _, rs := range slices.Compact([]*workload.Workload{f.Stable, f.New}) {
		if rs != nil && wasSizedForAnotherCount(rs, f.Rollout.Replicas) {
			stale = append(stale, rs)
		}
	}
	return stale
}

// Role names a ReplicaSet's part in an update, as Argo does. It is empty if the ReplicaSet has none.
func (f RolloutFamily) Role(rs *workload.Workload) string {
	state := f.state()
	switch {
	case state.BlueGreen && rs == f.replicaSetWithHash(state.Active):
		return "active"
	case rs == f.Stable:
		return "stable"
	case rs != f.New || f.Stable == nil:
		return ""
	case state.BlueGreen:
		return "preview"
	}
	return "canary"
}

// changeThatEndsAnalysis names the waiting change that would end an inconclusive analysis, or is empty.
// The cases are in Argo's order: a new template cancels a full promotion, and either cancels an abort.
func (f RolloutFamily) changeThatEndsAnalysis() string {
	state := f.state()
	isRollback := f.New != nil && f.New == f.Stable && state.Current != state.Stable
	hasNewTemplate := f.New != nil && f.New.RevisionAnnotations.Hash != state.Current
	switch {
	case isRollback:
		return "the rollback to ReplicaSet " + f.Stable.Name
	case hasNewTemplate:
		return f.describeNewTemplate()
	case state.PromoteFull:
		return theFullPromotion
	case state.Aborted:
		return theAbort
	}
	return ""
}

// describeNewTemplate names the images that the Rollout's template changes, or else its revision.
// It compares nothing but images, since all else differs by defaults.
func (f RolloutFamily) describeNewTemplate() string {
	revision := "revision " + f.New.RevisionAnnotations.Revision
	current := f.replicaSetWithHash(f.state().Current)
	if current == nil {
		return revision
	}
	wanted := f.Rollout.LiveTemplate().Images()
	var changes []string
	for i, image := range current.Template.Images() {
		if i < len(wanted) && wanted[i] != image {
			changes = append(changes, imageChange(image, wanted[i]))
		}
	}
	if len(changes) == 0 {
		return revision
	}
	return text.Few(changes)
}

// WhyStaysHalted says why Argo would not scale the Rollout even after a repair. It is empty
// if the Rollout is not halted, or if a waiting change ends the halt once no drift holds it back.
func (f RolloutFamily) WhyStaysHalted() string {
	// No waiting change ends a pause or an invalid spec.
	mayChangeEndHalt := len(f.All) > 0 && !f.Rollout.Paused && f.state().InvalidSpec == ""
	if mayChangeEndHalt && f.changeThatEndsAnalysis() != "" {
		return ""
	}
	return f.Rollout.WhyHalted()
}

// WhyResizeIsHalted says why a resize, with the repair that follows it, would move no pod.
// It is empty if pods would move, and for anything but a Rollout.
func WhyResizeIsHalted(inv *inventory.Inventory, w *workload.Workload) string {
	if w == nil || w.Rollout == nil {
		return ""
	}
	return NewRolloutFamily(w, inv.ReplicaSets(w)).WhyStaysHalted()
}
