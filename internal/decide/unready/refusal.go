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

// RefusalOf prefers ReplicaSets to their owner, which stops copying their condition
// while it is paused or has drift.
func RefusalOf(inv *inventory.Inventory, w *workload.Workload) Refusal {
	if kind := workload.KindOf(w.Ref); kind != nil && kind.FailsInEvents {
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

var (
	refusedOrdinal = regexp.MustCompile(`(?i)\bpod \S+-(\d+) in StatefulSet`)
	exceededQuota  = regexp.MustCompile(`exceeded quota: ([^,\s]+), requested: (\S+), used:`)
)

// refusalInEvents returns a StatefulSet's latest FailedCreate, if it still stands.
func refusalInEvents(inv *inventory.Inventory, w *workload.Workload) Refusal {
	// The controller retries at least every 17 minutes, which renews the event.
	const freshness = 30 * time.Minute
	if w.Current >= w.Replicas {
		return ""
	}
	for _, event := range slices.Backward(inv.Events(&w.Meta)) {
		if event.Reason != "FailedCreate" || inv.Origin().Live && inv.Now().Sub(event.Time) > freshness {
			continue
		}
		if match := refusedOrdinal.FindStringSubmatch(event.Message); match != nil {
			ordinal, _ := workload.ParseCount(match[1])
			if index := ordinal - w.Ordinals.Start; index < w.Current || index >= w.Replicas {
				continue
			}
		}
		return Refusal(event.Message)
	}
	return ""
}

// IsByQuota includes a pod that lacks the requests which a quota demands.
func (r Refusal) IsByQuota() bool {
	return strings.Contains(string(r), "exceeded quota") || strings.Contains(string(r), "failed quota")
}

// Room is ok if the quota that was exceeded would now admit the pod, and says how much is in use.
func (r Refusal) Room(inv *inventory.Inventory, namespace string) (quota, usage string, ok bool) {
	match := exceededQuota.FindStringSubmatch(string(r))
	if match == nil {
		return "", "", false
	}
	q, _ := inv.Get(workload.QuotaKind.Ref(namespace, match[1])).(*workload.Quota)
	if q == nil {
		return "", "", false
	}
	var usages []string
	for request := range strings.SplitSeq(match[2], ",") {
		name, amount, _ := strings.Cut(request, "=")
		needed, err := resource.ParseQuantity(amount)
		hard, isLimited := q.Hard[corev1.ResourceName(name)]
		used, isCounted := q.Used[corev1.ResourceName(name)]
		if needed.Add(used); !isLimited {
			usages = append(usages, name+" has no limit")
		} else if err != nil || !isCounted || needed.Cmp(hard) > 0 {
			return "", "", false
		} else {
			usages = append(usages, fmt.Sprintf("%s of %s %s", &used, &hard, name))
		}
	}
	return q.Name, text.List(usages), true
}
