package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// pods returns every pod in the cluster.
func (s *stage) pods() []corev1.Pod {
	s.t.Helper()
	list, err := s.cluster.Client.CoreV1().Pods(metav1.NamespaceAll).List(s.t.Context(), metav1.ListOptions{})
	rig.Check(s.t, err)
	return list.Items
}

// podsOf returns a workload's pods that are not terminating, sorted by name.
func podsOf(ns *rig.Namespace, workload string) []corev1.Pod {
	return filter(ns.Pods(workload), hasController)
}

// boundPods counts a workload's pods that have a node and are not terminating.
func boundPods(ns *rig.Namespace, workload string) int32 {
	return int32(len(filter(podsOf(ns, workload), isBound)))
}

// schedulerMessage returns why a pod of a workload has no node, or nothing if all have one.
func schedulerMessage(ns *rig.Namespace, workload string) string {
	for _, pod := range filter(podsOf(ns, workload), isWaiting) {
		if refusal := refusalOf(&pod); refusal != nil {
			return refusal.Message
		}
	}
	return ""
}

// refusalOf returns the condition in which the scheduler says that it found no node for a pod, or nil.
func refusalOf(pod *corev1.Pod) *corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			return &condition
		}
	}
	return nil
}

func filter(pods []corev1.Pod, keep func(corev1.Pod) bool) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return !keep(pod) })
}

func hasController(pod corev1.Pod) bool { return metav1.GetControllerOf(&pod) != nil }

func isTerminating(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil }

func isBound(pod corev1.Pod) bool { return pod.Spec.NodeName != "" && !isTerminating(pod) }

// isWaiting reports whether a pod is in the default scheduler's queue.
func isWaiting(pod corev1.Pod) bool {
	isSchedulable := pod.Spec.SchedulerName == corev1.DefaultSchedulerName && len(pod.Spec.SchedulingGates) == 0
	return isSchedulable && pod.Spec.NodeName == "" && !isTerminating(pod)
}

// isNominated reports whether a pod waits for a node on which it has preempted others.
func isNominated(pod corev1.Pod) bool { return isWaiting(pod) && pod.Status.NominatedNodeName != "" }
