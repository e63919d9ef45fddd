package writer

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// OfChange returns who changed the count between two consecutive versions of a
// workload. An owner counts only if the versions show that it wrote.
func OfChange(inv *inventory.Inventory, before, after *workload.Workload) Writer {
	written := *after
	written.Claims = slices.DeleteFunc(slices.Clone(after.Claims), func(c workload.Claim) bool {
		return slices.ContainsFunc(before.Claims, func(old workload.Claim) bool { return sameClaim(old, c) })
	})
	// A write leaves its manager the only owner, and a repeat may leave its entry as it was.
	if len(written.Claims) == 0 && len(after.Claims) == 1 && mayHideRepeat(inv, after.Claims[0]) {
		written.Claims = after.Claims
	}
	if len(written.Claims) == 0 && len(after.Claims) > 0 {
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
	claim, claimed := after.Writers[name]
	moved := claimed && (before == nil || !sameClaim(before.Writers[name], claim))
	autoscalers := inv.Autoscalers(after.Ref)
	switch {
	case name == v1alpha1.IntentAutoscaler && !moved && len(autoscalers) == 1:
		return Writer{Basis: Inferred, Name: autoscalers[0].Title(), Why: "it targets the ServiceScale"}
	case moved, claimed && mayHideRepeat(inv, claim):
		return Writer{Manager: claim.Manager, Basis: Recorded, Name: claim.Manager}
	}
	return Writer{Basis: Unknown, Why: "no manager's entry shows this write"}
}

func sameClaim(a, b workload.Claim) bool {
	return a.Manager == b.Manager && a.Applied == b.Applied && a.ViaScale == b.ViaScale && a.Time.Equal(b.Time)
}

// mayHideRepeat is true of an entry with no time, or with a recent one: times
// count whole seconds, and events may arrive late.
func mayHideRepeat(inv *inventory.Inventory, c workload.Claim) bool {
	return c.Time.IsZero() || inv.Now().Sub(c.Time) < time.Minute
}
