package failover

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fit"
	"github.com/servicescale/kubectl-servicescale/internal/decide/forecast"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/source/lease"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// roomPatience is how long a take-over that writes waits for the room of the survivors. It cannot be divided before.
const roomPatience = 15 * time.Second

// TakeOver is what came of dividing a lost cluster's pods.
type TakeOver struct {
	// Workloads and Pods count what the lost cluster had in the tiers that take over.
	Workloads int
	Pods      int64
	// Homeless names those of its workloads that have a namesake in no survivor, each with its count.
	Homeless []string
	// IsHeldBack reports that a pin or a bound keeps some namesake from growing by its share.
	IsHeldBack bool
	Warnings   []string
}

// lostWorkload is a workload of the lost cluster, with the step of its namesake in each survivor. A step is nil where there is none.
type lostWorkload struct {
	*workload.Workload
	tier      *Tier
	namesakes []*Step
}

// ErrNothingToTakeOver means that the lost cluster has no pods in any tier that takes over.
var ErrNothingToTakeOver = errors.New("no workload with pods that a takeOver tier matches")

// Divide gives the survivors' steps their shares of the lost cluster's pods. Shares that an earlier run has stored
// are kept, and only the rest is divided. A workload that gets no share loses its step.
func (p *Plan) Divide(ctx context.Context, lost *inventory.Inventory, survivors []*Run) (TakeOver, error) {
	var result TakeOver
	var housed []lostWorkload
	for _, w := range p.lostWorkloads(lost, survivors, &result) {
		result.Workloads++
		result.Pods += int64(w.Replicas)
		if slices.ContainsFunc(w.namesakes, func(step *Step) bool { return step != nil }) {
			housed = append(housed, w)
		} else {
			result.Homeless = append(result.Homeless, fmt.Sprintf("%s (%s)", qualifiedName(w.Ref), text.Count(w.Replicas, "pod")))
		}
	}
	if result.Workloads == 0 {
		return result, ErrNothingToTakeOver
	}
	warnOfMissingNamesakes(housed, survivors)
	result.warnOfSurplus(housed)

	divideRest(ctx, slices.DeleteFunc(housed, func(w lostWorkload) bool { return w.undivided() <= 0 }), survivors)
	for _, r := range survivors {
		r.Steps = slices.DeleteFunc(r.Steps, func(step Step) bool { return step.hasNothingToTake })
		r.refuseUnadopted()
		isHeldBack := func(step *Step) bool { return step.share > 0 && step.goesAhead() && !r.isIntentActive(step) }
		result.IsHeldBack = result.IsHeldBack || len(r.stepsWhere(isHeldBack)) > 0
	}
	return result, nil
}

// divideRest divides the pods of some workloads that no survivor has yet.
func divideRest(ctx context.Context, housed []lostWorkload, survivors []*Run) {
	if len(housed) == 0 {
		return
	}
	orphans := make([]fit.Orphans, len(housed))
	for i, w := range housed {
		orphans[i] = w.asOrphans(survivors)
	}
	rooms := parallel.Map(len(survivors), survivors, func(r *Run) fit.Survivor { return r.asSurvivor(ctx) })
	shares := fit.Divide(rooms, orphans)
	for i, w := range housed {
		w.assign(survivors, shares[i])
	}
}

// lostWorkloads returns the lost cluster's workloads that have pods and that a tier takes over, by their own labels or
// by those of a namesake. It warns of those whose count is not known.
func (p *Plan) lostWorkloads(lost *inventory.Inventory, survivors []*Run, result *TakeOver) []lostWorkload {
	namesakes := map[workload.Ref][]*Step{}
	for i, r := range survivors {
		for _, step := range r.stepsWhere((*Step).takesOver) {
			if namesakes[step.ref] == nil {
				namesakes[step.ref] = make([]*Step, len(survivors))
			}
			namesakes[step.ref][i] = step
		}
	}
	isSelected := sets.New(lost.Workloads()...)
	var workloads []lostWorkload
	var uncounted []string
	for _, w := range inventory.All[*workload.Workload](lost) {
		found := lostWorkload{Workload: w, namesakes: namesakes[w.Ref]}
		isLeftOut := w.Namespace == metav1.NamespaceSystem || lease.IsOwnController(w) || lost.RolloutUsing(w.Ref) != nil
		if own := p.tierOf(w); own != nil && own.TakesOver && isSelected.Has(w.Ref) && !isLeftOut {
			found.tier = own
		}
		for _, step := range found.namesakes {
			if found.tier == nil && step != nil {
				found.tier = step.Tier
			}
		}
		switch {
		case found.tier == nil || w.Replicas == 0 || w.Deleting:
		case w.OmitsReplicas:
			uncounted = append(uncounted, qualifiedName(w.Ref))
		default:
			workloads = append(workloads, found)
		}
	}
	if len(uncounted) > 0 {
		result.Warnings = append(result.Warnings, "nothing is taken over of "+text.Many(uncounted)+": the dump has no count there")
	}
	return workloads
}

