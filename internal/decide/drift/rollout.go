package drift

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// RolloutFamily is an Argo Rollout with its ReplicaSets, in its controller's terms.
type RolloutFamily struct {
	Rollout *workload.Workload
	All     []*workload.Workload
	// New has the Rollout's template. It and Stable may be one, or nil.
	New, Stable *workload.Workload
}

// NewRolloutFamily goes by revision, which Argo gives the ReplicaSet of its template even
// while it is stuck. The templates themselves differ, by defaults and by what Argo injects.
func NewRolloutFamily(rollout *workload.Workload, replicaSets []*workload.Workload) RolloutFamily {
	f := RolloutFamily{Rollout: rollout, All: replicaSets}
	var highest int32
	for _, rs := range replicaSets {
		if revision, _ := workload.ParseCount(rs.RevisionAnnotations.Revision); revision >= highest {
			f.New, highest = rs, revision
		}
	}
	f.Stable = f.withHash(rollout.Rollout.Stable)
	return f
}

func (f RolloutFamily) withHash(hash string) *workload.Workload {
	if i := slices.IndexFunc(f.All, func(rs *workload.Workload) bool { return rs.RevisionAnnotations.Hash == hash }); i >= 0 && hash != "" {
		return f.All[i]
	}
	return nil
}

// stale returns those that make the controller resize and do nothing else. It ignores all others.
func (f RolloutFamily) stale() []*workload.Workload {
	return slices.DeleteFunc(slices.Compact([]*workload.Workload{f.Stable, f.New}), func(rs *workload.Workload) bool {
		if rs == nil || rs.Replicas == 0 {
			return true
		}
		desired, ok := workload.ParseCount(rs.RevisionAnnotations.Desired)
		return !ok || desired == f.Rollout.Replicas
	})
}

func (f RolloutFamily) classify(now time.Time) Diagnosis {
	w, r, stale := f.Rollout, f.Rollout.Rollout, f.stale()
	lasting := func(why string) Diagnosis { return Diagnosis{Verdict: Transient, Why: why, Lasts: true} }
	isPaused, isAbortDelayed := w.Paused && !r.BlueGreen, r.Aborted && (r.Routed || r.BlueGreen)
	switch {
	case len(stale) == 0:
		return Diagnosis{Verdict: Clean}
	case !w.Observed:
		return Diagnosis{Verdict: Transient, Why: "Argo Rollouts has not seen the latest change yet"}
	case r.InvalidSpec != "":
		return lasting("Argo Rollouts corrects the annotations once its spec is valid")
	case isPaused && r.Aborted && r.Routed && (r.CanaryWeight > 0 || r.AbortMessage == ""):
		d := f.restate(Stuck, "the abort is ignored", f.withRestart("the abort", now), stale)
		if ready := cmp.Or(f.Stable, &workload.Workload{}).Ready; ready < w.Replicas {
			d.Remains = fmt.Sprintf("the stable ReplicaSet has %d of %d pods ready, so traffic leaves the canary only once spec.paused is cleared", ready, w.Replicas)
		}
		return d
	case r.IsInconclusive():
		return f.classifyInconclusive(stale, now)
	case isPaused:
		return lasting("it is paused, and Argo Rollouts corrects sizes and annotations when it is resumed")
	case isAbortDelayed && r.DynamicStableScale && r.DelaysAbortScaleDown && slices.Equal(stale, []*workload.Workload{f.New}) &&
		!f.New.RevisionAnnotations.HasDeadline && f.Stable != nil && f.Stable.Replicas < w.Replicas:
		d := f.restate(Stuck, fmt.Sprintf("the abort has stopped with %d%% of the traffic on the canary", r.CanaryWeight), f.withRestart("the abort", now), stale)
		d.Remains = "with dynamicStableScale and abortScaleDownDelaySeconds, Argo Rollouts 1.9 may stall again before the weight is 0; if so, roll the template back"
		return d
	case isAbortDelayed && f.New != f.Stable && slices.Equal(stale, []*workload.Workload{f.New}):
		return lasting("Argo Rollouts leaves the aborted ReplicaSet as it is until its scale-down deadline")
	}
	return Diagnosis{Verdict: Transient, Why: "Argo Rollouts is resizing its ReplicaSets and will correct their annotations"}
}

