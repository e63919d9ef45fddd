package workload

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// terminationTarget is Kueue's counterpart of the condition DisruptionTarget.
const terminationTarget corev1.PodConditionType = "TerminationTarget"

// DisruptionTarget is the condition that a pod gets just before it is evicted, preempted or otherwise taken away.
type DisruptionTarget struct {
	Reason, Message string
	Since           time.Time
}

// newDisruptionTarget returns a pod's condition DisruptionTarget, or nil unless that is true.
func newDisruptionTarget(status *corev1.PodStatus) *DisruptionTarget {
	for _, c := range status.Conditions {
		isTarget := c.Type == corev1.DisruptionTarget || c.Type == terminationTarget
		if isTarget && c.Status == corev1.ConditionTrue {
			return &DisruptionTarget{Reason: c.Reason, Message: c.Message, Since: c.LastTransitionTime.Time}
		}
	}
	return nil
}
