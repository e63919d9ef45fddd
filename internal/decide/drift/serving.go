package drift

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Serving is how far the ReplicaSets that take a Rollout's traffic have come toward its count.
type Serving struct {
	// Pods counts their pods.
	Pods int64
	// Ready counts their ready pods. It is at most the count, and reaches that only when no traffic lacks its pods.
	Ready int64
	// Sized reports that they have the sizes that the count calls for.
	Sized bool
	// Settled reports that each has as many pods as its size.
	Settled bool
	// OnlyUpdateLags reports that no unready pod is of the stable ReplicaSet.
	OnlyUpdateLags bool
}

// WithReplicaSetCounts returns a Rollout with the pods of its ReplicaSets in place of its own counters,
// which lag a scale and freeze during drift. Only pods that take traffic count as ready, so that
// a preview hides no outage. Any other workload is returned as it is.
func WithReplicaSetCounts(inv *inventory.Inventory, w *workload.Workload) *workload.Workload {
	if w == nil || w.Rollout == nil || w.IsManifest {
		return w
	}
	replicaSets := inv.ReplicaSets(w)
	if len(replicaSets) == 0 || LacksReplicaSets(inv, w) {
		return w
	}
	counted := *w
	counted.Current = 0
	counted.Ready = 0
	counted.Available = 0
	counted.Standby = 0
	serving := NewRolloutFamily(w, replicaSets).servingSets()
	for _, rs := range replicaSets {
		counted.Current += rs.Current
		if slices.Contains(serving, rs) {
			counted.Ready += rs.Ready
			counted.Available += rs.Available
		} else {
			counted.Standby += rs.Ready
		}
	}
	return &counted
}

// servingSets returns the ReplicaSets that take traffic and want or have pods. It leaves out
// a preview, a canary with no weight, and a ReplicaSet that awaits its scale-down deadline.
func (f RolloutFamily) servingSets() []*workload.Workload {
	state := f.state()
	var selected []*workload.Workload
	switch {
	case state.BlueGreen:
		selected = []*workload.Workload{cmp.Or(f.replicaSetWithHash(state.Active), f.New)}
	case !state.Routed:
		selected = f.All
	case state.CanaryWeight > 0 || state.DynamicStableScale:
		selected = slices.Compact([]*workload.Workload{f.Stable, f.New})
	default:
		selected = []*workload.Workload{cmp.Or(f.Stable, f.New)}
	}
	var serving []*workload.Workload
	for _, rs := range selected {
		if rs != nil && wantsOrHasPods(rs) {
			serving = append(serving, rs)
		}
	}
	return serving
}

// Serving sums up the ReplicaSets that take the Rollout's traffic.
func (f RolloutFamily) Serving() Serving {
	serving := f.servingSets()
	result := Serving{Settled: true, OnlyUpdateLags: true}
	var totalSize, totalReady int64
	for _, rs := range serving {
		result.Pods += int64(rs.Current)
		totalSize += int64(rs.Replicas)
		totalReady += int64(min(rs.Ready, rs.Replicas))
		if !rs.Observed || rs.Current != rs.Replicas {
			result.Settled = false
		}
		if rs == f.Stable && rs.Ready < rs.Replicas {
			result.OnlyUpdateLags = false
		}
	}
	count := int64(f.Rollout.Replicas)
	result.Ready = min(totalReady, count)
	if f.state().Routed && f.state().CanaryWeight > 0 {
		// The router, not the Service, shares out traffic, so one side's spare pods do not help the other.
		unready := totalSize - totalReady
		result.Ready = max(min(result.Ready, count-unready), 0)
	}
	result.Sized = f.sizesFitCount(serving, totalSize) && !f.awaitsResize(serving)
	return result
}

// awaitsResize reports whether a serving ReplicaSet is stale, and so has yet to be resized.
func (f RolloutFamily) awaitsResize(serving []*workload.Workload) bool {
	state := f.state()
	for _, rs := range f.stale() {
		// An aborted canary keeps its size and its annotation until its scale-down deadline.
		isAbortedCanary := rs == f.New && rs != f.Stable && state.Aborted && state.CanaryWeight <= 0
		if slices.Contains(serving, rs) && !isAbortedCanary {
			return true
		}
	}
	return false
}

// sizesFitCount reports whether the serving ReplicaSets have sizes that Argo could have chosen for
// the Rollout's count. It ignores the annotations, which a repair corrects while a halt keeps the old sizes.
func (f RolloutFamily) sizesFitCount(serving []*workload.Workload, totalSize int64) bool {
	count := int64(f.Rollout.Replicas)
	var stableSize int64
	if f.Stable != nil {
		stableSize = int64(f.Stable.Replicas)
	}
	isStableAlone := len(serving) <= 1 && stableSize != 0
	switch {
	case count > 0 && f.state().DynamicStableScale && !isStableAlone:
		return f.dynamicSizesFitCount(stableSize, totalSize-stableSize)
	case len(serving) <= 1 || count == 0:
		return totalSize == count
	case f.state().Routed:
		// A routed canary runs on top of a stable ReplicaSet of full size.
		return stableSize == count
	}
	// The Rollout is a canary without traffic routing, whose ReplicaSets share the count.
	return stableSize <= count && totalSize >= count && totalSize <= count+f.sparePods()
}

// sparePods returns how many pods a canary without traffic routing may run above its count.
func (f RolloutFamily) sparePods() int64 {
	// Each side is rounded up, which can add a pod even with no surge.
	const fromRounding = 1
	if f.isHalted() {
		// A halt would keep a surge for good.
		return fromRounding
	}
	return max(surgePods(f.state().MaxSurge, f.Rollout.Replicas), fromRounding)
}

func (f RolloutFamily) isHalted() bool { return f.Rollout.WhyHalted() != "" }

// dynamicSizesFitCount reports whether Argo could have chosen the two sizes under dynamicStableScale, where the stable
// ReplicaSet shrinks as the canary grows. A surplus passes by itself, so it must be explained only during a halt.
func (f RolloutFamily) dynamicSizesFitCount(stableSize, canarySize int64) bool {
	count := int64(f.Rollout.Replicas)
	isStableTooLarge := stableSize > max(count, int64(f.state().MinPods))
	if isStableTooLarge || stableSize+canarySize < count {
		return false
	}
	return !f.isHalted() || f.explainsSurplus(stableSize, canarySize)
}

// explainsSurplus reports whether the settings of a dynamicStableScale explain sizes that add up to the count or more.
func (f RolloutFamily) explainsSurplus(stableSize, canarySize int64) bool {
	state := f.state()
	count := int64(f.Rollout.Replicas)
	minPods := int64(state.MinPods)
	canaryScale := state.CanaryScale
	switch {
	case state.Aborted:
		// Stable grows back before the canary shrinks.
		return canarySize <= max(count, minPods, int64(ptr.Deref(canaryScale.Replicas, 0)))
	case canaryScale.Replicas != nil:
		return stableSize >= count
	case canaryScale.Weight != nil:
		podsByWeight := (count*int64(*canaryScale.Weight) + 99) / 100 // Rounded up.
		return canarySize <= max(podsByWeight, minPods)
	}
	// Each side is rounded up, which can add a pod.
	return leastShare(stableSize, minPods)+leastShare(canarySize, minPods) <= count+1
}

// leastShare returns the smallest share of the count that gives a ReplicaSet its size.
// A ReplicaSet at minPodsPerReplicaSet may have a share of as little as one pod.
func leastShare(size, minPods int64) int64 {
	if size <= minPods {
		return min(size, 1)
	}
	return size
}
