package inventory

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// maxOwners bounds a chain of owners, which may be a cycle.
const maxOwners = 8

// Owners returns an object's owner, that one's owner, and so on. The chain ends after the first that was not read.
func (inv *Inventory) Owners(of *workload.Meta) []*workload.Owner {
	var chain []*workload.Owner
	for meta := of; meta != nil && meta.Owner != nil && len(chain) < maxOwners; meta = inv.MetaOf(meta.Owner.Ref) {
		isRepeat := func(earlier *workload.Owner) bool { return earlier.Ref == meta.Owner.Ref }
		if meta.Owner.Ref == of.Ref || slices.ContainsFunc(chain, isRepeat) {
			break
		}
		chain = append(chain, meta.Owner)
	}
	return chain
}

// MetaOf returns the metadata of an object of any kind, or nil if it was not read.
func (inv *Inventory) MetaOf(ref workload.Ref) *workload.Meta {
	if object := inv.objects[ref]; object != nil {
		return object.Metadata()
	}
	if generic := inv.Generic(ref); generic != nil {
		return &generic.Meta
	}
	return nil
}

// IsOwnedBy reports whether owner is in the chain of an object's owners.
func (inv *Inventory) IsOwnedBy(object *workload.Meta, owner workload.Ref) bool {
	return slices.ContainsFunc(inv.Owners(object), func(o *workload.Owner) bool { return o.Ref == owner })
}

// WorkloadsOwnedBy returns, sorted, the top-level workloads that an object owns at any depth. It goes through all objects.
func (inv *Inventory) WorkloadsOwnedBy(owner workload.Ref) []*workload.Workload {
	return slices.DeleteFunc(All[*workload.Workload](inv), func(w *workload.Workload) bool {
		return !inv.standsAlone(w) || !inv.IsOwnedBy(&w.Meta, owner)
	})
}

// Siblings returns, in no order, the other workloads that have a workload's owner. isFew is false, and it
// returns none, if there are more than an operator makes for the parts of one service.
func (inv *Inventory) Siblings(w *workload.Workload) (siblings []*workload.Workload, isFew bool) {
	const few = 32
	if w.Owner == nil {
		return nil, true
	}
	if len(inv.byOwner[w.Owner.Ref]) > few {
		return nil, false
	}
	for _, object := range inv.byOwner[w.Owner.Ref] {
		if other, ok := object.(*workload.Workload); ok && other.Ref != w.Ref {
			siblings = append(siblings, other)
		}
	}
	return siblings, true
}
