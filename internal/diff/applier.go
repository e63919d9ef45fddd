package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Applier is a way to apply manifests.
type Applier string

// The values of Applier. Helm4 stays client-side for a release that Helm 3 made, as Helm 4 does.
const (
	Kubectl    Applier = "kubectl"
	ServerSide Applier = "server-side"
	Helm3      Applier = "helm3"
	Helm4      Applier = "helm4"
)

// Appliers returns the values of Applier.
func Appliers() []string {
	return []string{string(Kubectl), string(ServerSide), string(Helm3), string(Helm4)}
}

const kubectlManager = "kubectl"

// applier is one way in which one object may be applied.
type applier struct {
	nextapply.Method
	name    Applier
	manager string
	// tool is nil for kubectl and for what is not known.
	tool *tools.Tool
	// release is the revision that Helm upgrades from, if it was read.
	release *workload.HelmRevision
}

func (a *applier) isHelm() bool { return a.tool != nil && a.tool.RunsHelm() }

func (a *applier) String() string {
	switch {
	case a.tool != nil:
		return a.tool.Name
	case !a.ServerSide:
		return "kubectl apply"
	case a.manager == kubectlManager:
		return "kubectl apply --server-side"
	}
	return "the server-side apply of " + a.manager
}

// appliersOf returns one, or both of kubectl's ways if nothing says which it is.
// An autoscaler or a ServiceScale is passed as a workload, for its marks.
func (p *prediction) appliersOf(object *workload.Workload) []applier {
	a, isKnown := inferApplier(object)
	if !isKnown && p.live != nil {
		a, isKnown = inferApplier(p.live)
	}
	if a.isHelm() {
		if a.release = cmp.Or(releaseOf(p.inv, object), releaseOf(p.inv, p.live)); a.release != nil {
			a.ServerSide = a.release.ServerSide
		}
	}
	switch named := p.opts.Applier; {
	case named == Kubectl:
		a = applier{manager: tools.ClientSideApply}
	case named == ServerSide && !a.ServerSide && a.tool == nil:
		a.ServerSide, a.manager = true, kubectlManager
	case named == ServerSide:
		a.ServerSide = true
	case (named == Helm3 || named == Helm4) && !a.isHelm():
		a = applier{Method: nextapply.Method{ServerSide: named == Helm4}, manager: tools.Helm.Managers[0], tool: tools.Helm}
	case named == Helm3:
		a.ServerSide = false
	case named == "" && !isKnown:
		return []applier{p.finish(a, object), p.finish(applier{Method: nextapply.Method{ServerSide: true}, manager: kubectlManager}, object)}
	}
	return []applier{p.finish(a, object)}
}

func (p *prediction) finish(a applier, object *workload.Workload) applier {
	if manager := p.opts.FieldManager; manager != "" && manager != a.manager && a.ServerSide {
		a.manager, a.tool = manager, tools.ByManager(manager)
	}
	a.Force = p.opts.ForceConflicts || a.tool != nil && a.tool.Forces
	a.IgnoresLive = a.isHelm() && !a.ServerSide && !nextapply.IsBuiltIn(object.Ref)
	a.name = cmp.Or(p.opts.Applier, map[[2]bool]Applier{{false, false}: Kubectl, {false, true}: ServerSide, {true, false}: Helm3, {true, true}: Helm4}[[2]bool{a.isHelm(), a.ServerSide}])
	return a
}

