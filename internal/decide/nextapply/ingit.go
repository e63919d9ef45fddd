package nextapply

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// presence is whether Git has a field. A tool resets no field that Git leaves out.
type presence int

const (
	mayBeInGit presence = iota
	inGit
	notInGit
)

// gitCount is what is known of a count or a bound in Git.
type gitCount struct {
	presence presence
	// value is nil unless it is known.
	value *int32
	// isUndecided marks a mayBeInGit that looks just as a count does which Git lacks. That is no ground to withhold a write.
	isUndecided bool
}

// notedUndecided is the note of a count that was undecided before the reconciler took it over.
const notedUndecided = "unknown"

// InGit returns the value of v1alpha1.InGitAnnotation for a ServiceScale: its present value, with what the
// workload and its autoscaler now show. autoscaler may be nil. It returns "" if there is nothing to note.
//
// A server-side apply leaves no trace of a field once another manager has written it, so this is
// noted before the first write. The last-applied annotation and Helm's records need no such note.
func InGit(inv *inventory.Inventory, serviceScale *workload.ServiceScale, w *workload.Workload, autoscaler *workload.Autoscaler) string {
	noted := notedInGit(serviceScale)
	note := func(field string, found gitCount) {
		switch {
		case found.isUndecided:
			noted[field] = notedUndecided
		case found.presence != mayBeInGit:
			noted[field] = strconv.FormatBool(found.presence == inGit)
		}
	}
	for _, d := range deployersOf(inv, w) {
		if d.ServerSide && autoscaler == nil {
			note(workload.ReplicasField, d.countInGit(w, serviceScale))
		}
	}
	if autoscaler == nil {
		return noted.String()
	}
	minField, _, _ := autoscaler.BoundFields()
	for _, d := range deployersOf(inv, autoscaler) {
		if d.ServerSide {
			note(minField, d.boundInGit(autoscaler, minField, serviceScale))
		}
	}
	return noted.String()
}

// notedInGit parses a ServiceScale's v1alpha1.InGitAnnotation.
func notedInGit(serviceScale *workload.ServiceScale) labels.Set {
	noted, err := labels.ConvertSelectorToLabelsMap(serviceScale.Annotations[v1alpha1.InGitAnnotation])
	if err != nil {
		return labels.Set{}
	}
	return noted
}

// WasInGit reports whether Git had a field when an intent was set, if the ServiceScale has a note of that.
func WasInGit(serviceScale *workload.ServiceScale, field string) (isInGit, isKnown bool) {
	noted := notedPresence(serviceScale, field)
	return noted == inGit, noted != mayBeInGit
}

func notedPresence(serviceScale *workload.ServiceScale, field string) presence {
	switch notedInGit(serviceScale)[field] {
	case "true":
		return inGit
	case "false":
		return notInGit
	}
	return mayBeInGit
}

// countInGit says whether the tool's manifest of a workload has replicas.
func (d *deployer) countInGit(w *workload.Workload, serviceScale *workload.ServiceScale) gitCount {
	for _, manifest := range Manifests(d.inv, w) {
		switch {
		case manifest.Tool != d.Tool:
		case manifest.HasReplicas():
			return gitCount{presence: inGit, value: &manifest.Replicas}
		case manifest.Count == Omits:
			return gitCount{presence: notInGit}
		case manifest.Count == KeepsLive:
			// It may own a count that it only copied.
			return gitCount{}
		}
	}
	noted := notedPresence(serviceScale, workload.ReplicasField)
	// A count that is Git's own outlasts a run too, and the tool then has no cause to take it back.
	mayBeGitsOwn := noted == inGit && !differsFromSteady(w, serviceScale)
	isUnowned := d.ServerSide && w.HasManagedFields && len(w.FieldOwners) == 0
	switch {
	case noted == notInGit, d.hasAppliedSince(w.FieldOwners):
		return gitCount{presence: notInGit}
	case d.inv.HoldOn(&w.Meta) != nil:
		return gitCount{}
	case isUnowned:
		return d.unownedCountInGit(w, serviceScale)
	case mayBeGitsOwn:
		return gitCount{}
	case d.hasOutlastedRun(w.CountField()):
		return gitCount{presence: notInGit}
	}
	// Either Git has no count, or a rule in argocd-cm hides the difference.
	isSyncedUnexplained := d.Source != nil && d.Source.HasUnreadRules && d.isSynced() && !d.Source.Ignores(w.CountField())
	wasUndecided := notedInGit(serviceScale)[workload.ReplicasField] == notedUndecided
	return gitCount{isUndecided: wasUndecided || noted == mayBeInGit && isSyncedUnexplained}
}

