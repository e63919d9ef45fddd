package snapshot

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// noteGapsInFiles records what the selected workloads show to be left out of the files.
func noteGapsInFiles(inv *inventory.Inventory, depth Depth) {
	var selected []*workload.Workload
	for _, ref := range inv.Workloads() {
		if w := inv.Workload(ref); w != nil && !w.IsRevision() {
			selected = append(selected, w)
		}
	}
	noteMissingReplicaSets(inv, selected)
	if depth == DepthDrift {
		return
	}
	noteMissingServiceScales(inv, selected)
	noteMissingHPAs(inv, selected)
	noteMissingManagedFields(inv, selected)
}

func noteMissingReplicaSets(inv *inventory.Inventory, workloads []*workload.Workload) {
	mayDrift := func(w *workload.Workload) bool { return workload.MayDrift(w.Ref) }
	if !inv.WasListed(workload.ReplicaSet) && slices.ContainsFunc(workloads, mayDrift) {
		inv.MarkUnread(workload.ReplicaSet, "not in the files, so drift is unknown; "+inv.FullDumpAdvice())
		return
	}
	var names []string
	for _, w := range workloads {
		if mayDrift(w) && drift.LacksReplicaSets(inv, w) {
			names = append(names, w.Name)
		}
	}
	if len(names) > 0 {
		inv.AddUnread(workload.ReplicaSet.Resource,
			"those of "+text.Few(names)+" are not in the files, so their drift is unknown; "+inv.FullDumpAdvice())
	}
}

func noteMissingServiceScales(inv *inventory.Inventory, workloads []*workload.Workload) {
	var names []string
	for _, w := range workloads {
		wasReconciled := w.AppliedAnnotations() != (workload.AppliedAnnotations{})
		if wasReconciled && inv.ServiceScale(w.Ref) == nil {
			names = append(names, w.Name)
		}
	}
	if len(names) > 0 {
		// A gap under the kind's own name would stop a review of the other workloads' intents.
		inv.AddUnread(inventory.IntentsGap,
			"a ServiceScale has written "+text.Few(names)+" and is not in the files; add servicescales to the dump")
	}
}

func noteMissingHPAs(inv *inventory.Inventory, workloads []*workload.Workload) {
	wasScaledByHPA := func(w *workload.Workload) bool {
		return slices.ContainsFunc(w.FieldOwners, workload.FieldOwner.IsByHPA)
	}
	if !inv.WasListed(workload.HPAKind) && slices.ContainsFunc(workloads, wasScaledByHPA) {
		inv.MarkUnread(workload.HPAKind, "not in the files, though an HPA wrote a count; "+inv.FullDumpAdvice())
	}
}

func noteMissingManagedFields(inv *inventory.Inventory, workloads []*workload.Workload) {
	hasManagedFields := func(w *workload.Workload) bool { return w.HasManagedFields }
	if len(workloads) > 0 && !slices.ContainsFunc(workloads, hasManagedFields) {
		inv.AddUnread("managedFields", "not in the files, so writers are unknown; make the dump with --show-managed-fields")
	}
}

// noteUnreadReleases records the selected workloads that may have a finding which only Helm's record would show.
func noteUnreadReleases(inv *inventory.Inventory, depth Depth) {
	if depth.Topics()&details.Releases == 0 {
		return
	}
	var names []string
	for _, ref := range inv.Workloads() {
		if w := inv.Workload(ref); w != nil && nextapply.LacksRelease(inv, w) {
			names = append(names, w.Name)
		}
	}
	if len(names) == 0 {
		return
	}
	why := "finding out takes the right to list Helm's Secrets or ConfigMaps"
	if !inv.Origin().Live {
		why = "the files lack Helm's Secrets or ConfigMaps"
	}
	inv.AddUnread(workload.HelmReleasesGap, "it is unknown whether the next upgrade resets the count of "+text.Few(names)+"; "+why)
}
