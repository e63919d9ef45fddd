package disruption

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// byEvictionAPI is the reason of the condition DisruptionTarget after a call of the Eviction API. It does not name the caller.
const byEvictionAPI = "EvictionByEvictionAPI"

const kubelet = "kubelet"

// actorsOfConditions has the component behind each of Kubernetes' own reasons for DisruptionTarget, by the name in its Events.
var actorsOfConditions = map[string]string{
	byEvictionAPI:                         "",
	corev1.PodReasonPreemptionByScheduler: "the scheduler",
	corev1.PodReasonTerminationByKubelet:  kubelet,
	"DeletionByTaintManager":              "taint-eviction-controller",
	"DeletionByDeviceTaintManager":        "device-taint-eviction-controller",
	"DeletionByPodGC":                     "pod-garbage-collector",
}

// inPods returns the disruptions that the status of a workload's pods shows. It leaves
// out a pod that still counts as a replica: a condition stays for a while after an attempt that failed.
func inPods(inv *inventory.Inventory, w *workload.Workload) []Disruption {
	var found []Disruption
	for pod := range inv.EachPodOf(w) {
		if pod.IsActive() {
			continue
		}
		d := fromStatus(pod)
		if d.Action == "" {
			continue
		}
		d.Pod = pod.Name
		d.PodUID = pod.UID
		d.Node = pod.Node
		d.Message = text.WithoutPasswords(d.Message)
		found = append(found, d)
	}
	return found
}

// fromStatus returns what a pod says was done to it. The Action is empty if it says nothing.
func fromStatus(pod *workload.Pod) Disruption {
	byKubelet := fromStatusReason(pod)
	target := pod.DisruptionTarget
	if target == nil {
		return byKubelet
	}
	if byKubelet.Action != "" {
		// The kubelet's condition does not tell an eviction from a preemption or a shutdown.
		byKubelet.Time = cmp.Or(target.Since, byKubelet.Time)
		return byKubelet
	}
	by, isKnown := actorsOfConditions[target.Reason]
	if !isKnown {
		by = actorInReason(target.Reason)
	}
	return Disruption{
		Time:    cmp.Or(target.Since, pod.Updated),
		Action:  actionOfCondition(target.Reason),
		By:      by,
		Reason:  target.Reason,
		Message: target.Message,
	}
}

// fromStatusReason returns what the kubelet says of a pod that it has ended.
func fromStatusReason(pod *workload.Pod) Disruption {
	report := pod.Unready
	if report == nil || !pod.HasFinished() {
		return Disruption{}
	}
	return Disruption{
		Time:    report.Since,
		Action:  actionOnPod(report.Reason, report.Message),
		By:      kubelet,
		Reason:  report.Reason,
		Message: report.Message,
	}
}

// actionOfCondition returns the Action of a DisruptionTarget, which is a disruption whatever its reason.
func actionOfCondition(reason string) Action {
	switch {
	case strings.Contains(reason, "Preempt"):
		return Preempted
	case strings.Contains(reason, "Evict"), strings.Contains(reason, "Taint"):
		return Evicted
	}
	return Deleted
}