// unownedCountInGit is countInGit for a count that nobody owns. A manifest without replicas leaves such a count, and
// a scale of it records no owner. But so does letting go of Git's own count, until the tool has cause to apply again.
func (d *deployer) unownedCountInGit(w *workload.Workload, serviceScale *workload.ServiceScale) gitCount {
	_, hasNote := notedInGit(serviceScale)[workload.ReplicasField]
	wasInGit := notedPresence(serviceScale, workload.ReplicasField) == inGit
	isDefault := w.Replicas == defaultReplicas
	lastWrite, wasWritten := w.ManagedFields.WrittenAt()
	if !wasWritten {
		// Letting go takes the reconciler's entry off the workload, and is followed by a write of the status.
		lastWrite = serviceScale.Updated
	}
	entry := d.Tool.EntryOn(w)
	mayHaveBeenCleared := isDefault && entry != nil && !entry.Time.Before(serviceScale.Created)
	switch {
	case d.hasAppliedSince([]workload.FieldOwner{{Time: lastWrite}}), isDefault && !hasNote:
		return gitCount{presence: notInGit}
	case hasNote && differsFromSteady(w, serviceScale) && d.hasOutlastedRun(w.CountField()):
		return gitCount{presence: notInGit}
	}
	return gitCount{isUndecided: !wasInGit || mayHaveBeenCleared}
}

func differsFromSteady(w *workload.Workload, serviceScale *workload.ServiceScale) bool {
	steady := serviceScale.Spec.Intents[v1alpha1.IntentSteady].Replicas
	return steady != nil && *steady != w.Replicas
}

// boundInGit says whether the tool's manifest of an autoscaler has a bound.
func (d *deployer) boundInGit(autoscaler *workload.Autoscaler, name string, serviceScale *workload.ServiceScale) gitCount {
	if manifest, isKnown := d.lastManifest(); isKnown {
		if value := manifest.count(name); value != nil {
			return gitCount{presence: inGit, value: value}
		}
		return gitCount{presence: notInGit}
	}
	field := autoscaler.BoundField(name)
	record, _ := autoscaler.Record()
	// Once the reconciler has moved the bounds, the tool may have copied them, or have been held to them.
	isUntouched := record == nil && d.ServerSide && autoscaler.HasManagedFields
	// Letting go leaves any bound without an owner, so that alone does not show a default.
	isDefaulted := len(field.Owners) == 0 && isDefault(autoscaler.Ref, name, flatten(autoscaler)[name])
	noted := notedPresence(serviceScale, name)
	switch {
	case isUntouched && d.owns(field):
		return gitCount{presence: inGit}
	case isUntouched && isDefaulted && noted != inGit:
		return gitCount{presence: notInGit}
	}
	return gitCount{presence: noted}
}

// intentInGit says whether the tool's manifest of a ServiceScale has an intent, and whether the stored intent is that one.
func (d *deployer) intentInGit(serviceScale *workload.ServiceScale, name string) (found presence, isGitsOwn bool) {
	field := serviceScale.IntentField(name)
	if manifest, isKnown := d.lastManifest(); isKnown {
		path := strings.Join(field.Path, ".")
		if _, isStated := manifest[path]; !isStated {
			return notInGit, false
		}
		return inGit, manifest[path] == flatten(serviceScale)[path]
	}
	switch {
	case d.owns(field):
		return inGit, true
	case name != v1alpha1.IntentSteady, len(field.Owners) == 0, d.hasAppliedSince(field.Owners), d.hasOutlastedRun(field):
		return notInGit, false
	}
	// Nearly every committed ServiceScale has a steady, and few have another intent.
	return mayBeInGit, false
}

// lastManifest returns the manifest of an autoscaler or a ServiceScale that the tool applied last, if a record of it was read.
func (d *deployer) lastManifest() (manifest flatSpec, isKnown bool) {
	var object workload.Object
	if d.IsHelm() {
		if revision := CurrentRevision(d.inv, d.object); revision != nil {
			object = revision.Related[d.marks.Ref]
		}
	} else if d.Tool.WritesLastApplied && !d.ServerSide {
		object = applyRecordOf(d.object).LastApplied(d.marks.Meta)
	}
	return flatten(object), object != nil
}

func (d *deployer) owns(field workload.SpecField) bool {
	return slices.ContainsFunc(field.Owners, func(owner workload.FieldOwner) bool { return tools.ByManager(owner.Manager) == d.Tool })
}

// hasAppliedSince reports whether the tool has applied the object server-side after a field's owners wrote it.
// It would own the field now if Git had it.
func (d *deployer) hasAppliedSince(owners []workload.FieldOwner) bool {
	entry := d.Tool.EntryOn(d.object)
	if entry == nil || !entry.ServerSide || len(owners) == 0 {
		return false
	}
	mayBeLater := func(owner workload.FieldOwner) bool { return owner.Time.IsZero() || !owner.Time.Before(entry.Time) }
	return !slices.ContainsFunc(owners, mayBeLater)
}

// hasOutlastedRun reports whether the tool has compared a field with Git since it was written, and found nothing to undo.
func (d *deployer) hasOutlastedRun(field workload.SpecField) bool {
	source := d.Source
	if source == nil || source.Ignores(field) {
		return false
	}
	if source.Is(workload.ApplicationKind) {
		return d.isSynced() && !source.HasUnreadRules
	}
	var written time.Time
	if len(field.Owners) == 1 {
		written = field.Owners[0].Time
	}
	// A scale has no time of its own. All these times are cut to whole seconds.
	written = cmp.Or(written, d.marks.Updated)
	return !written.IsZero() && source.LastSuccess.After(written.Add(time.Second))
}
