package drift

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Serving is how far the ReplicaSets that take a Rollout's traffic have come toward its count.
type Serving struct {
	// Ready is at most the count, and reaches it only when no traffic lacks its pods.
	Ready, Pods int64
	// Sized reports that they have the sizes that the count gives, and Settled that they have that many pods.
	Sized, Settled bool
	// OnlyUpdateLags reports that the pods which are unready are all of the update.
	OnlyUpdateLags bool
}

// Role names a ReplicaSet's part in an update, as Argo does; empty if it has none.
func (f RolloutFamily) Role(rs *workload.Workload) string {
	switch r := f.Rollout.Rollout; {
	case r.BlueGreen && rs == f.withHash(r.Active):
		return "active"
	case rs == f.Stable:
		return "stable"
	case rs != f.New || f.Stable == nil:
		return ""
	case r.BlueGreen:
		return "preview"
	}
	return "canary"
}

// serving leaves out a preview, a canary with no weight, and what awaits its scale-down deadline.
func (f RolloutFamily) serving() []*workload.Workload {
	var all []*workload.Workload
	switch r := f.Rollout.Rollout; {
	case r.BlueGreen:
		all = append(all, cmp.Or(f.withHash(r.Active), f.New))
	case r.Routed && (r.CanaryWeight > 0 || r.DynamicStableScale):
		all = append(all, f.Stable, f.New)
	case r.Routed:
		all = append(all, cmp.Or(f.Stable, f.New))
	default:
		all = slices.Clone(f.All)
	}
	return slices.DeleteFunc(slices.Compact(all), func(rs *workload.Workload) bool { return rs == nil || rs.Replicas == 0 && rs.Current == 0 })
}

// Serving judges by strategy.
func (f RolloutFamily) Serving() Serving {
	count, serving := int64(f.Rollout.Replicas), f.serving()
	s := Serving{Settled: true, OnlyUpdateLags: true}
	var size, unready int64
	for _, rs := range serving {
		ready := int64(min(rs.Ready, rs.Replicas))
		size, s.Pods, s.Ready, unready = size+int64(rs.Replicas), s.Pods+int64(rs.Current), s.Ready+ready, unready+int64(rs.Replicas)-ready
		s.Settled = s.Settled && rs.Observed && rs.Current == rs.Replicas
		s.OnlyUpdateLags = s.OnlyUpdateLags && (rs != f.Stable || ready == int64(rs.Replicas))
	}
	if s.Ready = min(s.Ready, count); f.Rollout.Rollout.Routed && f.Rollout.Rollout.CanaryWeight > 0 {
		// The router, not the Service, shares out traffic, so one side's spare pods do not help the other.
		s.Ready = max(min(s.Ready, count-unready), 0)
	}
	s.Sized = f.hasSizes(serving, size) && !slices.ContainsFunc(f.stale(), func(rs *workload.Workload) bool {
		// An aborted canary keeps its size and its annotation until its deadline.
		return slices.Contains(serving, rs) && (rs != f.New || rs == f.Stable || !f.Rollout.Rollout.Aborted || f.Rollout.Rollout.CanaryWeight > 0)
	})
	return s
}

// hasSizes does not go by the annotations, which a repair corrects while a halt keeps the old sizes.
func (f RolloutFamily) hasSizes(serving []*workload.Workload, size int64) bool {
	r, count, isHalted := f.Rollout.Rollout, int64(f.Rollout.Replicas), f.Rollout.WhyHalted() != ""
	var stable int64
	if f.Stable != nil {
		stable = int64(f.Stable.Replicas)
	}
	switch {
	case count > 0 && r.DynamicStableScale && (len(serving) > 1 || stable == 0):
		return stable <= max(count, int64(r.MinPods)) && size >= count && (!isHalted || f.fitsDynamicScale(stable, size-stable))
	case len(serving) < 2 || count == 0:
		return size == count
	case r.Routed:
		return stable == count
	}
	// Each side is rounded up, which can add a pod even with no surge. A halt would keep a surge for good.
	spare := int64(1)
	if !isHalted {
		spare = max(scaled(r.MaxSurge, f.Rollout.Replicas, true), 1)
	}
	return stable <= count && size >= count && size <= count+spare
}

// fitsDynamicScale reports that dynamicStableScale explains sizes which add up to the count or more.
func (f RolloutFamily) fitsDynamicScale(stable, canary int64) bool {
	r, count := f.Rollout.Rollout, int64(f.Rollout.Replicas)
	least := int64(r.MinPods)
	switch scale := r.CanaryScale; {
	case r.Aborted:
		// Stable grows back before the canary shrinks.
		return canary <= max(count, least, int64(ptr.Deref(scale.Replicas, 0)))
	case scale.Replicas != nil:
		return stable >= count
	case scale.Weight != nil:
		return canary <= max((count*int64(*scale.Weight)+99)/100, least)
	}
	// A side at minPodsPerReplicaSet may have a share of as little as one pod.
	share := func(size int64) int64 {
		if size <= least {
			return min(size, 1)
		}
		return size
	}
	return share(stable)+share(canary) <= count+1
}
