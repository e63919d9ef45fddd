package inventory

import "github.com/servicescale/kubectl-servicescale/internal/model/workload"

// HoldPolicy says whether a cluster's API server holds sizes against deploys.
type HoldPolicy int

// The values of HoldPolicy.
const (
	// HoldUnknown is for a dump, and for a cluster that was not asked or would not tell.
	HoldUnknown HoldPolicy = iota
	HoldInForce
	// HoldNotInstalled is for a cluster that could have the hold, and HoldNotServed for one that lacks the API.
	HoldNotInstalled
	HoldNotServed
)

// IsAbsent reports whether it is known that nothing is held.
func (p HoldPolicy) IsAbsent() bool { return p == HoldNotInstalled || p == HoldNotServed }

// HoldPolicy returns what is known of the hold.
func (inv *Inventory) HoldPolicy() HoldPolicy { return inv.holdPolicy }

// SetHoldPolicy records what the cluster has said of the hold.
func (inv *Inventory) SetHoldPolicy(policy HoldPolicy) { inv.holdPolicy = policy }

// HoldOn returns what holds an object's size against deploys, or nil. Where the policy is unknown it goes by
// the labels, since the reconciler writes those only while the policy is in force.
func (inv *Inventory) HoldOn(object *workload.Meta) *workload.Hold {
	if inv.holdPolicy.IsAbsent() {
		return nil
	}
	return object.Hold()
}

// CanHold reports whether labels on an object would hold its size. Where the policy
// is unknown, an object that is held stays so, and no other becomes so.
func (inv *Inventory) CanHold(object *workload.Meta) bool {
	return inv.holdPolicy == HoldInForce || inv.HoldOn(object) != nil
}
