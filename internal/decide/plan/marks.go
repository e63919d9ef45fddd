package plan

import (
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Marks returns all the annotations to write with the count: the generation, the count and the record.
func (p *Plan) Marks() map[string]string {
	annotations := p.Annotations()
	raisedTo := p.raisedToKeep()
	record := workload.CountRecord{
		UID:         p.Target.UID,
		Generation:  annotations.Generation,
		Replicas:    annotations.Replicas,
		RaisedTo:    raisedTo,
		Restored:    raisedTo != nil && p.IsRaisedByRestore,
		BreakGlass:  p.SetBy == owners.BreakGlass && !p.Resizes(),
		LastApplied: p.Target.LastApplied,
		Held:        p.IsHeld(),
	}
	if p.Count() == 0 {
		record.NormalSize = new(p.resolveNormalSize().Count)
	}
	marks := annotations.Map()
	marks[v1alpha1.CountAnnotation] = record.String()
	return marks
}

// Annotations returns the generation and the count to note on the target. A 0 that someone else
// set is not noted as the reconciler's own, so that it is still known as theirs later.
func (p *Plan) Annotations() workload.AppliedAnnotations {
	annotations := p.ServiceScale.AnnotationsFor(p.Count())
	if p.Count() == 0 && p.isStoppedByPerson() {
		annotations.Replicas = workload.StoppedByOther
	}
	return annotations
}

// isTargetMarked reports whether the target has this plan's Annotations and labels, and the person's count in its record.
func (p *Plan) isTargetMarked() bool {
	hasRaisedCount := ptr.Equal(p.Target.CountRecord().RaisedTo, p.raisedToKeep())
	return p.isTargetAnnotated() && hasRaisedCount && p.TargetLabels() == nil
}

func (p *Plan) isTargetAnnotated() bool { return p.Target.AppliedAnnotations() == p.Annotations() }

// raisedToKeep returns the person's count to keep on record. It is nil if there is none,
// or if this write has permission to overwrite and does not go above that count.
func (p *Plan) raisedToKeep() *int32 {
	isOverwritten := p.RaisedTo != nil && p.opts.Overwrite && p.Count() <= *p.RaisedTo
	if isOverwritten {
		return nil
	}
	return p.RaisedTo
}
