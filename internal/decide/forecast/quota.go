package forecast

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// podChange is a number of like pods that come or go.
type podChange struct {
	of    workload.Ref
	pod   *corev1.Pod
	usage corev1.ResourceList
	count int64
}

// exceededQuotas counts what shrinking frees in the same namespace.
func exceededQuotas(inv, policies *inventory.Inventory, resizes []Resize) (obstacles []Obstacle) {
	changes := map[string][]podChange{}
	for _, r := range resizes {
		if pod := PodOf(inv, r.Ref); pod != nil {
			// A quota's usage follows the pods that exist, not the count that is set.
			changes[r.Namespace] = append(changes[r.Namespace], podChange{r.Ref, pod, quotaUsage(pod), int64(r.To - inv.Workload(r.Ref).Current)})
		}
	}
	for _, quota := range inventory.All[*workload.Quota](policies) {
		for _, name := range slices.Sorted(maps.Keys(quota.Hard)) {
			used, hard := quota.Used[name].DeepCopy(), quota.Hard[name]
			var growing []workload.Ref
			for _, change := range changes[quota.Namespace] {
				if each := change.usage[name].DeepCopy(); !each.IsZero() && inScopes(change.pod, quota.Scopes) {
					each.Mul(change.count)
					if used.Add(each); change.count > 0 {
						growing = append(growing, change.of)
					}
				}
			}
			if len(growing) > 0 && used.Cmp(hard) > 0 {
				obstacles = append(obstacles, Obstacle{growing, fmt.Sprintf("ResourceQuota %s/%s will refuse some of the growth: %s would reach %s, and the limit is %s",
					quota.Namespace, quota.Name, name, &used, &hard)})
			}
		}
	}
	return obstacles
}

// quotaUsage is one pod's charge, under every name that a quota may use for it.
func quotaUsage(pod *corev1.Pod) corev1.ResourceList {
	one := *resource.NewQuantity(1, resource.DecimalSI)
	usage := corev1.ResourceList{corev1.ResourcePods: one, "count/pods": one}
	for name, amount := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		usage[corev1.DefaultResourceRequestsPrefix+name] = amount
		if !strings.Contains(string(name), "/") {
			usage[name] = amount
		}
	}
	for name, amount := range resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{}) {
		usage["limits."+name] = amount
	}
	return usage
}

// inScopes is false for a scope that is not known here, so as to raise no false alarm.
func inScopes(pod *corev1.Pod, scopes []corev1.ScopedResourceSelectorRequirement) bool {
	return !slices.ContainsFunc(scopes, func(scope corev1.ScopedResourceSelectorRequirement) bool {
		return !inScope(pod, scope)
	})
}

func inScope(pod *corev1.Pod, scope corev1.ScopedResourceSelectorRequirement) bool {
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating:
		return (pod.Spec.ActiveDeadlineSeconds != nil) == (scope.ScopeName == corev1.ResourceQuotaScopeTerminating)
	case corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort:
		milliCPU, memory := RequestsOf(pod)
		return (milliCPU == 0 && memory == 0) == (scope.ScopeName == corev1.ResourceQuotaScopeBestEffort)
	case corev1.ResourceQuotaScopePriorityClass:
		class := pod.Spec.PriorityClassName
		switch scope.Operator {
		case corev1.ScopeSelectorOpIn, corev1.ScopeSelectorOpNotIn:
			return slices.Contains(scope.Values, class) == (scope.Operator == corev1.ScopeSelectorOpIn)
		default:
			return (class != "") == (scope.Operator == corev1.ScopeSelectorOpExists)
		}
	default:
		return false
	}
}
