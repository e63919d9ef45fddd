package removal

import (
	"cmp"
	"math"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// SizesAfterScale returns the size of each active ReplicaSet after a scale to count. In mid-rollout
// the change is shared out in proportion, and the largest ReplicaSet takes what is left. This follows "scale" in
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/controller/deployment/sync.go
func SizesAfterScale(family drift.Family, count int32) []int32 {
	if len(family.Active) == 1 {
		return []int32{count}
	}
	sizes := make([]int32, len(family.Active))
	if count == 0 {
		return sizes
	}
	allowed := family.Allowed(count)
	totalChange := allowed - family.TotalSize()
	order := sharingOrder(family.Active, totalChange)

	unshared := totalChange
	for _, i := range order {
		rs := family.Active[i]
		share := limitShare(proportionalChange(family, rs, allowed), unshared)
		sizes[i] = clampToCount(int64(rs.Replicas) + share)
		unshared -= share
	}
	largest := order[0]
	sizes[largest] = clampToCount(int64(sizes[largest]) + unshared)
	return sizes
}

// sharingOrder returns the indexes of ReplicaSets, given oldest first, in the order in which they get their share.
// The largest come first. Among equals, the newest comes first when pods are added, and otherwise the oldest.
func sharingOrder(replicaSets []*workload.Workload, totalChange int64) []int {
	order := make([]int, len(replicaSets))
	for i := range order {
		order[i] = i
	}
	if totalChange > 0 {
		slices.Reverse(order)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(replicaSets[b].Replicas, replicaSets[a].Replicas) })
	return order
}

// proportionalChange returns the change that keeps a ReplicaSet's fraction of the pods when the total becomes allowed.
// The old total is the ReplicaSet's max-replicas annotation, or failing that the Deployment's pods.
func proportionalChange(family drift.Family, rs *workload.Workload, allowed int64) int64 {
	maxReplicas, _ := workload.ParseCount(rs.RevisionAnnotations.Max)
	oldTotal := cmp.Or(maxReplicas, family.Deployment.Current)
	if oldTotal == 0 {
		return 0
	}
	newSize := math.Round(float64(rs.Replicas) * float64(allowed) / float64(oldTotal))
	return int64(newSize) - int64(rs.Replicas)
}

// limitShare keeps a ReplicaSet's share from going past the change that is still unshared, up or down.
func limitShare(share, unshared int64) int64 {
	switch {
	case unshared > 0:
		return min(share, unshared)
	case unshared < 0:
		return max(share, unshared)
	}
	return 0
}

func clampToCount(n int64) int32 {
	return int32(min(max(n, 0), math.MaxInt32))
}