func (f RolloutFamily) classifyInconclusive(stale []*workload.Workload, now time.Time) Diagnosis {
	r, waiting := f.Rollout.Rollout, f.endsAnalysis()
	if waiting == "" {
		d := f.restate(Latent, "an abort, a rollback or a new image would be ignored during "+workload.PauseInconclusive, "", stale)
		if f.isRestartDue(now) {
			d = f.restate(Stuck, theRestart+" is ignored during "+workload.PauseInconclusive, theRestart, stale)
		}
		d.Remains = "it still does not scale until it is promoted or aborted"
		return d
	}
	d := f.restate(Stuck, waiting+" is ignored during "+workload.PauseInconclusive, f.withRestart(waiting, now), stale)
	if canary := f.withHash(r.Current); canary != nil && canary.Replicas > 0 && canary != f.Stable && waiting != theFullPromotion {
		d.Why += ", and canary " + canary.Name + " keeps its pods"
	}
	if f.Rollout.Paused {
		d.Remains = "no ReplicaSet is resized until spec.paused is cleared"
	}
	return d
}

const theRestart, theFullPromotion = "the restart", "the full promotion"

// endsAnalysis names the waiting change that ends an inconclusive analysis, if there
// is one. In Argo a new template cancels a full promotion, and either cancels an abort.
func (f RolloutFamily) endsAnalysis() string {
	switch r := f.Rollout.Rollout; {
	case f.New != nil && f.New == f.Stable && r.Current != r.Stable:
		return "the rollback to ReplicaSet " + f.Stable.Name
	case f.New != nil && f.New.RevisionAnnotations.Hash != r.Current:
		return f.waitingTemplate()
	case r.PromoteFull:
		return theFullPromotion
	case r.Aborted:
		return "the abort"
	}
	return ""
}

// WhyStaysHalted is the Rollout's WhyHalted, unless a waiting change ends the halt once no drift holds it back.
func (f RolloutFamily) WhyStaysHalted() string {
	w := f.Rollout
	if len(f.All) > 0 && !w.Paused && w.Rollout.InvalidSpec == "" && f.endsAnalysis() != "" {
		return ""
	}
	return w.WhyHalted()
}

// WhyResizeIsHalted says why a resize, with the repair that follows it, would move no pod; empty if it would.
func WhyResizeIsHalted(inv *inventory.Inventory, w *workload.Workload) string {
	if w == nil || w.Rollout == nil {
		return ""
	}
	return NewRolloutFamily(w, inv.ReplicaSets(w)).WhyStaysHalted()
}

func (f RolloutFamily) isRestartDue(now time.Time) bool {
	at := f.Rollout.Rollout.RestartAt
	return !at.IsZero() && !at.After(now)
}

// withRestart adds what any repair releases: Argo restarts pods even while it is halted.
func (f RolloutFamily) withRestart(waiting string, now time.Time) string {
	if f.isRestartDue(now) {
		return waiting + " and " + theRestart
	}
	return waiting
}

// waitingTemplate names only images, since all else differs by defaults.
func (f RolloutFamily) waitingTemplate() string {
	revision := "revision " + f.New.RevisionAnnotations.Revision
	current, wanted := f.withHash(f.Rollout.Rollout.Current), f.Rollout.StoredTemplate().Images()
	if current == nil {
		return revision
	}
	var changes []string
	for i, image := range current.Template.Images() {
		if i < len(wanted) && wanted[i] != image {
			changes = append(changes, fmt.Sprintf("image %s -> %s", image, wanted[i]))
		}
	}
	if len(changes) == 0 {
		return revision
	}
	return text.Few(changes)
}

// restate patches every stale ReplicaSet: one of two frees nothing. No size depends on the annotation.
func (f RolloutFamily) restate(verdict Verdict, consequence, waiting string, stale []*workload.Workload) Diagnosis {
	d := Diagnosis{Verdict: verdict, Why: whyStale(stale[0], f.Rollout.Replicas, consequence), Blocked: verdict == Stuck, Waiting: waiting}
	for _, rs := range stale {
		d.Patches = append(d.Patches, Patch{ReplicaSet: rs, Annotations: map[string]string{workload.RolloutDesiredAnnotation: strconv.Itoa(int(f.Rollout.Replicas))}})
	}
	return d
}

// Counted returns a Rollout with the pods of its ReplicaSets in place of its own counters,
// which lag a scale and freeze during drift. Only pods that take traffic count as ready, so that
// a preview hides no outage. Any other workload is returned as it is.
func Counted(inv *inventory.Inventory, w *workload.Workload) *workload.Workload {
	if w == nil || w.Rollout == nil || w.IsManifest || len(inv.ReplicaSets(w)) == 0 || LacksReplicaSets(inv, w) {
		return w
	}
	counted := *w
	counted.Current, counted.Ready, counted.Available, counted.Standby = 0, 0, 0, 0
	family := NewRolloutFamily(w, inv.ReplicaSets(w))
	serving := family.serving()
	for _, rs := range family.All {
		if counted.Current += rs.Current; slices.Contains(serving, rs) {
			counted.Ready, counted.Available = counted.Ready+rs.Ready, counted.Available+rs.Available
		} else {
			counted.Standby += rs.Ready
		}
	}
	return &counted
}
