package forecast

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/decide/removal"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// setsOfPaused returns the sets of a paused Deployment that has ReplicaSets. Its controller creates no new one, and
// only scales those that are there, whatever the template says.
func setsOfPaused(family drift.Family, count int32) []PodSet {
	w := family.Deployment
	newSet := family.New()
	templateOf := func(rs *workload.Workload) *corev1.Pod {
		if rs == newSet {
			return podOf(w, rs)
		}
		return podOf(rs, rs)
	}
	if !scalesInProportion(family) {
		rs := activeOrLatest(family)
		return []PodSet{{Controller: rs, Template: templateOf(rs), Count: count, Existing: w.Current}}
	}

	var all []PodSet
	for i, size := range removal.SizesAfterScale(family, count) {
		rs := family.Active[i]
		all = append(all, PodSet{Controller: rs, Template: templateOf(rs), Count: size, Existing: rs.Current, IsOnlyOfController: true})
	}
	// The largest comes first, since most new pods are its own.
	slices.SortStableFunc(all, func(a, b PodSet) int { return cmp.Compare(b.Controller.Replicas, a.Controller.Replicas) })
	return all
}

// scalesInProportion reports whether the controller shares out the count and the surge among several ReplicaSets.
func scalesInProportion(family drift.Family) bool {
	w := family.Deployment
	isRolling := w.Strategy != nil && !w.Strategy.Recreate && !tools.IsSizedByKruiseRollouts(w)
	return isRolling && len(family.Active) > 1
}

// activeOrLatest returns the newest active ReplicaSet. With none, it returns that of the template, or else the newest.
func activeOrLatest(family drift.Family) *workload.Workload {
	if len(family.Active) > 0 {
		return family.Active[len(family.Active)-1]
	}
	return cmp.Or(family.New(), family.All[len(family.All)-1])
}
