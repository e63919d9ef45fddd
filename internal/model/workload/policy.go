package workload

import (
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// The kinds that may stand in the way of a count.
var (
	QuotaKind = &Kind{
		Versions: []string{"v1"}, Name: "ResourceQuota", Resource: "resourcequotas", BuiltIn: true, decode: decodeQuota,
	}
	BudgetKind = &Kind{
		Group: "policy", Versions: []string{"v1"}, Name: "PodDisruptionBudget", Resource: "poddisruptionbudgets",
		BuiltIn: true, decode: decodeBudget,
	}
)

// Quota is a ResourceQuota.
type Quota struct {
	Meta
	Hard, Used corev1.ResourceList
	// Scopes must all hold for a pod to count.
	Scopes []corev1.ScopedResourceSelectorRequirement
}

func decodeQuota(in Encoded) (Object, error) {
	e, err := unpack[corev1.ResourceQuotaSpec, corev1.ResourceQuotaStatus](in)
	if err != nil {
		return nil, err
	}
	q := &Quota{Meta: newMeta(in, &e.Metadata), Hard: e.Spec.Hard, Used: e.Status.Used}
	if selector := e.Spec.ScopeSelector; selector != nil {
		q.Scopes = selector.MatchExpressions
	}
	for _, scope := range e.Spec.Scopes {
		q.Scopes = append(q.Scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	return q, nil
}

// Budget is a PodDisruptionBudget.
type Budget struct {
	Meta
	Selector     labels.Selector
	MinAvailable *intstr.IntOrString
}

func decodeBudget(in Encoded) (Object, error) {
	e, err := unpack[policyv1.PodDisruptionBudgetSpec, policyv1.PodDisruptionBudgetStatus](in)
	if err != nil {
		return nil, err
	}
	selector, err := metav1.LabelSelectorAsSelector(e.Spec.Selector)
	if err != nil {
		// Old clusters stored such selectors, and their controller matches no pod by them.
		selector = labels.Nothing()
	}
	return &Budget{Meta: newMeta(in, &e.Metadata), Selector: selector, MinAvailable: e.Spec.MinAvailable}, nil
}
