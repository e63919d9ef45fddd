package evidence

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// NeedsAllNodes reports whether the evidence of a workload compares what its pods demand with the nodes.
func NeedsAllNodes(inv *inventory.Inventory, w *workload.Workload) bool {
	return w.Is(workload.DaemonSetKind) || firstUnschedulable(inv.PodsOf(w)) != nil
}

// firstUnschedulable returns the first pod for which a scheduler has found no node, or nil.
func firstUnschedulable(pods []*workload.Pod) *workload.Pod {
	for _, pod := range pods {
		if pod.IsActive() && pod.Unready != nil && pod.Unready.Placement != nil {
			return pod
		}
	}
	return nil
}

// nodesOfDaemonSet says which nodes a DaemonSet selects, and which of those it does not tolerate.
func (s *surroundings) nodesOfDaemonSet() []Item {
	template := s.w.Template.Decode()
	if !s.w.Is(workload.DaemonSetKind) || template == nil {
		return nil
	}
	nodes := inventory.All[*workload.Node](s.inv)
	demands := workload.PlacementOf(&template.Spec)
	message := text.Sentences(describeSelection(s.w.String(), demands, nodes), describeTaints(demands, selectedNodes(demands, nodes)))
	if message == "" {
		return nil
	}
	// While one of its pods fails, the question is not where it has none.
	return []Item{{About: s.w.Ref, Message: message, IsRelevant: !s.hasProblem}}
}

// placement says what the scheduler's message leaves out: what an unschedulable pod demands of a node, and how the
// nodes fall short of that.
func (s *surroundings) placement() []Item {
	pod := firstUnschedulable(s.pods)
	if pod == nil {
		return nil
	}
	demands, answer := pod.Unready.Placement, pod.Unready.SchedulerMessage
	nodes := s.nodesCountedIn(answer)
	selected := selectedNodes(demands, nodes)
	tolerated := slices.DeleteFunc(slices.Clone(selected), func(node *workload.Node) bool { return len(untolerated(demands, node)) > 0 })

	sentences := []string{describeSelection("pod "+pod.Name, demands, nodes)}
	if node := nodeNamedBy(demands); node != "" {
		sentences = []string{s.describePinned(pod, node)}
	}
	if len(tolerated) == 0 {
		sentences = append(sentences, describeTaints(demands, selected))
	}
	sentences = append(sentences,
		describeRequests(pod, answer, tolerated),
		describeRulesBetweenPods(pod, answer, tolerated),
		describeSpread(pod, answer, selected),
		s.describeOwnRival(pod),
	)
	if message := text.Sentences(sentences...); message != "" {
		return []Item{{About: pod.Ref, Message: message, IsRelevant: true}}
	}
	return nil
}

// nodesCountedIn returns the nodes, or none if files have only some of those that a scheduler's message counts.
func (s *surroundings) nodesCountedIn(answer string) []*workload.Node {
	nodes := inventory.All[*workload.Node](s.inv)
	if !s.inv.Origin().Live && !strings.HasPrefix(answer, fmt.Sprintf("0/%d nodes", len(nodes))) {
		return nil
	}
	return nodes
}

// selectedNodes returns the nodes that a node selector and a required node affinity allow.
func selectedNodes(demands *workload.Placement, nodes []*workload.Node) []*workload.Node {
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeSelector: demands.NodeSelector, Affinity: demands.Affinity}}
	required := nodeaffinity.GetRequiredNodeAffinity(pod)
	return slices.DeleteFunc(slices.Clone(nodes), func(node *workload.Node) bool {
		matches, _ := required.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}})
		return !matches
	})
}

// describeSelection says which labels a subject demands of a node, and how many nodes have them. It is empty if it demands none.
func describeSelection(subject string, demands *workload.Placement, nodes []*workload.Node) string {
	var rules, keys []string
	for _, key := range slices.Sorted(maps.Keys(demands.NodeSelector)) {
		rules = append(rules, key+"="+demands.NodeSelector[key])
		keys = append(keys, key)
	}
	var alternatives []string
	for _, term := range requiredTerms(demands) {
		var requirements []string
		for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			requirements = append(requirements, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Key, r.Operator, strings.Join(r.Values, ","))))
			keys = append(keys, r.Key)
		}
		alternatives = append(alternatives, text.List(requirements))
	}
	if len(alternatives) > 0 {
		rules = append(rules, strings.Join(alternatives, ", or "))
	}
	if len(rules) == 0 {
		return ""
	}
	sentence := subject + " needs a node with " + text.Quote(text.List(rules))
	switch selected := selectedNodes(demands, nodes); {
	case len(nodes) == 0:
		return sentence
	case len(selected) > 0:
		return fmt.Sprintf("%s, which %d of %d have", sentence, len(selected), len(nodes))
	}
	return text.Sentences(fmt.Sprintf("%s, which none of %d has", sentence, len(nodes)), describeNearest(keys, nodes))
}

