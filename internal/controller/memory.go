package controller

import (
	"sync"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// logDeduper remembers what was last logged about each workload.
type logDeduper struct{ logged sync.Map }

func (l *logDeduper) isNews(about workload.Ref, message string) bool {
	previous, _ := l.logged.Swap(about, message)
	return previous != message
}

func (l *logDeduper) forget(about workload.Ref) { l.logged.Delete(about) }

func (l *logDeduper) keepOnly(keep map[workload.Ref]bool) {
	for key := range l.logged.Range {
		if ref, _ := key.(workload.Ref); !keep[ref] {
			l.logged.Delete(key)
		}
	}
}

// stopwatches time ServiceScales from a change to Succeeded, whoever writes the
// status. The mirror's lock guards them.
type stopwatches struct {
	started map[workload.Ref]time.Time
}

// observe takes a nil before for a ServiceScale whose history is not known.
func (s *stopwatches) observe(before, after *workload.ServiceScale, now time.Time) (took time.Duration, converged bool) {
	if before == nil || before.UID != after.UID {
		s.forget(after.Ref)
		return 0, false
	}
	_, running := s.started[after.Ref]
	// An expiry changes the count and not the generation.
	expired := !running && !ptr.Equal(before.Status.DesiredReplicas, after.Status.DesiredReplicas) && before.Status.ObservedGeneration == after.Generation
	if before.Generation != after.Generation || expired {
		if s.started == nil {
			s.started = map[workload.Ref]time.Time{}
		}
		s.started[after.Ref] = now
	}
	started, running := s.started[after.Ref]
	if !running || after.Status.ObservedGeneration != after.Generation || after.Status.WorkflowStatus != v1alpha1.WorkflowSucceeded {
		return 0, false
	}
	s.forget(after.Ref)
	return now.Sub(started), true
}

func (s *stopwatches) forget(ref workload.Ref) { delete(s.started, ref) }
