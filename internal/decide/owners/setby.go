package owners

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Writer is the kind of party that set a count.
type Writer string

// The values of Writer.
const (
	// Reconciler is a command or the controller of this plugin.
	Reconciler Writer = "Reconciler"
	// Owner is whoever had set the count that the intents were laid over, or an autoscaler.
	Owner Writer = "Owner"
	// Deploy is a tool whose manifest asks for the count.
	Deploy Writer = "Deploy"
	// Cleared is a deploy that took replicas out, which leaves a 1 that nobody asked for.
	Cleared Writer = "Cleared"
	// Person also stands for any writer that is not known.
	Person Writer = "Person"
	// BreakGlass is a person who wrote under that field manager.
	BreakGlass Writer = "BreakGlass"
)

// IsBreakGlass reports an entry of the field manager that a person uses in an emergency.
func IsBreakGlass(owner workload.FieldOwner) bool { return owner.Manager == "break-glass" }

// IsPerson reports a count that is not lowered unasked.
func (w Writer) IsPerson() bool { return w == Person || w == BreakGlass }

// IsForeign reports a count that was written over the intents' own.
func (w Writer) IsForeign() bool { return w.IsPerson() || w == Deploy || w == Cleared }

// liveCount weighs the records of who set a count. None is enough alone: "kubectl rollout
// undo" restores old annotations, the status may lag, and managedFields can be erased.
type liveCount struct {
	view         *inventory.Inventory
	serviceScale *workload.ServiceScale
	workload     *workload.Workload
	now          time.Time
	// record is the zero value unless it was written on this very workload.
	// Its RaisedTo comes from the status if the workload's own is lost.
	record    workload.CountRecord
	recreated bool
}

func newLiveCount(view *inventory.Inventory, serviceScale *workload.ServiceScale, w *workload.Workload, now time.Time) *liveCount {
	c := &liveCount{view: view, serviceScale: serviceScale, workload: w, now: now}
	if record := w.CountRecord(); record.UID == w.UID {
		c.record = record
	}
	c.recreated = c.isRecreated()
	if c.hasLostRecord() {
		c.record.RaisedTo = serviceScale.Status.RaisedReplicas
	}
	return c
}

func (c *liveCount) writer() Writer {
	last, isKnown := c.lastWritten()
	switch {
	case c.isOwnStop():
		return Reconciler
	case c.recreated && c.lastOwner() == BreakGlass:
		return BreakGlass
	case c.recreated:
		return Person
	case c.record.BreakGlass && c.lastOwner() == BreakGlass:
		return BreakGlass
	case c.kubectlAsksForIt():
		return Deploy
	case c.isOwnedByReconciler():
		return Reconciler
	case isKnown && last == c.workload.Replicas && !c.mayHideDeploy():
		return Reconciler
	case !isKnown && c.isAsItWasFound():
		return Owner
	}
	return c.lastOwner()
}

// lastOwner goes by managedFields alone.
func (c *liveCount) lastOwner() Writer {
	w := c.workload
	owner, isOwned := w.LastOwner()
	hasAutoscaler := len(c.view.AutoscalersOf(w.Ref)) > 0
	switch {
	case !isOwned:
		return Person
	case owner.IsReconciler():
		return Reconciler
	case IsBreakGlass(owner):
		return BreakGlass
	case hasAutoscaler && (tools.IsAutoscaler(owner) || tools.IsGKEAutoscaler(owner)):
		return Owner
	case !tools.IsDeploy(owner):
		return Person
	}
	// An update owns the default of 1 even when its manifest has no replicas.
	statesCount := owner.ServerSide || w.Replicas != 1 || ptr.Equal(w.LastApplied, &w.Replicas)
	if !statesCount {
		return Cleared
	}
	return Deploy
}

// isOwnedByReconciler leaves out a write of the scale subresource, which was made for an autoscaler.
func (c *liveCount) isOwnedByReconciler() bool {
	owner, isOwned := c.workload.LastOwner()
	return isOwned && owner.IsReconciler() && !owner.ViaScale && !c.recreated
}

// isOwnStop reports a 0 that the reconciler wrote under an autoscaler, or before a backup was made.
func (c *liveCount) isOwnStop() bool {
	if c.workload.Replicas != 0 {
		return false
	}
	autoscaled := c.serviceScale.Autoscaled()
	if autoscaled != nil && autoscaled.Reason == workload.ReasonStopped {
		return true
	}
	written, wasWritten := c.annotatedCount()
	return c.recreated && wasWritten && written == 0
}

// kubectlAsksForIt reports a manifest that was changed to the very count that the workload had.
// Other tools can be told to repeat the live count, so the same from them is no request.
func (c *liveCount) kubectlAsksForIt() bool {
	w := c.workload
	if !c.showsKubectlManifests() {
		return false
	}
	if ptr.Equal(c.newlyApplied(), &w.Replicas) {
		return true
	}
	// A server-side apply of the value that is there makes its manager a second owner.
	_, copiers := w.ManagedFields.OwnersOf(v1alpha1.GenerationAnnotation)
	hasApplied := slices.ContainsFunc(w.FieldOwners, func(owner workload.FieldOwner) bool {
		return tools.IsKubectlServerSide(owner) && !slices.Contains(copiers, owner)
	})
	return hasApplied && c.isOwnedByReconciler()
}

// showsKubectlManifests reports that what kubectl has applied since the reconciler's write is its user's own wish.
func (c *liveCount) showsKubectlManifests() bool {
	w := c.workload
	return c.record.UID != "" && tools.LastApplier(w) == nil && !w.LastAppliedIsCopy
}

