package writer

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// reconciled returns the ServiceScale of web, with a status for its third generation.
func reconciled() *workload.ServiceScale {
	s := &workload.ServiceScale{Meta: workload.Meta{Ref: workload.ServiceScaleKind.Ref(metav1.NamespaceDefault, "web"), Generation: 3}}
	s.Spec.TargetRef = v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}
	s.Status.ObservedGeneration = 3
	return s
}

func TestTheCountThatTheLastIntentLeftIsTheServiceScales(t *testing.T) {
	type scene struct {
		w          *workload.Workload
		s          *workload.ServiceScale
		autoscaled bool
	}
	later := now.Add(time.Second)
	for name, test := range map[string]struct {
		change func(*scene)
		want   bool
	}{
		"just ended":   {func(*scene) {}, true},
		"only adopted": {func(c *scene) { c.s.Generation, c.s.Status.ObservedGeneration = 1, 1 }, false},
		"edited since": {func(c *scene) { c.s.Generation++ }, false},
		"not at rest":  {func(c *scene) { c.s.Status.Conditions = nil }, false},
		"scaled since": {func(c *scene) { c.w.Replicas = 5 }, false},
		"owned":        {func(c *scene) { c.w.FieldOwners = []workload.FieldOwner{byScale} }, false},
		"at 0":         {func(c *scene) { c.w.Replicas, *c.s.Status.DesiredReplicas = 0, 0 }, false},
		"followed by a controller": {
			func(c *scene) { c.s.Writers = map[string]workload.FieldOwner{v1alpha1.IntentSteady: {Time: later}} }, false,
		},
		"autoscaled, with pods ready since": {
			func(c *scene) {
				c.autoscaled = true
				c.w.Updated = later
			}, true,
		},
		"autoscaled, followed by a controller": {
			func(c *scene) {
				c.autoscaled = true
				c.w.Updated = later
				c.s.Updated = later
			}, false,
		},
	} {
		c := scene{w: web(4), s: reconciled()}
		c.s.Status.DesiredReplicas = new(int32(4))
		c.s.Status.Conditions = []metav1.Condition{
			{Type: v1alpha1.ConditionAtRest, Status: metav1.ConditionTrue, LastTransitionTime: metav1.NewTime(now)},
		}
		test.change(&c)
		inv := view(c.w, c.s)
		if c.autoscaled {
			inv.Put(hpa("web", 0))
		}
		if got := Credited(inv, c.w); got.IsServiceScale() != test.want {
			t.Errorf("%s: got %+v", name, got)
		}
		if last := Last(inv, c.w); last.IsServiceScale() {
			t.Errorf("%s: those who decide on writes are told %+v", name, last)
		}
	}
}

func TestTheEndOfAStopIsTheServiceScales(t *testing.T) {
	eight := new(int32(8))
	stopped := &workload.BoundsRecord{StoppedFrom: eight}
	restarting := &workload.BoundsRecord{StoppedFrom: eight, Resizing: true}
	for name, test := range map[string]struct {
		record   *workload.BoundsRecord
		isLifted bool
		after    *workload.Workload
		want     bool
	}{
		"the autoscaler's watch is first":   {restarting, false, web(8), true},
		"the ServiceScale's watch is first": {stopped, true, web(8), true},
		"the record is gone already":        {nil, true, web(8), true},
		"above the maximum":                 {&workload.BoundsRecord{StoppedFrom: new(int32(20)), Resizing: true}, true, web(9), true},
		"someone starts it during the stop": {stopped, false, web(8), false},
		"another count":                     {restarting, true, web(3), false},
		"a recorded writer":                 {restarting, true, web(8, byEditor), false},
	} {
		s := reconciled()
		s.Status.StoppedFrom = eight
		s.Spec.Intents = map[string]v1alpha1.Intent{"migration": {AtMost: new(int32(0))}}
		if test.isLifted {
			s.Spec.Intents = nil
			s.Generation++
		}
		autoscaler := hpa("web", 0)
		if test.record != nil {
			test.record.Own.Max = new(int32(9))
			autoscaler.Annotations = map[string]string{v1alpha1.BoundsAnnotation: test.record.String()}
		}
		if got := OfChange(view(test.after, s, autoscaler), web(0), test.after); got.IsServiceScale() != test.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
