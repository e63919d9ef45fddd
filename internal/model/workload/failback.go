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
	// failbackAnnotation lists the latest removals of failovers' intents, each as "<intent>/<generation>",
	// with commas between. It distinguishes an interrupted failback from anyone else's pending change.
	// It also lists the removal of any other intent whose count was withheld.
	failbackAnnotation = v1alpha1.Group + "/failback"
	// maxFailbacks is how many removals the annotation keeps.
	maxFailbacks = 8
)

// failbacks returns the removals in failbackAnnotation, oldest first.
func (s *ServiceScale) failbacks() []string {
	return strings.FieldsFunc(s.Annotations[failbackAnnotation], func(r rune) bool { return r == ',' })
}

// AnnotationsAfterRemoving returns the annotations to write together with the removal of an intent that is to be on record.
func (s *ServiceScale) AnnotationsAfterRemoving(name string) map[string]string {
	isOfSameIntent := func(removal string) bool { return strings.HasPrefix(removal, name+"/") }
	removals := slices.DeleteFunc(s.failbacks(), isOfSameIntent)
	removals = append(removals, fmt.Sprintf("%s/%d", name, s.Generation+1))
	if len(removals) > maxFailbacks {
		removals = removals[len(removals)-maxFailbacks:]
	}
	return map[string]string{failbackAnnotation: strings.Join(removals, ",")}
}

// PendingFailbacks returns the intents whose removal is on record and has not taken effect: no
// reconcile has seen it, or none since could write the count. target may be nil.
func (s *ServiceScale) PendingFailbacks(target *Workload) []string {
	var pending []string
	for _, removal := range s.failbacks() {
		name, number, _ := strings.Cut(removal, "/")
		generation, _ := strconv.ParseInt(number, 10, 64)
		if !s.hasTakenEffect(generation, target) {
			pending = append(pending, name)
		}
	}
	return pending
}

// hasTakenEffect reports whether the edit that made a generation has reached the target, which may be nil.
func (s *ServiceScale) hasTakenEffect(generation int64, target *Workload) bool {
	if s.Status.ObservedGeneration < generation {
		return false
	}
	_, wasRejected := s.Rejection(ptr.Deref(s.Status.DesiredReplicas, 0))
	if wasRejected && s.Generation == generation {
		// The target's annotations prove nothing here: admission may have stored them with another count.
		return false
	}
	if autoscaled := s.Autoscaled(); autoscaled != nil {
		return autoscaled.ObservedGeneration >= generation
	}
	if s.Status.WorkflowStatus != v1alpha1.WorkflowFailed {
		return true
	}
	return s.tookEffectDespiteFailure(generation, target)
}

// tookEffectDespiteFailure reports whether a generation reached the target although the last reconcile
// failed. The failure may be that of the pods, or of a later edit, so this goes by the target's annotations.
func (s *ServiceScale) tookEffectDespiteFailure(generation int64, target *Workload) bool {
	written, _ := s.GenerationOn(target)
	if written >= generation {
		return true
	}
	hasLaterEdit := s.Generation > generation
	if !hasLaterEdit {
		return false
	}
	// Older annotations may have been restored by "rollout undo". They show
	// that nothing was written only while the target still has their count.
	stillHasOlderCount := written != 0 && target.AppliedAnnotations().Replicas == strconv.Itoa(int(target.Replicas))
	return !stillHasOlderCount
}
