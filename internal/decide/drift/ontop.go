package drift

import (
	"cmp"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// UpdateOnTop reports whether a Rollout runs its update on top of a ReplicaSet that has the whole count, as a preview
// and a routed canary do. It returns that ReplicaSet, and the size that Argo gives the update at a count.
func (f RolloutFamily) UpdateOnTop(count int32) (serving *workload.Workload, updateCount int32, isOnTop bool) {
	state := f.state()
	switch {
	case state.BlueGreen:
		serving = cmp.Or(f.replicaSetWithHash(state.Active), f.Stable)
	case state.Routed && !state.DynamicStableScale:
		serving = f.Stable
	}
	hasUpdate := f.New != nil && f.New != serving && f.New.Replicas > 0
	if serving == nil || !hasUpdate {
		return nil, 0, false
	}
	return serving, f.sizeOfUpdate(count), true
}

// sizeOfUpdate returns the size of a preview or of a routed canary at a count.
func (f RolloutFamily) sizeOfUpdate(count int32) int32 {
	state := f.state()
	isPreviewFixed := ptr.Equal(state.PreviewReplicas, &f.New.Replicas)
	switch {
	case state.Aborted, isPreviewFixed:
		return f.New.Replicas
	case state.BlueGreen:
		return count
	case state.CanaryScale.Replicas != nil:
		return *state.CanaryScale.Replicas
	}
	weight := ptr.Deref(state.CanaryScale.Weight, state.CanaryWeight)
	byWeight := int32((int64(count)*int64(weight) + 99) / 100) // Rounded up.
	if byWeight == 0 {
		return 0
	}
	return max(byWeight, state.MinPods)
}
