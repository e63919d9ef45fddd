package plan

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Surplus counts the pods that a workload has beyond a size, terminating ones included. The result may be negative.
// now is the latest view, and before is the view that tells which pods are the workload's.
// Where pods are not read, it goes by the workload's status, which leaves terminating pods out.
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

// rolloutSurplus counts a Rollout's pods beyond a size. Once Argo has sized the ReplicaSets, the pods that
// it keeps on purpose are no surplus: those of a preview, a routed canary or a delayed scale-down.
func rolloutSurplus(family drift.RolloutFamily, pods, size int32) int32 {
	serving := family.Serving()
	isYetToShrink := !serving.Sized || family.Rollout.Replicas > size
	if isYetToShrink {
		return int32(serving.Pods) - size
	}
	var wanted, current int32
	for _, rs := range family.All {
		wanted += rs.Replicas
		current += rs.Current
	}
	return max(pods, current) - wanted
}

// surge returns how many pods a rolling update that is under way may keep beyond the size.
func surge(w *workload.Workload, size int32) int32 {
	isRollingUpdate := w.Updating && w.Strategy != nil && !w.Strategy.Recreate
	if !isRollingUpdate || size == 0 {
		return 0
	}
	const roundUp = true
	extra, _ := intstr.GetScaledValueFromIntOrPercent(&w.Strategy.MaxSurge, int(size), roundUp)
	return int32(extra)
}
