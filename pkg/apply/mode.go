package apply

import (
	"errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// mode says what a reconcile leaves out. The zero value starts from the snapshot and
// then goes through every phase. These are all the modes in use:
//
//	Caller                                 Mode
//	Reconcile                              the zero value
//	Set, Unset, Suspend, Resume, Manifest  ownEdit
//	Release, to end a stop                 ownEdit
//	Adopt                                  ownEdit, keepSize (*)
//	Adopt, after repointing an HPA         ignoreSnapshot, keepSize (*)
//	Adopt, run a second time               keepSize
//	Wait                                   ignoreSnapshot
//
// (*) Without keepSize if the workload has to rise to its autoscaler's minimum.
//
// The controller, a failover and the adoption inside Set add noWait.
type mode struct {
	// ownEdit is the reply to the caller's own write of the ServiceScale. The first
	// decision uses it, and so skips the read of the ServiceScale.
	ownEdit *cluster.ServiceScaleReply
	// ignoreSnapshot means that even the first decision reads the target from the cluster.
	ignoreSnapshot bool
	// keepSize skips the repair, and stops with errSizeMoved in place of a resize.
	keepSize bool
	// noWait skips the wait for the target's controller. After a write it may also skip the
	// repair and the status (see leavesStatusForLater), so its caller must reconcile again.
	// newReconciler sets it from the operation's options.
	noWait bool
}

// errSizeMoved stops a reconcile with keepSize that would have to resize.
var errSizeMoved = errors.New("its size changed while it was being adopted")

// source says where a decision takes the target and the ServiceScale from.
// Only a reconcile's first decision can have a source other than fromCluster.
type source int

const (
	// fromCluster reads the target and its autoscalers, and then the ServiceScale.
	fromCluster source = iota
	// fromSnapshot takes the target and its autoscalers from the snapshot, and reads the ServiceScale.
	fromSnapshot
	// fromOwnEdit reads nothing. It takes the target from the snapshot, and the ServiceScale from mode.ownEdit.
	fromOwnEdit
)

// firstSource returns the source with the fewest requests that is safe for a reconcile's first decision.
func (m mode) firstSource(view *inventory.Inventory, target workload.Ref) source {
	switch {
	case m.ignoreSnapshot || !isSafeToStartFrom(view, target):
		return fromCluster
	case m.ownEdit != nil:
		return fromOwnEdit
	default:
		return fromSnapshot
	}
}

// isSafeToStartFrom reports whether a write may be decided from a view that is perhaps stale.
// The write's resourceVersion guards the target but not its ReplicaSets. Under the Recreate
// strategy they decide whether a resize causes downtime, so then they must be read afresh.
func isSafeToStartFrom(view *inventory.Inventory, target workload.Ref) bool {
	w := view.Workload(target)
	if w == nil {
		return false
	}
	if !w.HasReplicaSets() {
		return true
	}
	recreates := w.Strategy != nil && w.Strategy.Recreate
	return !recreates && view.WasListed(workload.ReplicaSet)
}

// decision is a plan, with what the reconciler knows of its history.
type decision struct {
	*plan.Plan
	source source
	// wasWritten reports that the plan has been carried out. Its view is from before that write.
	wasWritten bool
}

// usesSnapshot reports whether the plan has the target as the snapshot showed it, which may be stale.
func (d *decision) usesSnapshot() bool { return d.source != fromCluster }
