package writer

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// OfReplacedCount returns the writer of the count in one version, which by replaced in the next. That is by itself
// if its manifest had that count too, whoever wrote it first. It returns nil if the version does not say.
func OfReplacedCount(inv *inventory.Inventory, before *workload.Workload, by Writer) *Writer {
	if !before.HasManagedFields || before.CountIsElsewhere {
		return nil
	}
	isCoOwner := slices.ContainsFunc(before.FieldOwners, func(owner workload.FieldOwner) bool {
		return tools.WriterName(before, owner) == by.Name && !tools.MayApplyLiveValues(owner)
	})
	if isCoOwner || WritesLastApplied(before, by) && ptr.Equal(before.LastApplied, &before.Replicas) {
		return &by
	}
	last := Last(inv, before)
	// Nobody owns the count after the end of an intent, which leaves the manifest's own.
	hadOtherCount := WritesLastApplied(before, by) && before.HasLastApplied
	if last.Basis == Unknown && !hadOtherCount {
		return nil
	}
	return &last
}

// IsHelm reports whether a writer is recorded as a tool that keeps Helm's records, or is inferred to be Helm.
func (w Writer) IsHelm() bool {
	return tools.ByManager(w.Manager).RunsHelm() || strings.HasPrefix(w.Name, tools.Helm.Name)
}

// WritesLastApplied reports whether the last-applied annotation holds a writer's manifest.
func WritesLastApplied(w *workload.Workload, by Writer) bool {
	if tool := tools.LastApplier(w); tool != nil {
		return tool.Title(w) == by.Name
	}
	return strings.HasPrefix(by.Name, "kubectl apply")
}

// ofClearingVersion returns the writer of a version whose server-side apply took replicas out: the count
// went to the default and lost its owner, who now owns only other fields. A scale to 1 would have an owner.
func ofClearingVersion(before, after *workload.Workload) (likely Writer, found bool) {
	if after.Replicas != 1 || len(after.FieldOwners) > 0 {
		return Writer{}, false
	}
	for _, entry := range after.OtherManagers {
		ownedCount := slices.ContainsFunc(before.FieldOwners, func(old workload.FieldOwner) bool {
			return old.ServerSide && old.Manager == entry.Manager
		})
		if entry.ServerSide && ownedCount {
			return inferred(tools.WriterName(after, entry), entry.Time, "its apply took replicas out, which leaves the default of 1"), true
		}
	}
	return Writer{}, false
}

// OfEarlierChange returns the writer of a change that is known only from an Event, and that others have followed.
// If it has none, and a deploy wrote the workload at that time, it is inferred to be that deploy.
func OfEarlierChange(w *workload.Workload, change Change) Writer {
	if change.Writer.Basis != Unknown {
		return change.Writer
	}
	for _, entry := range w.OtherManagers {
		by := inferred(tools.WriterName(w, entry), entry.Time, "it deployed then, and its manifest has this count")
		wroteThen := tools.IsDeploy(entry) && entry.Time.Sub(change.Time).Abs() <= sameTime
		if wroteThen && WritesLastApplied(w, by) && ptr.Equal(w.LastApplied, change.To) {
			return by
		}
	}
	return change.Writer
}
