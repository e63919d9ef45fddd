package plan

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestAPersonsCountOutlastsTheIntentsThatPassedIt(t *testing.T) {
	w := newWorld(t)
	w.target.Replicas = 5
	w.setIntents(t, "steady: {replicas: 4}, up: {percent: 200}")
	w.serviceScale.Generation++
	w.write()
	if w.target.Replicas != 8 {
		t.Fatalf("it grew to %d", w.target.Replicas)
	}

	w.setIntents(t, "steady: {replicas: 4}")
	w.serviceScale.Generation++
	var preview Result
	w.plan().FillPreview(&preview)
	if preview.Outcome != OutcomeSkipped || preview.Reason != ReasonOverwrite {
		t.Errorf("the dry run gives %+v", preview)
	}
	w.write()
	if p := w.plan(); w.target.Replicas != 5 || p.Blocker == nil || p.Blocker.Reason != ReasonOverwrite {
		t.Fatalf("it went back to %d, and the blocker is %+v", w.target.Replicas, p.Blocker)
	}

	w.opts.Overwrite = true
	w.write()
	if record := w.target.CountRecord(); w.target.Replicas != 4 || record.RaisedTo != nil {
		t.Errorf("with permission it has %d and the record %s", w.target.Replicas, record)
	}
}

func TestAtRestOnlyWhatIsLeftToDoIsUnsettled(t *testing.T) {
	for name, c := range map[string]struct {
		arrange   func(*world)
		isSettled bool
	}{
		"nothing":             {func(*world) {}, true},
		"a person's stop":     {func(w *world) { w.target.Replicas = 0 }, true},
		"steady is to follow": {func(w *world) { w.target.Replicas = 9 }, false},
		"marks are left":      {func(w *world) { w.stamp("s/2", "4") }, false},
		"a label is left":     {func(w *world) { w.target.Labels = map[string]string{v1alpha1.GuardedLabel: "d"} }, false},
		"a new workload":      {func(w *world) { w.target.UID = "new" }, false},
	} {
		w := newWorld(t)
		w.becomeStatefulSet(keepsClaims)
		w.setIntents(t, "steady: {replicas: 4, recordedReplicas: 4}")
		w.target.Annotations = nil
		w.target.Labels = nil
		w.serviceScale.Labels = nil
		c.arrange(w)
		w.report()
		if p := w.plan(); p.Writes() || p.IsSettled() != c.isSettled {
			t.Errorf("%s: it writes: %t; it is settled: %t", name, p.Writes(), p.IsSettled())
		}
	}
}

func TestAnIntentThatEndedUnreconciledNeedsAFence(t *testing.T) {
	const steady = "steady: {replicas: 4, recordedReplicas: 4}"
	const expired = steady + ", pin: {replicas: 9, expiresAt: '2020-01-01T00:00:00Z'}"
	for name, c := range map[string]struct {
		intents         string
		edits, ownEdits int64
		want            bool
	}{
		"set and unset":          {steady, 2, 0, true},
		"set, and since expired": {expired, 1, 0, true},
		"only unset":             {steady, 1, 0, false},
		"only followed":          {expired, 1, 1, false},
	} {
		w := newWorld(t)
		w.setIntents(t, c.intents)
		w.serviceScale.Generation += c.edits
		if got := w.plan().NeedsFence(c.ownEdits); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
