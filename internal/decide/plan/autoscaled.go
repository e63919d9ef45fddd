package plan

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func (p *Plan) findAutoscalerBlocker() *Progress {
	switch s := p.BoundsPlan; {
	case p.ConflictingAutoscalers != nil:
		return new(Failed(ReasonMultipleAutoscalers, text.Few(writer.Titles(p.ConflictingAutoscalers))+" each size it, so no bounds would hold; keep one").withFix(p.command("explain")))
	case p.Unread != nil && !p.View.Origin().Live:
		return new(Failed(ReasonAutoscalerUnsupported, "its autoscaler is not in the files; add "+p.Unread.Resource+" to the dump"))
	case s == nil || p.Target == nil:
	case s.Err != nil:
		return new(Failed(ReasonAutoscalerUnsupported, s.Err.Error()))
	case s.BoundsObject == nil && p.IsOutOfSync(p.Target):
		return new(Failed(ReasonAutoscalerUnsupported, fmt.Sprintf("HPA %s is KEDA's, and its ScaledObject %s, which holds the bounds, does not exist; delete the HPA or create that",
			s.Autoscaler.Name, s.Autoscaler.ScaledObject)))
	case s.CannotStop():
		return new(Failed(ReasonAutoscalerUnsupported, s.Autoscaler.Title()+" still has the condition ScaledToZero, so it would end a stop at once; "+
			"the condition goes when it next rescales, or when it is created again"))
	case s.PausedByOther() != nil && (p.Resizes() || s.Stops() && *s.PausedByOther() > 0):
		return new(Failed(ReasonAutoscalerPaused, fmt.Sprintf("someone has paused %s at %d, so it stays there although its intents give %d; they take effect when its annotation %s is removed",
			s.Autoscaler.Title(), *s.PausedByOther(), p.Count(), workload.PausedReplicasAnnotation)))
	}
	return nil
}

// BoundsWrite comes before the count; nil if there is none. A paused ScaledObject
// gets its bounds all the same, so that the intents hold when the pause ends.
func (p *Plan) BoundsWrite() *bounds.Write {
	if p.BoundsPlan == nil || p.Target == nil || p.Blocker != nil && p.Blocker.Reason != ReasonAutoscalerPaused {
		return nil
	}
	if write := p.BoundsPlan.Start(); write != nil || p.Blocker == nil {
		return write
	}
	return p.BoundsPlan.Disown()
}

// HasWrittenBounds reports that the view shows the autoscaler and the count as this plan wants them.
func (p *Plan) HasWrittenBounds() bool {
	return p.BoundsPlan != nil && p.Target != nil && p.Blocker == nil && !p.Writes()
}

// Leftovers have bounds to restore, from before they were pointed at the ServiceScale.
func (p *Plan) Leftovers() []*workload.Autoscaler { return bounds.Recorded(p.View, p.Repointed) }

// SeedEdit stores the Seed, unless the autoscaler has written a number meanwhile.
func (p *Plan) SeedEdit() intent.Edit {
	stored := p.ServiceScale.Spec.Intents[v1alpha1.IntentAutoscaler]
	edit := intent.Set(v1alpha1.IntentAutoscaler, v1alpha1.Intent{Replicas: p.InitialAutoscalerCount, AllowDataLoss: stored.AllowDataLoss})
	edit.IfUnchanged = true
	return edit
}

// DescribeSeed says that the autoscaler intent is seeded, if it is.
func (p *Plan) DescribeSeed(r *Result) {
	if p.InitialAutoscalerCount != nil {
		r.Note(fmt.Sprintf("intent autoscaler %s at %d, for %s to start from", p.opts.tense("was seeded", "would be seeded"), *p.InitialAutoscalerCount, p.Repointed[0].Title()))
	}
}

// DescribeBounds says what the BoundsWrite changes, and what may follow from that.
func (p *Plan) DescribeBounds(r *Result) {
	s := p.BoundsPlan
	title, tense := s.Autoscaler.Title(), p.opts.tense
	switch {
	case s.Stops() && s.BoundsObject.Is(workload.ScaledObjectKind) && s.PausedByOther() == nil && !s.HasBounds():
		r.Note(title + tense(" is paused at 0", " would be paused at 0"))
	case s.MayWake():
		r.Note(title + tense(" has", " would have") + " its scale-up disabled, so that it does not wake the workload")
	case s.Stops() && p.Resizes() && p.Blocker == nil:
		r.Note(title + tense(" is off", " would be off") + " while it is at 0")
	case s.Stops(), s.HasBounds():
	case !s.Moves():
		r.Note(fmt.Sprintf("%s %s its own bounds of %s again", title, tense("has", "would have"), s.Own))
	case s.Wanted == s.Own:
		r.Note(title + tense(" no longer idles", " would no longer idle"))
	default:
		r.Note(fmt.Sprintf("%s %s the bounds %s, in place of its own %s", title, tense("has", "would have"), s.Wanted, s.Own))
	}
	p.warnOfKEDA(r)
	warnOfIdle(r, p.BoundsWrite(), &p.opts)
	if !s.MovesFields() || s.HasBounds() {
		return
	}
	if s.Wanted.Max > s.Own.Max {
		r.Warn(fmt.Sprintf("%d passes the maximum of %d that its autoscaler has of its own", s.Wanted.Max, s.Own.Max))
	}
	r.Warn(tools.WhyBoundsReset(s.BoundsObject))
}

