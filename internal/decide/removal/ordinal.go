package removal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// maxRemovals bounds the removals of a StatefulSet, whose count alone may give billions.
const maxRemovals = 10_000

// predictByOrdinal previews a StatefulSet, which removes its highest ordinals first.
func predictByOrdinal(inv *inventory.Inventory, w *workload.Workload, count int32) Preview {
	lowestToGo := int64(w.Ordinals.Start) + int64(count)
	ordinals, arePodsKnown := ordinalsOfPods(inv, w, lowestToGo)
	if !arePodsKnown {
		ordinals = ordinalsByCount(w, lowestToGo)
	}
	if len(ordinals) == 0 {
		return Preview{Notes: []string{"the pods that would go have not been created, so none is removed"}}
	}
	var preview Preview
	if len(ordinals) > maxRemovals {
		ordinals = ordinals[:maxRemovals]
		preview.Notes = append(preview.Notes, fmt.Sprintf("only the first %d are listed", maxRemovals))
	}
	for _, ordinal := range ordinals {
		preview.Removals = append(preview.Removals, Removal{Pod: fmt.Sprintf("%s-%d", w.Name, ordinal), Reason: "highest ordinal"})
	}
	if w.DeletesClaims {
		preview.Notes = append(preview.Notes, "their volume claims are deleted with them (whenScaled: Delete)")
	}
	if w.Ready < w.Current {
		preview.Notes = append(preview.Notes,
			"some pods are not ready; an OrderedReady StatefulSet waits for those that stay before it removes any")
	}
	return preview
}

// ordinalsOfPods returns the ordinals of a StatefulSet's pods from lowest up, highest first, without those
// that are being deleted. arePodsKnown is false if pods were not read, or if files have none of them.
func ordinalsOfPods(inv *inventory.Inventory, w *workload.Workload, lowest int64) (ordinals []int64, arePodsKnown bool) {
	arePodsKnown = inv.Origin().Live && inv.WasListed(workload.PodKind)
	for pod := range inv.PodsMatching(w.Namespace, w.Selector()) {
		ordinal, hasOrdinal := OrdinalOf(w, pod.Name)
		if !hasOrdinal || !pod.IsControlledBy(&w.Meta) {
			continue
		}
		arePodsKnown = true
		if int64(ordinal) >= lowest && !pod.Deleting {
			ordinals = append(ordinals, int64(ordinal))
		}
	}
	slices.Sort(ordinals)
	slices.Reverse(ordinals)
	return ordinals, arePodsKnown
}

// ordinalsByCount returns the ordinals that a StatefulSet's count gives from lowest up, highest first.
// It stops one past maxRemovals, which is enough to show that there are more.
func ordinalsByCount(w *workload.Workload, lowest int64) []int64 {
	var ordinals []int64
	highest := int64(w.Ordinals.Start) + int64(w.Replicas) - 1
	for ordinal := highest; ordinal >= lowest && len(ordinals) <= maxRemovals; ordinal-- {
		ordinals = append(ordinals, ordinal)
	}
	return ordinals
}

// OrdinalOf returns the number that ends the name of a StatefulSet's pod.
func OrdinalOf(w *workload.Workload, podName string) (ordinal int32, hasOrdinal bool) {
	return workload.ParseCount(strings.TrimPrefix(podName, w.Name+"-"))
}