func requiredTerms(demands *workload.Placement) []corev1.NodeSelectorTerm {
	if demands.Affinity == nil || demands.Affinity.NodeAffinity == nil {
		return nil
	}
	if required := demands.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		return required.NodeSelectorTerms
	}
	return nil
}

// describeNearest lists the nodes' labels that have one of the keys, or else a key that begins in the same way.
func describeNearest(keys []string, nodes []*workload.Node) string {
	same := sets.New[string]()
	similar := sets.New[string]()
	for _, node := range nodes {
		for key, value := range node.Labels {
			switch {
			case slices.Contains(keys, key):
				same.Insert(key + "=" + value)
			case slices.ContainsFunc(keys, func(wanted string) bool { return isSimilarKey(key, wanted) }):
				similar.Insert(key + "=" + value)
			}
		}
	}
	nearest := slices.Concat(sets.List(similar), sets.List(same))
	if len(nearest) == 0 {
		return ""
	}
	return "the nodes have " + text.Few(nearest)
}

// isSimilarKey reports whether two label keys have the same name under different prefixes, or the same prefix and first letters.
func isSimilarKey(a, b string) bool {
	const firstLetters = 4
	prefixA, nameA := path.Split(a)
	prefixB, nameB := path.Split(b)
	beginsAlike := len(nameA) >= firstLetters && strings.HasPrefix(nameB, nameA[:firstLetters])
	return nameA == nameB || prefixA == prefixB && beginsAlike
}

// untolerated returns the taints that keep a pod off a node.
func untolerated(demands *workload.Placement, node *workload.Node) (taints []string) {
	const allowsComparisons = true
	for _, taint := range node.Taints {
		isTolerated := schedulinghelper.TolerationsTolerateTaint(klog.Logger{}, demands.Tolerations, &taint, allowsComparisons)
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !isTolerated {
			taints = append(taints, taint.ToString())
		}
	}
	return taints
}

// describeTaints names the taints that keep a pod off some of the nodes, or returns "".
func describeTaints(demands *workload.Placement, nodes []*workload.Node) string {
	taints := sets.New[string]()
	var names []string
	for _, node := range nodes {
		// The DaemonSet controller adds tolerations for these, and the scheduler's message names them.
		found := slices.DeleteFunc(untolerated(demands, node), func(taint string) bool {
			return strings.HasPrefix(taint, "node.kubernetes.io/")
		})
		if len(found) > 0 {
			taints.Insert(found...)
			names = append(names, node.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "it does not tolerate the taint " + text.Few(sets.List(taints)) + " of node " + namesOf(names)
}

// describeRequests gives a pod's request for each resource that the scheduler finds insufficient, and says if no node is that large.
func describeRequests(pod *workload.Pod, answer string, nodes []*workload.Node) string {
	requests := pod.Unready.Placement.Requests
	var clauses []string
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		if !strings.Contains(answer, "Insufficient "+string(name)) {
			continue
		}
		request := requests[name]
		clause := formatAmount(name, request)
		if largest := largestAllocatable(name, nodes); len(nodes) > 0 && largest.Cmp(request) < 0 {
			clause += ", more than any node that it may use has in all (" + formatAmount(name, largest) + ")"
		}
		clauses = append(clauses, clause)
	}
	if len(clauses) == 0 {
		return ""
	}
	return "the pod requests " + text.List(clauses)
}

func largestAllocatable(name corev1.ResourceName, nodes []*workload.Node) (largest resource.Quantity) {
	for _, node := range nodes {
		if amount := node.Allocatable[name]; amount.Cmp(largest) > 0 {
			largest = amount
		}
	}
	return largest
}

// formatAmount returns "500m cpu" or "1.5Gi memory". A tool may give memory in bytes, which nobody can read.
func formatAmount(name corev1.ResourceName, amount resource.Quantity) string {
	const gibibyte = 1 << 30
	if name == corev1.ResourceMemory && amount.Value() >= gibibyte {
		return fmt.Sprintf("%.4gGi memory", amount.AsApproximateFloat64()/gibibyte)
	}
	return amount.String() + " " + string(name)
}
