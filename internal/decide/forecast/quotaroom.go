package forecast

import (
	"fmt"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// QuotaRoom is what the ResourceQuotas of a cluster have left, while pods come and go.
type QuotaRoom struct {
	// quotas are by namespace.
	quotas map[string][]*workload.Quota
	// added is what the pods have added to each limit's usage, in thousandths.
	added map[quotaLimit]float64
}

type quotaLimit struct {
	quota *workload.Quota
	name  corev1.ResourceName
}

// NewQuotaRoom returns the room that the quotas of a cluster have now.
func NewQuotaRoom(cluster *scheduling.Cluster) *QuotaRoom {
	return &QuotaRoom{quotas: cluster.Quotas, added: map[quotaLimit]float64{}}
}

// Admits returns how many more such pods the quotas admit, and names the limit that they reach first.
func (r *QuotaRoom) Admits(pod *corev1.Pod) (count int32, tightest string) {
	count = math.MaxInt32
	r.eachCharge(pod, func(limit quotaLimit, charge float64) {
		hard := limit.quota.Hard[limit.name]
		used := limit.quota.Used[limit.name]
		left := thousandths(hard) - thousandths(used) - r.added[limit]
		if admitted := max(left/charge, 0); admitted < float64(count) {
			count = int32(admitted)
			tightest = fmt.Sprintf("ResourceQuota %s, whose limit of %s is %s", limit.quota.Name, limit.name, &hard)
		}
	})
	return count, tightest
}

// FirstLimit returns the first quota that counts a pod and limits a resource that matches, with that resource.
// The quota is nil if there is none.
func (r *QuotaRoom) FirstLimit(pod *corev1.Pod, matches func(corev1.ResourceName) bool) (*workload.Quota, corev1.ResourceName) {
	for _, quota := range r.quotas[pod.Namespace] {
		names := slices.Sorted(maps.Keys(quota.Hard))
		if i := slices.IndexFunc(names, matches); i >= 0 && isInAllScopes(pod, quota.Scopes) {
			return quota, names[i]
		}
	}
	return nil, ""
}

// Charge records that some such pods are created or, for a negative count, deleted.
func (r *QuotaRoom) Charge(pod *corev1.Pod, count int32) {
	r.eachCharge(pod, func(limit quotaLimit, charge float64) { r.added[limit] += charge * float64(count) })
}

// eachCharge visits each limit that a pod counts against, with the pod's charge in thousandths.
func (r *QuotaRoom) eachCharge(pod *corev1.Pod, visit func(quotaLimit, float64)) {
	quotas := r.quotas[pod.Namespace]
	if len(quotas) == 0 {
		return
	}
	usage := quotaUsage(pod)
	for _, quota := range quotas {
		if !isInAllScopes(pod, quota.Scopes) {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(quota.Hard)) {
			if charge := usage[name]; !charge.IsZero() {
				visit(quotaLimit{quota: quota, name: name}, thousandths(charge))
			}
		}
	}
}

// thousandths converts a quantity. A float cannot overflow, and is exact for whole numbers of a size that quotas have.
func thousandths(quantity resource.Quantity) float64 {
	return math.Round(quantity.AsApproximateFloat64() * 1000)
}
