package writer

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// OfChange returns who changed the count between two consecutive versions of a
// workload. An owner counts only if the versions show that it wrote.
func OfChange(inv *inventory.Inventory, before, after *workload.Workload) Writer {
	written := *after
	written.FieldOwners = slices.DeleteFunc(slices.Clone(after.FieldOwners), func(c workload.FieldOwner) bool {
		return slices.ContainsFunc(before.FieldOwners, func(old workload.FieldOwner) bool { return sameOwner(old, c) })
	})
	// A write leaves its manager the only owner, and a repeat may leave its entry as it was.
	if len(written.FieldOwners) == 0 && len(after.FieldOwners) == 1 && mayHideRepeat(inv, after.FieldOwners[0]) {
		written.FieldOwners = after.FieldOwners
	}
	if len(written.FieldOwners) == 0 && len(after.FieldOwners) > 0 {
		return Writer{Basis: Unknown, Why: "the owner of spec.replicas did not write this version"}
	}
	last := Last(inv, &written)
	if last.Basis == Recorded {
		// An HPA writes its status after the count, so that cannot yet tell two apart.
		last.Why = ""
	}
	return last
}

// IsSole reports whether a change's writer is known to be one party, and not
// several that look alike.
func IsSole(inv *inventory.Inventory, by Writer, before, after *workload.Workload) bool {
	if by.Manager == v1alpha1.FieldManager {
		return true
	}
	autoscalers := inv.Autoscalers(after.Ref)
	if len(autoscalers) != 1 {
		return false
	}
	if by.Basis == Recorded {
		return by.Name == autoscalers[0].Title()
	}
	return min(before.Replicas, after.Replicas) >= autoscalers[0].Min && max(before.Replicas, after.Replicas) <= autoscalers[0].Max
}

// OfIntent returns who wrote an intent between two consecutive versions of a
// ServiceScale. before is nil for a new one.
func OfIntent(inv *inventory.Inventory, before, after *workload.ServiceScale, name string) Writer {
	owner, claimed := after.Writers[name]
	moved := claimed && (before == nil || !sameOwner(before.Writers[name], owner))
	autoscalers := inv.Autoscalers(after.Ref)
	switch {
	case name == v1alpha1.IntentAutoscaler && !moved && len(autoscalers) == 1:
		return Writer{Basis: Inferred, Name: autoscalers[0].Title(), Why: "it targets the ServiceScale"}
	case moved, claimed && mayHideRepeat(inv, owner):
		return Writer{Manager: owner.Manager, Basis: Recorded, Name: owner.Manager}
	}
	return Writer{Basis: Unknown, Why: "no manager's entry shows this write"}
}

func sameOwner(a, b workload.FieldOwner) bool {
	return a.Manager == b.Manager && a.ServerSide == b.ServerSide && a.ViaScale == b.ViaScale && a.Time.Equal(b.Time)
}

// mayHideRepeat is true of an entry with no time, or with a recent one: times
// count whole seconds, and events may arrive late.
func mayHideRepeat(inv *inventory.Inventory, c workload.FieldOwner) bool {
	return c.Time.IsZero() || inv.Now().Sub(c.Time) < time.Minute
}

// OfStoredIntent returns who wrote an intent as it stands. A write to the scale
// subresource leaves the entry of whoever made the autoscaler intent.
func OfStoredIntent(inv *inventory.Inventory, serviceScale *workload.ServiceScale, name string) (Writer, bool) {
	owner, claimed := serviceScale.Writers[name]
	if autoscalers := inv.Autoscalers(serviceScale.Ref); name == v1alpha1.IntentAutoscaler && len(autoscalers) == 1 && serviceScale.Generation > 1 && !owner.ViaScale {
		return Writer{Basis: Inferred, Name: autoscalers[0].Title(), Why: "it targets the ServiceScale"}, true
	}
	return Writer{Manager: owner.Manager, Basis: Recorded, Time: owner.Time}, claimed
}
