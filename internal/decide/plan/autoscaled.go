package plan

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// BoundsWrite returns the patch of the autoscaler that comes before the count, or nil if there is none.
func (p *Plan) BoundsWrite() *bounds.Write {
	if p.BoundsPlan == nil || p.Target == nil {
		return nil
	}
	if p.Blocker == nil {
		return p.BoundsPlan.Start()
	}
	if p.Blocker.Reason != ReasonAutoscalerPaused {
		return nil
	}
	// A paused ScaledObject gets its bounds all the same, so that the intents hold when the pause ends.
	if start := p.BoundsPlan.Start(); start != nil {
		return start
	}
	return p.BoundsPlan.Disown()
}

// HasWrittenBounds reports whether the view shows the autoscaler and the count as this plan wants them.
func (p *Plan) HasWrittenBounds() bool {
	return p.BoundsPlan != nil && p.Target != nil && p.Blocker == nil && !p.Writes()
}

// hasBoundsToFinish reports whether the autoscaler still needs a patch that comes after the count.
func (p *Plan) hasBoundsToFinish() bool {
	if !p.HasWrittenBounds() {
		return false
	}
	return p.BoundsPlan.Finish() != nil || p.BoundsPlan.Fence() != nil
}

// keepsStop reports whether the workload was stopped under an autoscaler, and the intents still give 0.
func (p *Plan) keepsStop() bool {
	return owners.WasStoppedUnderAutoscaler(p.ServiceScale) && p.Count() == 0
}

// NoteBounds adds to the result a note of what the BoundsWrite changes, and warnings of what may follow.
func (p *Plan) NoteBounds(r *Result) {
	boundsPlan := p.BoundsPlan
	if boundsPlan.Stops() {
		r.Note(p.describeStop())
	} else {
		r.Note(p.describeNewBounds())
		r.Note(p.describeRestart())
	}
	p.warnOfKEDA(r)
	warnOfIdle(r, p.BoundsWrite(), &p.opts)
	if !boundsPlan.MovesFields() || boundsPlan.HasWantedBounds() {
		return
	}
	if boundsPlan.Wanted.Max > boundsPlan.Own.Max {
		r.Warn(fmt.Sprintf("%d is above its autoscaler's own maximum of %d", boundsPlan.Wanted.Max, boundsPlan.Own.Max))
	}
	warnOfResets(r, p.View, p.ServiceScale, p.Resets())
	if !p.IsHeld() {
		r.Warn(nextapply.WhyBoundsReset(boundsPlan.BoundsObject))
	}
}

// describeStop says how the autoscaler is kept from ending a stop. It is empty if that does not change.
func (p *Plan) describeStop() string {
	boundsPlan := p.BoundsPlan
	title := boundsPlan.Autoscaler.Title()
	isOursToPause := boundsPlan.BoundsObject.Is(workload.ScaledObjectKind) && boundsPlan.PausedByOther() == nil
	switch {
	case isOursToPause && !boundsPlan.HasWantedBounds():
		return title + p.opts.tense(" is paused at 0", " would be paused at 0")
	case boundsPlan.MayWake():
		return title + p.opts.tense(" has", " would have") + " its scale-up disabled, so that it does not wake the workload"
	case p.Resizes() && p.Blocker == nil:
		return title + p.opts.tense(" is off", " would be off") + " while it is at 0"
	}
	return ""
}

// describeRestart says how the count at the end of a stop relates to the count before it. It is empty if no stop ends.
func (p *Plan) describeRestart() string {
	if !p.BoundsPlan.IsStopped() || !p.Resizes() || p.Blocker != nil {
		return ""
	}
	restarts := p.opts.tense("it restarts", "it would restart")
	before := p.BoundsPlan.CountBeforeStop()
	switch {
	case before == nil:
		return restarts + " at its minimum, since its size before the stop is not on record"
	case *before != p.Count():
		return fmt.Sprintf("%s as near to its earlier %d as its bounds allow", restarts, *before)
	}
	return restarts + " at its size before the stop"
}

// describeNewBounds says which bounds the autoscaler gets. It is empty if the autoscaler has them already.
func (p *Plan) describeNewBounds() string {
	boundsPlan := p.BoundsPlan
	title := boundsPlan.Autoscaler.Title()
	switch {
	case boundsPlan.HasWantedBounds():
		return ""
	case !boundsPlan.Moves():
		return describeOwnBoundsBack(title, boundsPlan.Own, &p.opts)
	case boundsPlan.Wanted == boundsPlan.Own:
		return title + p.opts.tense(" no longer idles", " would no longer idle")
	}
	has := p.opts.tense("has", "would have")
	return fmt.Sprintf("%s %s the bounds %s, in place of its own %s", title, has, boundsPlan.Wanted, boundsPlan.Own)
}

func describeOwnBoundsBack(title string, own bounds.Range, opts *Options) string {
	return fmt.Sprintf("%s %s its own bounds of %s again", title, opts.tense("has", "would have"), own)
}

// warnOfIdle warns when a write takes a ScaledObject's idleReplicaCount out, or puts it back. While the field is
// out, a manifest that drops it leaves no trace, except in kubectl's last-applied annotation. write may be nil.
func warnOfIdle(r *Result, write *bounds.Write, opts *Options) {
	if write == nil || write.Record == nil || write.Record.LastApplied != nil {
		return
	}
	// The hold notes a manifest that drops the field. Helm 3 would send nothing for it to note.
	release, _ := tools.HelmRelease(write.BoundsObject)
	isHeld := write.Hold != nil || write.BoundsObject.Hold() != nil
	if isHeld && release == "" {
		return
	}
	hasIdle := write.BoundsObject.Bounds.Idle != nil
	willHaveIdle := write.Record.Written.Idle != nil
	switch {
	case hasIdle && !willHaveIdle:
		r.Warn("the idleReplicaCount of its ScaledObject is put back when the intents allow, even if its manifest drops it meanwhile")
	case !hasIdle && willHaveIdle:
		r.Warn("the idleReplicaCount of its ScaledObject " + opts.tense("is", "would be") + " put back. " +
			"If its manifest has dropped it meanwhile, remove it with kubectl edit, since no apply will")
	}
}

// warnOfKEDA warns of a ScaledObject that is not Ready. Someone who does not wait would not hear of it otherwise.
func (p *Plan) warnOfKEDA(r *Result) {
	if p.BoundsPlan == nil {
		return
	}
	if why := p.BoundsPlan.Autoscaler.KEDA.NotReady; why != "" {
		r.Warn("its KEDA ScaledObject is not Ready, so the bounds may not take effect: " + why)
	}
}

// progressOfKEDA says what KEDA has yet to do before its HPA has the bounds. It returns nil if nothing is awaited.
func (p *Plan) progressOfKEDA() *Progress {
	if p.BoundsPlan == nil {
		return nil
	}
	if !p.BoundsPlan.AwaitsKEDA() && !p.BoundsPlan.LacksHPA(p.View) {
		return nil
	}
	autoscaler := p.BoundsPlan.Autoscaler
	switch {
	case autoscaler.KEDA.NotReady != "":
		message := autoscaler.Title() + " is not Ready, so no HPA has its bounds: " + autoscaler.KEDA.NotReady
		return new(Progressing(ReasonAutoscalerNotReady, message).withFix(p.command("explain")))
	case autoscaler.Is(workload.HPAKind):
		return new(Progressing(ReasonNotObserved, "KEDA has not given HPA "+autoscaler.Name+" the new bounds yet"))
	}
	return new(Progressing(ReasonNotObserved, "KEDA has not created the HPA of ScaledObject "+autoscaler.Name+" yet"))
}
