package inventory

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// selection is what was asked for, among all that had to be read to explain it.
type selection struct {
	selected []workload.Ref
	missing  []error
}

// Select records the workloads that were asked for, and the names that matched none.
func (inv *Inventory) Select(refs []workload.Ref, missing []error) {
	inv.selection = selection{selected: refs, missing: missing}
}

// Selected returns the workloads that were asked for.
func (inv *Inventory) Selected() []workload.Ref { return inv.selected }

// Missing returns an error for each name that matched no workload.
func (inv *Inventory) Missing() []error { return inv.missing }

// Rows returns, sorted, every workload of a listed kind that stands on its own,
// and every target of a ServiceScale, whether or not it is there.
func (inv *Inventory) Rows() []workload.Ref {
	var rows []workload.Ref
	for ref, object := range inv.objects {
		if scale, ok := object.(*workload.ServiceScale); ok {
			rows = append(rows, scale.Target())
		} else if inv.isRow(object) {
			rows = append(rows, ref)
		}
	}
	slices.SortFunc(rows, workload.Ref.Compare)
	return slices.Compact(rows)
}

// IsRow reports whether Rows includes the reference.
func (inv *Inventory) IsRow(ref workload.Ref) bool {
	return inv.isRow(inv.objects[ref]) || len(inv.ServiceScales(ref)) > 0
}

func (inv *Inventory) isRow(object workload.Object) bool {
	w, ok := object.(*workload.Workload)
	if !ok || !workload.IsListed(w.Ref) {
		return false
	}
	if !w.IsRevision() {
		return true
	}
	// A ReplicaSet stands in for an owner that could not be read.
	owner := w.Controller.Ref
	return inv.objects[owner] == nil && !inv.IsKnownMissing(owner) &&
		(w.Replicas > 0 || !inv.origin.Live && !inv.Covers(workload.KindOf(owner)))
}
