package fit

import (
	"fmt"
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// admits returns how many more of a set's pods the quotas admit, and names the limit.
func (t *trial) admits(set *podSet) (count int32, tightest string) {
	if set.object == nil {
		return math.MaxInt32, ""
	}
	if omission := t.describeOmission(set); omission != "" && t.isSureOfOmissions(set) {
		return 0, omission
	}
	return t.quota.Admits(set.object)
}

// charge records in the quotas that some of a set's pods are created or, for a negative count, deleted.
func (t *trial) charge(set *podSet, count int32) {
	if set.object != nil {
		t.quota.Charge(set.object, count)
	}
}

// describeOmission names a quota that needs a request or a limit which a set's pods seem to lack, or returns "".
// A pod that has passed a dry run lacks none.
func (t *trial) describeOmission(set *podSet) string {
	if set.stated == nil {
		return ""
	}
	isOmitted := func(name corev1.ResourceName) bool { return set.stated.Omits(name) && set.pod.Spec.Omits(name) }
	quota, name := t.quota.FirstLimit(set.object, isOmitted)
	if quota == nil {
		return ""
	}
	return fmt.Sprintf("ResourceQuota %s, which needs each container to state %s", quota.Name, name)
}

// isSureOfOmissions reports whether admission is known to fill in nothing that a set's model lacks.
// A live pod shows what webhooks add, but it may be older than a LimitRange.
func (t *trial) isSureOfOmissions(set *podSet) bool {
	return set.source == fromLivePod && t.cluster.Unread[workload.LimitRangeKind] == ""
}

// whyQuotaIsUndecided names a quota that refuses a set's pods unless admission fills in what they lack, or returns "".
func (t *trial) whyQuotaIsUndecided(set *podSet) string {
	omission := t.describeOmission(set)
	if omission == "" || t.isSureOfOmissions(set) {
		return ""
	}
	return "whether admission makes the pod meet " + omission
}

// gapInQuotas returns the one gap for a quota on limits, if a live pod shows that admission adds to the template, or none.
func (t *trial) gapInQuotas(set *podSet) []string {
	if !set.hasAdditions {
		return nil
	}
	isOnLimits := func(name corev1.ResourceName) bool { return strings.HasPrefix(string(name), "limits.") }
	if quota, _ := t.quota.FirstLimit(set.object, isOnLimits); quota != nil {
		return []string{"the limits of injected containers, which were not charged to ResourceQuota " + quota.Name}
	}
	return nil
}
