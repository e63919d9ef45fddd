package owners

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// The hold's policy notes in a label what each deploy asks for. That note can be wrong in two ways, which both
// involve the value that is held. This file checks it against the deploy tool's own record.
//
//   - The note is too old if Git was changed to that very value. Client-side Helm and
//     Argo CD then find nothing to change, and send nothing that the policy could see.
//   - The note is no wish at all if the tool was told to copy the live value into what it applies.

// HeldField is the count or a bound of a held object. A value is nil where the field is left out.
type HeldField struct {
	workload.SpecField
	Live *int32
	// Written is what the reconciler last wrote, and Recorded what it then took the owners to ask for.
	Written, Recorded *int32
	// LastApplied is the value in the last-applied annotation.
	LastApplied *int32
	// InRevision returns the value that a Helm revision renders.
	InRevision func(*workload.HelmRevision) *int32
}

// Asked is what the owners of a held object ask for in one field.
type Asked struct {
	// Value is nil if they leave the field out.
	Value *int32
	Doubt Doubt
	// LeftTo names the tool that is left to apply Git's value, which is not known. Value is then the live one.
	LeftTo string
}

// Doubt says that the owners may ask for the live value, and not for the noted one. The zero value is no doubt.
type Doubt struct {
	// Why completes "because".
	Why string
	// NeedsRecord reports that the view lacks the Helm release or the GitOps object that could settle it.
	NeedsRecord bool
}

// AskedUnderHold returns what the owners ask for in one field of an object that is held. It also serves one
// whose hold was lifted with no write since, as by suspend. The recorded value then stands for the note.
func AskedUnderHold(view *inventory.Inventory, object workload.Deployable, field HeldField) Asked {
	noted := field.Recorded
	if hold := object.Metadata().Hold(); hold != nil {
		if inLabel, isNoted := hold.Asked[field.Path[0]]; isNoted {
			noted = inLabel
		}
	}
	check := noteCheck{view: view, object: object, field: field, noted: noted}
	check.applier = nextapply.Appliers(view, object, nil, nextapply.Options{})[0]
	switch tool := check.applier.Tool; {
	case check.applier.IsHelm():
		return check.againstRelease()
	case tool != nil && tool.Source(object).Name != "":
		return check.againstSource()
	case tool != nil && tool.Exemption != "" && check.mayBeCopy():
		return check.doubtCopy(Doubt{Why: tool.Name + " may only have repeated the live value"})
	}
	return Asked{Value: noted}
}

// noteCheck is one note, with all that it is checked against.
type noteCheck struct {
	view    *inventory.Inventory
	object  workload.Deployable
	field   HeldField
	noted   *int32
	applier nextapply.Applier
}

// mayBeCopy reports whether a deploy has changed the note to the very value that the reconciler wrote.
func (c *noteCheck) mayBeCopy() bool {
	return ptr.Equal(c.noted, c.field.Written) && !ptr.Equal(c.noted, c.field.Recorded)
}

// mayBeOld reports whether the hold keeps the field at another value than the noted one.
func (c *noteCheck) mayBeOld() bool {
	return c.field.Live != nil && !ptr.Equal(c.noted, c.field.Live)
}

// doubtCopy answers for a note that may be a copy. A count stays as it was recorded, since under a percentage
// each deploy would multiply a copy again. A bound follows the note, which a copy can only have raised.
func (c *noteCheck) doubtCopy(doubt Doubt) Asked {
	if _, isWorkload := c.object.(*workload.Workload); isWorkload {
		return Asked{Value: c.field.Recorded, Doubt: doubt}
	}
	return Asked{Value: c.noted, Doubt: doubt}
}

// doubtNote answers with a note that may be too old.
func (c *noteCheck) doubtNote(why string) Asked { return Asked{Value: c.noted, Doubt: Doubt{Why: why}} }

