package plan

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestPlan(t *testing.T) {
	const nothing, annotate, resize = "nothing", "annotate", "resize"
	stuck := func(w *world) { w.replicaSets = []*workload.Workload{replicaSet(t, "v0", 4, 4, 3)} }
	stuckRecreate := func(w *world) {
		stuck(w)
		w.target.Strategy.Recreate = true
	}
	for name, c := range map[string]struct {
		arrange func(*world)
		// want is what is written, or else the reason why not.
		want string
	}{
		"in sync":                       {func(*world) {}, nothing},
		"a larger count":                {func(w *world) { w.want(6) }, resize},
		"zero":                          {func(w *world) { w.want(0) }, resize},
		"a new generation, same count":  {func(w *world) { w.want(4) }, annotate},
		"annotations deleted":           {func(w *world) { w.target.Annotations = nil }, annotate},
		"an annotation from the future": {func(w *world) { w.stamp("s/99", "4") }, annotate},

		"suspended": {func(w *world) {
			w.want(6)
			w.serviceScale.Spec.Suspend = true
		}, ReasonSuspended},
		"no intents":           {func(w *world) { clear(w.serviceScale.Spec.Intents) }, ReasonNoBaseline},
		"too large":            {func(w *world) { w.want(150_001) }, ReasonCountRefused},
		"target gone":          {func(w *world) { w.target = nil }, ReasonTargetMissing},
		"target being deleted": {func(w *world) { w.target.Deleting = true }, ReasonTargetMissing},
		"unknown kind":         {func(w *world) { w.serviceScale.Spec.TargetRef.Kind = "Widget" }, ReasonTargetUnsupported},
		"an older twin": {func(w *world) {
			twin := *w.serviceScale
			twin.Name = "z"
			twin.Created = twin.Created.Add(-time.Second)
			w.others = append(w.others, &twin)
		}, ReasonDuplicateTarget},

		"stuck RollingUpdate": {func(w *world) {
			stuck(w)
			w.want(6)
		}, resize},
		"stuck Recreate": {func(w *world) {
			stuckRecreate(w)
			w.want(6)
		}, ReasonDowntime},
		"stuck Recreate, unseen": {func(w *world) {
			stuckRecreate(w)
			w.want(6)
			w.target.Observed = false
		}, ReasonDowntime},
		"stuck Recreate, permitted": {func(w *world) {
			stuckRecreate(w)
			w.want(6)
			w.opts.AllowDowntime = true
		}, resize},
		"stuck Recreate, same size": {func(w *world) {
			stuckRecreate(w)
			w.want(4)
		}, annotate},
		"healthy Recreate": {func(w *world) {
			w.target.Strategy.Recreate = true
			w.want(6)
		}, resize},

		"scaled up by hand": {func(w *world) { w.target.Replicas = 9 }, ReasonOverwrite},
		"scaled up by hand, permitted": {func(w *world) {
			w.target.Replicas = 9
			w.opts.Overwrite = true
		}, resize},
		"scaled up by hand, second try": {func(w *world) {
			w.target.Replicas = 9
			w.report()
		}, ReasonOverwrite},
		"scaled up and unannotated": {func(w *world) {
			w.target.Replicas = 9
			w.target.Annotations = nil
		}, ReasonOverwrite},
		"scaled down by hand": {func(w *world) { w.target.Replicas = 1 }, resize},
		"undone": {func(w *world) {
			w.stamp("s/1", "9")
			w.want(2)
		}, resize},
		"undone and scaled back": {func(w *world) {
			w.stamp("s/1", "9")
			w.target.Replicas = 9
		}, ReasonOverwrite},
		"our write, not yet reported": {func(w *world) {
			w.want(9)
			w.stamp("s/3", "9")
			w.target.Replicas = 9
			w.want(2)
		}, resize},
		"our write, scaled back": {func(w *world) {
			w.want(2)
			w.stamp("s/3", "2")
		}, ReasonOverwrite},
		"never reconciled": {func(w *world) {
			w.want(2)
			w.target.Annotations = nil
			w.serviceScale.Status = v1alpha1.ServiceScaleStatus{}
		}, resize},
		"resumed": {func(w *world) {
			w.want(2)
			w.serviceScale.Spec.Suspend = true
			w.report()
			w.serviceScale.Spec.Suspend = false
		}, resize},

		"claims kept": {func(w *world) {
			w.becomeStatefulSet(keepsClaims)
			w.want(2)
		}, resize},
		"claims deleted": {func(w *world) {
			w.becomeStatefulSet(deletesClaims)
			w.want(2)
		}, ReasonDataLoss},
		"claims deleted, growing": {func(w *world) {
			w.becomeStatefulSet(deletesClaims)
			w.want(6)
		}, resize},
		"claims deleted, permitted": {func(w *world) {
			w.becomeStatefulSet(deletesClaims)
			w.want(2)
			w.report()
			w.opts.AllowDataLoss = true
		}, resize},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c.arrange(w)
			p := w.plan()
			got := nothing
			switch {
			case p.Writes() && p.Resizes():
				got = resize
			case p.Writes():
				got = annotate
			case p.Blocker != nil:
				got = p.Blocker.Reason
			}
			if got != c.want {
				t.Errorf("got %s (%+v), want %s", got, p.Blocker, c.want)
			}
		})
	}
}

