package plan

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestProgress(t *testing.T) {
	const succeeded, pending = "Succeeded Ready", "Progressing PodsNotReady"
	sets := func(w *world, all ...*workload.Workload) { w.replicaSets = all }
	for name, c := range map[string]struct {
		arrange func(*world)
		// live is the Progress of "wait", where that differs from the reconciler's.
		want, live string
	}{
		"at rest":                      {arrange: func(*world) {}, want: succeeded},
		"a view from before the write": {func(w *world) { w.want(6) }, "Progressing Resizing", "Progressing OutOfSync"},
		"the count, an old generation": {func(w *world) { w.want(4) }, "Progressing Resizing", succeeded},
		"another ServiceScale's stamp": {func(w *world) { w.stamp("other/2", "4") }, "Progressing Resizing", succeeded},
		"the stamp, another count":     {func(w *world) { w.target.Replicas = 2 }, "Progressing Resizing", "Progressing OutOfSync"},
		"suspended":                    {arrange: func(w *world) { w.serviceScale.Spec.Suspend = true }, want: "Failed Suspended"},

		"not observed":            {arrange: func(w *world) { w.target.Observed = false }, want: "Progressing NotObserved"},
		"ReplicaSet not observed": {arrange: func(w *world) { w.replicaSets[0].Observed = false }, want: pending},
		"ReplicaSet not resized":  {arrange: func(w *world) { sets(w, replicaSet(t, "v1", 6, 6, 6)) }, want: pending},
		"a pod still to go":       {arrange: func(w *world) { w.replicaSets[0].Current = 5 }, want: pending},
		"a pod not ready":         {arrange: func(w *world) { w.replicaSets[0].Ready = 3 }, want: pending},
		"no ReplicaSet yet":       {arrange: func(w *world) { sets(w) }, want: pending},
		"zero": {arrange: func(w *world) {
			w.want(0)
			w.target.Replicas = 0
			w.stamp("s/3", "0")
			sets(w, replicaSet(t, "v1", 0, 0, 4))
		}, want: "Progressing PodsRemaining"},

		"a rollout that keeps its pods": {arrange: func(w *world) { sets(w, replicaSet(t, "v0", 4, 4, 4), replicaSet(t, "v1", 1, 0, 4)) }, want: succeeded},
		"one sized for the old count":   {arrange: func(w *world) { sets(w, replicaSet(t, "v0", 4, 4, 6), replicaSet(t, "v1", 1, 0, 6)) }, want: pending},
		"one that may lose pods": {arrange: func(w *world) {
			w.target.Strategy.MaxUnavailable.IntVal = 1
			sets(w, replicaSet(t, "v0", 4, 4, 4), replicaSet(t, "v1", 1, 0, 4))
		}, want: pending},
		"one past its deadline": {arrange: func(w *world) {
			w.target.DeadlineExceeded = "timed out"
			sets(w, replicaSet(t, "v0", 3, 3, 4), replicaSet(t, "v1", 2, 0, 4))
		}, want: "Failed ProgressDeadlineExceeded"},
		"one that blocks scaling": {arrange: func(w *world) {
			w.target.Strategy.Recreate = true
			sets(w, replicaSet(t, "v0", 2, 2, 2), replicaSet(t, "bad", 1, 0, 2))
		}, want: "Failed RolloutStuck"},

		"StatefulSet": {arrange: func(w *world) { w.becomeStatefulSet(keepsClaims) }, want: succeeded},
		"StatefulSet, one short": {arrange: func(w *world) {
			w.becomeStatefulSet(keepsClaims)
			w.target.Ready = 3
		}, want: pending},
		"StatefulSet, one over": {arrange: func(w *world) {
			w.becomeStatefulSet(keepsClaims)
			w.target.Current = 5
		}, want: pending},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c.arrange(w)
			p := w.plan()
			if v := p.Progress(); string(v.Workflow)+" "+v.Reason != c.want {
				t.Errorf("the reconciler says %+v, want %s", v, c.want)
			}
			wantLive := cmp.Or(c.live, c.want)
			if v := p.LiveProgress(); string(v.Workflow)+" "+v.Reason != wantLive {
				t.Errorf("wait says %+v, want %s", v, wantLive)
			}
		})
	}
}

func TestStatusKeepsOthersConditionsAndFitsTheSchema(t *testing.T) {
	w := newWorld(t)
	w.serviceScale.Status.Conditions = append(w.serviceScale.Status.Conditions, metav1.Condition{Type: "Audited"})
	status := w.plan().Status(Failed(ReasonRolloutStuck, strings.Repeat("€", 40_000)))
	var got []string
	for _, c := range status.Conditions {
		got = append(got, c.Type+"="+string(c.Status))
		if len(c.Message) > maxConditionMessage || !utf8.ValidString(c.Message) {
			t.Errorf("%s has a message of %d bytes, or one cut inside a character", c.Type, len(c.Message))
		}
	}
	if want := []string{"Ready=False", "Reconciling=False", "Stalled=True", "Audited="}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnUnreadTargetIsNeitherReadyNorCheckedForDrift(t *testing.T) {
	for name, isAutoscaled := range map[string]bool{"no autoscaler": false, "under an HPA": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			if isAutoscaled {
				w.addHPA(t, "", toWorkload+", maxReplicas: 9")
			}
			view := inventory.New(inventory.Origin{Live: true}, w.view().Now())
			view.MarkFailed(workload.Deployment, errForbidden)
			view.Put(w.serviceScale)
			view.Put(w.others...)
			p := New(view, w.serviceScale, Options{})
			if p.Target != nil || p.Blocker != nil {
				t.Fatalf("it has the target %v and the blocker %v", p.Target, p.Blocker)
			}
			if got := p.Progress(); got.Workflow != v1alpha1.WorkflowProgressing || got.Reason != ReasonNotObserved {
				t.Errorf("the reconciler says %+v", got)
			}
			if got := p.LiveProgress(); got != p.StoredProgress() {
				t.Errorf("wait says %+v, and the status %+v", got, p.StoredProgress())
			}
			if p.MayLeaveDrift() || p.IsSettled() {
				t.Errorf("it may leave drift: %t; it is settled: %t", p.MayLeaveDrift(), p.IsSettled())
			}
		})
	}
}
