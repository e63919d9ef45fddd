package nextapply

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// ClockSlack allows for times that are cut to whole seconds, and that come from the clocks of two machines.
const ClockSlack = 3 * time.Second

// ClearingApply returns the entry of the server-side apply that took replicas out, and so left a count of 1 that nobody owns.
func ClearingApply(inv *inventory.Inventory, w *workload.Workload) (entry workload.FieldOwner, found bool) {
	if w.Replicas != defaultReplicas || !w.HasManagedFields || len(w.FieldOwners) > 0 {
		return workload.FieldOwner{}, false
	}
	for _, entry := range w.OtherManagers {
		appliesManifest := entry.ServerSide && (tools.IsDeploy(entry) || !entry.IsPartial)
		isCreation := !entry.Time.After(w.Created)
		if !appliesManifest || isCreation {
			continue
		}
		fellThen := slices.ContainsFunc(inv.Events(&w.Meta), func(event *workload.Event) bool {
			scaling, isScaling := event.Scaling()
			return isScaling && scaling.IsDown && scaling.To == defaultReplicas && event.Time.Sub(entry.Time).Abs() <= ClockSlack
		})
		written, wasWritten := w.ManagedFields.WrittenAt()
		noted, isNoted := workload.ParseCount(w.AppliedAnnotations().Replicas)
		appliedOverOurs := wasWritten && isNoted && noted != defaultReplicas && entry.Time.After(written)
		if fellThen || appliedOverOurs {
			return entry, true
		}
	}
	return workload.FieldOwner{}, false
}
