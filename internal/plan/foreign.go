package plan

import (
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/internal/writer"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// stoppedByOther stands in the replicas annotation for a 0 that someone else set. It
// equals no count, so that a restart by hand is never taken for the reconciler's.
const stoppedByOther = "stopped"

// WasSetByOther reports whether the count differs from what the last reconcile
// left. No one record is enough: "rollout undo" restores old annotations, the
// status may lag the target, and managedFields can be erased.
func (p *Plan) WasSetByOther() bool {
	if s := p.Steering; s != nil {
		// Any count within the bounds that were in force is the autoscaler's to set.
		return s.IsStoppedByOther() || s.IsRestartedByOther() || s.WasWritten() && s.HasBounds()
	}
	if p.wasSetByReconciler() {
		return false
	}
	status := p.ServiceScale.Status
	generation, annotated := p.ServiceScale.GenerationOn(p.Target)
	// A reconcile that met a blocker wrote no annotations. After any other, ones from
	// an earlier generation were restored and say nothing of the last write.
	unwritten := status.WorkflowStatus == v1alpha1.WorkflowFailed && p.StoredReason() != ReasonOverwrite
	restored := generation < status.ObservedGeneration && !unwritten
	if written, ok := workload.ParseCount(p.Target.AppliedAnnotations().Replicas); annotated && !restored && ok && written == p.Target.Replicas {
		return false
	}
	if status.DesiredReplicas == nil {
		return annotated
	}
	return *status.DesiredReplicas != p.Target.Replicas || generation > status.ObservedGeneration
}

func (p *Plan) wasSetByReconciler() bool {
	owner, ok := writer.LastOwner(p.Target)
	return ok && owner.Manager == v1alpha1.FieldManager
}

// overwrites reports that a resize would undo someone's deliberate change.
func (p *Plan) overwrites() bool {
	// A workload that was created at 0 was not stopped by anyone.
	shrinks, starts := p.Count() < p.Target.Replicas, p.Target.Replicas == 0 && p.Target.Generation != 1
	if s := p.Steering; s != nil {
		// Anywhere but at 0, the autoscaler would bring the count within its bounds itself.
		return starts && s.IsStoppedByOther() || !p.opts.Enforce && s.IsRestartedByOther()
	}
	return p.isStoppedByOther() || (shrinks && !p.opts.Enforce || starts) && p.WasSetByOther()
}

// isStoppedByOther reports whether the workload is at 0, and the last count that
// this ServiceScale wrote was another.
func (p *Plan) isStoppedByOther() bool {
	if p.Target == nil || p.Target.Replicas != 0 || p.wasSetByReconciler() {
		return false
	}
	_, annotated := p.ServiceScale.GenerationOn(p.Target)
	value := p.Target.AppliedAnnotations().Replicas
	written, _ := workload.ParseCount(value)
	return annotated && (written > 0 || value == stoppedByOther)
}
