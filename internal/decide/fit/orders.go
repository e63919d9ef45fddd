package fit

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// nodesResource is the name under which a NodePool limits its number of nodes.
const nodesResource corev1.ResourceName = "nodes"

// order is what some pods need of Karpenter in one topology domain.
type order struct {
	// domain has the labels that the nodes must have. It is empty if they may be anywhere.
	domain labels.Set
	// amounts are the requests of the pods, and the number of nodes.
	amounts map[corev1.ResourceName]float64
}

// ordersFor returns an order for each domain in which a relief has added nodes. first is one of the missing pods.
func ordersFor(first *scheduling.Pod, missing int64, result *relief) []*order {
	var orders []*order
	keys := topologyKeysOf(first)
	orderFor := func(original *workload.Node) *order {
		domain := domainOf(original, keys)
		if i := slices.IndexFunc(orders, func(o *order) bool { return maps.Equal(o.domain, domain) }); i >= 0 {
			return orders[i]
		}
		orders = append(orders, &order{domain: domain, amounts: map[corev1.ResourceName]float64{}})
		return orders[len(orders)-1]
	}
	for _, original := range result.added {
		orderFor(original).amounts[nodesResource]++
	}
	for _, pod := range slices.Concat(result.placed, result.ahead) {
		if original := pod.CopiedNode(); original != nil {
			addRequests(orderFor(original).amounts, pod.Source.Spec, 1)
		}
	}
	switch {
	case result.isComplete && len(orders) > 0:
		return orders
	case result.isComplete:
		// They went ahead of another workload's pods, and were charged with those.
		return []*order{{amounts: map[corev1.ResourceName]float64{}}}
	}

	// No copies show what the pods need, but it is one node at least.
	anywhere := &order{amounts: map[corev1.ResourceName]float64{nodesResource: 1}}
	addRequests(anywhere.amounts, first.Spec, missing)
	return []*order{anywhere}
}

// topologyKeysOf returns the labels by which a pod's spread, its pod affinity or its volumes tie it to some domains.
// The hostname is left out, since each new node has its own.
func topologyKeysOf(pod *scheduling.Pod) []string {
	var keys []string
	rules := &pod.Spec.Rules
	for _, constraint := range rules.TopologySpreadConstraints {
		if constraint.WhenUnsatisfiable != corev1.ScheduleAnyway {
			keys = append(keys, constraint.TopologyKey)
		}
	}
	if rules.Affinity != nil && rules.Affinity.PodAffinity != nil {
		for _, term := range rules.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			keys = append(keys, term.TopologyKey)
		}
	}
	if len(pod.Claims) > 0 {
		keys = append(keys, corev1.LabelTopologyZone)
	}
	return slices.DeleteFunc(keys, func(key string) bool { return key == corev1.LabelHostname })
}

// domainOf returns those of some labels that a node has.
func domainOf(node *workload.Node, keys []string) labels.Set {
	domain := labels.Set{}
	for _, key := range keys {
		if value, hasLabel := node.Labels[key]; hasLabel {
			domain[key] = value
		}
	}
	return domain
}

// within returns a copy of a pod's rules that selects only the nodes of a domain.
func within(domain labels.Set, rules *corev1.PodSpec) *corev1.PodSpec {
	narrowed := *rules
	narrowed.NodeSelector = labels.Merge(rules.NodeSelector, domain)
	return &narrowed
}
