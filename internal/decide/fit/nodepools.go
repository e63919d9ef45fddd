package fit

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/nodescaler"
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// poolCharges is what has been asked of each NodePool.
type poolCharges map[*nodescaler.NodePool]map[corev1.ResourceName]float64

// askNodePools notes the pools of Karpenter that may fill some orders. It charges them only if each order finds one.
func (r *reliever) askNodePools(spec *scheduling.Spec, orders []*order, result *relief) {
	if result.autoscaler != "" {
		return
	}
	asked := maps.Clone(r.asked)
	var names []string
	for _, o := range orders {
		pool, whyNot := r.firstPoolFor(spec, o, asked)
		if pool == nil {
			result.whyNoAutoscaler = append(result.whyNoAutoscaler, whyNot...)
			return
		}
		name := nameOfPool(pool)
		if pool.Doubt != "" {
			name += ", which " + pool.Doubt + ","
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	r.asked = asked
	result.autoscaler = text.Few(names)
}

func nameOfPool(pool *nodescaler.NodePool) string { return "Karpenter's NodePool " + pool.Name }

// firstPoolFor charges an order to the first pool that may fill it. If there is none, it says why of each pool.
func (s *scenario) firstPoolFor(spec *scheduling.Spec, o *order, asked poolCharges) (found *nodescaler.NodePool, whyNot []string) {
	for _, pool := range s.cluster.NodePools {
		why := s.whyPoolAddsNone(pool, spec, o.domain)
		if why == "" {
			limit := asked.take(pool, o)
			if limit == "" {
				return pool, nil
			}
			why = "would pass its limit of " + resourceWord(limit)
		}
		whyNot = append(whyNot, nameOfPool(pool)+" "+why)
	}
	return nil, whyNot
}

// whyPoolAddsNone says why a pool adds no node for a pod in a domain, whatever its limits, or returns "".
func (s *scenario) whyPoolAddsNone(pool *nodescaler.NodePool, spec *scheduling.Spec, domain labels.Set) string {
	narrowed := within(domain, &spec.Rules)
	switch {
	case !pool.Accepts(&spec.Rules):
		return "has the wrong labels or taints"
	case !pool.Accepts(narrowed):
		return "cannot add nodes with " + domain.String()
	case !acceptsApartFrom(s.lost, pool, narrowed):
		return "could add only nodes like those that are lost"
	}
	return pool.WhyNot
}

// take charges a pool with an order, unless that passes one of its limits. It then returns that resource.
func (c poolCharges) take(pool *nodescaler.NodePool, o *order) corev1.ResourceName {
	asked := maps.Clone(o.amounts)
	for name, amount := range c[pool] {
		asked[name] += amount
	}
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		if headroom, hasLimit := pool.Headroom[name]; hasLimit && asked[name] > float64(scheduling.ValueOf(name, headroom)) {
			return name
		}
	}
	c[pool] = asked
	return ""
}

// withinReachOfPools returns a test of whether some pool may add a node for a pod in the domain of a node.
// Copying those nodes first keeps a free choice of zone from being held against the pools.
func (s *scenario) withinReachOfPools(pod *scheduling.Pod) func(*workload.Node) bool {
	keys := topologyKeysOf(pod)
	if len(keys) == 0 || len(s.cluster.NodePools) == 0 {
		return func(*workload.Node) bool { return true }
	}
	isWithinReach := map[*workload.Node]bool{}
	return func(node *workload.Node) bool {
		if _, isKnown := isWithinReach[node]; !isKnown {
			domain := domainOf(node, keys)
			addsOne := func(pool *nodescaler.NodePool) bool { return s.whyPoolAddsNone(pool, pod.Spec, domain) == "" }
			isWithinReach[node] = slices.ContainsFunc(s.cluster.NodePools, addsOne)
		}
		return isWithinReach[node]
	}
}
