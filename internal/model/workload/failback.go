package workload

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const (
	// failbackAnnotation lists "<intent>/<generation>" for the latest removals of failovers'
	// intents. It tells a failback that was cut short from anyone else's pending change.
	failbackAnnotation = v1alpha1.Group + "/failback"
	maxFailbacks       = 8
)

func (s *ServiceScale) failbacks() []string {
	return strings.FieldsFunc(s.Annotations[failbackAnnotation], func(r rune) bool { return r == ',' })
}

// AnnotationsAfterRemoving returns the annotations to add with the removal of a failover's intent.
func (s *ServiceScale) AnnotationsAfterRemoving(name string) map[string]string {
	removals := slices.DeleteFunc(s.failbacks(), func(removal string) bool { return strings.HasPrefix(removal, name+"/") })
	removals = append(removals, fmt.Sprintf("%s/%d", name, s.Generation+1))
	latest := removals[max(len(removals)-maxFailbacks, 0):]
	return map[string]string{failbackAnnotation: strings.Join(latest, ",")}
}

// PendingFailbacks returns the failovers' intents whose removal has not taken effect: no
// reconcile has seen it, or none since could write the count. target may be nil.
func (s *ServiceScale) PendingFailbacks(target *Workload) (pending []string) {
	written, _ := s.GenerationOn(target)
	autoscaled := s.Autoscaled()
	_, refused := s.Rejection(ptr.Deref(s.Status.DesiredReplicas, 0))
	for _, removal := range s.failbacks() {
		name, number, _ := strings.Cut(removal, "/")
		generation, _ := strconv.ParseInt(number, 10, 64)
		switch {
		case s.Status.ObservedGeneration < generation, autoscaled != nil && autoscaled.ObservedGeneration < generation:
		case refused && s.Generation == generation:
			// Admission may have stored the annotations with another count.
		case autoscaled != nil || s.Status.WorkflowStatus != v1alpha1.WorkflowFailed || written >= generation:
			continue
		case s.Generation > generation && (written == 0 || target.AppliedAnnotations().Replicas != strconv.Itoa(int(target.Replicas))):
			// It has left the count of that time, and "rollout undo" may have restored the annotations.
			continue
		}
		pending = append(pending, name)
	}
	return pending
}
