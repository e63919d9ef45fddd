package drift

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// isRestartDue reports that spec.restartAt has come, and Argo has not finished that restart.
func (f RolloutFamily) isRestartDue(now time.Time) bool {
	restartAt := f.state().RestartAt
	return !restartAt.IsZero() && !restartAt.After(now)
}

// WhyRestartWaits says why Argo would restart no pod of a halted canary even after a repair. It is empty if
// no restart is due, if enough pods are available, or if the halt ends, since the Rollout then grows to its count.
func (f RolloutFamily) WhyRestartWaits(now time.Time) string {
	isHaltedCanary := f.WhyStaysHalted() != "" && f.state().InvalidSpec == ""
	if !isHaltedCanary || !f.isRestartDue(now) {
		return ""
	}
	size := max(int64(f.Rollout.Replicas), f.sizeOfReplicaSets())
	maxUnavailable := f.podsRestartedAtOnce()
	mustStay := size - maxUnavailable
	if size == 0 || int64(f.Rollout.Available) > mustStay {
		return ""
	}
	return fmt.Sprintf("its restart waits, because Argo Rollouts restarts a pod only while more than %d are available "+
		"(%d less a maxUnavailable of %d), and it has %d", mustStay, size, maxUnavailable, f.Rollout.Available)
}

func (f RolloutFamily) sizeOfReplicaSets() int64 {
	var size int64
	for _, rs := range f.All {
		size += int64(rs.Replicas)
	}
	return size
}

// podsRestartedAtOnce returns a canary's maxUnavailable as a restart uses it: rounded down, at most the count, and at least 1.
func (f RolloutFamily) podsRestartedAtOnce() int64 {
	count := int(f.Rollout.Replicas)
	// A value that does not parse gives 0.
	pods, _ := intstr.GetScaledValueFromIntOrPercent(&f.state().MaxUnavailable, count, false)
	return int64(max(min(pods, count), 1))
}
