package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/servicescale/kubectl-servicescale/internal/model/nodescaler"
)

// opposites maps an operator of a label selector to the one of a node selector that matches all other nodes.
var opposites = map[selection.Operator]corev1.NodeSelectorOperator{
	selection.Equals:       corev1.NodeSelectorOpNotIn,
	selection.DoubleEquals: corev1.NodeSelectorOpNotIn,
	selection.In:           corev1.NodeSelectorOpNotIn,
	selection.NotEquals:    corev1.NodeSelectorOpIn,
	selection.NotIn:        corev1.NodeSelectorOpIn,
	selection.Exists:       corev1.NodeSelectorOpDoesNotExist,
	selection.DoesNotExist: corev1.NodeSelectorOpExists,
}

// acceptsApartFrom reports whether a pool may add a node for a pod that would not be among the lost ones.
// A zone that has failed gives no new nodes either. lost may be nil.
func acceptsApartFrom(lost labels.Selector, pool *nodescaler.NodePool, rules *corev1.PodSpec) bool {
	if lost == nil {
		return pool.Accepts(rules)
	}
	requirements, _ := lost.Requirements()
	return slices.ContainsFunc(requirements, func(requirement labels.Requirement) bool {
		opposite, hasOpposite := opposites[requirement.Operator()]
		if !hasOpposite || requirement.Key() == corev1.LabelHostname {
			return pool.Accepts(rules)
		}
		elsewhere := corev1.NodeSelectorRequirement{Key: requirement.Key(), Operator: opposite, Values: requirement.ValuesUnsorted()}
		return pool.Accepts(withRequirement(rules, elsewhere))
	})
}

// withRequirement returns a copy of a pod's rules in which each term of required node affinity has one more requirement.
func withRequirement(rules *corev1.PodSpec, requirement corev1.NodeSelectorRequirement) *corev1.PodSpec {
	required := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{}}}
	if rules.Affinity != nil && rules.Affinity.NodeAffinity != nil {
		if stated := rules.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; stated != nil {
			required = stated.DeepCopy()
		}
	}
	for i := range required.NodeSelectorTerms {
		term := &required.NodeSelectorTerms[i]
		term.MatchExpressions = append(term.MatchExpressions, requirement)
	}
	narrowed := *rules
	narrowed.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}}
	return &narrowed
}
