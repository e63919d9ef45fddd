package failover

import (
	"fmt"
	"maps"
	"math"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/lease"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// lostWorkload is a workload of the lost cluster, with the step of its namesake in each survivor. A step is nil where there is none.
type lostWorkload struct {
	*workload.Workload
	tier      *Tier
	namesakes []*Step
}

// steps returns the steps of the namesakes that there are.
func (w *lostWorkload) steps() []*Step {
	return slices.DeleteFunc(slices.Clone(w.namesakes), func(step *Step) bool { return step == nil })
}

// undivided returns how many of the workload's pods no survivor has yet. It is negative if they have more than it had.
func (w *lostWorkload) undivided() int32 {
	pods := int64(w.Replicas)
	for _, step := range w.steps() {
		pods -= int64(step.share.Replicas)
	}
	return int32(max(pods, math.MinInt32))
}

// namesakesIn returns, for each workload that takes over in any survivor, its step in each of them.
func namesakesIn(survivors []*Run) map[workload.Ref][]*Step {
	namesakes := map[workload.Ref][]*Step{}
	for i, r := range survivors {
		for _, step := range r.stepsWhere((*Step).takesOver) {
			if namesakes[step.ref] == nil {
				namesakes[step.ref] = make([]*Step, len(survivors))
			}
			namesakes[step.ref][i] = step
		}
	}
	return namesakes
}

// lostWorkloads returns the lost cluster's workloads that a tier takes over, by their own labels or by those of a namesake.
func (p *Plan) lostWorkloads(lost *inventory.Inventory, namesakes map[workload.Ref][]*Step) []lostWorkload {
	isSelected := sets.New(lost.Workloads()...)
	var workloads []lostWorkload
	for _, w := range inventory.All[*workload.Workload](lost) {
		found := lostWorkload{Workload: w, namesakes: namesakes[w.Ref]}
		isLeftOut := w.Namespace == metav1.NamespaceSystem || lease.IsOwnController(w) || lost.RolloutUsing(w.Ref) != nil
		isCovered := isSelected.Has(w.Ref) && !isLeftOut
		switch own := p.tierOf(w); {
		case own != nil && own.TakesOver && isCovered:
			found.tier = own
		case found.namesakes != nil:
			found.tier = found.steps()[0].Tier
		}
		if found.tier != nil && !w.Deleting {
			workloads = append(workloads, found)
		}
	}
	return workloads
}

// hasSharesOfOther reports whether the survivors' stored shares are those of another lost cluster.
// One uid that differs proves nothing, since a workload may have been created again since a dump was made.
func hasSharesOfOther(workloads []lostWorkload) bool {
	differs := false
	for _, w := range workloads {
		for _, step := range w.steps() {
			switch step.share.From {
			case "":
			case string(w.UID):
				return false
			default:
				differs = differs || w.UID != ""
			}
		}
	}
	return differs
}

// noteAbsent names the survivors' workloads of which the lost cluster has no namesake. If a dump has
// none of their kind at all, it was probably made without that kind.
func (t *TakeOver) noteAbsent(lost *inventory.Inventory, namesakes map[workload.Ref][]*Step) {
	var absent, undumped []string
	for _, ref := range slices.SortedFunc(maps.Keys(namesakes), workload.CompareRefs) {
		switch {
		case lost.Workload(ref) != nil:
		case lost.Origin().Live || lost.WasListed(workload.KindOf(ref)):
			absent = append(absent, qualifiedName(ref))
		default:
			undumped = append(undumped, qualifiedName(ref))
		}
	}
	if len(absent) > 0 {
		t.warn("nothing is added to %s: the lost cluster has no namesake", text.Many(absent))
	}
	if len(undumped) > 0 {
		t.IsIncomplete = true
		t.warn("nothing is added to %s: the dump has no workload of that kind; make it again with the kind, or leave that out of the tier",
			text.Many(undumped))
	}
}

// GapsInLost returns an error for each kind that a tier takes over, and that could not be read in full from a lost cluster.
func (p *Plan) GapsInLost(lost *inventory.Inventory) []error {
	var gaps []error
	for _, kind := range workload.Kinds() {
		takesKind := func(tier Tier) bool { return tier.TakesOver && slices.Contains(tier.Kinds, kind) }
		if why, isUnread := lost.WhyUnread(kind); isUnread && lost.Origin().Live && slices.ContainsFunc(p.Tiers, takesKind) {
			gaps = append(gaps, fmt.Errorf("cannot read its %s (%s), so their pods are not taken over", kind.Resource, why))
		}
	}
	return gaps
}
