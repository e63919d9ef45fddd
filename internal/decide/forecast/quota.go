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
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// podChange is the pods that one workload gains or loses.
type podChange struct {
	workload workload.Ref
	pod      *corev1.Pod
	// usage is what one such pod is charged.
	usage corev1.ResourceList
	// count is negative for pods that go.
	count int64
}

// exceededQuotas warns of each limit of a ResourceQuota that growth would pass.
// What shrinking frees in the same namespace counts against the growth.
func exceededQuotas(inv, policies *inventory.Inventory, resizes []Resize) []Obstacle {
	quotas := inventory.All[*workload.Quota](policies)
	if len(quotas) == 0 {
		return nil
	}
	changes := podChangesByNamespace(inv, resizes)
	var obstacles []Obstacle
	for _, quota := range quotas {
		for _, name := range slices.Sorted(maps.Keys(quota.Hard)) {
			limit := quota.Hard[name]
			used, growing := usageAfter(changes[quota.Namespace], quota, name)
			if len(growing) == 0 || used.Cmp(limit) <= 0 {
				continue
			}
			warning := fmt.Sprintf("ResourceQuota %s/%s will refuse some of the growth: %s would reach %s, and the limit is %s",
				quota.Namespace, quota.Name, name, &used, &limit)
			obstacles = append(obstacles, Obstacle{Workloads: growing, Warning: warning})
		}
	}
	return obstacles
}

// podChangesByNamespace returns the pods that each resize adds or removes. It leaves out a workload whose template is not known.
func podChangesByNamespace(inv *inventory.Inventory, resizes []Resize) map[string][]podChange {
	changes := map[string][]podChange{}
	for _, resize := range resizes {
		w := inv.Workload(resize.Ref)
		if w == nil {
			continue
		}
		for _, set := range PodSetsAt(inv, w, resize.To) {
			if set.Template == nil {
				continue
			}
			pod := WithDefaults(set.Template, &scheduling.Cluster{})
			// A quota's usage follows the pods that exist, not the count that is set.
			change := podChange{workload: resize.Ref, pod: pod, usage: quotaUsage(pod), count: int64(set.Count - set.Existing)}
			changes[resize.Namespace] = append(changes[resize.Namespace], change)
		}
	}
	return changes
}

// usageAfter returns how much of one of a quota's resources is in use after the changes, and the workloads that add to it.
func usageAfter(changes []podChange, quota *workload.Quota, name corev1.ResourceName) (used resource.Quantity, growing []workload.Ref) {
	used = quota.Used[name].DeepCopy()
	for _, change := range changes {
		charge := change.usage[name].DeepCopy()
		if charge.IsZero() || !isInAllScopes(change.pod, quota.Scopes) {
			continue
		}
		charge.Mul(change.count)
		used.Add(charge)
		if change.count > 0 {
			growing = append(growing, change.workload)
		}
	}
	return used, growing
}

// quotaUsage returns one pod's charge, under every name that a quota may use for it.
func quotaUsage(pod *corev1.Pod) corev1.ResourceList {
	one := *resource.NewQuantity(1, resource.DecimalSI)
	usage := corev1.ResourceList{corev1.ResourcePods: one, "count/pods": one}
	for name, amount := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		usage[corev1.DefaultResourceRequestsPrefix+name] = amount
		// A quota may leave out the prefix, except for an extended resource such as nvidia.com/gpu.
		if !strings.Contains(string(name), "/") {
			usage[name] = amount
		}
	}
	for name, amount := range resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{}) {
		usage["limits."+name] = amount
	}
	return usage
}

// isInAllScopes reports whether a quota with the given scopes counts a pod.
func isInAllScopes(pod *corev1.Pod, scopes []corev1.ScopedResourceSelectorRequirement) bool {
	for _, scope := range scopes {
		if !isInScope(pod, scope) {
			return false
		}
	}
	return true
}

// isInScope reports whether one scope selects a pod. It is false for a scope that is not known here, so as to raise no false alarm.
func isInScope(pod *corev1.Pod, scope corev1.ScopedResourceSelectorRequirement) bool {
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating:
		return pod.Spec.ActiveDeadlineSeconds != nil
	case corev1.ResourceQuotaScopeNotTerminating:
		return pod.Spec.ActiveDeadlineSeconds == nil
	case corev1.ResourceQuotaScopeBestEffort:
		return isBestEffort(pod)
	case corev1.ResourceQuotaScopeNotBestEffort:
		return !isBestEffort(pod)
	case corev1.ResourceQuotaScopePriorityClass:
		return selectsPriorityClass(scope, pod.Spec.PriorityClassName)
	default:
		return false
	}
}

func isBestEffort(pod *corev1.Pod) bool {
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{ExcludeOverhead: true})
	return requests.Cpu().IsZero() && requests.Memory().IsZero()
}

func selectsPriorityClass(scope corev1.ScopedResourceSelectorRequirement, class string) bool {
	switch scope.Operator {
	case corev1.ScopeSelectorOpIn:
		return slices.Contains(scope.Values, class)
	case corev1.ScopeSelectorOpNotIn:
		return !slices.Contains(scope.Values, class)
	case corev1.ScopeSelectorOpExists:
		return class != ""
	default: // DoesNotExist
		return class == ""
	}
}