// newlyApplied returns the count that "kubectl apply" has been given since the reconciler's write, if
// it is a new one. It stays in the last-applied annotation when someone scales the workload afterwards.
func (c *liveCount) newlyApplied() *int32 {
	applied := c.workload.LastApplied
	if !c.showsKubectlManifests() || c.hasLostRecord() || ptr.Equal(applied, c.record.LastApplied) {
		return nil
	}
	return applied
}

// mayHideDeploy reports that a person has written the count after a deploy which no reconcile saw.
// What that asked for is lost, so the count is left as the person's even if it is the intents' own.
func (c *liveCount) mayHideDeploy() bool {
	w := c.workload
	written, wasWritten := w.ManagedFields.WrittenAt()
	if !wasWritten || len(w.FieldOwners) == 0 || !c.lastOwner().IsPerson() {
		return false
	}
	return slices.ContainsFunc(w.OtherManagers, func(manager workload.FieldOwner) bool {
		leavesNoManifest := manager.Manager != tools.ClientSideApply
		return tools.IsDeploy(manager) && leavesNoManifest && manager.Time.After(written)
	})
}

// isInManifest reports that a deploy tool's manifest has the live count.
func (c *liveCount) isInManifest() bool {
	w := c.workload
	isLastApplied := ptr.Equal(w.LastApplied, &w.Replicas) && !w.LastAppliedIsCopy
	return isLastApplied || slices.ContainsFunc(w.FieldOwners, tools.IsDeploy)
}

// isAsItWasFound is for a workload with no count of the reconciler's on record. It
// reports that nobody has changed the count since the intents were laid over it.
func (c *liveCount) isAsItWasFound() bool {
	s := c.serviceScale
	if s.ReadyReason() == workload.ReasonOverwriteWithheld {
		return false
	}
	if steady, isRecorded := intent.RecordedSteady(s.Spec); isRecorded {
		return steady == c.workload.Replicas
	}
	awaitedItsFirstTarget := s.ReadyReason() == workload.ReasonTargetMissing && s.TargetUID() == ""
	isStop := c.workload.Replicas == 0 && c.lastOwner().IsPerson()
	switch {
	case awaitedItsFirstTarget:
		// The workload is younger than the intents, and so is any person's change to it.
		return c.workload.Generation <= 1 || !c.lastOwner().IsPerson()
	case s.Status.DesiredReplicas == nil:
		return c.lastOwner() != BreakGlass
	case s.ReadyReason() == workload.ReasonDataLossWithheld:
		// The desired count was never written, so only the pods show what was found.
		return s.Status.Replicas == c.workload.Replicas && !isStop && c.lastOwner() != BreakGlass
	}
	// The status also has a 0 while it leaves a person's stop alone.
	return *s.Status.DesiredReplicas == c.workload.Replicas && !isStop
}

// lastWritten returns the count that the last reconcile left, by the annotations or else by the status.
func (c *liveCount) lastWritten() (count int32, ok bool) {
	if count, ok := c.annotatedCount(); ok {
		return count, true
	}
	s := c.serviceScale
	wasReached := s.Status.WorkflowStatus != v1alpha1.WorkflowFailed && s.Status.DesiredReplicas != nil
	wasLeftStopped := c.workload.AppliedAnnotations().Replicas == workload.StoppedByOther
	if s.Status.ObservedGeneration != s.Generation || !wasReached || s.WasAtRest() || wasLeftStopped {
		return 0, false
	}
	return *s.Status.DesiredReplicas, true
}

// annotatedCount returns the count in the workload's annotation, unless that is an old one which came back.
func (c *liveCount) annotatedCount() (count int32, ok bool) {
	if !c.recreated && c.hasOldAnnotations() {
		return 0, false
	}
	return workload.ParseCount(c.workload.AppliedAnnotations().Replicas)
}

// hasOldAnnotations reports annotations that someone else wrote, as "kubectl rollout undo" does.
func (c *liveCount) hasOldAnnotations() bool {
	if c.workload.HasManagedFields {
		ownsCount, _ := c.workload.ManagedFields.OwnersOf(v1alpha1.ReplicasAnnotation)
		return !ownsCount && !c.hasCurrentRecord()
	}
	status := c.serviceScale.Status
	generation, _ := c.serviceScale.GenerationOn(c.workload)
	if c.serviceScale.WasAtRest() {
		return generation <= status.ObservedGeneration
	}
	// A reconcile that failed wrote no annotations.
	return generation < status.ObservedGeneration && status.WorkflowStatus != v1alpha1.WorkflowFailed
}

// hasCurrentRecord reports that the reconciler was the last to write the record, and wrote it with these annotations.
func (c *liveCount) hasCurrentRecord() bool {
	ownsRecord, _ := c.workload.ManagedFields.OwnersOf(v1alpha1.CountAnnotation)
	return ownsRecord && c.record.Replicas == c.workload.AppliedAnnotations().Replicas
}

// hasLostRecord reports that someone has removed the record, or brought an old one back.
func (c *liveCount) hasLostRecord() bool {
	return c.workload.HasManagedFields && !c.recreated && !c.hasCurrentRecord()
}

// isRecreated reports another workload than the one that the intents were written for.
func (c *liveCount) isRecreated() bool {
	w, s := c.workload, c.serviceScale
	if w.UID == "" || c.record.UID == w.UID {
		return false
	}
	if uid := s.TargetUID(); uid != "" {
		return uid != w.UID
	}
	// The uid is not on record until the first reconcile of a ServiceScale that came from a manifest or an earlier release.
	if s.UID == "" || !w.HasManagedFields || w.ManagedFields != nil {
		return false
	}
	if w.AppliedAnnotations().Generation != "" {
		_, areItsOwn := s.GenerationOn(w)
		return !areItsOwn
	}
	_, isRecorded := intent.RecordedSteady(s.Spec)
	return isRecorded && !s.Created.IsZero() && w.Created.After(s.Created)
}
