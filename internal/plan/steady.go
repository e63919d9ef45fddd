package plan

import (
	"fmt"
	"strconv"

	"github.com/servicescale/kubectl-servicescale/internal/intent"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/internal/writer"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// RecordSteady is the edit that records a workload's count as its steady size.
func RecordSteady(w *workload.Workload) intent.Edit {
	edit := intent.Set(v1alpha1.IntentSteady, intent.Recorded(w.Replicas))
	edit.IfUnchanged = true
	return edit
}

// HasStaleSteady reports whether someone else has scaled a workload whose only
// effective intent is a steady that nobody stated. Their count is then its size,
// unless a controller is about to revert it.
func (p *Plan) HasStaleSteady() bool {
	spec := p.ServiceScale.Spec
	steady := spec.Intents[v1alpha1.IntentSteady]
	if p.Target == nil || p.IsDirect() || spec.Suspend || !intent.IsRecorded(steady) || p.opts.HasController || p.StoredReason() == ReasonWritersFighting {
		return false
	}
	followed := intent.Resolve(RecordSteady(p.Target).Apply(spec), p.View.Now())
	return p.Resolution.Baseline == v1alpha1.IntentSteady && p.Count() == *steady.Replicas && followed.Count == p.Target.Replicas && p.WasSetByOther()
}

// accountForLiveCount returns the ServiceScale that new intents are laid on. A
// count that someone else set either becomes its steady, or is named as lost.
func (e *Edit) accountForLiveCount() *workload.ServiceScale {
	if _, statesSteady := e.Set[v1alpha1.IntentSteady]; len(e.Set) == 0 || statesSteady {
		return e.Before
	}
	p := New(e.view, e.Before, e.opts)
	if p.HasStaleSteady() {
		followed := e.Before.WithSpec(RecordSteady(p.Target).Apply(e.Before.Spec))
		// Whoever starts a stopped workload does not want it to stop again when their intent ends.
		if e.Follows = p.Target.Replicas > 0 || intent.Resolve(e.Apply(followed.Spec), e.view.Now()).Count == 0; e.Follows {
			return followed
		}
	}
	if p.Resizes() && !p.IsDirect() && p.WasSetByOther() && p.Resolution.Baseline != "" && !e.Before.Spec.Suspend {
		live := strconv.Itoa(int(p.Target.Replicas))
		e.Result.Warn(fmt.Sprintf("the count of %s that %s set will be lost: the other intents give %d, and it returns there; to preview keeping it, run: %s",
			live, p.lastWriter(), p.Count(), p.command("set", "--intent", p.Resolution.Baseline, "--replicas", live)))
	}
	return e.Before
}

// AnnotatesFirst reports that the count which steady follows becomes the reconciler's own.
func (e *Edit) AnnotatesFirst() bool { return e.Follows && !e.opts.Defer && *e.Result.From > 0 }

// FollowedNote says that steady has moved, if it has.
func (e *Edit) FollowedNote() string {
	if !e.Follows {
		return ""
	}
	w, was := e.view.Workload(e.Before.Target()), *e.Before.Spec.Intents[v1alpha1.IntentSteady].Replicas
	if w.Replicas == was {
		return ""
	}
	return fmt.Sprintf("intent steady %s from %d to %d, the count that %s set since it was recorded",
		e.opts.tense("moved", "would move"), was, w.Replicas, writer.Last(e.view, w).Describe())
}
