package workload

import (
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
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
	LimitRangeKind = &Kind{
		Versions: []string{"v1"}, Name: "LimitRange", Resource: "limitranges", BuiltIn: true, decode: decodeLimitRange,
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
	object, err := unpack[corev1.ResourceQuotaSpec, corev1.ResourceQuotaStatus](in)
	if err != nil {
		return nil, err
	}
	quota := &Quota{Meta: newMeta(in, &object.Metadata), Hard: object.Spec.Hard, Used: object.Status.Used}
	if selector := object.Spec.ScopeSelector; selector != nil {
		quota.Scopes = selector.MatchExpressions
	}
	// A name in spec.scopes is short for a requirement that the scope exists.
	for _, scope := range object.Spec.Scopes {
		exists := corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists}
		quota.Scopes = append(quota.Scopes, exists)
	}
	return quota, nil
}

// Budget is a PodDisruptionBudget.
type Budget struct {
	Meta
	Selector     labels.Selector
	MinAvailable *intstr.IntOrString
	// HasStatus reports that the disruption controller has seen it. Allowed, Healthy and Needed are from the status.
	HasStatus                bool
	Allowed, Healthy, Needed int32
	// Failure is why the disruption controller cannot count the pods, which forbids every eviction.
	Failure string
	// AllowsUnhealthy reports that an unready pod may always be evicted.
	AllowsUnhealthy bool
}

func decodeBudget(in Encoded) (Object, error) {
	object, err := unpack[policyv1.PodDisruptionBudgetSpec, policyv1.PodDisruptionBudgetStatus](in)
	if err != nil {
		return nil, err
	}
	selector, err := metav1.LabelSelectorAsSelector(object.Spec.Selector)
	if err != nil {
		// Old clusters stored such selectors, and their controller matches no pod by them.
		selector = labels.Nothing()
	}
	status := &object.Status
	budget := &Budget{
		Meta:            newMeta(in, &object.Metadata),
		Selector:        selector,
		MinAvailable:    object.Spec.MinAvailable,
		HasStatus:       status.ObservedGeneration > 0 || status.ExpectedPods > 0,
		Allowed:         status.DisruptionsAllowed,
		Healthy:         status.CurrentHealthy,
		Needed:          status.DesiredHealthy,
		AllowsUnhealthy: ptr.Deref(object.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow,
	}
	for _, c := range status.Conditions {
		if c.Reason == policyv1.SyncFailedReason {
			budget.HasStatus = true
			budget.Failure = c.Message
		}
	}
	return budget, nil
}

// LimitRange is Kubernetes' kind of that name.
type LimitRange struct {
	Meta
	Limits []corev1.LimitRangeItem
}

func decodeLimitRange(in Encoded) (Object, error) {
	var limitRange corev1.LimitRange
	if err := Unmarshal(in, &limitRange); err != nil {
		return nil, ErrIrrelevant
	}
	return &LimitRange{Meta: newMeta(in, &limitRange.ObjectMeta), Limits: limitRange.Spec.Limits}, nil
}
