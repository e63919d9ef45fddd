package plan

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// floorRecord gives the annotations of an autoscaler whose own 2 to 9 generation 2 has moved to 4 to 9.
const floorRecord = `servicescale.dev/generation: s/2, servicescale.dev/bounds: '{"own":{"min":2,"max":9},"written":{"min":4,"max":9}}'`

func TestWhatRulesOutAWriteUnderAnAutoscaler(t *testing.T) {
	const moved = toWorkload + ", minReplicas: 4, maxReplicas: 9"
	for name, c := range map[string]struct {
		arrange      func(*testing.T, *world)
		reason       string
		writesBounds bool
	}{
		"nothing": {writesBounds: true, arrange: func(t *testing.T, w *world) {
			w.addHPA(t, "", toWorkload+", maxReplicas: 9")
		}},
		"a second autoscaler": {reason: ReasonMultipleAutoscalers, arrange: func(t *testing.T, w *world) {
			w.addHPA(t, "", toWorkload+", maxReplicas: 9")
			w.addHPA(t, "", toServiceScale+", maxReplicas: 9")
		}},
		"an unreadable record": {reason: ReasonAutoscalerUnsupported, arrange: func(t *testing.T, w *world) {
			w.addHPA(t, "servicescale.dev/bounds: '{'", moved)
		}},
		"a pause below the floor": {reason: ReasonAutoscalerPaused, writesBounds: true, arrange: func(t *testing.T, w *world) {
			w.addScaledObject(t, "autoscaling.keda.sh/paused-replicas: '1'", toWorkload)
			w.target.Replicas = 1
		}},
		"a person went above the written bounds": {reason: ReasonOverwrite, arrange: func(t *testing.T, w *world) {
			w.addHPA(t, floorRecord, moved)
			w.target.Replicas = 20
		}},
		"a person went below them": {writesBounds: true, arrange: func(t *testing.T, w *world) {
			w.addHPA(t, floorRecord, moved)
			w.target.Replicas = 1
		}},
		"a person stopped it": {reason: ReasonOverwrite, arrange: func(t *testing.T, w *world) {
			w.addHPA(t, floorRecord, moved)
			w.target.Replicas = 0
		}},
		"a fight over the bounds": {reason: ReasonWritersFighting, arrange: func(t *testing.T, w *world) {
			w.addHPA(t, floorRecord, toWorkload+", minReplicas: 2, maxReplicas: 9")
			w.opts.BackOff = "a fight"
		}},
		"the autoscaler is gone": {reason: ReasonOverwrite, arrange: func(_ *testing.T, w *world) {
			w.serviceScale.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionAutoscaled, Reason: bounds.ReasonBoundsMoved}}
			w.want(2)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c.arrange(t, w)
			view := w.view()
			view.MarkRead(workload.HPAKind)
			view.MarkRead(workload.ScaledObjectKind)
			p := New(view, w.serviceScale, w.opts)
			if got := blockerReason(p); got != c.reason {
				t.Errorf("got the blocker %+v, want %q", p.Blocker, c.reason)
			}
			if writesBounds := p.BoundsWrite() != nil; writesBounds != c.writesBounds {
				t.Errorf("it writes the bounds: %t", writesBounds)
			}
		})
	}
}

func TestAFightHoldsBackOnlyARepeatedWrite(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*world)
		reason  string
	}{
		"the same count again":       {func(*world) {}, ReasonWritersFighting},
		"the annotations are erased": {func(w *world) { w.target.Annotations = nil }, ReasonWritersFighting},
		"the status lags":            {func(w *world) { w.serviceScale.Status.ObservedGeneration = 1 }, ReasonWritersFighting},
		"a new intent":               {func(w *world) { w.want(6) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.target.Replicas = 1
			w.opts.BackOff = "a fight"
			c.arrange(w)
			if got := blockerReason(w.plan()); got != c.reason {
				t.Errorf("got %q, want %q", got, c.reason)
			}
		})
	}
}
