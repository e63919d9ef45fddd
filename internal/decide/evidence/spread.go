package evidence

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// describeRulesBetweenPods names the rules between pods that the scheduler's message blames, or returns "".
func describeRulesBetweenPods(pod *workload.Pod, answer string, nodes []*workload.Node) string {
	demands := pod.Unready.Placement
	var clauses []string
	if affinity := demands.Affinity; affinity != nil && affinity.PodAntiAffinity != nil && strings.Contains(answer, "anti-affinity") {
		for _, term := range affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			clauses = append(clauses, fmt.Sprintf("may not share a %s%s with a pod that has %s",
				term.TopologyKey, countDomains(term.TopologyKey, nodes), metav1.FormatLabelSelector(term.LabelSelector)))
		}
	}
	if affinity := demands.Affinity; affinity != nil && affinity.PodAffinity != nil && strings.Contains(answer, "pod affinity") {
		for _, term := range affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			clauses = append(clauses,
				fmt.Sprintf("must share a %s with a pod that has %s", term.TopologyKey, metav1.FormatLabelSelector(term.LabelSelector)))
		}
	}
	if len(demands.HostPorts) > 0 && strings.Contains(answer, "free ports") {
		clauses = append(clauses, fmt.Sprintf("needs the host port %d, which only one pod of a node can have", demands.HostPorts[0]))
	}
	if len(clauses) == 0 {
		return ""
	}
	return "the pod " + text.List(clauses)
}

// describeSpread names the topology spread constraints that the scheduler's message blames, or returns "".
// nodes are those that the pod selects, tainted or not.
func describeSpread(pod *workload.Pod, answer string, nodes []*workload.Node) string {
	demands := pod.Unready.Placement
	var sentences []string
	for _, spread := range demands.TopologySpread {
		if spread.WhenUnsatisfiable != corev1.DoNotSchedule || !strings.Contains(answer, "topology spread") {
			continue
		}
		sentence := fmt.Sprintf("the pod must spread over %s with a maxSkew of %d", spread.TopologyKey, spread.MaxSkew)
		if spread.MinDomains != nil {
			sentence += fmt.Sprintf(" and a minDomains of %d%s", *spread.MinDomains, countDomains(spread.TopologyKey, nodes))
		}
		sentences = append(sentences, sentence, describeClosedDomains(demands, &spread, nodes))
	}
	return text.Sentences(sentences...)
}

// describeClosedDomains names the domains that a constraint counts, although taints keep the pod off all their nodes.
func describeClosedDomains(demands *workload.Placement, spread *corev1.TopologySpreadConstraint, nodes []*workload.Node) string {
	if ptr.Equal(spread.NodeTaintsPolicy, new(corev1.NodeInclusionPolicyHonor)) {
		return ""
	}
	all := sets.New[string]()
	open := sets.New[string]()
	for _, node := range nodes {
		value, hasLabel := node.Labels[spread.TopologyKey]
		if !hasLabel {
			continue
		}
		all.Insert(value)
		if len(untolerated(demands, node)) == 0 {
			open.Insert(value)
		}
	}
	closed := sets.List(all.Difference(open))
	if len(closed) == 0 {
		return ""
	}
	return "that counts " + text.Few(closed) + " too, where taints allow no new pod, unless its nodeTaintsPolicy is Honor"
}

// countDomains says how many values of a label the nodes have, or returns "" if no node was read.
func countDomains(key string, nodes []*workload.Node) string {
	if len(nodes) == 0 {
		return ""
	}
	values := sets.New[string]()
	for _, node := range nodes {
		if value, hasLabel := node.Labels[key]; hasLabel {
			values.Insert(value)
		}
	}
	return fmt.Sprintf(" (its nodes have %d)", values.Len())
}
