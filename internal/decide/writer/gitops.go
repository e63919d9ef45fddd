package writer

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// clockSlack allows for times that are cut to whole seconds, and that come from the clocks of two machines.
const clockSlack = 3 * time.Second

// behindRepeatedCount returns the writer of a count that a deploy tool owns, but only repeated:
// the hold put it in the tool's request, or the tool was told to keep the live count.
func behindRepeatedCount(inv *inventory.Inventory, w *workload.Workload, owner workload.FieldOwner) (likely Writer, found bool) {
	if !tools.IsDeploy(owner) {
		return Writer{}, false
	}
	tool := tools.WriterName(w, owner)
	var evidence string
	hold := inv.HoldOn(&w.Meta)
	switch source := sourceOf(inv, w, owner); {
	case hold != nil && !ptr.Equal(hold.Asked[workload.ReplicasField], &w.Replicas):
		evidence = "the hold kept this count in a deploy by " + tool
	case source != nil && source.KeepsLive(w.CountField()):
		evidence = tool + " keeps the live count, so it only repeated this one"
	default:
		return Writer{}, false
	}
	if isGivenByIntents(inv, w) {
		return inferred(serviceScaleName(w), time.Time{}, evidence), true
	}
	if agreeing := agreeingWith(w, inv.Autoscalers(w.Ref)); len(agreeing) == 1 {
		return inferred(agreeing[0].Title(), agreeing[0].LastScale, evidence), true
	}
	return Writer{}, false
}

// isGivenByIntents reports whether the reconciler has noted the workload's count, or has moved an autoscaler's bound to it.
func isGivenByIntents(inv *inventory.Inventory, w *workload.Workload) bool {
	if noted, ok := workload.ParseCount(w.AppliedAnnotations().Replicas); ok {
		return noted == w.Replicas
	}
	return slices.ContainsFunc(inv.Autoscalers(w.Ref), func(autoscaler *workload.Autoscaler) bool {
		record, _ := autoscaler.Record()
		if record == nil {
			return false
		}
		isPinned := ptr.Equal(record.Written.Min, &w.Replicas) && ptr.Equal(record.Written.Max, &w.Replicas)
		isAtFloor := ptr.Equal(record.Written.Min, &w.Replicas) && !ptr.Equal(record.Own.Min, &w.Replicas)
		return isPinned || isAtFloor && autoscaler.LastScale.IsZero()
	})
}

// ofClearedCount returns the tool whose server-side apply took replicas out, and so left a count of 1 that nobody owns.
func ofClearedCount(inv *inventory.Inventory, w *workload.Workload) (likely Writer, found bool) {
	if w.Replicas != 1 || !w.HasManagedFields {
		return Writer{}, false
	}
	for _, entry := range w.OtherManagers {
		if !entry.ServerSide || !tools.IsDeploy(entry) {
			continue
		}
		fellThen := slices.ContainsFunc(inv.Events(&w.Meta), func(event *workload.Event) bool {
			scaling, isScaling := event.Scaling()
			return isScaling && scaling.IsDown && scaling.To == 1 && event.Time.Sub(entry.Time).Abs() <= clockSlack
		})
		written, wasWritten := w.ManagedFields.WrittenAt()
		noted, isNoted := workload.ParseCount(w.AppliedAnnotations().Replicas)
		appliedOverOurs := wasWritten && isNoted && noted != 1 && entry.Time.After(written)
		if fellThen || appliedOverOurs {
			evidence := "its apply at " + entry.Time.UTC().Format(time.RFC3339) + " took replicas out, which leaves the default of 1"
			return inferred(tools.WriterName(w, entry), entry.Time, evidence), true
		}
	}
	return Writer{}, false
}

// sourceOf returns the Argo CD or Flux object behind a managedFields entry, or nil.
func sourceOf(inv *inventory.Inventory, w *workload.Workload, entry workload.FieldOwner) *workload.GitOps {
	tool := tools.ByManager(entry.Manager)
	if !tool.IsGitOps() {
		return nil
	}
	return inv.GitOps(tool.Source(w), w.Ref)
}

// Commit returns the revision that Argo CD or Flux was applying when it last wrote a workload, if
// the writer is one of those and its object shows that. For a HelmRelease it is the chart's version.
func Commit(inv *inventory.Inventory, w *workload.Workload, by Writer) string {
	for _, entry := range slices.Concat(w.FieldOwners, w.OtherManagers) {
		if by.Time.IsZero() || !entry.Time.Equal(by.Time) || tools.WriterName(w, entry) != by.Name {
			continue
		}
		if source := sourceOf(inv, w, entry); source != nil {
			return source.RevisionAt(entry.Time, clockSlack)
		}
	}
	return ""
}
