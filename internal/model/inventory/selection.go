package inventory

import (
	"errors"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// selection is the workloads that the user chose. An inventory also has the objects that explain them.
type selection struct {
	selected []workload.Ref
	missing  []error
}

// Select records the workloads that the user chose, and an error for each name that matched none.
func (inv *Inventory) Select(refs []workload.Ref, missing []error) {
	inv.selection = selection{selected: refs, missing: missing}
}

// Workloads returns the workloads that the user chose: in the order named, or
// else by namespace and name.
func (inv *Inventory) Workloads() []workload.Ref { return slices.Clone(inv.selected) }

// IsSelected reports whether a workload is one of those that the user chose.
func (inv *Inventory) IsSelected(ref workload.Ref) bool { return slices.Contains(inv.selected, ref) }

// Unmatched returns an error for each name that matched no workload.
func (inv *Inventory) Unmatched() []error { return slices.Clone(inv.missing) }

// TopLevel returns, sorted, the workloads of known kinds, and the target of every ServiceScale, whether or
// not that target exists. It leaves out a Deployment's or a Rollout's ReplicaSets, unless their owner was not read.
func (inv *Inventory) TopLevel() []workload.Ref {
	var refs []workload.Ref
	for ref, object := range inv.objects {
		if serviceScale, ok := object.(*workload.ServiceScale); ok {
			refs = append(refs, serviceScale.Target())
		} else if inv.standsAlone(object) {
			refs = append(refs, ref)
		}
	}
	slices.SortFunc(refs, workload.CompareRefs)
	return slices.Compact(refs)
}

// IsTopLevel reports whether a workload is shown in its own right, or is the target of a ServiceScale.
func (inv *Inventory) IsTopLevel(ref workload.Ref) bool {
	return inv.standsAlone(inv.objects[ref]) || len(inv.ServiceScales(ref)) > 0
}

// standsAlone reports whether an object is a workload of a known kind that is shown in its own right.
func (inv *Inventory) standsAlone(object workload.Object) bool {
	w, isWorkload := object.(*workload.Workload)
	if !isWorkload || !workload.IsKnownWorkloadKind(w.Ref) {
		return false
	}
	return !w.IsRevision() || inv.standsInForOwner(w)
}

// standsInForOwner reports whether a revision is shown in place of an owner that could not be read.
// An idle revision is shown only if it comes from files that lack the owner's whole kind.
func (inv *Inventory) standsInForOwner(revision *workload.Workload) bool {
	owner := revision.Controller.Ref
	if inv.objects[owner] != nil || inv.IsKnownMissing(owner) {
		return false
	}
	if revision.Replicas > 0 {
		return true
	}
	return !inv.origin.Live && !inv.WasListed(workload.KindOf(owner))
}

// ErrNameNotFound is wrapped by the error for a name that matches no workload.
var ErrNameNotFound = errors.New("not found")

// ErrNotWorkload is wrapped by the error for a name whose kind has no replica count.
var ErrNotWorkload = errors.New("is not a workload")

// MissingError is the error of a name that matched nothing.
type MissingError struct {
	Type, Name string
	Err        error
}

func (e *MissingError) Error() string { return e.Err.Error() }
func (e *MissingError) Unwrap() error { return e.Err }
