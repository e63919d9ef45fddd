package unready

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Refusal is the API server's answer to a pod that a controller could not create; empty if there is none.
type Refusal string

// RefusalOf returns the refusal that keeps a workload from having its pods, or "". It reads the conditions of ReplicaSets
// rather than of their owner, which stops copying them while it is paused or has drift.
func RefusalOf(inv *inventory.Inventory, w *workload.Workload) Refusal {
	if kind := workload.KindOf(w.Ref); kind != nil && kind.FailsInEvents || w.Generic != nil {
		return refusalInEvents(inv, w)
	}
	replicaSets := inv.ReplicaSets(w)
	if len(replicaSets) == 0 {
		return Refusal(w.StandingCreateFailure(inv.Now()))
	}
	for _, rs := range slices.Backward(replicaSets) {
		if rs.CreateFailure != "" && rs.Current < rs.Replicas {
			return Refusal(rs.CreateFailure)
		}
	}
	return ""
}

// refusalInEvents returns the latest FailedCreate of a StatefulSet or a Generic that still stands.
func refusalInEvents(inv *inventory.Inventory, w *workload.Workload) Refusal {
	if w.Current >= w.Replicas {
		return ""
	}
	for _, event := range slices.Backward(inv.Events(&w.Meta)) {
		if event.Reason == "FailedCreate" && !isOutdated(inv, event) && mayBeAboutMissingPod(event, w) {
			return Refusal(event.Message)
		}
	}
	return ""
}

// isOutdated reports whether the refusal in an Event has ended.
func isOutdated(inv *inventory.Inventory, event *workload.Event) bool {
	// The controller retries at least every 17 minutes, which renews the Event.
	const maxAge = 30 * time.Minute
	return inv.Origin().Live && inv.Now().Sub(event.Time) > maxAge
}

// RefusalToDelete returns the refusal that keeps a workload from removing pods, or "".
func RefusalToDelete(inv *inventory.Inventory, w *workload.Workload) Refusal {
	for _, controller := range append(inv.ReplicaSets(w), w) {
		if controller.DeleteFailure != "" && controller.Current > controller.Replicas {
			return Refusal(controller.DeleteFailure)
		}
	}
	if w.Ordinals == nil || w.Current <= w.Replicas {
		return ""
	}
	for _, event := range slices.Backward(inv.Events(&w.Meta)) {
		if event.Reason == "FailedDelete" && !isOutdated(inv, event) {
			return Refusal(event.Message)
		}
	}
	return ""
}

// refusedOrdinal captures the ordinal of the pod that a FailedCreate names.
var refusedOrdinal = regexp.MustCompile(`(?i)\bpod \S+-(\d+) in StatefulSet`)

// mayBeAboutMissingPod reports whether a FailedCreate names a pod that the StatefulSet wants and lacks, or names no pod.
func mayBeAboutMissingPod(event *workload.Event, w *workload.Workload) bool {
	match := refusedOrdinal.FindStringSubmatch(event.Message)
	if match == nil || w.Ordinals == nil {
		return true
	}
	ordinal, _ := workload.ParseCount(match[1])
	index := ordinal - w.Ordinals.Start
	return index >= w.Current && index < w.Replicas
}

// IsByQuota reports whether a ResourceQuota refused the pod: for exceeding it, or for lacking the requests that it demands.
func (r Refusal) IsByQuota() bool {
	return strings.Contains(string(r), "exceeded quota") || strings.Contains(string(r), "failed quota")
}

// exceededQuota captures a quota's name, and what the pod requested, such as "cpu=1,memory=1Gi".
var exceededQuota = regexp.MustCompile(`exceeded quota: ([^,\s]+), requested: (\S+), used:`)

// Room reports whether the quota that refused the pod would admit it at present.
// If so, it also returns the quota's name, and how much is in use of each resource that was exceeded.
func (r Refusal) Room(inv *inventory.Inventory, namespace string) (quotaName, usage string, hasRoom bool) {
	match := exceededQuota.FindStringSubmatch(string(r))
	if match == nil {
		return "", "", false
	}
	quotaName, requests := match[1], match[2]
	quota, _ := inv.Get(workload.QuotaKind.Ref(namespace, quotaName)).(*workload.Quota)
	if quota == nil {
		return "", "", false
	}
	var usages []string
	for request := range strings.SplitSeq(requests, ",") {
		name, amount, _ := strings.Cut(request, "=")
		if !admits(quota, corev1.ResourceName(name), amount) {
			return "", "", false
		}
		usages = append(usages, describeUsage(quota, corev1.ResourceName(name)))
	}
	return quotaName, text.List(usages), true
}

// admits reports whether a quota is known to have room for an amount of a resource.
func admits(quota *workload.Quota, name corev1.ResourceName, amount string) bool {
	limit, isLimited := quota.Hard[name]
	if !isLimited {
		return true
	}
	used, isCounted := quota.Used[name]
	needed, err := resource.ParseQuantity(amount)
	if err != nil || !isCounted {
		return false
	}
	needed.Add(used)
	return needed.Cmp(limit) <= 0
}

// describeUsage returns "3 of 4 cpu", or "cpu has no limit".
func describeUsage(quota *workload.Quota, name corev1.ResourceName) string {
	limit, isLimited := quota.Hard[name]
	if !isLimited {
		return string(name) + " has no limit"
	}
	used := quota.Used[name]
	return fmt.Sprintf("%s of %s %s", &used, &limit, name)
}
