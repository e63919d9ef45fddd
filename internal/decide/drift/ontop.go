package drift

import (
	"cmp"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// FullSize returns the ReplicaSet that has a Rollout's whole count whatever its others have, as under blue-green and
// under a routed canary. It returns nil if the ReplicaSets share the count.
func (f RolloutFamily) FullSize() *workload.Workload {
	switch state := f.state(); {
	case state.BlueGreen:
		return cmp.Or(f.replicaSetWithHash(state.Active), f.Stable)
	case state.Routed && !state.DynamicStableScale:
		return f.Stable
	}
	return nil
}

// OnTop returns the ReplicaSet that runs on top of the one of full size, or nil. That is a preview or a routed canary,
// which may have no pod yet. Once a preview has become active it is the stable one, until the update is complete.
func (f RolloutFamily) OnTop() *workload.Workload {
	switch fullSize := f.FullSize(); {
	case fullSize == nil:
		return nil
	case fullSize != f.New:
		return f.New
	case fullSize != f.Stable:
		return f.Stable
	}
	return nil
}

// SizeOnTop returns the size that Argo gives the ReplicaSet on top at a count. There must be one.
func (f RolloutFamily) SizeOnTop(count int32) int32 {
	state := f.state()
	// A preview that has outgrown previewReplicaCount is being promoted.
	isPreviewFixed := state.PreviewReplicas != nil && f.New.Replicas <= *state.PreviewReplicas
	switch {
	case f.OnTop() == f.Stable:
		return count
	case state.Aborted:
		return f.New.Replicas
	case state.PromoteFull:
		return count
	case isPreviewFixed:
		return *state.PreviewReplicas
	case state.BlueGreen:
		return count
	case state.CanaryScale.Replicas != nil:
		return *state.CanaryScale.Replicas
	}
	return f.sizeOfCanary(count)
}

// sizeOfCanary returns the size of a routed canary that follows a weight.
func (f RolloutFamily) sizeOfCanary(count int32) int32 {
	state := f.state()
	byShare := func(pods, part, whole int32) int32 {
		size := (int64(pods)*int64(part) + int64(whole) - 1) / int64(whole) // Rounded up.
		if size == 0 {
			return 0
		}
		return max(int32(min(size, int64(pods))), state.MinPods)
	}
	weight := ptr.Deref(state.CanaryScale.Weight, state.CanaryWeight)
	// The status has the weight of the traffic, which follows that of the step only when the canary's pods are available.
	isAheadOfTraffic := f.Stable.Replicas > 0 && f.New.Replicas > byShare(f.Stable.Replicas, weight, 100)
	if isAheadOfTraffic {
		return byShare(count, f.New.Replicas, f.Stable.Replicas)
	}
	return byShare(count, weight, 100)
}
