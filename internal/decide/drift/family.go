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

// NewFamily takes the ReplicaSets oldest first.
func NewFamily(deployment *workload.Workload, replicaSets []*workload.Workload) Family {
	f := Family{Deployment: deployment, All: replicaSets}
	for _, rs := range replicaSets {
		if rs.Replicas > 0 {
			f.Active = append(f.Active, rs)
		}
	}
	return f
}

// New returns the oldest ReplicaSet of the Deployment's template, or nil.
func (f Family) New() *workload.Workload {
	for _, rs := range f.All {
		if rs.Template.Equal(f.Deployment.StoredTemplate()) {
			return rs
		}
	}
	return nil
}

// IsStale reports whether an active ReplicaSet was last sized for another count.
func (f Family) IsStale(rs *workload.Workload) bool {
	// There the annotations are not ours to judge, unless pods have yet to be taken away.
	if tools.IsSizedByKruiseRollouts(f.Deployment) && f.TotalSize() <= int64(f.Deployment.Replicas) {
		return false
	}
	desired, ok := workload.ParseCount(rs.RevisionAnnotations.Desired)
	return rs.Replicas > 0 && ok && desired != f.Deployment.Replicas
}

// IsSaturated reports whether the new ReplicaSet alone serves the whole count.
func (f Family) IsSaturated() bool {
	rs, n := f.New(), f.Deployment.Replicas
	if rs == nil {
		return false
	}
	desired, ok := workload.ParseCount(rs.RevisionAnnotations.Desired)
	return ok && desired == n && rs.Replicas == n && rs.Available == n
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
	return int64(count) + scaled(f.Deployment.Strategy.MaxSurge, count, true)
}

// MayGoUnavailable reports whether a rollout may serve fewer pods than the count.
func (f Family) MayGoUnavailable() bool {
	return f.Deployment.Strategy.Recreate || f.maxUnavailable() > 0
}

func (f Family) maxUnavailable() int64 {
	d := f.Deployment
	n := scaled(d.Strategy.MaxUnavailable, d.Replicas, false)
	if f.Allowed(d.Replicas) == int64(d.Replicas) {
		// With no room either way, the controller takes one pod.
		return max(n, 1)
	}
	return n
}

// scaled is 0 for a value that the API server would have refused.
func scaled(value intstr.IntOrString, count int32, roundUp bool) int64 {
	n, err := intstr.GetScaledValueFromIntOrPercent(&value, int(count), roundUp)
	if err != nil {
		return 0
	}
	return int64(n)
}
