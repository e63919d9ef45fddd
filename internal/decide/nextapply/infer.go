package nextapply

import (
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Appliers returns the applier of an object's next apply. If neither the records nor opts say who that is, it returns
// two: client-side and then server-side kubectl. For an object with no record of its own, it uses the records of its
// workload w, which may be nil.
func Appliers(inv *inventory.Inventory, object workload.Deployable, w *workload.Workload, opts Options) []Applier {
	inferred, isKnown := inferApplier(object)
	if !isKnown && w != nil {
		inferred, isKnown = inferApplier(w)
	}
	if inferred.IsHelm() {
		inferred.Revision = CurrentRevision(inv, object)
		if inferred.Revision == nil && w != nil {
			inferred.Revision = CurrentRevision(inv, w)
		}
		if inferred.Revision != nil {
			inferred.ServerSide = inferred.Revision.ServerSide
		}
	}
	appliers := []Applier{inferred.namedAs(opts.Applier)}
	if !isKnown && opts.Applier == "" {
		appliers = append(appliers, serverSideKubectl)
	}
	for i := range appliers {
		appliers[i].applyOptions(opts, object.Metadata().Ref)
		appliers[i].fillSource(inv, object)
		if appliers[i].Source == nil && w != nil {
			appliers[i].fillSource(inv, w)
		}
	}
	return appliers
}

// namedAs returns the applier that a user's name stands for, given the one that was inferred.
func (a Applier) namedAs(name ApplierName) Applier {
	switch name {
	case Kubectl:
		return clientSideKubectl
	case ServerSide:
		if !a.ServerSide && a.Tool == nil {
			return serverSideKubectl
		}
		a.ServerSide = true
	case Helm3, Helm4:
		if !a.IsHelm() {
			return Applier{Method: Method{ServerSide: name == Helm4}, Manager: tools.Helm.Managers[0], Tool: tools.Helm}
		}
		// Helm 4 keeps the method of the release.
		a.ServerSide = a.ServerSide && name == Helm4
	}
	return a
}

// applyOptions completes the applier with the field manager and the force that the user gave.
func (a *Applier) applyOptions(opts Options, object workload.Ref) {
	namesOtherManager := opts.FieldManager != "" && opts.FieldManager != a.Manager
	if namesOtherManager && a.ServerSide {
		a.Manager = opts.FieldManager
		a.Tool = tools.ByManager(opts.FieldManager)
	}
	a.fillMethod(object)
	a.Force = a.Force || opts.ForceConflicts
}

// inferApplier returns whoever applied a manifest of the object last. If the object has no record of that, it returns
// client-side kubectl, and isKnown is false.
func inferApplier(object workload.Deployable) (applier Applier, isKnown bool) {
	marks := object.ToolMarks()
	last := lastApplyEntry(marks)
	wasLastByTool := last != nil && tools.ByManager(last.Manager) != nil
	deployers := tools.Appliers(object)
	// A release stays Helm's when someone applies over it by hand.
	if helm := slices.IndexFunc(deployers, (*tools.Tool).RunsHelm); helm >= 0 && !wasLastByTool {
		return toolAsApplier(deployers[helm], object), true
	}
	if last != nil && last.Manager != tools.ClientSideApply {
		return ApplierOf(*last, marks.Ref), true
	}
	applier = clientSideKubectl
	applier.Tool = tools.LastApplier(object)
	applier.fillMethod(marks.Ref)
	return applier, marks.HasLastApplied
}

// toolAsApplier returns a tool with the method of its latest entry on an object; client-side if it has none.
func toolAsApplier(tool *tools.Tool, object workload.Deployable) Applier {
	applier := Applier{Tool: tool}
	if entry := tool.EntryOn(object); entry != nil {
		applier.Manager, applier.ServerSide = entry.Manager, entry.ServerSide
	} else if len(tool.Managers) > 0 {
		applier.Manager = tool.Managers[0]
	}
	applier.fillMethod(object.Metadata().Ref)
	return applier
}

// lastApplyEntry returns the latest managedFields entry that is the apply of a manifest, or nil.
func lastApplyEntry(marks workload.ToolMarks) *workload.FieldOwner {
	var last *workload.FieldOwner
	for _, entries := range [][]workload.FieldOwner{marks.FieldOwners, marks.OtherManagers} {
		for i := range entries {
			entry := &entries[i]
			if isApplyOfManifest(*entry) && supersedes(entry, last) {
				last = entry
			}
		}
	}
	return last
}

// isApplyOfManifest reports whether a managedFields entry comes from a whole manifest, and not from a scale, an edit
// or a server-side apply of a few fields.
func isApplyOfManifest(entry workload.FieldOwner) bool {
	if entry.ViaScale {
		return false
	}
	tool := tools.ByManager(entry.Manager)
	isByDeployTool := tool != nil && tool.Applies
	isWholeServerSide := entry.ServerSide && !entry.IsPartial && !isHandover(entry)
	return isByDeployTool || isWholeServerSide || entry.Manager == tools.ClientSideApply
}

// isHandover reports whether an entry only gives a field a second owner. It goes by the manager's
// name, since kubectl gives such an entry all the fields of an earlier client-side apply.
func isHandover(entry workload.FieldOwner) bool {
	return strings.Contains(entry.Manager, "handover")
}

// supersedes reports whether an entry is later than another, which may be nil. Times
// are in whole seconds, and within one second the server-side apply is taken as later.
func supersedes(entry, other *workload.FieldOwner) bool {
	if other == nil {
		return true
	}
	if entry.Time.Equal(other.Time) {
		return entry.ServerSide
	}
	return entry.Time.After(other.Time)
}
