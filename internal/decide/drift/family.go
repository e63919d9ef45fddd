package drift

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Family is a Deployment with its ReplicaSets, in the controller's terms.
type Family struct {
	Deployment *workload.Workload
	// All is ordered oldest first, and Active holds those with a size above 0.
	All, Active []*workload.Workload
}

// NewFamily returns the family of a Deployment and its ReplicaSets, which must be oldest first.
func NewFamily(deployment *workload.Workload, replicaSets []*workload.Workload) Family {
	f := Family{Deployment: deployment, All: replicaSets}
	for _, rs := range replicaSets {
		if rs.Replicas > 0 {
			f.Active = append(f.Active, rs)
		}
	}
	return f
}

// New returns what the controller calls the new ReplicaSet: the oldest that has the Deployment's template, or nil.
func (f Family) New() *workload.Workload {
	for _, rs := range f.All {
		if rs.Template.Equal(f.Deployment.LiveTemplate()) {
			return rs
		}
	}
	return nil
}

// IsStale reports whether a ReplicaSet is active and was last sized for another count.
func (f Family) IsStale(rs *workload.Workload) bool {
	// Kruise Rollouts uses the annotations in its own way, so there they count only while pods have yet to be taken away.
	if tools.IsSizedByKruiseRollouts(f.Deployment) && f.TotalSize() <= int64(f.Deployment.Replicas) {
		return false
	}
	return wasSizedForAnotherCount(rs, f.Deployment.Replicas)
}

// stale returns the active ReplicaSets that were last sized for another count.
func (f Family) stale() []*workload.Workload {
	var stale []*workload.Workload
	for _, rs := range f.Active {
		if f.IsStale(rs) {
			stale = append(stale, rs)
		}
	}
	return stale
}

// IsSaturated reports whether the new ReplicaSet alone serves the whole count.
func (f Family) IsSaturated() bool {
	newSet := f.New()
	if newSet == nil {
		return false
	}
	count := f.Deployment.Replicas
	desired, ok := desiredReplicas(newSet)
	return ok && desired == count && newSet.Replicas == count && newSet.Available == count
}

// TotalSize adds up the sizes of the ReplicaSets.
func (f Family) TotalSize() int64 {
	var total int64
	for _, rs := range f.Active {
		total += int64(rs.Replicas)
	}
	return total
}

// Allowed returns the most pods that a rollout may run at the given count.
func (f Family) Allowed(count int32) int64 {
	if f.Deployment.Strategy.Recreate {
		return int64(count)
	}
	return int64(count) + surgePods(f.Deployment.Strategy.MaxSurge, count)
}

// MayGoUnavailable reports whether a rollout may serve fewer pods than the count.
func (f Family) MayGoUnavailable() bool {
	return f.Deployment.Strategy.Recreate || f.MaxUnavailable() > 0
}

// MaxUnavailable returns how many pods a rolling update may lack at the Deployment's count.
func (f Family) MaxUnavailable() int64 {
	count := f.Deployment.Replicas
	unavailable := unavailablePods(f.Deployment.Strategy.MaxUnavailable, count)
	hasSurge := f.Allowed(count) != int64(count)
	if !hasSurge {
		// With no room either way, the controller takes one pod.
		return max(unavailable, 1)
	}
	return unavailable
}

// MayStopAllAt reports whether a rolling update's maxUnavailable covers every pod at a count. It is
// false for a single pod: whoever runs one with no surge has chosen to lose it in each rollout.
func MayStopAllAt(deployment *workload.Workload, count int32) bool {
	strategy := deployment.Strategy
	if strategy == nil || strategy.Recreate || count < 2 {
		return false
	}
	return unavailablePods(strategy.MaxUnavailable, count) >= int64(count)
}

// surgePods returns a maxSurge in pods, rounding a percentage up. It is 0 for a value that the API server would refuse.
func surgePods(maxSurge intstr.IntOrString, count int32) int64 {
	const roundUp = true
	pods, _ := intstr.GetScaledValueFromIntOrPercent(&maxSurge, int(count), roundUp)
	return int64(pods)
}

// unavailablePods returns a maxUnavailable in pods, rounding a percentage down. It is 0 for a value that the API server would refuse.
func unavailablePods(maxUnavailable intstr.IntOrString, count int32) int64 {
	const roundUp = false
	pods, _ := intstr.GetScaledValueFromIntOrPercent(&maxUnavailable, int(count), roundUp)
	return int64(pods)
}
