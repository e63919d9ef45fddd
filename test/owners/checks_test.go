package owners

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// A count that stays proves nothing until a reconcile has seen it. So each of wantHeld,
// wantAtRest and wantWithheld waits for a status that speaks of the present state.

// reconcile runs apply, unless a controller does that work.
func (f *fixture) reconcile(exit int) {
	f.t.Helper()
	if f.controller == nil {
		f.Do("apply " + f.target).WantExit(exit)
	}
}

// wantHeld checks that the intents are in force, and keep the workload at this count.
func (f *fixture) wantHeld(count int32) {
	f.t.Helper()
	f.reconcile(0)
	rig.Eventually(f.t, func() error { return f.checkReconciled(count, false) })
}

// wantAtRest checks that the workload is left to its owners at this count, with no mark on it or its HPA.
func (f *fixture) wantAtRest(count int32) {
	f.t.Helper()
	f.reconcile(0)
	rig.Eventually(f.t, func() error { return errors.Join(f.checkReconciled(count, true), f.checkNoMarks()) })
}

// wantWithheld checks that a reconcile leaves the workload at this count, for this reason.
func (f *fixture) wantWithheld(reason string, count int32) {
	f.t.Helper()
	f.reconcile(1)
	rig.Eventually(f.t, func() error {
		ready := f.condition(v1alpha1.ConditionReady)
		if ready == nil || ready.Reason != reason {
			return fmt.Errorf("%s is at %d and Ready is %+v, want %d and %s", f.target, f.Replicas(f.target), ready, count, reason)
		}
		return nil
	})
	f.WantReplicas(f.target, count)
}

// wantSkipped runs a command that must exit 1 for this reason, and leave the workload at this count.
func (f *fixture) wantSkipped(line, reason string, count int32) {
	f.t.Helper()
	change := f.Change(1, line)
	if change.Outcome != apply.Skipped || change.Reason != reason {
		f.t.Fatalf("%s: got %s for %q (%s), want Skipped for %s", line, change.Outcome, change.Reason, change.Message, reason)
	}
	f.WantReplicas(f.target, count)
}

// condition is nil unless the ServiceScale has it for its present generation.
func (f *fixture) condition(name string) *metav1.Condition {
	serviceScale := f.ServiceScale(f.name())
	condition := meta.FindStatusCondition(serviceScale.Status.Conditions, name)
	if condition == nil || condition.ObservedGeneration != serviceScale.Generation {
		return nil
	}
	return condition
}

func (f *fixture) checkReconciled(count int32, wantsRest bool) error {
	serviceScale := f.ServiceScale(f.name())
	status := serviceScale.Status
	isCurrent := status.ObservedGeneration == serviceScale.Generation && status.WorkflowStatus != v1alpha1.WorkflowFailed
	isAtRest := meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionAtRest)
	desired := ptr.Deref(status.DesiredReplicas, -1)
	live := f.Replicas(f.target)
	if !isCurrent || desired != count || live != count || isAtRest != wantsRest {
		return fmt.Errorf("%s is at %d and its status desires %d, want %d and at rest %t; at generation %d it has %+v",
			f.target, live, desired, count, wantsRest, serviceScale.Generation, status.Conditions)
	}
	return nil
}

// checkNoMarks fails for an annotation, a label or a managedFields entry of ours on the target or an HPA of its name.
func (f *fixture) checkNoMarks() error {
	objects := []metav1.ObjectMeta{rig.Get[metav1.PartialObjectMetadata](f.Namespace, f.target).ObjectMeta}
	named := metav1.ListOptions{FieldSelector: "metadata.name=" + f.name()}
	autoscalers, err := f.Client.AutoscalingV2().HorizontalPodAutoscalers(f.Name).List(f.t.Context(), named)
	if err != nil {
		return err
	}
	for i := range autoscalers.Items {
		objects = append(objects, autoscalers.Items[i].ObjectMeta)
	}
	for i := range objects {
		if marks := rig.MarksOn(&objects[i]); len(marks) > 0 {
			return fmt.Errorf("%s or its HPA still has the marks %q", f.target, marks)
		}
	}
	return nil
}

func (f *fixture) hpa() *autoscalingv2.HorizontalPodAutoscaler {
	return rig.Get[autoscalingv2.HorizontalPodAutoscaler](f.Namespace, "hpa/"+f.name())
}

// waitBounds waits until the target's HPA has these bounds.
func (f *fixture) waitBounds(minimum, maximum int32) {
	f.t.Helper()
	rig.Eventually(f.t, func() error {
		spec := f.hpa().Spec
		if *spec.MinReplicas != minimum || spec.MaxReplicas != maximum {
			return fmt.Errorf("HPA %s has the bounds %d to %d, want %d to %d", f.name(), *spec.MinReplicas, spec.MaxReplicas, minimum, maximum)
		}
		return nil
	})
}

func (f *fixture) wantSteady(count int32) {
	f.t.Helper()
	steady := f.ServiceScale(f.name()).Spec.Intents[v1alpha1.IntentSteady]
	rig.WantEqual(f.t, "the stored steady", steady.Replicas, &count)
}

// wantIntents checks the names of the stored intents, in order.
func (f *fixture) wantIntents(names ...string) {
	f.t.Helper()
	intents := f.ServiceScale(f.name()).Spec.Intents
	rig.WantEqual(f.t, "the stored intents", slices.Sorted(maps.Keys(intents)), names)
}

func (f *fixture) wantNoServiceScale() {
	f.t.Helper()
	list, err := f.Resource("servicescale").List(f.t.Context(), metav1.ListOptions{})
	rig.Check(f.t, err)
	rig.WantEqual(f.t, "the number of ServiceScales", len(list.Items), 0)
}

func (f *fixture) remove(ref string) {
	f.t.Helper()
	kind, name, _ := strings.Cut(ref, "/")
	rig.Check(f.t, f.Resource(kind).Delete(f.t.Context(), name, metav1.DeleteOptions{}))
}
