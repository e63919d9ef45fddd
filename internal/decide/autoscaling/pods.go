package autoscaling

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// firstReading is how long a pod may be ready before the HPA's status takes its metrics in.
const firstReading = time.Minute

// Pods is an HPA's target as its controller counts it. It is zero if the target is not known.
type Pods struct {
	// Spec and Replicas are spec.replicas and status.replicas of the scale subresource.
	Spec, Replicas int32
	// Ready and Unready count the selected pods that are neither failed nor being deleted.
	Ready, Unready int32
	// Leaving counts the pods that are being deleted and are still ready.
	Leaving int32
	// Fresh counts those of Ready that may have no metrics yet.
	Fresh int32
	// Strangers names the pods that the selector matches, and that are not the workload's.
	Strangers []string
	// Requests are those of the newest pod. They are zero if no pod was read.
	Requests workload.Requests
}

// CountPods counts the pods that a workload's selector matches. Unless all were read, it goes by the workload's status.
func CountPods(inv *inventory.Inventory, w *workload.Workload) Pods {
	if w == nil || w.ReadinessUnknown {
		return Pods{}
	}
	pods := Pods{Spec: w.Replicas, Replicas: w.ScaleStatus().Replicas}
	var newest *workload.Pod
	for pod := range inv.PodsMatching(w.Namespace, w.Selector()) {
		pods.count(pod, inv.AsOf())
		switch {
		case pod.Deleting || pod.Phase == corev1.PodFailed:
		case !inv.Owns(w, pod):
			pods.Strangers = append(pods.Strangers, pod.Name)
		case newest == nil || pod.CompareAge(&newest.Meta) > 0:
			newest = pod
		}
	}
	if newest != nil {
		pods.Requests = newest.Requests
	}
	readyByStatus := w.Ready + w.Standby
	hasAll := pods.Ready+pods.Unready-int32(len(pods.Strangers)) >= w.Current
	// The scale of a blue-green Rollout selects only its active pods.
	hasOwnSelector := w.Scale != nil && w.Scale.Replicas != w.Current
	if !hasAll || hasOwnSelector {
		pods.Ready = min(readyByStatus, pods.Replicas)
		pods.Unready = pods.Replicas - pods.Ready
		pods.Leaving = 0
	}
	return pods
}

func (p *Pods) count(pod *workload.Pod, asOf time.Time) {
	isReady := pod.Ready && pod.Phase == corev1.PodRunning
	switch {
	case pod.Deleting && isReady:
		p.Leaving++
	case pod.Deleting || pod.Phase == corev1.PodFailed:
	case isReady:
		p.Ready++
		if asOf.Sub(pod.ReadySince) < firstReading {
			p.Fresh++
		}
	default:
		p.Unready++
	}
}

// allReady returns a target that has just its count of pods, all of them ready.
func allReady(count int32) Pods {
	return Pods{Spec: count, Replicas: count, Ready: count}
}
