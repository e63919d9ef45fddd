package nextapply

import (
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// ApplierName is a way to apply manifests, as a user names it.
type ApplierName string

// The values of ApplierName. Helm4 stays client-side for a release that Helm 3 made, as Helm 4 does.
const (
	Kubectl    ApplierName = "kubectl"
	ServerSide ApplierName = "server-side"
	Helm3      ApplierName = "helm3"
	Helm4      ApplierName = "helm4"
)

// ApplierNames returns the values of ApplierName.
func ApplierNames() []string {
	return []string{string(Kubectl), string(ServerSide), string(Helm3), string(Helm4)}
}

// Options say how manifests will be applied. What is left out is inferred from each live object.
type Options struct {
	Applier        ApplierName
	FieldManager   string
	ForceConflicts bool
}

// Applier is whoever applies one object, with the way in which they do it.
type Applier struct {
	Method
	// Manager is the field manager that it writes under.
	Manager string
	// Tool is nil for kubectl, and for a manager that is not known.
	Tool *tools.Tool
	// Revision is the Helm revision that it upgrades from; nil unless that was read.
	Revision *workload.HelmRevision
	// Source is the Argo CD or Flux object that drives the tool; nil unless that was read.
	Source *workload.GitOps
}

var (
	clientSideKubectl = Applier{Manager: tools.ClientSideApply}
	serverSideKubectl = Applier{Method: Method{ServerSide: true}, Manager: tools.KubectlManager}
)

// ApplierOf returns the applier behind a managedFields entry of an object.
func ApplierOf(entry workload.FieldOwner, object workload.Ref) Applier {
	applier := Applier{Manager: entry.Manager, Tool: tools.ByManager(entry.Manager)}
	applier.ServerSide = entry.ServerSide
	applier.fillMethod(object)
	return applier
}

// fillMethod sets the parts of the Method that follow from the tool, from ServerSide and from the object's kind.
func (a *Applier) fillMethod(object workload.Ref) {
	a.Force = a.Tool != nil && a.Tool.Forces
	a.IgnoresLive = a.IsHelm() && !a.ServerSide && !isBuiltIn(object)
}

func isBuiltIn(ref workload.Ref) bool {
	kind := workload.KindOf(ref)
	return kind != nil && kind.BuiltIn
}

// IsHelm reports whether the applier is Helm, run by hand or by Flux.
func (a *Applier) IsHelm() bool { return a.Tool.RunsHelm() }

// isKubectl reports whether the applier is kubectl itself, client-side or server-side.
func (a *Applier) isKubectl() bool {
	return a.Tool == nil && (a.Manager == tools.ClientSideApply || a.Manager == tools.KubectlManager)
}

// isSameAs reports whether two appliers are the same tool or field manager, whatever their methods.
func (a *Applier) isSameAs(other *Applier) bool {
	if a.Tool != nil || other.Tool != nil {
		return a.Tool == other.Tool
	}
	areBothKubectl := a.isKubectl() && other.isKubectl()
	return areBothKubectl || a.Manager == other.Manager
}

// keepsManifestElsewhere reports whether the last-applied annotation says nothing of the applier's previous manifest.
func (a *Applier) keepsManifestElsewhere() bool {
	return a.Tool != nil && !a.Tool.WritesLastApplied
}

// MayKeepBounds reports whether the applier may leave an autoscaler's bounds as they are, by a setting that could not
// be read. It is false for Helm, since no setting keeps an upgrade from resetting them.
func (a *Applier) MayKeepBounds() bool {
	return a.Tool != nil && a.Tool.BoundsExemption != "" && !a.IsHelm() && a.hasUnreadExemptions()
}

// Name returns the ApplierName that merges as the applier does.
func (a *Applier) Name() ApplierName {
	switch {
	case a.IsHelm() && a.ServerSide:
		return Helm4
	case a.IsHelm():
		return Helm3
	case a.ServerSide:
		return ServerSide
	}
	return Kubectl
}

// String names the applier as the subject of a sentence.
func (a *Applier) String() string {
	switch {
	case a.Tool != nil:
		return a.Tool.Name
	case !a.ServerSide:
		return "kubectl apply"
	case a.Manager == tools.KubectlManager:
		return "kubectl apply --server-side"
	}
	return "the server-side apply of " + a.Manager
}

// fillOwnership sets a field's OwnedByApplier and OwnedByOther, and returns another manager that owns the field, or
// the zero value. The caller must have set field.InManifest. isAsLastApplied reports that the last-applied annotation
// has the live value.
func (a *Applier) fillOwnership(field *Field, owners []workload.FieldOwner, isAsLastApplied bool) (other workload.FieldOwner) {
	for _, owner := range owners {
		if a.takesOver(owner, field) {
			field.OwnedByApplier = true
		} else {
			field.OwnedByOther = true
			other = owner
		}
	}
	// The API server lets kubectl have a field that is as last applied, without a conflict.
	if a.Manager == tools.KubectlManager && field.InManifest && isAsLastApplied {
		field.OwnedByOther = false
	}
	return other
}

// takesOver reports whether what an entry owns counts as the applier's own. In a move to server-side
// apply, Helm takes over its client-side entry before it applies. kubectl takes over its own
// afterwards, which matters only for a field that the manifest leaves out.
func (a *Applier) takesOver(entry workload.FieldOwner, field *Field) bool {
	switch {
	case entry.ViaScale:
		return false
	case a.IsHelm():
		return entry.Manager == a.Manager
	case entry.Manager == tools.ClientSideApply && !field.InManifest:
		return true
	}
	return entry.Manager == a.Manager && entry.ServerSide
}

// whyUnsure names the missing record that leaves several results open for an object. More than one applier means that
// the object does not show how it is applied.
func whyUnsure(origin inventory.Origin, appliers []Applier, object workload.Deployable) string {
	applier := &appliers[0]
	release, _ := tools.HelmRelease(object)
	switch {
	case len(appliers) > 1:
		return "it has no record of how it is applied, so name that with diff --applier"
	case applier.ServerSide:
		return "it has no managedFields; make a dump with --show-managed-fields"
	case !applier.IsHelm():
		return applier.String() + " keeps its last manifest elsewhere"
	case release == "":
		return "it is in no Helm release yet"
	case !origin.Live:
		return "the dump lacks the Secrets or ConfigMaps of Helm release " + release
	}
	return "the record of Helm release " + release + " could not be read, which takes the right to list Secrets"
}

// ownerName names the manager that an apply conflicts with. owner is the zero value if managedFields are missing.
func ownerName(object workload.Deployable, owner workload.FieldOwner) string {
	if owner.Manager == "" {
		return "another writer"
	}
	return tools.WriterName(object, owner)
}