// warnOfIdle is needed because removing a field that is absent leaves no trace, except in
// kubectl's last-applied annotation. write may be nil.
func warnOfIdle(r *Result, write *bounds.Write, opts *Options) {
	if write == nil || write.Record == nil || write.Record.LastApplied != nil {
		return
	}
	switch was, will := write.BoundsObject.Bounds.Idle, write.Record.Written.Idle; {
	case was != nil && will == nil:
		r.Warn("the idleReplicaCount of its ScaledObject is put back when the intents allow, even if its manifest drops it meanwhile")
	case was == nil && will != nil:
		r.Warn("the idleReplicaCount of its ScaledObject " + opts.tense("is", "would be") + " put back; if its manifest has dropped it meanwhile, remove it with kubectl edit, since no apply will")
	}
}

// autoscalerProgress holds back Succeeded while the autoscaler is not doing its part.
func (p *Plan) autoscalerProgress() (Progress, bool) {
	if s := p.BoundsPlan; s != nil && (s.AwaitsKEDA() || s.LacksHPA(p.View)) {
		return p.kedaProgress(), true
	}
	for _, a := range p.Repointed {
		if why := tools.WhyUnableToScale(a); why != "" {
			return Progressing(ReasonAutoscalerNotReady, a.Title()+" cannot read the ServiceScale: "+why).withFix(p.command("explain")), true
		}
	}
	return Progress{}, false
}

func (p *Plan) kedaProgress() Progress {
	switch a := p.BoundsPlan.Autoscaler; {
	case a.KEDA.NotReady != "":
		return Progressing(ReasonAutoscalerNotReady, a.Title()+" is not Ready, so no HPA has its bounds: "+a.KEDA.NotReady).withFix(p.command("explain"))
	case a.Is(workload.HPAKind):
		return Progressing(ReasonNotObserved, "KEDA has not given HPA "+a.Name+" the new bounds yet")
	default:
		return Progressing(ReasonNotObserved, "KEDA has not created the HPA of ScaledObject "+a.Name+" yet")
	}
}

// warnOfKEDA is for those who do not wait, and so would not hear of it.
func (p *Plan) warnOfKEDA(r *Result) {
	if s := p.BoundsPlan; s != nil && s.Autoscaler.KEDA.NotReady != "" {
		r.Warn("its KEDA ScaledObject is not Ready, so the bounds may not take effect: " + s.Autoscaler.KEDA.NotReady)
	}
}

// keepsStop reports that the intents still give the 0 that it was stopped at under an autoscaler.
func (p *Plan) keepsStop() bool {
	stored := p.ServiceScale.Autoscaled()
	return stored != nil && stored.Reason == bounds.ReasonStopped && p.Count() == 0
}

// setAutoscaled leaves the condition as it is while that says what is yet to be seen through.
func (p *Plan) setAutoscaled(conditions *[]metav1.Condition, v Progress) {
	s, stored := p.BoundsPlan, p.ServiceScale.Autoscaled()
	if s == nil {
		switch {
		case p.Blocker != nil || p.Unread != nil || p.InitialAutoscalerCount != nil:
		case p.keepsStop() && p.Repointed == nil:
			// The autoscaler may only be between a delete and a create, and the next one has no record.
			kept := *stored
			kept.ObservedGeneration, kept.Message = p.ServiceScale.Generation, "it was stopped under an autoscaler that is gone"
			meta.SetStatusCondition(conditions, kept)
		default:
			meta.RemoveStatusCondition(conditions, v1alpha1.ConditionAutoscaled)
		}
		return
	}
	condition := metav1.Condition{
		Type: v1alpha1.ConditionAutoscaled, Status: metav1.ConditionTrue, Reason: s.Reason(), LastTransitionTime: metav1.NewTime(p.View.Now()),
		Message: fmt.Sprintf("%s sizes it, with the bounds %s", s.Autoscaler.Title(), s.Wanted),
	}
	switch {
	case p.HasWrittenBounds() && v.Reason != ReasonResizing:
		condition.ObservedGeneration = p.ServiceScale.Generation
	case stored != nil:
		return
	case s.IsStopped():
		condition.Reason, condition.Message = bounds.ReasonStopped, s.Autoscaler.Title()+" sizes it"
	default:
		condition.Reason, condition.Message = bounds.ReasonBoundsMoved, s.Autoscaler.Title()+" sizes it"
	}
	meta.SetStatusCondition(conditions, condition)
}
