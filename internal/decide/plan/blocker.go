package plan

import (
	"errors"
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func (p *Plan) findBlocker() *Progress {
	ref, name := p.ServiceScale.Target(), p.ServiceScale.Name
	if acting := p.View.ServiceScale(ref); acting != nil && acting.Name != name {
		return new(Failed(ReasonDuplicateTarget, fmt.Sprintf("the older ServiceScale %s acts on %s, so %s does nothing; move its intents to %[1]s and remove it",
			acting.Name, ref, name)))
	}
	if why := WhyUnscalable(p.View, ref); why != "" {
		return new(Failed(ReasonTargetUnsupported, why))
	}
	switch err := p.Resolution.Err; {
	case p.View.IsKnownMissing(ref):
		return new(Failed(ReasonTargetMissing, ref.String()+" does not exist; create it, or delete ServiceScale "+name))
	case p.Target == nil && !p.View.Origin().Live:
		return new(Failed(ReasonTargetMissing, fmt.Sprintf("%s of namespace %s is not in the files; add a dump of it", ref, ref.Namespace)))
	case p.Target != nil && p.Target.Deleting:
		return new(Failed(ReasonTargetMissing, ref.String()+" is being deleted"))
	case p.ServiceScale.Spec.Suspend:
		return new(Failed(ReasonSuspended, "it is suspended, so the count stays as it is until it is resumed").withFix(p.command("resume")))
	case errors.Is(err, intent.ErrNoBaseline):
		return new(Failed(ReasonNoBaseline, err.Error()+" and the size is left as it is; set one with --replicas"))
	case err != nil:
		return new(Failed(ReasonCountRefused, err.Error()))
	}
	return nil
}

// WhyUnscalable is empty for a workload that a ServiceScale may write.
func WhyUnscalable(view *inventory.Inventory, ref workload.Ref) string {
	w := view.Workload(ref)
	switch rollout := view.RolloutUsing(ref); {
	case !workload.IsListed(ref):
		return whyUnsupported(ref, w != nil)
	case w != nil && w.Controller != nil:
		return fmt.Sprintf("%s controls %s and would undo each write; change the size there", w.Controller.Ref, ref)
	case rollout != nil:
		return fmt.Sprintf("%s runs the pods of %s; scale that instead", rollout.Ref, ref)
	case w != nil:
		return tools.WhyForbidden(view, w)
	}
	return ""
}

// whyUnsupported tells a misspelt kind from another project's kind of the same
// name, such as OpenKruise's Advanced StatefulSet.
func whyUnsupported(ref workload.Ref, exists bool) string {
	meant := workload.KindCalled(ref.Kind)
	switch {
	case meant == nil || meant == workload.ServiceScaleKind:
		return workload.QualifiedName(ref) + " says too little about readiness to be scaled by a ServiceScale; it can only be inspected"
	case exists || strings.Contains(ref.Group, ".") && ref.Group != meant.Group:
		return fmt.Sprintf("%s cannot be adopted: the %s of %s is not a kind that a ServiceScale can scale, so it can only be inspected", workload.QualifiedName(ref), ref.Kind, ref.Group)
	}
	return fmt.Sprintf("%s is not a kind that a ServiceScale can scale; for a %s, write targetRef with apiVersion %s and kind %[2]s",
		workload.QualifiedName(ref), meant.Name, meant.APIVersion(meant.Versions[0]))
}
