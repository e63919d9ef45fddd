package workload

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// In every case generation 3 removed the intent, and the target runs 4 replicas.
func TestWhetherAFailbackIsPending(t *testing.T) {
	autoscaledUpTo := func(generation int64) []metav1.Condition {
		return []metav1.Condition{{Type: v1alpha1.ConditionAutoscaled, ObservedGeneration: generation}}
	}
	rejected := []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: ReasonWriteRefused}}
	older := AppliedAnnotations{Generation: "uid/2", Replicas: "4"}
	olderOfAnotherCount := AppliedAnnotations{Generation: "uid/2", Replicas: "8"}
	current := AppliedAnnotations{Generation: "uid/3", Replicas: "4"}
	for name, test := range map[string]struct {
		generation, observed int64
		failed               bool
		conditions           []metav1.Condition
		onTarget             AppliedAnnotations
		isPending            bool
	}{
		"no reconcile has seen it":        {generation: 3, observed: 2, isPending: true},
		"it was reconciled":               {generation: 3, observed: 3},
		"its write failed":                {generation: 3, observed: 3, failed: true, onTarget: older, isPending: true},
		"only its pods failed":            {generation: 3, observed: 3, failed: true, onTarget: current},
		"admission changed its count":     {generation: 3, observed: 3, conditions: rejected, onTarget: current, isPending: true},
		"its bounds are not written":      {generation: 3, observed: 3, conditions: autoscaledUpTo(2), isPending: true},
		"its bounds are written":          {generation: 3, observed: 3, failed: true, conditions: autoscaledUpTo(3)},
		"a later edit failed too":         {generation: 4, observed: 4, failed: true, onTarget: older, isPending: true},
		"a later edit failed, after undo": {generation: 4, observed: 4, failed: true, onTarget: olderOfAnotherCount},
		"a later edit failed, no marks":   {generation: 4, observed: 4, failed: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := &ServiceScale{Meta: Meta{UID: "uid", Generation: 2}}
			s.Annotations = s.AnnotationsAfterRemoving("failover-west")
			s.Generation = test.generation
			s.Status = v1alpha1.ServiceScaleStatus{
				ObservedGeneration: test.observed,
				DesiredReplicas:    new(int32(8)),
				Conditions:         test.conditions,
			}
			if test.failed {
				s.Status.WorkflowStatus = v1alpha1.WorkflowFailed
			}
			target := &Workload{Replicas: 4, Ownership: Ownership{Annotations: test.onTarget.Map()}}
			wantEqual(t, len(s.PendingFailbacks(target)) > 0, test.isPending)
		})
	}
}

func TestOnlyTheLatestFailbacksAreKeptAndEachOnce(t *testing.T) {
	s := &ServiceScale{}
	for i := range maxFailbacks + 1 {
		s.Annotations = s.AnnotationsAfterRemoving(fmt.Sprint(i))
	}
	s.Annotations = s.AnnotationsAfterRemoving("3")
	wantEqual(t, s.PendingFailbacks(nil), []string{"1", "2", "4", "5", "6", "7", "8", "3"})
}
