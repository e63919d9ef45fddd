package owners

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// WriterKind says whose wish a count is, and so whether the reconciler may write over it.
// To name the tool or person that wrote a count, ask package writer.
type WriterKind string

// The values of WriterKind.
const (
	// Reconciler is a command or the controller of this plugin.
	Reconciler WriterKind = "Reconciler"
	// Owner is whoever had set the count that the intents were laid over, or an autoscaler.
	Owner WriterKind = "Owner"
	// Deploy is a tool whose manifest asks for the count.
	Deploy WriterKind = "Deploy"
	// Cleared is a deploy that took replicas out, which leaves a 1 that nobody asked for.
	Cleared WriterKind = "Cleared"
	// Person is someone who scaled by hand, or any writer that is not known.
	Person WriterKind = "Person"
	// BreakGlass is a person who wrote under the field manager "break-glass".
	BreakGlass WriterKind = "BreakGlass"
)

// IsBreakGlass reports whether a field's owner is the field manager that a person uses in an emergency.
func IsBreakGlass(owner workload.FieldOwner) bool { return owner.Manager == workload.BreakGlassManager }

// IsPerson reports whether the count is a person's, which is not lowered without permission.
func (k WriterKind) IsPerson() bool { return k == Person || k == BreakGlass }

// IsForeign reports whether the count was written over the count that the intents gave.
func (k WriterKind) IsForeign() bool { return k.IsPerson() || k.isDeployTool() }

func (k WriterKind) isDeployTool() bool { return k == Deploy || k == Cleared }

// setBy says whose wish the live count is. It tries the reconciler's own records first, and the first case
// that fits decides. If none fits, it returns the kind of the field manager that owns spec.replicas.
func (c *liveCount) setBy() WriterKind {
	fieldOwner := c.fieldOwnerKind()
	lastWritten, isLastWriteKnown := c.lastWritten()
	isAsLastWritten := isLastWriteKnown && lastWritten == c.workload.Replicas
	switch {
	case c.isOwnStop():
		return Reconciler
	case fieldOwner == BreakGlass && (c.recreated || c.record.BreakGlass):
		// A break-glass write stays one, even where the intents have since given the same count.
		return BreakGlass
	case c.recreated:
		// No intent was written for this workload, so its count is not lowered without permission.
		return Person
	case c.isBreakGlassAfterHold():
		return BreakGlass
	case c.hold != nil:
		return c.setByUnderHold(fieldOwner)
	case c.keptAutoscalersCount:
		return c.fieldOwnerKindUnderAutoscaler()
	case c.isAskedForByKubectl():
		return Deploy
	case c.isOwnedByReconciler():
		return Reconciler
	case isAsLastWritten && !c.mayHideDeploy():
		return Reconciler
	case !isLastWriteKnown && c.isAsItWasFound():
		return Owner
	case c.isPersonsUnderEarlierHold(fieldOwner):
		return Person
	}
	return fieldOwner
}

// fieldOwnerKind classifies the manager that last wrote spec.replicas, by managedFields alone.
// Where they name none it gives Person, since an inferred writer is no ground to write over a count.
func (c *liveCount) fieldOwnerKind() WriterKind {
	w := c.workload
	owner, isOwned := w.LastOwner()
	isAutoscalersManager := tools.IsAutoscaler(owner) || tools.IsGKEAutoscaler(owner)
	switch {
	case !isOwned:
		return Person
	case owner.IsReconciler():
		return Reconciler
	case IsBreakGlass(owner):
		return BreakGlass
	case isAutoscalersManager && len(c.view.AutoscalersOf(w.Ref)) > 0:
		return Owner
	case !tools.IsDeploy(owner):
		return Person
	}
	// The owner is a deploy tool. An update owns the default of 1 even when its manifest has no replicas.
	statesCount := owner.ServerSide || w.Replicas != 1 || ptr.Equal(w.LastApplied, &w.Replicas)
	if !statesCount {
		return Cleared
	}
	return Deploy
}

// isOwnedByReconciler reports whether the reconciler last wrote spec.replicas, on this very workload.
// A write of the scale subresource does not count, because the reconciler makes those for an autoscaler.
func (c *liveCount) isOwnedByReconciler() bool {
	owner, isOwned := c.workload.LastOwner()
	return isOwned && owner.IsReconciler() && !owner.ViaScale && !c.recreated
}

