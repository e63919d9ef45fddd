package writer

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// OfChange returns who changed the count between two consecutive versions of a
// workload. An owner of the count is its writer only if the versions show that it wrote.
func OfChange(inv *inventory.Inventory, before, after *workload.Workload) Writer {
	if by, wasCleared := ofClearingVersion(before, after); wasCleared {
		return by
	}
	if by, wasClamped := ofClampedFall(before, after); wasClamped {
		return by
	}
	if by, isRestart := ofRestart(inv, before, after); isRestart {
		return by
	}
	written := *after
	written.FieldOwners = ownersThatWrote(before.FieldOwners, after.FieldOwners, inv.Now())
	if len(written.FieldOwners) == 0 && len(after.FieldOwners) > 0 {
		return unknown("the owner of spec.replicas did not write this version")
	}
	by := Last(inv, &written)
	if by.Basis == Recorded {
		// An HPA writes its status after the count, so the status cannot yet tell two HPAs apart.
		by.Why = ""
	}
	return by
}

// ownersThatWrote takes the owners of a field before and after a write that changed it, and returns those whose entries show that write.
func ownersThatWrote(before, after []workload.FieldOwner, now time.Time) []workload.FieldOwner {
	if changed := changedEntries(before, after); len(changed) > 0 {
		return changed
	}
	// A write leaves its manager the only owner, and a repeat may leave that manager's entry as it was.
	if len(after) == 1 && mayHideRepeat(after[0], now) {
		return after
	}
	return nil
}

func changedEntries(before, after []workload.FieldOwner) []workload.FieldOwner {
	isUnchanged := func(owner workload.FieldOwner) bool {
		return slices.ContainsFunc(before, func(old workload.FieldOwner) bool { return isSameEntry(old, owner) })
	}
	return slices.DeleteFunc(slices.Clone(after), isUnchanged)
}

func isSameEntry(a, b workload.FieldOwner) bool {
	return a.Manager == b.Manager && a.ServerSide == b.ServerSide && a.ViaScale == b.ViaScale && a.Time.Equal(b.Time)
}

// mayHideRepeat reports whether a manager could have written again and left its entry unchanged. An entry
// with no time or a recent time could hide a write: times count whole seconds, and versions may arrive late.
func mayHideRepeat(owner workload.FieldOwner, now time.Time) bool {
	return owner.Time.IsZero() || now.Sub(owner.Time) < time.Minute
}

// OfIntent returns who wrote an intent between two consecutive versions of a
// ServiceScale. before is nil for a new ServiceScale.
func OfIntent(inv *inventory.Inventory, before, after *workload.ServiceScale, name string) Writer {
	owner, isOwned := after.Writers[name]
	recorded := Writer{Manager: owner.Manager, Basis: Recorded, Name: owner.Manager}
	hasNewEntry := isOwned && (before == nil || !isSameEntry(before.Writers[name], owner))
	if hasNewEntry {
		return recorded
	}
	if name == v1alpha1.IntentAutoscaler {
		if autoscaler, found := onlyAutoscalerOf(inv, after); found {
			return autoscaler
		}
	}
	if isOwned && mayHideRepeat(owner, inv.Now()) {
		return recorded
	}
	return unknown("no manager's entry shows this write")
}

// AcrossGap returns the writer of a change between two versions, when others between them may have
// been missed: a recorded writer becomes an inferred one, and any other stays as it is.
func AcrossGap(by Writer) Writer {
	if by.Basis != Recorded {
		return by
	}
	return inferred(by.Name, time.Time{}, "it wrote last, but others may have written during the gap")
}

// OfCreation returns who created a workload, from its first version. The creator
// is that version's only field manager, whether or not it gave a count.
func OfCreation(inv *inventory.Inventory, first *workload.Workload) Writer {
	created := *first
	if len(created.FieldOwners) == 0 {
		created.FieldOwners = first.OtherManagers
	}
	return Last(inv, &created)
}

// OfDeletion returns the writer of a workload's deletion, which no version shows.
func OfDeletion() Writer { return unknown("Kubernetes records no deletion") }

// OfIntentRemoval returns the writer of an intent's removal, which no version shows.
func OfIntentRemoval() Writer { return unknown("Kubernetes records no removal") }

// IsSole reports whether the writer of a change is known to be one party, and not several that look alike. A workload's
// ServiceScale is one party, and so is its only autoscaler. An unrecorded change within that autoscaler's bounds counts as its own.
func IsSole(inv *inventory.Inventory, by Writer, before, after *workload.Workload) bool {
	if by.Manager == v1alpha1.FieldManager {
		return true
	}
	autoscalers := inv.Autoscalers(after.Ref)
	if len(autoscalers) != 1 {
		return false
	}
	autoscaler := autoscalers[0]
	if by.Basis == Recorded {
		return by.Name == autoscaler.Title()
	}
	isWithinBounds := func(count int32) bool { return autoscaler.Min <= count && count <= autoscaler.Max }
	return isWithinBounds(before.Replicas) && isWithinBounds(after.Replicas)
}

// NameInFight returns the name under which a writer's changes count towards a fight. All who leave no
// record share a name, because one such writer is inferred at one time and unknown at another.
func NameInFight(by Writer) string {
	if by.Basis != Recorded {
		return "an unrecorded writer"
	}
	return by.Name
}
