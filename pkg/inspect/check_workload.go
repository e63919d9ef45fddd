package inspect

import (
	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
)

// checkDrift reports ReplicaSet annotations that block a rollout, or will.
func checkDrift(e *examination) {
	diagnosis := &e.diagnosis
	switch {
	case e.workload.Deleting:
	case diagnosis.Verdict == drift.Latent:
		e.add(CodeReplicaSetAnnotationDrift, SeverityWarning, e.plugin("heal"),
			"%s. Healing restarts no pod%s", diagnosis.Why, diagnosis.Risk())
	case diagnosis.Verdict == drift.Stuck:
		fix := e.plugin("heal")
		if diagnosis.Downtime || diagnosis.MayStopAll {
			fix = e.plugin("heal", "--allow-downtime")
		}
		e.add(CodeReplicaSetAnnotationDrift, SeverityError, fix,
			"%s. Healing releases %s%s", diagnosis.Why, diagnosis.Waiting, diagnosis.Risk())
	}
}

// checkCollisions reports a Deployment that keeps creating ReplicaSets, because admission changes each.
func checkCollisions(e *examination) {
	w := e.workload
	difference, isColliding := e.collisions()
	if !isColliding {
		return
	}
	if difference != "" {
		difference = " (by " + difference + ")"
	}
	e.add(CodeReplicaSetCollisions, SeverityError, e.inv.Origin().Command("", "get", "mutatingwebhookconfigurations"),
		"%s keeps creating ReplicaSets, with a collisionCount of %d. Each is stored with a template that differs from its own%s. "+
			"Stop whatever mutates ReplicaSets from matching them", w.Ref, w.Collisions, difference)
}

// collisions reports whether the workload's ReplicaSets keep colliding, and how they differ from its template.
func (e *examination) collisions() (difference string, isColliding bool) {
	if e.workload.Collisions == 0 {
		return "", false
	}
	return drift.NewFamily(e.workload, e.inv.ReplicaSets(e.workload)).Collisions(e.inv.AsOf())
}

// checkPaused reports a paused workload. The finding is a Warning if a change waits, and no tool will resume the
// workload.
func checkPaused(e *examination) {
	w := e.workload
	if !w.Paused {
		return
	}
	if tools.IsUnderKruiseRollouts(w) {
		e.add(CodeRolloutPaused, SeverityInfo, e.kubectl("get", "rollouts.rollouts.kruise.io"),
			"Kruise Rollouts has paused %s to release it in batches. It still scales", w.Ref)
		return
	}
	severity := SeverityInfo
	if w.Updating {
		severity = SeverityWarning
	}
	fix := e.commandToDescribe(e.ref)
	isCanaryRollout := w.Rollout != nil && !w.Rollout.BlueGreen
	switch {
	case isCanaryRollout:
		// It does not scale either, which checkArgoRollout reports.
		e.add(CodeRolloutPaused, severity, fix, "%s is paused, so no change will roll out until it is resumed", w.Ref)
	case w.Updating:
		e.add(CodeRolloutPaused, severity, fix,
			"%s is paused with a change waiting. It still scales, but old pods stay until it is resumed", w.Ref)
	default:
		e.add(CodeRolloutPaused, severity, fix, "%s is paused. It still scales, but no change will roll out until it is resumed", w.Ref)
	}
}

func checkProgressDeadline(e *examination) {
	w := e.workload
	if w.DeadlineExceeded != "" {
		e.add(CodeProgressDeadlineExceeded, SeverityError, e.kubectl("get", "pods", "-l", w.Selector().String()),
			"the rollout of %s has stopped, with %d of %d pods ready: %s", w.Ref, w.Ready, max(w.Replicas, w.Active()), w.DeadlineExceeded)
	}
}
