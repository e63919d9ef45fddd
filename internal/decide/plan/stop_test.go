package plan

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// stoppedWorld has a count and counters of 0, and a status for which no pods were listed.
func stoppedWorld(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.serviceScale.Spec.Intents[v1alpha1.IntentSteady] = v1alpha1.Intent{Replicas: new(int32(0))}
	w.target.Annotations[v1alpha1.ReplicasAnnotation] = "0"
	w.target.Replicas = 0
	w.target.Current = 0
	w.target.Ready = 0
	w.replicaSets = []*workload.Workload{replicaSet(t, "v1", 0, 0, 0)}
	w.report()
	return w
}

func TestWhichPodsAStopWaitsFor(t *testing.T) {
	of := func(name string) *workload.Owner { return &workload.Owner{Ref: workload.ReplicaSet.Ref("shop", name)} }
	for name, c := range map[string]struct {
		owner    *workload.Owner
		deleting bool
		phase    corev1.PodPhase
		want     string
	}{
		"terminating":                {of("web-v1"), true, corev1.PodRunning, "it still has 1 pod: p (terminating)"},
		"missed by the counters":     {of("web-v1"), false, corev1.PodPending, "it still has 1 pod: p"},
		"on a lost node":             {of("web-v1"), true, corev1.PodUnknown, "it still has 1 pod: p (terminating)"},
		"of a deleted ReplicaSet":    {of("web-v0"), true, corev1.PodRunning, "it still has 1 pod: p (terminating)"},
		"evicted":                    {of("web-v1"), false, corev1.PodFailed, noPodLeft},
		"bare, with the same labels": {nil, false, corev1.PodRunning, noPodLeft},
		"of another ReplicaSet":      {of("api-v1"), false, corev1.PodRunning, noPodLeft},
	} {
		p := stoppedWorld(t).plan()
		meta := workload.Meta{Ref: workload.PodKind.Ref("shop", "p"), Controller: c.owner, Deleting: c.deleting}
		p.SetPods([]*workload.Pod{{Meta: meta, Phase: c.phase}})
		got := p.Progress()
		hasSucceeded := got.Workflow == v1alpha1.WorkflowSucceeded
		if got.Message != c.want || hasSucceeded != (c.want == noPodLeft) {
			t.Errorf("%s: got %+v, want %q", name, got, c.want)
		}
	}
}

func TestOnlyAListOfPodsSettlesAStop(t *testing.T) {
	w := stoppedWorld(t)
	p := w.plan()
	if p.Progress() != StopUnconfirmed() || p.IsSettled() {
		t.Errorf("with no list: got %+v, and IsSettled is %t", p.Progress(), p.IsSettled())
	}

	p.SetPods(nil)
	w.serviceScale.Status = p.Status(p.Progress())
	if p := w.plan(); p.Progress().Workflow != v1alpha1.WorkflowSucceeded || !p.IsSettled() {
		t.Errorf("after a list: got %+v, and IsSettled is %t", p.Progress(), p.IsSettled())
	}

	w.serviceScale.Status = p.Status(Progress{Workflow: v1alpha1.WorkflowSucceeded, Reason: ReasonReady, Message: "0 pods ready"})
	if got := w.plan().StoredProgress(); got != StopUnconfirmed() {
		t.Errorf("for a status that rests on counters: got %+v", got)
	}
}
