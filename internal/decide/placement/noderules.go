package placement

import (
	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// nodeRules are a pod's node selector, node affinity and tolerations. What they say of a node never changes,
// and most workloads have the same, so it is worked out once for all of them.
type nodeRules struct {
	required    nodeaffinity.RequiredNodeAffinity
	preferred   *nodeaffinity.PreferredSchedulingTerms
	tolerations []corev1.Toleration
	// byNode is by the node's index.
	byNode []nodeMatch
}

// nodeMatch is what a pod's rules say of one node.
type nodeMatch struct {
	isKnown                           bool
	isSelected, isTainted, isCordoned bool
	// unwantedTaints counts the PreferNoSchedule taints that are not tolerated.
	unwantedTaints int32
	// preference adds up the weights of the preferred terms that match.
	preference int32
}

func (s *Scheduler) nodeRulesOf(spec *corev1.PodSpec) *nodeRules {
	stated := corev1.PodSpec{NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations}
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		stated.Affinity = &corev1.Affinity{NodeAffinity: spec.Affinity.NodeAffinity}
	}
	key, _ := stated.Marshal() // It cannot fail.
	if known := s.nodeRules[string(key)]; known != nil {
		return known
	}
	required := nodeaffinity.NewRequiredNodeAffinity(stated.NodeSelector, stated.Affinity)
	rules := &nodeRules{required: required, tolerations: stated.Tolerations}
	if stated.Affinity != nil {
		terms := stated.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
		// Terms that are not valid prefer no node.
		rules.preferred, _ = nodeaffinity.NewPreferredSchedulingTerms(terms)
	}
	s.nodeRules[string(key)] = rules
	return rules
}

// match returns what the rules say of a node.
func (r *nodeRules) match(n *node) *nodeMatch {
	r.byNode = grownTo(r.byNode, n.index)
	match := &r.byNode[n.index]
	if !match.isKnown {
		*match = r.evaluate(n)
	}
	return match
}

// grownTo returns a list that has an index, with zero values added if need be.
func grownTo[T any](list []T, index int) []T {
	if index < len(list) {
		return list
	}
	return append(list, make([]T, index+1-len(list))...)
}

func (r *nodeRules) evaluate(n *node) nodeMatch {
	match := nodeMatch{isKnown: true}
	// A term that is not valid selects no node.
	match.isSelected, _ = r.required.Match(n.object)
	cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	match.isCordoned = n.Unschedulable && !r.tolerates(&cordon)
	match.isTainted = r.barringTaint(n) != nil
	for i := range n.Taints {
		if taint := &n.Taints[i]; taint.Effect == corev1.TaintEffectPreferNoSchedule && !r.tolerates(taint) {
			match.unwantedTaints++
		}
	}
	if r.preferred != nil {
		match.preference = int32(r.preferred.Score(n.object))
	}
	return match
}

// barringTaint returns the first taint that keeps the pod off a node, or nil.
func (r *nodeRules) barringTaint(n *node) *corev1.Taint {
	for i := range n.Taints {
		if taint := &n.Taints[i]; taint.Effect != corev1.TaintEffectPreferNoSchedule && !r.tolerates(taint) {
			return taint
		}
	}
	return nil
}

func (r *nodeRules) tolerates(taint *corev1.Taint) bool {
	const allowsComparisons = true
	return schedulinghelper.TolerationsTolerateTaint(klog.Logger{}, r.tolerations, taint, allowsComparisons)
}