// undivided returns how many of the workload's pods no survivor has yet. It is negative if they have more than it had.
func (w *lostWorkload) undivided() int32 {
	pods := int64(w.Replicas)
	for _, step := range w.namesakes {
		if step != nil {
			pods -= int64(step.share)
		}
	}
	return int32(max(pods, math.MinInt32))
}

// warnOfMissingNamesakes names, in each survivor, the workloads that only others can take over.
func warnOfMissingNamesakes(housed []lostWorkload, survivors []*Run) {
	for i, r := range survivors {
		var missing []string
		for _, w := range housed {
			if w.namesakes[i] == nil {
				missing = append(missing, qualifiedName(w.Ref))
			}
		}
		if len(missing) > 0 {
			r.warn("no takeOver tier has a namesake here of %s, so the other clusters take all", text.Many(missing))
		}
	}
}

// warnOfSurplus names the workloads of which the survivors have taken over more than the lost cluster has now.
// Its autoscalers shrink it once the traffic has gone, so that is no reason to shrink them.
func (t *TakeOver) warnOfSurplus(housed []lostWorkload) {
	var names []string
	for _, w := range housed {
		if w.undivided() < 0 {
			names = append(names, qualifiedName(w.Ref))
		}
	}
	if len(names) > 0 {
		const format = "an earlier run took over more pods of %s than the lost cluster has now. They stay until failback"
		t.Warnings = append(t.Warnings, fmt.Sprintf(format, text.Few(names)))
	}
}

func (w *lostWorkload) asOrphans(survivors []*Run) fit.Orphans {
	orphans := fit.Orphans{Ref: w.Ref, Tier: w.tier.index, Pods: w.undivided(), Limits: make([]int32, len(survivors))}
	for i, step := range w.namesakes {
		if step != nil {
			orphans.Limits[i] = survivors[i].mostGrowth(step, orphans.Pods)
		}
	}
	return orphans
}

// mostGrowth returns how many of some more pods a step's workload would grow by, by a dry run. A withheld write,
// a pin or a bound allows fewer. It supposes --adopt, so that a share is kept for a run that has it.
func (s *Schedule) mostGrowth(step *Step, pods int32) int32 {
	adopting := *s
	adopting.adopts = true
	larger := adopting.stepFor(s.snap.Workload(step.ref), step.Tier, step.share+pods)
	if !larger.goesAhead() || action.IsHalted(s.snap, &larger.Change) {
		return 0
	}
	if s.isIntentActive(&larger) {
		return pods
	}
	_, with := larger.sizes()
	_, without := step.sizes()
	return min(max(with-without, 0), pods)
}

// isIntentActive reports whether the failover's intent gets all that it asks for in a step.
func (s *Schedule) isIntentActive(step *Step) bool {
	isActive := func(in inspect.Intent) bool { return in.Name == s.intentName && in.State == inspect.IntentActive }
	return slices.ContainsFunc(step.Change.Intents, isActive)
}

// asSurvivor waits for the cluster's room, and returns it with what the schedule does apart from the new shares.
func (r *Run) asSurvivor(ctx context.Context) fit.Survivor {
	question := r.question(r.WithoutNodes)
	isAsked := sets.New[workload.Ref]()
	for _, resize := range question.Resizes {
		isAsked.Insert(resize.Ref)
	}
	for _, step := range r.stepsWhere((*Step).takesOver) {
		if !isAsked.Has(step.ref) {
			count, _ := step.sizes()
			unchanged := forecast.Resize{Ref: step.ref, From: count, To: count}
			question.Resizes = append(question.Resizes, fit.Resize{Resize: unchanged, Tier: step.tierIndex()})
		}
	}

	patience := roomPatience
	if r.isDryRun() {
		patience = action.UntilDone
	}
	r.Room.Prepare(ctx, r.snap, question.Resizes)
	survivor := fit.Survivor{Inventory: r.snap, Cluster: r.Room.Await(ctx, patience), Question: question}
	if why := survivor.WhyRoomIsUnknown(); why != "" {
		r.warn("its room is not known (%s), so it gets an equal part of the pods that are not known to fit elsewhere", why)
	}
	return survivor
}

// assign adds each survivor's share to its step. Pods that no namesake can take are asked of the first, whose
// result then says what is in the way.
func (w *lostWorkload) assign(survivors []*Run, shares []int32) {
	leftOver := w.undivided()
	for _, share := range shares {
		leftOver -= share
	}
	shares[slices.IndexFunc(w.namesakes, func(step *Step) bool { return step != nil })] += leftOver
	for i, step := range w.namesakes {
		if shares[i] > 0 {
			r := survivors[i]
			*step = r.stepFor(r.snap.Workload(step.ref), step.Tier, step.share+shares[i])
		}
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
