package plan

import (
	"errors"
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// findBlocker returns what is wrong with the target or the ServiceScale, such that
// no flag could permit a write; nil if nothing is.
func (p *Plan) findBlocker() *Progress {
	ref := p.ServiceScale.Target()
	name := p.ServiceScale.Name
	if acting := p.View.ServiceScale(ref); acting != nil && acting.Name != name {
		const format = "the older ServiceScale %s acts on %s, so %s does nothing. Move its intents to %[1]s and remove it"
		return new(Failed(ReasonDuplicateTarget, fmt.Sprintf(format, acting.Name, ref, name)))
	}
	if why := WhyUnscalable(p.View, ref); why != "" {
		return new(Failed(ReasonTargetUnsupported, why))
	}
	if why := p.whyTargetIsMissing(); why != "" {
		return new(Failed(ReasonTargetMissing, why))
	}
	if p.ServiceScale.Spec.Suspend {
		const message = "it is suspended, so the count stays as it is until it is resumed"
		return new(Failed(ReasonSuspended, message).withFix(p.command("resume")))
	}
	switch err := p.Resolution.Err; {
	case errors.Is(err, intent.ErrNoBaseline):
		return new(Failed(ReasonNoBaseline, err.Error()+" and the size is left as it is. Set one with --replicas"))
	case err != nil:
		return new(Failed(ReasonCountRefused, err.Error()))
	}
	return nil
}

// whyTargetIsMissing says why there is no target to write. It is empty for a
// target that exists, or that only could not be read.
func (p *Plan) whyTargetIsMissing() string {
	ref := p.ServiceScale.Target()
	switch {
	case p.View.IsKnownMissing(ref):
		return ref.String() + " does not exist. Create it, or delete ServiceScale " + p.ServiceScale.Name
	case p.Target == nil && !p.View.Origin().Live:
		return fmt.Sprintf("%s of namespace %s is not in the files. Add a dump of it", ref, ref.Namespace)
	case p.Target != nil && p.Target.Deleting:
		return ref.String() + " is being deleted"
	}
	return ""
}

// WhyUnscalable says why no ServiceScale may write a workload. It is empty if one may.
func WhyUnscalable(view *inventory.Inventory, ref workload.Ref) string {
	w := view.Workload(ref)
	if !workload.IsKnownWorkloadKind(ref) {
		return whyKindIsUnsupported(ref, w)
	}
	if w != nil && w.Controller != nil {
		return fmt.Sprintf("%s controls %s and would undo each write. Change the size there", w.Controller.Ref, ref)
	}
	if rollout := view.RolloutUsing(ref); rollout != nil {
		return fmt.Sprintf("%s runs the pods of %s. Scale that instead", rollout.Ref, ref)
	}
	if w == nil {
		return ""
	}
	return tools.WhyForbidden(view, w)
}

// whyKindIsUnsupported explains a kind that no ServiceScale can scale. It tells a misspelt kind from another
// project's kind of the same name, such as OpenKruise's Advanced StatefulSet. w is nil if no such object was found.
func whyKindIsUnsupported(ref workload.Ref, w *workload.Workload) string {
	name := workload.QualifiedName(ref)
	namesake := workload.KindCalled(ref.Kind)
	if namesake == nil || namesake == workload.ServiceScaleKind {
		return name + " says too little about readiness to be scaled by a ServiceScale. It can only be inspected"
	}
	isOfOtherProject := strings.Contains(ref.Group, ".") && ref.Group != namesake.Group
	if w != nil || isOfOtherProject {
		const format = "%s cannot be adopted: the %s of %s is not a kind that a ServiceScale can scale, so it can only be inspected"
		return fmt.Sprintf(format, name, ref.Kind, ref.Group)
	}
	const format = "%s is not a kind that a ServiceScale can scale. For a %s, write targetRef with apiVersion %s and kind %[2]s"
	return fmt.Sprintf(format, name, namesake.Name, namesake.APIVersion(namesake.Versions[0]))
}

// findAutoscalerBlocker returns why the autoscaler cannot be made to follow the intents, or nil.
func (p *Plan) findAutoscalerBlocker() *Progress {
	if p.ConflictingAutoscalers != nil {
		message := text.Few(writer.Titles(p.ConflictingAutoscalers)) + " each size it, so no bounds would hold. Keep one"
		return new(Failed(ReasonMultipleAutoscalers, message).withFix(p.command("explain")))
	}
	if p.Unread != nil && !p.View.Origin().Live {
		return new(Failed(ReasonAutoscalerUnsupported, "its autoscaler is not in the files. Add "+p.Unread.Resource+" to the dump"))
	}
	if p.BoundsPlan == nil || p.Target == nil {
		return nil
	}
	if why := p.whyBoundsCannotBeWritten(); why != "" {
		return new(Failed(ReasonAutoscalerUnsupported, why))
	}
	return p.findPauseBlocker()
}

// whyBoundsCannotBeWritten says what keeps the BoundsPlan from being carried out. It is empty if nothing does.
func (p *Plan) whyBoundsCannotBeWritten() string {
	autoscaler := p.BoundsPlan.Autoscaler
	switch {
	case p.BoundsPlan.Err != nil:
		return p.BoundsPlan.Err.Error()
	case p.BoundsPlan.BoundsObject == nil && p.IsOutOfSync(p.Target):
		const format = "HPA %s is KEDA's, and its ScaledObject %s, which holds the bounds, does not exist. Delete the HPA or create that"
		return fmt.Sprintf(format, autoscaler.Name, autoscaler.ScaledObject)
	case p.BoundsPlan.CannotStop():
		return autoscaler.Title() + " still has the condition ScaledToZero, so it would end a stop at once. " +
			"The condition goes when it next rescales, or when it is created again"
	}
	return ""
}

// findPauseBlocker returns a blocker if someone has paused the ScaledObject at a count that the intents do not allow.
func (p *Plan) findPauseBlocker() *Progress {
	pausedAt := p.BoundsPlan.PausedByOther()
	if pausedAt == nil {
		return nil
	}
	defeatsStop := p.BoundsPlan.Stops() && *pausedAt > 0
	if !p.Resizes() && !defeatsStop {
		return nil
	}
	const format = "someone has paused %s at %d, so it stays there although its intents give %d. " +
		"They take effect when its annotation %s is removed"
	message := fmt.Sprintf(format, p.BoundsPlan.Autoscaler.Title(), *pausedAt, p.Count(), workload.PausedReplicasAnnotation)
	return new(Failed(ReasonAutoscalerPaused, message))
}