// isAskedForByKubectl reports whether someone has applied with kubectl a manifest that was changed to the very
// count that the workload had. Other tools can be told to repeat the live count, so the same from them is no request.
func (c *liveCount) isAskedForByKubectl() bool {
	w := c.workload
	if !c.showsKubectlManifests() {
		return false
	}
	if ptr.Equal(c.newlyApplied(), &w.Replicas) {
		return true
	}
	// A server-side apply of the value that is there makes its manager a second owner. A manager
	// that owns the reconciler's annotation too has only applied a copy of the live object.
	_, copiers := w.ManagedFields.OwnersOf(v1alpha1.GenerationAnnotation)
	hasApplied := slices.ContainsFunc(w.FieldOwners, func(owner workload.FieldOwner) bool {
		return tools.IsKubectlServerSide(owner) && !slices.Contains(copiers, owner)
	})
	return hasApplied && c.isOwnedByReconciler()
}

// showsKubectlManifests reports whether what kubectl has applied since the reconciler's write can be taken
// for its user's own wish. It is false if the write has no record, if another tool wrote the last-applied
// annotation, or if the manifest is a copy of the live object.
func (c *liveCount) showsKubectlManifests() bool {
	w := c.workload
	hasRecord := c.record.UID != ""
	return hasRecord && tools.LastApplier(w) == nil && !w.LastAppliedIsCopy
}

// newlyApplied returns a new count that "kubectl apply" has been given since the reconciler's write, or nil.
// That count stays in the last-applied annotation when someone scales the workload afterwards.
func (c *liveCount) newlyApplied() *int32 {
	if !c.showsKubectlManifests() || c.hasLostRecord() {
		return nil
	}
	applied := c.workload.LastApplied
	if ptr.Equal(applied, c.record.LastApplied) {
		return nil
	}
	return applied
}

// mayHideDeploy reports whether a person has written the count after a deploy which no reconcile saw.
// What that deploy asked for is lost, so the count is left as the person's even if it is the intents' own.
func (c *liveCount) mayHideDeploy() bool {
	w := c.workload
	writtenAt, wasWritten := w.ManagedFields.WrittenAt()
	if !wasWritten || len(w.FieldOwners) == 0 || !c.fieldOwnerKind().IsPerson() {
		return false
	}
	return slices.ContainsFunc(w.OtherManagers, func(manager workload.FieldOwner) bool {
		leavesNoManifest := manager.Manager != tools.ClientSideApply
		return tools.IsDeploy(manager) && leavesNoManifest && manager.Time.After(writtenAt)
	})
}

// isInManifest reports whether a deploy tool's manifest has the live count.
func (c *liveCount) isInManifest() bool {
	w := c.workload
	isLastApplied := ptr.Equal(w.LastApplied, &w.Replicas) && !w.LastAppliedIsCopy
	if c.hold != nil {
		return isLastApplied
	}
	return isLastApplied || slices.ContainsFunc(w.FieldOwners, tools.IsDeploy)
}

// isAsItWasFound reports whether nobody has changed the count since the intents were laid over it.
// The workload must have no count of the reconciler's on record, so this goes by the ServiceScale.
func (c *liveCount) isAsItWasFound() bool {
	serviceScale := c.serviceScale
	live := c.workload.Replicas
	lastReason := serviceScale.ReadyReason()
	if lastReason == workload.ReasonOverwriteWithheld {
		// The last reconcile found someone's change, and left it.
		return false
	}
	if steady, isRecorded := intent.RecordedSteady(serviceScale.Spec); isRecorded {
		return steady == live
	}

	fieldOwner := c.fieldOwnerKind()
	awaitedItsFirstTarget := lastReason == workload.ReasonTargetMissing && serviceScale.TargetUID() == ""
	isPersonsStop := live == 0 && fieldOwner.IsPerson()
	switch {
	case awaitedItsFirstTarget:
		// The workload is younger than the intents, and so is any person's change to it.
		return c.workload.Generation <= 1 || !fieldOwner.IsPerson()
	case serviceScale.Status.DesiredReplicas == nil:
		// No reconcile has given a count yet.
		return fieldOwner != BreakGlass
	case lastReason == workload.ReasonDataLossWithheld:
		// The desired count was never written, so only the pods show what was found.
		return serviceScale.Status.Replicas == live && !isPersonsStop && fieldOwner != BreakGlass
	}
	// The status also has a 0 while it leaves a person's stop alone.
	return *serviceScale.Status.DesiredReplicas == live && !isPersonsStop
}
