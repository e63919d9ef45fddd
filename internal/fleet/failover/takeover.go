package failover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fit"
	"github.com/servicescale/kubectl-servicescale/internal/decide/forecast"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// roomPatience is how long a take-over that writes waits for the room of the survivors. It cannot be divided before.
const roomPatience = 15 * time.Second

// TakeOver is what came of dividing a lost cluster's pods.
type TakeOver struct {
	// Workloads and Pods count what the lost cluster had in the tiers that take over.
	Workloads int
	Pods      int64
	// IsIncomplete reports that some pods are not taken over, or may not be. A warning says why.
	IsIncomplete bool
	Warnings     []string
}

func (t *TakeOver) warn(format string, args ...any) {
	t.Warnings = append(t.Warnings, fmt.Sprintf(format, args...))
}

// Why a lost cluster is not taken over. Each follows its name.
var (
	ErrNothingToTakeOver = errors.New("has no workload with pods that a takeOver tier matches")
	ErrOtherLostCluster  = errors.New("is not the cluster whose pods this failover has taken over so far; " +
		"for another cluster give the plan another name, and for the same one give the same dump")
)

// Divide gives the survivors' steps their shares of the lost cluster's pods. Shares that an earlier run has stored
// are kept, and only the rest is divided. A workload that gets no share loses its step.
func (p *Plan) Divide(ctx context.Context, lost *inventory.Inventory, survivors []*Run) (TakeOver, error) {
	var result TakeOver
	namesakes := namesakesIn(survivors)
	workloads := p.lostWorkloads(lost, namesakes)
	if hasSharesOfOther(workloads) {
		return result, ErrOtherLostCluster
	}
	housed := result.count(workloads)
	if result.Workloads == 0 {
		return result, ErrNothingToTakeOver
	}
	result.noteAbsent(lost, namesakes)
	warnOfMissingNamesakes(housed, survivors)
	result.warnOfSurplus(housed)

	divideRest(ctx, slices.DeleteFunc(housed, func(w lostWorkload) bool { return w.undivided() <= 0 }), survivors)
	for _, r := range survivors {
		r.Steps = slices.DeleteFunc(r.Steps, func(step Step) bool { return step.hasNothingToTake })
		r.refuseUnadopted()
		isHeldBack := func(step *Step) bool { return step.goesAhead() && step.gain < step.share.Replicas }
		if heldBack := r.stepsWhere(isHeldBack); len(heldBack) > 0 {
			r.warn("a bound, another intent or an edit keeps %s from growing by the whole share", fewNames(heldBack))
			result.IsIncomplete = true
		}
	}
	return result, ctx.Err()
}

// count adds up the lost workloads that have pods, and returns those that have a namesake. It warns of the others.
func (t *TakeOver) count(workloads []lostWorkload) (housed []lostWorkload) {
	var uncounted, homeless []string
	for _, w := range workloads {
		switch {
		case w.OmitsReplicas:
			uncounted = append(uncounted, qualifiedName(w.Ref))
			continue
		case w.Replicas == 0:
			continue
		case w.namesakes == nil:
			homeless = append(homeless, fmt.Sprintf("%s (%s)", qualifiedName(w.Ref), text.Count(w.Replicas, "pod")))
		default:
			housed = append(housed, w)
		}
		t.Workloads++
		t.Pods += int64(w.Replicas)
	}
	if len(uncounted) > 0 {
		t.warn("nothing is taken over of %s: the dump has no count there", text.Many(uncounted))
	}
	if len(homeless) > 0 {
		t.warn("nothing takes over %s: no survivor has a namesake in a takeOver tier", text.Many(homeless))
	}
	t.IsIncomplete = len(uncounted)+len(homeless) > 0
	return housed
}

// divideRest divides the pods of some workloads that no survivor has yet.
func divideRest(ctx context.Context, housed []lostWorkload, survivors []*Run) {
	orphans := make([]fit.Orphans, len(housed))
	for i, w := range housed {
		orphans[i] = w.asOrphans(survivors)
	}
	// The room matters only if there is a choice, and waiting for it delays the writes.
	hasChoice := slices.ContainsFunc(housed, func(w lostWorkload) bool { return len(w.steps()) > 1 })
	rooms := parallel.Map(len(survivors), survivors, func(r *Run) fit.Survivor {
		if !hasChoice {
			return fit.Survivor{Inventory: r.snap, Cluster: scheduling.Unreadable("it is not needed")}
		}
		return r.asSurvivor(ctx)
	})
	shares := fit.Divide(rooms, orphans)
	for i, w := range housed {
		w.assign(survivors, shares[i])
	}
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
		t.warn("an earlier run took over more pods of %s than the lost cluster has now. They stay until failback", text.Few(names))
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
	adopting.Warnings = nil
	larger := adopting.stepFor(s.snap.Workload(step.ref), step.Tier, v1alpha1.TakeOver{Replicas: step.share.Replicas + pods})
	if !larger.goesAhead() || action.IsHalted(s.snap, &larger.Change) {
		return 0
	}
	return min(max(larger.gain-step.gain, 0), pods)
}

// asSurvivor waits for the cluster's room, and returns it with what the schedule does apart from the new shares.
func (r *Run) asSurvivor(ctx context.Context) fit.Survivor {
	defer r.recordTiming(dividing, time.Now())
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
			share := v1alpha1.TakeOver{Replicas: step.share.Replicas + shares[i], From: string(w.UID)}
			*step = r.stepFor(r.snap.Workload(step.ref), step.Tier, share)
		}
	}
}
