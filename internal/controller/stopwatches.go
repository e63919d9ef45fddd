package controller

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// stopwatches time ServiceScales from a change to Succeeded, whoever writes the
// status. The mirror's lock guards them.
type stopwatches struct {
	started map[workload.Ref]time.Time
}

// observe takes in a new version of a ServiceScale. If that ends a change which was being timed,
// it returns how long the change took. before is nil if the earlier version is not known.
func (s *stopwatches) observe(before, after *workload.ServiceScale, now time.Time) (took time.Duration, converged bool) {
	if before == nil || before.UID != after.UID {
		s.forget(after.Ref)
		return 0, false
	}
	_, wasRunning := s.started[after.Ref]
	wasEdited := before.Generation != after.Generation
	if wasEdited || !wasRunning && showsExpiry(before, after) {
		s.start(after.Ref, now)
	}
	started, isRunning := s.started[after.Ref]
	hasSucceeded := after.Status.ObservedGeneration == after.Generation && after.Status.WorkflowStatus == v1alpha1.WorkflowSucceeded
	if !isRunning || !hasSucceeded {
		return 0, false
	}
	s.forget(after.Ref)
	return now.Sub(started), true
}

// showsExpiry reports whether the desired count changed with no new generation, as it does when an intent expires.
func showsExpiry(before, after *workload.ServiceScale) bool {
	wasObserved := before.Status.ObservedGeneration == after.Generation
	return wasObserved && !ptr.Equal(before.Status.DesiredReplicas, after.Status.DesiredReplicas)
}

func (s *stopwatches) start(ref workload.Ref, now time.Time) {
	if s.started == nil {
		s.started = map[workload.Ref]time.Time{}
	}
	s.started[ref] = now
}

func (s *stopwatches) forget(ref workload.Ref) { delete(s.started, ref) }