// inferApplier takes whichever applied a manifest last. A handover goes by its name too,
// since kubectl gives it all the fields of an earlier client-side apply.
func inferApplier(object *workload.Workload) (a applier, isKnown bool) {
	var last *workload.FieldOwner
	entries := slices.Concat(object.FieldOwners, object.OtherManagers)
	for i, entry := range entries {
		tool := tools.ByManager(entry.Manager)
		applies := entry.ServerSide && !entry.IsPartial && !strings.Contains(entry.Manager, "handover") || entry.Manager == tools.ClientSideApply || tool != nil && tool.Applies
		if applies && !entry.ViaScale && (last == nil || entry.Time.After(last.Time) || entry.Time.Equal(last.Time) && entry.ServerSide) {
			last = &entries[i]
		}
	}
	appliers := tools.Appliers(object)
	switch helm := slices.IndexFunc(appliers, (*tools.Tool).RunsHelm); {
	case helm >= 0 && (last == nil || tools.ByManager(last.Manager) == nil):
		// A release stays Helm's when someone applies over it by hand.
		entry := appliers[helm].EntryOn(object)
		return applier{Method: nextapply.Method{ServerSide: entry != nil && entry.ServerSide}, manager: appliers[helm].Managers[0], tool: appliers[helm]}, true
	case last != nil && last.Manager != tools.ClientSideApply:
		return applier{Method: nextapply.Method{ServerSide: last.ServerSide}, manager: last.Manager, tool: tools.ByManager(last.Manager)}, true
	}
	return applier{manager: tools.ClientSideApply, tool: tools.LastApplier(object)}, object.HasLastApplied
}

// releaseOf returns the deployed revision or, if none ever was, the latest. object may be nil.
func releaseOf(inv *inventory.Inventory, object *workload.Workload) (found *workload.HelmRevision) {
	if object == nil {
		return nil
	}
	name, namespaces := tools.HelmRelease(object)
	rank := func(r *workload.HelmRevision) int64 {
		if r.Status == "deployed" {
			return 1<<32 + int64(r.Number)
		}
		return int64(r.Number)
	}
	for r := range inventory.Each[*workload.HelmRevision](inv) {
		if r.Release == name && slices.Contains(namespaces, r.Namespace) && r.Workloads != nil && (found == nil || rank(r) > rank(found)) {
			found = r
		}
	}
	return found
}

// ownership sorts the owners of a field. In the move to server-side apply, both kubectl and
// Helm take over what they owned before, and Helm does so before it applies.
func (a *applier) ownership(f *nextapply.Field, owners []workload.FieldOwner, isAsLastApplied bool) (other workload.FieldOwner) {
	for _, owner := range owners {
		isOwn := owner.Manager == a.manager && (owner.ServerSide || a.isHelm())
		isMoved := owner.Manager == tools.ClientSideApply && !a.isHelm() && !f.InManifest
		if (isOwn || isMoved) && !owner.ViaScale {
			f.OwnedByApplier = true
		} else {
			f.OwnedByOther, other = true, owner
		}
	}
	// The API server lets kubectl have such a field without a conflict.
	f.OwnedByOther = f.OwnedByOther && (a.manager != kubectlManager || !f.InManifest || !isAsLastApplied)
	return other
}

// results returns what may become of a field, each once, where its past or its owners are not known.
func (a *applier) results(f nextapply.Field, previousIsKnown, ownersAreKnown bool) (results []nextapply.Result) {
	cases := []nextapply.Field{f}
	if !previousIsKnown {
		f.InPrevious, f.IsAsPrevious = true, true
		cases = append(cases, f)
	}
	if !ownersAreKnown {
		f.OwnedByApplier = true
		cases = append(cases, f)
		f.OwnedByOther = true
		cases = append(cases, f)
	}
	for _, c := range cases {
		results = append(results, a.Apply(c))
	}
	slices.Sort(results)
	return slices.Compact(results)
}

// whyUnsure is for results that differ.
func (p *prediction) whyUnsure(appliers []applier, object *workload.Workload) string {
	name, _ := tools.HelmRelease(object)
	switch a := appliers[0]; {
	case len(appliers) > 1:
		return "it has no record of how it is applied, so name that with --applier"
	case a.ServerSide:
		return "it has no managedFields; make a dump with --show-managed-fields"
	case !a.isHelm():
		return a.String() + " keeps its last manifest elsewhere"
	case name == "":
		return "it is in no Helm release yet"
	case !p.inv.Origin().Live:
		return "the dump lacks the Secrets of Helm release " + name
	}
	return "the record of Helm release " + name + " could not be read, which takes the right to list Secrets"
}
