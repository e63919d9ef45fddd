package inspect

import (
	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func checkDrift(e *examination) {
	switch d := e.diagnosis; {
	case e.workload.Deleting:
	case d.Verdict == drift.Latent:
		e.add(CodeReplicaSetAnnotationDrift, SeverityWarning, e.plugin("heal"), "%s; healing restarts no pod%s", d.Why, d.Risk())
	case d.Verdict == drift.Stuck && (d.Downtime || d.MayStopAll):
		e.add(CodeReplicaSetAnnotationDrift, SeverityError, e.plugin("heal", "--allow-downtime"), "%s; healing releases %s%s", d.Why, d.Waiting, d.Risk())
	case d.Verdict == drift.Stuck:
		e.add(CodeReplicaSetAnnotationDrift, SeverityError, e.plugin("heal"), "%s; healing releases %s%s", d.Why, d.Waiting, d.Risk())
	}
}

func checkCollisions(e *examination) {
	w := e.workload
	if w.Collisions == 0 {
		return
	}
	difference, colliding := drift.NewFamily(w, e.inv.ReplicaSets(w)).Collisions(e.inv.AsOf())
	if !colliding {
		return
	}
	if difference != "" {
		difference = " (by " + difference + ")"
	}
	e.add(CodeReplicaSetCollisions, SeverityError, e.inv.Origin().Command("", "get", "mutatingwebhookconfigurations"),
		"%s keeps creating ReplicaSets, with a collisionCount of %d, because each is stored with a template that differs from its own%s; "+
			"stop whatever mutates ReplicaSets from matching them", w.Ref, w.Collisions, difference)
}

func checkRollout(e *examination) {
	w := e.workload
	switch {
	case w.Paused && tools.IsUnderKruiseRollouts(w):
		e.add(CodeRolloutPaused, SeverityInfo, e.kubectl("get", "rollouts.rollouts.kruise.io"),
			"Kruise Rollouts has paused %s to release it in batches; it still scales", w.Ref)
	case w.Paused && w.Rollout != nil && !w.Rollout.BlueGreen:
		severity := map[bool]Severity{true: SeverityWarning, false: SeverityInfo}[w.Updating]
		e.add(CodeRolloutPaused, severity, e.kubectl("describe", workload.Arg(w.Ref)), "%s is paused, so no change will roll out until it is resumed", w.Ref)
	case w.Paused && w.Updating:
		e.add(CodeRolloutPaused, SeverityWarning, e.kubectl("describe", workload.Arg(w.Ref)),
			"%s is paused with a change waiting; it still scales, but old pods stay until it is resumed", w.Ref)
	case w.Paused:
		e.add(CodeRolloutPaused, SeverityInfo, e.kubectl("describe", workload.Arg(w.Ref)),
			"%s is paused; it still scales, but no change will roll out until it is resumed", w.Ref)
	}
	if w.DeadlineExceeded != "" {
		e.add(CodeProgressDeadlineExceeded, SeverityError, e.kubectl("get", "pods", "-l", w.Selector().String()),
			"the rollout of %s has stopped, with %d of %d pods ready: %s", w.Ref, w.Ready, max(w.Replicas, w.Active()), w.DeadlineExceeded)
	}
}

func checkOwner(e *examination) {
	w := e.workload
	if owner := w.Controller; owner != nil {
		e.add(CodeOwnedByOperator, SeverityInfo, e.kubectl("get", workload.Arg(owner.Ref), "-o", "yaml"),
			"%s controls it and will undo a scale here, so change the size there", owner.Ref)
	} else if rollout := e.inv.RolloutUsing(w.Ref); rollout != nil {
		e.add(CodeOwnedByOperator, SeverityInfo, e.inv.Origin().PluginCommand("explain", rollout.Ref),
			"%s runs the pods of this template, so change the size there", rollout.Ref)
	}
}
