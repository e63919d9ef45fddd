package plan

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Surplus counts the pods beyond a size, terminating ones included. A workload's
// own status leaves those out, and is all there is where pods are not read.
func Surplus(now, before *inventory.Inventory, ref workload.Ref, size int32) int32 {
	w := now.Workload(ref)
	if w == nil {
		return 0
	}
	var pods int32
	for pod := range now.PodsMatching(w.Namespace, w.Selector()) {
		if before.Owns(w, pod) {
			pods++
		}
	}
	if w.Rollout != nil && len(now.ReplicaSets(w)) > 0 {
		return rolloutSurplus(drift.NewRolloutFamily(w, now.ReplicaSets(w)), pods, size)
	}
	return max(pods, w.Current) - size - surge(w, size)
}

// rolloutSurplus allows for all that Argo keeps on purpose: a preview, a routed canary, a delayed scale-down.
func rolloutSurplus(family drift.RolloutFamily, pods, size int32) int32 {
	if serving := family.Serving(); !serving.Sized || family.Rollout.Replicas > size {
		return int32(serving.Pods) - size
	}
	var kept, current int32
	for _, rs := range family.All {
		kept, current = kept+rs.Replicas, current+rs.Current
	}
	return max(pods, current) - kept
}

// surge is what a rollout under way may keep beyond the size, for as long as it lasts.
func surge(w *workload.Workload, size int32) int32 {
	if !w.Updating || w.Strategy == nil || w.Strategy.Recreate || size == 0 {
		return 0
	}
	extra, _ := intstr.GetScaledValueFromIntOrPercent(&w.Strategy.MaxSurge, int(size), true)
	return int32(extra)
}
