package fit

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/nodescaler"
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
)

// askNodePools notes the first of Karpenter's pools that accepts some pods, and has room for them under its limits.
func (r *reliever) askNodePools(spec *scheduling.Spec, pods int64, result *relief) {
	for _, pool := range r.cluster.NodePools {
		if result.autoscaler != "" {
			return
		}
		name := "Karpenter's NodePool " + pool.Name
		switch {
		case !pool.Accepts(&spec.Rules):
			result.whyNoAutoscaler = append(result.whyNoAutoscaler, name+" has the wrong labels or taints")
		case !acceptsApartFrom(r.lost, pool, &spec.Rules):
			result.whyNoAutoscaler = append(result.whyNoAutoscaler, name+" could add only nodes like those that are lost")
		case pool.WhyNot != "":
			result.whyNoAutoscaler = append(result.whyNoAutoscaler, name+" "+pool.WhyNot)
		default:
			if limit := r.take(pool, spec, pods); limit != "" {
				result.whyNoAutoscaler = append(result.whyNoAutoscaler, name+" would pass its limit of "+resourceWord(limit))
				continue
			}
			result.autoscaler = name
			if pool.Doubt != "" {
				result.autoscaler += ", which " + pool.Doubt + ","
			}
		}
	}
}

// take charges a pool with the requests of some pods, unless that passes one of its limits. It then returns that resource.
func (r *reliever) take(pool *nodescaler.NodePool, spec *scheduling.Spec, pods int64) corev1.ResourceName {
	asked := map[corev1.ResourceName]float64{}
	maps.Copy(asked, r.asked[pool])
	addRequests(asked, spec, pods)
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		if headroom, hasLimit := pool.Headroom[name]; hasLimit && asked[name] > float64(scheduling.ValueOf(name, headroom)) {
			return name
		}
	}
	r.asked[pool] = asked
	return ""
}
