package owners

import (
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Under the hold, managedFields do not say whose count a workload has: the reconciler owns no field of the
// spec, and a deploy tool comes to own a count that it did not ask for. This file goes by the labels instead.

// readHold sets the hold that this ServiceScale has put on the workload, and what the owners ask for under it.
func (c *liveCount) readHold() {
	w := c.workload
	hold := w.Hold()
	_, isOfThisServiceScale := c.serviceScale.GenerationOn(w)
	if hold == nil || !hold.HasRange() || !isOfThisServiceScale {
		return
	}
	if !c.view.HoldPolicy().IsAbsent() {
		c.hold = hold
	}
	steady, isRecorded := intent.RecordedSteady(c.serviceScale.Spec)
	if !isRecorded {
		return
	}
	written, _ := workload.ParseCount(w.AppliedAnnotations().Replicas)
	c.asked = AskedUnderHold(c.view, w, HeldField{
		SpecField:   w.CountField(),
		Live:        &w.Replicas,
		Written:     &written,
		Recorded:    &steady,
		LastApplied: w.LastApplied,
		InRevision:  func(revision *workload.HelmRevision) *int32 { return revision.Workloads[w.Ref].Replicas },
	})
}

// setByUnderHold says whose wish the count of a held workload is. A deploy can leave it only where the
// reconciler did, or at the nearest count to its own that the range allows. Any other count is a person's.
func (c *liveCount) setByUnderHold(fieldOwner WriterKind) WriterKind {
	live := c.workload.Replicas
	asked := c.asked.Value
	if asked == nil {
		asked = c.hold.Asked[workload.ReplicasField]
	}
	isGivenByHold := asked != nil && live == c.hold.Clamp(*asked)
	wasStoppedByPerson := live == 0 && c.workload.AppliedAnnotations().Replicas == workload.StoppedByOther
	switch {
	case c.isAnnotatedWith(live):
		return Reconciler
	case fieldOwner == BreakGlass:
		return BreakGlass
	case wasStoppedByPerson:
		return Person
	case isGivenByHold && ptr.Equal(asked, &live):
		return Deploy
	case isGivenByHold:
		return Reconciler
	}
	return Person
}

// fieldOwnerKindUnderAutoscaler classifies the manager that last wrote the count of an autoscaled workload. The hold
// lets no deploy change that count, so a deploy tool that owns it has only hidden the writer, who may be a person.
func (c *liveCount) fieldOwnerKindUnderAutoscaler() WriterKind {
	kind := c.fieldOwnerKind()
	isDeployTool := kind == Deploy || kind == Cleared
	if isDeployTool && c.view.HoldOn(&c.workload.Meta) != nil {
		return Person
	}
	return kind
}