// againstRelease checks the note against the Helm revision that was last applied.
func (c *noteCheck) againstRelease() Asked {
	mayBeUnseen := c.mayBeOld() && !c.applier.ServerSide
	if !mayBeUnseen && !c.mayBeCopy() {
		return Asked{Value: c.noted}
	}
	applied, err := nextapply.LastAppliedRevision(c.view, c.object)
	switch {
	case err != nil && c.mayBeCopy():
		return c.doubtCopy(Doubt{Why: err.Error(), NeedsRecord: true})
	case err != nil:
		return Asked{Value: c.noted, Doubt: Doubt{Why: err.Error(), NeedsRecord: true}}
	case applied.Revision == nil:
		return Asked{Value: c.noted}
	}

	looksUp := applied.Revision.Workloads[c.field.Object.Ref].LooksUp
	switch {
	case looksUp && c.mayBeCopy():
		return Asked{Value: c.field.Recorded}
	case looksUp || !mayBeUnseen:
		return Asked{Value: c.noted}
	case len(applied.OrEarlier) == 0:
		return c.againstRevision(applied.Revision)
	case c.isAboveNote(applied.Revision) || slices.ContainsFunc(applied.OrEarlier, c.isAboveNote):
		return c.doubtNote("the last upgrade of its Helm release did not complete")
	}
	return Asked{Value: c.noted}
}

// againstRevision checks the note against a revision that Helm has applied client-side.
func (c *noteCheck) againstRevision(revision *workload.HelmRevision) Asked {
	if _, isCount := c.object.(*workload.Workload); isCount {
		return c.countAgainstRevision(revision)
	}
	return c.boundAgainstRevision(revision)
}

// countAgainstRevision follows a revision that is newer than the intents. An older one says
// nothing new, since the note may be a count that a person had set over the chart's.
func (c *noteCheck) countAgainstRevision(revision *workload.HelmRevision) Asked {
	rendered := c.field.InRevision(revision)
	began := intentsBegan(c.view, c.object)
	isLive := ptr.Equal(rendered, c.field.Live)
	switch {
	case c.isAboveNote(revision) && !revision.Created.Before(began):
		return Asked{Value: rendered}
	case c.isAboveNote(revision) && isLive:
		return c.doubtNote("its chart has that count, though a person may have scaled it down since")
	case isLive && revision.Created.After(began):
		return Asked{Value: rendered}
	}
	return Asked{Value: c.noted}
}

// boundAgainstRevision follows a revision that has raised a bound to the live one. A lower bound is never
// followed: charts are given the bounds in force, and a cap that outlasted its intent would be an outage.
func (c *noteCheck) boundAgainstRevision(revision *workload.HelmRevision) Asked {
	switch {
	case !c.isAboveNote(revision):
		return Asked{Value: c.noted}
	case ptr.Equal(c.field.InRevision(revision), c.field.Live):
		return Asked{Value: c.field.Live}
	case !revision.Created.Before(intentsBegan(c.view, c.object)):
		// A person's change of a bound becomes the note, and may be the newer of the two.
		return c.doubtNote("its chart has a higher bound than the one on record")
	}
	return Asked{Value: c.noted}
}

func (c *noteCheck) isAboveNote(revision *workload.HelmRevision) bool {
	return ptr.Deref(c.field.InRevision(revision), 0) > ptr.Deref(c.noted, 0)
}

// againstSource checks the note against the Application or the Kustomization.
func (c *noteCheck) againstSource() Asked {
	tool := c.applier.Tool
	sourceRef := tool.Source(c.object)
	source := c.view.GitOps(sourceRef, c.field.Object.Ref)
	// A Kustomization applies server-side at each run, so the policy sees all that it asks for.
	mayBeUnseen := c.mayBeOld() && workload.ApplicationKind.Matches(sourceRef)
	unread := Doubt{Why: tool.Title(c.object) + " could not be read", NeedsRecord: true}
	switch {
	case source == nil && c.mayBeCopy():
		return c.doubtCopy(unread)
	case source == nil && mayBeUnseen:
		return Asked{Value: c.noted, Doubt: unread}
	case source == nil:
		return Asked{Value: c.noted}
	case source.KeepsLive(c.field.SpecField):
		return Asked{Value: c.field.Recorded}
	case source.KeepsIgnored && source.HasUnreadRules && c.mayBeCopy():
		return c.doubtCopy(Doubt{Why: "a rule in argocd-cm, which could not be read, may have Argo CD repeat the live value"})
	case mayBeUnseen:
		return c.againstApplication(source)
	}
	return Asked{Value: c.noted}
}

