// Package plan decides what to write to a workload and its ServiceScale, and what
// to withhold. It sends no request, so a dry run is a plan that is not carried out.
package plan

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Options are what the caller permits. The zero value is the cautious one.
type Options struct {
	AllowDowntime, AllowDataLoss bool
	// Overwrite permits lowering a person's count, ending their stop, and replacing another author's intent.
	Overwrite bool
	// BackOff describes a fight in which a count that was already written is not written again.
	BackOff string
	// Defer leaves the target to the controller.
	Defer bool
	// DryRun changes only the tense of what is said.
	DryRun bool
	// isStored marks the prediction of what a controller will make of an edit that was stored.
	isStored bool
	// isDenied marks a Defer that was not asked for: the user may not write the target.
	isDenied bool
}

func (o *Options) tense(happened, would string) string {
	if o.DryRun {
		return would
	}
	return happened
}

// Plan is the decision for one ServiceScale's target.
type Plan struct {
	View         *inventory.Inventory
	ServiceScale *workload.ServiceScale
	// Target is nil if it is missing or unread.
	Target *workload.Workload
	bounds.Decision
	Diagnosis drift.Diagnosis
	// Blocker, if any, rules out a write. Waiting will not remove it.
	Blocker *Progress
	// Harms are the causes of a Blocker that flags would remove.
	Harms Harms

	opts Options
}

// New decides from one view, at the view's time.
func New(view *inventory.Inventory, serviceScale *workload.ServiceScale, opts Options) *Plan {
	p := &Plan{View: view, ServiceScale: serviceScale, Target: view.Workload(serviceScale.Target()), Decision: bounds.Decide(view, serviceScale, view.Now()), opts: opts}
	if p.Target != nil && workload.MayDrift(p.Target.Ref) {
		p.Diagnosis = drift.Diagnose(view, p.Target)
	}
	switch p.Blocker = cmp.Or(p.findBlocker(), p.findAutoscalerBlocker()); {
	case p.Blocker != nil:
		p.InitialAutoscalerCount, p.Repointed = nil, nil
	case p.Resizes():
		p.Blocker = cmp.Or(p.findReasonToWithhold(), p.backOff())
	case p.IsOutOfSync(p.Target):
		p.Blocker = cmp.Or(p.findReasonToKeepBounds(), p.backOff())
	}
	return p
}

// Count is what the intents give, unless the workload first returns to a person's larger count.
func (p *Plan) Count() int32 {
	if p.returnsToRaisedCount() {
		return *p.RaisedTo
	}
	return p.Resolution.Count
}

// returnsToRaisedCount reports that the intents had taken the workload past a person's count, and now give less than that.
func (p *Plan) returnsToRaisedCount() bool {
	if p.RaisedTo == nil || p.opts.Overwrite || p.SetBy.IsPerson() || p.Resolution.Err != nil {
		return false
	}
	return p.Resolution.Count < *p.RaisedTo && p.Target.Replicas != *p.RaisedTo
}

// Annotations are those that are written with the count. A 0 that someone else set
// is not written as the reconciler's own, so that it is still known as theirs later.
func (p *Plan) Annotations() workload.AppliedAnnotations {
	annotations := p.ServiceScale.AnnotationsFor(p.Count())
	if p.Count() == 0 && p.isStoppedByOther() {
		annotations.Replicas = workload.StoppedByOther
	}
	return annotations
}

// Marks are all the annotations to write with the count.
func (p *Plan) Marks() map[string]string {
	annotations := p.Annotations()
	record := workload.CountRecord{
		UID:         p.Target.UID,
		Generation:  annotations.Generation,
		Replicas:    annotations.Replicas,
		RaisedTo:    p.raisedToKeep(),
		Restored:    p.IsRaisedByRestore && p.raisedToKeep() != nil,
		BreakGlass:  p.SetBy == owners.BreakGlass && !p.Resizes(),
		LastApplied: p.Target.LastApplied,
	}
	if p.Count() == 0 {
		record.NormalSize = new(intent.ResolveLasting(p.followedSpec(), p.View.Now()).Count)
	}
	marks := annotations.Map()
	marks[v1alpha1.CountAnnotation] = record.String()
	return marks
}

// raisedToKeep is nil once someone has been allowed to go below the person's count.
func (p *Plan) raisedToKeep() *int32 {
	isOverwritten := p.RaisedTo != nil && p.opts.Overwrite && p.Count() <= *p.RaisedTo
	if isOverwritten {
		return nil
	}
	return p.RaisedTo
}

// Resizes reports whether the target's count differs from what the intents give.
func (p *Plan) Resizes() bool {
	return p.Target != nil && p.Resolution.Err == nil && p.Unread == nil && p.Target.Replicas != p.Count()
}

// Writes includes a write of the annotations alone, and one of the autoscaler.
func (p *Plan) Writes() bool {
	if p.BoundsPlan != nil {
		return p.BoundsWrite() != nil || p.Blocker == nil && p.Resizes()
	}
	if p.Blocker != nil || p.Target == nil || p.Unread != nil || p.AtRest {
		return false
	}
	isAnnotated := p.Target.AppliedAnnotations() == p.Annotations() && ptr.Equal(p.Target.CountRecord().RaisedTo, p.raisedToKeep())
	return p.Resizes() || !isAnnotated
}

// IsSettled reports whether there is nothing to write: no count, no repair and no status.
func (p *Plan) IsSettled() bool {
	isUnread := (p.Target == nil || p.Unread != nil) && p.Blocker == nil
	if p.ServiceScale.CheckUnderstood() != nil || isUnread || p.Writes() {
		return false
	}
	hasBoundsToFinish := p.HasWrittenBounds() && cmp.Or(p.BoundsPlan.Fence(), p.BoundsPlan.Finish()) != nil
	hasYetToLetGo := p.LetsGo() && (p.Target.HasMarks() || p.NeedsFence(0))
	switch {
	case p.InitialAutoscalerCount != nil, len(p.Leftovers()) > 0, hasBoundsToFinish:
		return false
	case p.FollowsOwners(), p.NotesTarget(), hasYetToLetGo:
		return false
	case p.MayLeaveDrift() && (p.HasUnverifiedResize() || !p.View.WasListed(workload.ReplicaSet)):
		return false
	}
	return equality.Semantic.DeepEqual(p.Status(p.Progress()), p.ServiceScale.Status)
}

func (p *Plan) command(verb string, flags ...string) string {
	return p.View.Origin().PluginCommand(verb, p.ServiceScale.Target(), flags...)
}