func TestOneCommandGoesAheadWithEveryWithheldWrite(t *testing.T) {
	w := newWorld(t)
	w.becomeStatefulSet(deletesClaims)
	w.target.Replicas = 9
	if got := w.plan().Blocker.Fix; !strings.HasSuffix(got, "apply statefulset/web --overwrite --allow-data-loss --dry-run -n shop") {
		t.Errorf("got %q", got)
	}
}

func TestAFailbackIsPendingUntilItsCountIsWritten(t *testing.T) {
	for name, test := range map[string]struct {
		generation, observed int64
		failed               bool
		written, count       string
		pending              bool
	}{
		"no reconcile has seen it":                 {3, 2, false, "s/2", "4", true},
		"its count was withheld":                   {3, 3, true, "s/2", "4", true},
		"and the annotations were erased":          {3, 3, true, "", "4", true},
		"and so was that of a later change":        {4, 4, true, "s/2", "4", true},
		"it was written":                           {3, 3, false, "s/3", "4", false},
		"and then the pods failed":                 {3, 3, true, "s/3", "4", false},
		"a later change is withheld after an undo": {4, 4, true, "s/2", "8", false},
	} {
		w := newWorld(t)
		s := w.serviceScale
		s.Annotations = s.AnnotationsAfterRemoving("failover-west")
		s.Generation, s.Status.ObservedGeneration = test.generation, test.observed
		w.stamp(test.written, test.count)
		if test.failed {
			s.Status.WorkflowStatus = v1alpha1.WorkflowFailed
		}
		if got := s.PendingFailbacks(w.target); slices.Contains(got, "failover-west") != test.pending {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAFailbackWhoseCountAdmissionChangedIsPending(t *testing.T) {
	w := newWorld(t)
	s := w.serviceScale
	s.Annotations = s.AnnotationsAfterRemoving("failover-west")
	w.want(8)
	w.stamp("s/3", "8")
	s.Status = w.plan().Status(Failed(ReasonWriteRefused, "admission changed the count"))
	if got := s.PendingFailbacks(w.target); !slices.Contains(got, "failover-west") {
		t.Errorf("with 4 of its 8 replicas: got %q", got)
	}
	w.target.Replicas = 8
	w.report()
	if len(s.PendingFailbacks(w.target)) > 0 {
		t.Error("it is pending with all its replicas")
	}
}

// A blue-green Rollout's scale subresource leaves its preview pods out.
func TestTheStatusShowsWhatTheTargetsScaleDoes(t *testing.T) {
	w := newWorld(t)
	w.target = decode[*workload.Workload](t, "argoproj.io/v1alpha1", "Rollout", `
metadata: {name: web}
spec: {replicas: 4, selector: {matchLabels: {app: web}}}
status: {replicas: 8, HPAReplicas: 4, selector: "app=web,rollouts-pod-template-hash=blue"}`)
	w.serviceScale.Spec.TargetRef = w.target.TargetRef()
	w.report()
	if w.serviceScale.Status.Selector != "app=web,rollouts-pod-template-hash=blue" || w.serviceScale.Status.Replicas != 4 {
		t.Errorf("got %+v", w.serviceScale.Status)
	}
}
