package inspect

import (
	"github.com/servicescale/kubectl-servicescale/internal/decide/evidence"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// checkOwner reports a workload whose size is set elsewhere: by an owner, or by the Rollout that runs its template.
func checkOwner(e *examination) {
	w := e.workload
	sizing := evidence.SizingOwner(e.owners)
	switch rollout := e.inv.RolloutUsing(w.Ref); {
	case w.Generic != nil && !w.Generic.HasSize:
	case sizing != nil && sizing.AsksForOther(w):
		e.add(CodeOwnedByOperator, SeverityInfo, e.commandToShow(sizing.Ref),
			"%s controls it, and has %d in %s. Its operator has not applied that, or overrules it, and may undo a scale here",
			sizing.Ref, sizing.Size.Replicas, sizing.Size.Path)
	case sizing != nil:
		e.add(CodeOwnedByOperator, SeverityInfo, e.commandToShow(sizing.Ref),
			"%s controls it and will undo a scale here, so change %s there", sizing.Ref, sizing.Size.Path)
	case w.Controller != nil:
		e.add(CodeOwnedByOperator, SeverityInfo, e.commandToShow(e.owners[0].Ref), "%s", e.describeOwnerWithoutSize())
	case rollout != nil:
		e.add(CodeOwnedByOperator, SeverityInfo, e.inv.Origin().PluginCommand("explain", rollout.Ref),
			"%s runs the pods of this template, so change the size there", rollout.Ref)
	}
}

// describeOwnerWithoutSize says that the workload's controller may undo a scale, and suggests no field to change.
func (e *examination) describeOwnerWithoutSize() string {
	controller := e.workload.Controller.Ref
	return text.Sentences(controller.String()+" controls it and may undo a scale here", tools.HowToKeepPods(controller))
}

// checkOwnersReady reports each owner, at any height, whose failure bears on the workload's pods.
func checkOwnersReady(e *examination) {
	for _, owner := range e.owners {
		if owner.Problem != "" {
			e.add(CodeOwnerNotReady, SeverityWarning, e.commandToDescribe(owner.Ref),
				"%s %s", owner.KindAndName(), e.withoutOutput(owner.Problem))
		}
	}
}
