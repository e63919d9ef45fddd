package cli

import (
	"context"
	"errors"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// coverage says which of the workloads that were not named a command acts on.
// Unless it has a hasWorkOn, it always acts on those that have a ServiceScale.
type coverage int

const (
	// coversAdopted adds no others.
	coversAdopted coverage = iota
	// coversMatching adds those that -l chose, which are then listed as Skipped.
	coversMatching
	// coversAnnotated adds those that a release cut short has left annotated.
	coversAnnotated
	// coversAll adds every workload.
	coversAll
)

// namesWorkloads reports whether a command's arguments name workloads, and not just a kind or nothing.
func namesWorkloads(names []snapshot.Name) bool {
	return len(names) > 0 && names[0].Name != ""
}

// chooseWorkloads returns the workloads that a command without names acts on, and the names of those that it leaves out.
func (r *changeRun) chooseWorkloads(snap *inventory.Inventory) (chosen []workload.Ref, leftOut []string) {
	for _, ref := range snap.Workloads() {
		if isLeftToItsRollout(snap, ref) {
			continue
		}
		if r.covers(snap, ref) {
			chosen = append(chosen, ref)
		} else {
			leftOut = append(leftOut, r.scope.nameOf(ref))
		}
	}
	return chosen, leftOut
}

// withDuplicateServiceScales returns the workloads, each followed by all of its ServiceScales but the oldest.
func withDuplicateServiceScales(snap *inventory.Inventory, workloads []workload.Ref) []workload.Ref {
	var refs []workload.Ref
	for _, ref := range workloads {
		refs = append(refs, ref)
		for i, serviceScale := range snap.ServiceScales(ref) {
			if i > 0 {
				refs = append(refs, serviceScale.Ref)
			}
		}
	}
	return refs
}

// skippingUnadopted returns an Op that skips a workload with no ServiceScale, where op would fail.
// A missing ServiceScale is an error only for a workload that the user named.
func skippingUnadopted(op action.Op) action.Op {
	return func(ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, opts apply.Options) apply.Change {
		change := op(ctx, c, snap, ref, opts)
		if errors.Is(change.Err, apply.ErrNotAdopted) {
			change.Outcome = apply.Skipped
			change.Note(change.Err.Error())
			change.Err = nil
		}
		return change
	}
}

// isLeftToItsRollout reports whether a Deployment only lends its template to a Rollout that is
// selected too. The command then reaches the pods, so there is nothing to do or to warn of.
func isLeftToItsRollout(snap *inventory.Inventory, ref workload.Ref) bool {
	rollout := snap.RolloutUsing(ref)
	if rollout == nil {
		return false
	}
	isOrWasAdopted := snap.ServiceScale(ref) != nil || plan.HasLeftovers(snap, ref)
	return !isOrWasAdopted && snap.IsSelected(rollout.Ref)
}

// covers reports whether the command acts on a workload that was not named. A workload
// whose ServiceScale could not be read is covered, so that it is reported and not ignored.
func (r *changeRun) covers(snap *inventory.Inventory, ref workload.Ref) bool {
	_, isUnread := snap.Subset(ref).WhyUnread(workload.ServiceScaleKind)
	switch {
	case isUnread:
		return true
	case r.hasWorkOn != nil:
		return r.hasWorkOn(snap, ref)
	case snap.ServiceScale(ref) != nil:
		return true
	}
	switch r.coverage {
	case coversMatching:
		return r.scope.sources[0].options.Selector != ""
	case coversAnnotated:
		return plan.HasLeftovers(snap, ref)
	case coversAll:
		return true
	default:
		return false
	}
}