// againstApplication looks for a commit that changed the field to the live value, and that the policy did not see.
func (c *noteCheck) againstApplication(application *workload.GitOps) Asked {
	title := c.applier.Tool.Title(c.object)
	isCompared := !application.Ignores(c.field.SpecField)
	switch {
	case application.Frozen:
		return c.doubtNote(title + " has skip-reconcile, so its status is out of date")
	case isCompared && application.Resources[c.field.Object.Ref] == workload.Synced:
		return c.againstSynced(application)
	case isCompared && application.Automated && !application.HasDeployedRevision():
		return c.doubtNote(title + " has yet to sync its latest commit")
	}
	return Asked{Value: c.noted}
}

// againstSynced checks the note of an object in which Argo CD finds no difference from Git, although it is held at another value.
func (c *noteCheck) againstSynced(application *workload.GitOps) Asked {
	state := &application.ArgoCD
	mayHaveBeenSkipped := state.AppliesOutOfSyncOnly() && application.LastRun.After(c.writtenAt())
	switch {
	case application.HasDeployedRevision() && !mayHaveBeenSkipped:
		// The policy saw the sync of this commit.
		return Asked{Value: c.noted}
	case state.ComparesAfterAdmission:
		// A sync would change nothing, not even the note.
		return Asked{Value: c.noted}
	case c.wasInGit() && c.hasComparedHeldValue(application):
		return Asked{Value: c.field.Live}
	}
	return c.doubtNote(c.applier.Tool.Title(c.object) + " is Synced at a commit that it has not applied")
}

// wasInGit reports whether Argo CD has applied the field. A field that Git leaves out is Synced at any value.
func (c *noteCheck) wasInGit() bool {
	isAppliedByArgoCD := func(owner workload.FieldOwner) bool {
		return owner.ServerSide && tools.ByManager(owner.Manager) == c.applier.Tool
	}
	return c.field.LastApplied != nil || slices.ContainsFunc(c.field.Owners, isAppliedByArgoCD)
}

// hasComparedHeldValue reports whether an Application has synced since the reconciler's write. Until it has,
// Synced may be from before that write, or come from an ignore rule that could not be read.
func (c *noteCheck) hasComparedHeldValue(application *workload.GitOps) bool {
	writtenAt := c.writtenAt()
	if writtenAt.IsZero() {
		return false
	}
	hasSyncedSince := !application.ArgoCD.LastSync.Finished.Before(writtenAt)
	const timeToCompare = 30 * time.Second
	hasHadTime := c.view.AsOf().Sub(writtenAt) > timeToCompare
	return hasSyncedSince || hasHadTime && !application.HasUnreadRules
}

// writtenAt returns the time of the reconciler's last write of the object; zero if that is not known.
func (c *noteCheck) writtenAt() time.Time {
	writtenAt, _ := managedFieldsOf(c.object).WrittenAt()
	return writtenAt
}

func managedFieldsOf(object workload.Deployable) workload.ManagedFields {
	switch object := object.(type) {
	case *workload.Workload:
		return object.ManagedFields
	case *workload.Autoscaler:
		return object.ManagedFields
	}
	return nil
}

// intentsBegan returns when an object's ServiceScale left its rest, by the guard's label that it got then.
// Without that, it returns the time of the reconciler's last write of the object.
func intentsBegan(view *inventory.Inventory, object workload.Deployable) time.Time {
	target := object.Metadata().Ref
	if autoscaler, isAutoscaler := object.(*workload.Autoscaler); isAutoscaler {
		target = autoscaler.Target
	}
	began, _ := managedFieldsOf(object).WrittenAt()
	serviceScale := view.ServiceScale(target)
	if serviceScale == nil {
		return began
	}
	for _, owner := range serviceScale.ApplyRecord.OwnersOfLabel(v1alpha1.GuardedLabel) {
		if began.IsZero() || owner.Time.Before(began) {
			began = owner.Time
		}
	}
	return began
}

// RecordThatEndNeeds names what has to be read before a held object can be shrunk, as "Helm release shop" does.
// It is empty if the policy sees all that the deploy tool asks for, or if the view has the object's Application.
func RecordThatEndNeeds(view *inventory.Inventory, object workload.Deployable) string {
	applier := nextapply.Appliers(view, object, nil, nextapply.Options{})[0]
	if applier.Tool == nil {
		return ""
	}
	source := applier.Tool.Source(object)
	isClientSideHelm := applier.IsHelm() && !applier.ServerSide
	lacksApplication := workload.ApplicationKind.Matches(source) && view.GitOps(source, object.Metadata().Ref) == nil
	if isClientSideHelm || lacksApplication {
		return applier.Tool.Title(object)
	}
	return ""
}
