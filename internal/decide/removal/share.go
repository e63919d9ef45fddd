package removal

import (
	"cmp"
	"math"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// shareOut returns the size of each active ReplicaSet after a mid-rollout
// scale-down. It follows "scale" in
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/controller/deployment/sync.go
func shareOut(family drift.Family, count int32) []int32 {
	sizes := make([]int32, len(family.Active))
	if count == 0 {
		return sizes
	}
	allowed := family.Allowed(count)
	change := allowed - family.TotalSize()

	// Largest first; among equals the oldest when shrinking, else the newest.
	order := make([]int, len(family.Active))
	for i := range order {
		order[i] = i
	}
	if change > 0 {
		slices.Reverse(order)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(family.Active[b].Replicas, family.Active[a].Replicas) })

	left := change
	for _, i := range order {
		rs := family.Active[i]
		share := proportionalChange(family, rs, allowed)
		switch {
		case left == 0:
			share = 0
		case change > 0:
			share = min(share, left)
		default:
			share = max(share, left)
		}
		sizes[i] = toCount(int64(rs.Replicas) + share)
		left -= share
	}
	sizes[order[0]] = toCount(int64(sizes[order[0]]) + left)
	return sizes
}

func proportionalChange(family drift.Family, rs *workload.Workload, allowed int64) int64 {
	before, _ := workload.ParseCount(rs.RevisionAnnotations.Max)
	if before = cmp.Or(before, family.Deployment.Current); before == 0 {
		return 0
	}
	return int64(math.Round(float64(rs.Replicas)*float64(allowed)/float64(before))) - int64(rs.Replicas)
}

func toCount(n int64) int32 {
	return int32(min(max(n, 0), math.MaxInt32))
}
