package removal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

const maxListed = 10_000

func byOrdinal(inv *inventory.Inventory, w *workload.Workload, count int32) Preview {
	var preview Preview
	ordinals := condemned(inv, w, int64(w.Ordinals.Start)+int64(count))
	switch {
	case len(ordinals) == 0:
		return Preview{Notes: []string{"the pods that would go have not been created, so none is removed"}}
	case len(ordinals) > maxListed:
		ordinals, preview.Notes = ordinals[:maxListed], []string{fmt.Sprintf("only the first %d are listed", maxListed)}
	}
	for _, ordinal := range ordinals {
		preview.Removals = append(preview.Removals, Removal{Pod: fmt.Sprintf("%s-%d", w.Name, ordinal), Reason: "highest ordinal"})
	}
	if w.DeletesClaims {
		preview.Notes = append(preview.Notes, "their volume claims are deleted with them (whenScaled: Delete)")
	}
	if w.Ready < w.Current {
		preview.Notes = append(preview.Notes, "some pods are not ready; an OrderedReady StatefulSet waits for those that stay before it removes any")
	}
	return preview
}

// condemned returns the ordinals from first up, highest first: those of its pods
// if they were read, and else those that its count gives.
func condemned(inv *inventory.Inventory, w *workload.Workload, first int64) []int64 {
	var ordinals []int64
	known := inv.Origin().Live && inv.WasListed(workload.PodKind)
	for pod := range inv.PodsMatching(w.Namespace, w.Selector()) {
		if ordinal, ok := workload.ParseCount(strings.TrimPrefix(pod.Name, w.Name+"-")); ok && pod.IsControlledBy(&w.Meta) {
			if known = true; int64(ordinal) >= first && !pod.Deleting {
				ordinals = append(ordinals, int64(ordinal))
			}
		}
	}
	for i := int64(w.Ordinals.Start) + int64(w.Replicas) - 1; !known && i >= first && len(ordinals) <= maxListed; i-- {
		ordinals = append(ordinals, i)
	}
	slices.Sort(ordinals)
	slices.Reverse(ordinals)
	return ordinals
}
