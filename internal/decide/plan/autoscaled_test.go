package plan

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func hpa(t *testing.T, text string) workload.Object {
	t.Helper()
	return decode[*workload.Autoscaler](t, "autoscaling/v2", "HorizontalPodAutoscaler", text)
}

func scaledObject(t *testing.T, text string) workload.Object {
	t.Helper()
	return decode[*workload.Autoscaler](t, "keda.sh/v1alpha1", "ScaledObject", text)
}

func TestSucceededAwaitsTheAutoscaler(t *testing.T) {
	const notReady = "{type: Ready, status: 'False', message: broken}"
	repointed := func(condition string) workload.Object {
		return hpa(t, "{metadata: {name: web}, spec: {"+toServiceScale+", maxReplicas: 9}, status: {conditions: ["+condition+"]}}")
	}
	keda := func(annotations, spec, condition string) workload.Object {
		return scaledObject(t, "{metadata: {name: web, annotations: {"+annotations+"}}, spec: {maxReplicaCount: 9, "+spec+"}, status: {conditions: ["+condition+"]}}")
	}
	kedasHPA := func(maximum string) workload.Object {
		return hpa(t, "{metadata: {name: keda-hpa-web, labels: {scaledobject.keda.sh/name: web}}, spec: {"+toWorkload+", maxReplicas: "+maximum+"}}")
	}
	type objects = []workload.Object
	for name, c := range map[string]struct {
		autoscalers  objects
		reason, says string
	}{
		"it reads the ServiceScale": {objects{repointed("")}, ReasonReady, ""},
		"it cannot get the scale":   {objects{repointed("{type: AbleToScale, status: 'False', reason: FailedGetScale, message: broken}")}, ReasonAutoscalerNotReady, "broken"},
		"it finds no selector":      {objects{repointed("{type: ScalingActive, status: 'False', reason: InvalidSelector, message: broken}")}, ReasonAutoscalerNotReady, "broken"},
		"KEDA cannot read it":       {objects{keda("", toServiceScale, notReady)}, ReasonAutoscalerNotReady, "broken"},

		"KEDA's HPA has the bounds":     {objects{keda("", toWorkload, ""), kedasHPA("9")}, ReasonReady, ""},
		"KEDA's HPA has earlier bounds": {objects{keda("", toWorkload, ""), kedasHPA("4")}, ReasonNotObserved, "new bounds"},
		"KEDA has no HPA yet":           {objects{keda("", toWorkload, "")}, ReasonNotObserved, "not created"},
		"KEDA cannot make its HPA":      {objects{keda("", toWorkload, notReady)}, ReasonAutoscalerNotReady, "broken"},
		"KEDA is paused":                {objects{keda("autoscaling.keda.sh/paused: 'true'", toWorkload, "")}, ReasonReady, ""},
		"KEDA has nothing to choose": {
			objects{scaledObject(t, "{metadata: {name: web}, spec: {minReplicaCount: 4, maxReplicaCount: 4, "+toWorkload+"}}")}, ReasonReady, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.others = c.autoscalers
			w.serviceScale.Spec.Intents = map[string]v1alpha1.Intent{v1alpha1.IntentAutoscaler: {Replicas: new(int32(4))}}
			p := w.plan()
			p.View.MarkRead(workload.HPAKind)
			if got := p.Progress(); got.Reason != c.reason || !strings.Contains(got.Message, c.says) {
				t.Errorf("got %+v, want %s", got, c.reason)
			}
		})
	}
}

func TestAStopIsKeptAndEndedWithoutItsAutoscaler(t *testing.T) {
	for name, c := range map[string]struct {
		live, want int32
		kept       bool
	}{
		"still stopped":      {0, 0, true},
		"started by someone": {3, 0, true},
		"ended":              {0, 2, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.want(c.want)
			w.stamp("s/2", "0")
			w.target.Replicas = c.live
			w.opts.Overwrite = c.live > 0
			w.serviceScale.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionAutoscaled, Reason: bounds.ReasonStopped}}
			w.replicaSets = nil
			view := w.view()
			view.MarkRead(workload.HPAKind)
			view.MarkRead(workload.ScaledObjectKind)
			p := New(view, w.serviceScale, w.opts)
			kept := meta.FindStatusCondition(p.Status(p.Progress()).Conditions, v1alpha1.ConditionAutoscaled) != nil
			if p.Blocker != nil || kept != c.kept {
				t.Errorf("the blocker is %v, and that the condition is kept is %t", p.Blocker, kept)
			}
		})
	}
}
