package timeline

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// scene is a tracker with a clock that moves only when it is told to.
type scene struct {
	*tracker
	t     testing.TB
	now   time.Time
	lines []string
}

func newScene(t testing.TB, objects ...workload.Object) *scene {
	inv := inventory.New(inventory.Origin{Live: true}, start)
	for _, kind := range slices.Concat(workload.Kinds(), workload.RelatedKinds()) {
		inv.MarkRead(kind)
	}
	inv.Put(objects...)
	s := &scene{t: t, now: start}
	s.tracker = newTracker(inv, func(workload.Ref) bool { return true }, func(e *Entry) {
		if e.Type == TypeFinding {
			s.lines = append(s.lines, string(e.Finding.Code)+" "+string(e.Action))
		} else if e.IsChange() {
			s.lines = append(s.lines, e.Describe())
		}
	}, start)
	return s
}

func (s *scene) wait(d time.Duration, outOfTouch bool) {
	for end := s.now.Add(d); s.now.Before(end); s.now = s.now.Add(examineEvery) {
		s.inv.SetNow(s.now)
		s.examine(s.now, outOfTouch)
	}
}

// want compares what was emitted since it was last called.
func (s *scene) want(lines ...string) {
	s.t.Helper()
	if diff := cmp.Diff(lines, s.lines); diff != "" {
		s.t.Error(diff)
	}
	s.lines = nil
}

func web(replicas int32, claims ...workload.FieldOwner) *workload.Workload {
	w := &workload.Workload{Replicas: replicas, Observed: true, Ownership: workload.Ownership{HasManagedFields: true, FieldOwners: claims}}
	w.Ref, w.APIVersion, w.UID = workload.CloneSet.Ref("shop", "web"), "apps.kruise.io/v1alpha1", "1"
	return w
}

func refused(message string) *workload.Workload {
	w := web(3)
	w.CreateFailure = message
	return w
}

func TestWhoWroteIsReadFromConsecutiveVersions(t *testing.T) {
	old, fresh := workload.FieldOwner{Manager: "a", Time: start.Add(-time.Hour)}, workload.FieldOwner{Manager: "a", Time: start}
	scale, other := workload.FieldOwner{Manager: "b", ViaScale: true}, workload.FieldOwner{Manager: "c", Applied: true, Time: start}
	for name, tc := range map[string]struct {
		before, after []workload.FieldOwner
		want          string
	}{
		"a new owner":                      {[]workload.FieldOwner{old}, []workload.FieldOwner{scale}, "b"},
		"the same owner, later":            {[]workload.FieldOwner{old}, []workload.FieldOwner{fresh}, "a"},
		"the same owner within a second":   {[]workload.FieldOwner{fresh}, []workload.FieldOwner{fresh}, "a"},
		"the same owner through scale":     {[]workload.FieldOwner{scale}, []workload.FieldOwner{scale}, "b"},
		"the owner that moved, of two":     {[]workload.FieldOwner{old}, []workload.FieldOwner{old, other}, "c"},
		"an owner that stood still":        {[]workload.FieldOwner{old}, []workload.FieldOwner{old}, "an unknown writer"},
		"two owners that both stood still": {[]workload.FieldOwner{scale, other}, []workload.FieldOwner{scale, other}, "an unknown writer"},
		"the owner vanished":               {[]workload.FieldOwner{fresh}, nil, "an unknown writer"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, web(1, tc.before...))
			s.put(web(2, tc.after...), s.now)
			s.want("1 -> 2 by " + tc.want)
		})
	}
}

func TestAWorkloadMadeAgainWasNotScaled(t *testing.T) {
	s, again := newScene(t, refused("no")), web(5)
	s.want("PodCreationFailed Appeared")
	again.UID, again.ResourceVersion = "2", "2"
	s.replace(workload.CloneSet, []workload.Object{again}, start.Add(-time.Minute), s.now)
	s.wait(2*holdFor, false)
	s.want("changes in the last 1m0s may have been missed: the watch of clonesets could not be resumed", "PodCreationFailed Cleared")
}

func TestOneOutageLeavesOneGapUnlessWritesWereMissed(t *testing.T) {
	s, changed := newScene(t, web(1)), web(2, workload.FieldOwner{Manager: "a"})
	changed.ResourceVersion = "2"
	for _, kind := range []*workload.Kind{workload.Deployment, workload.StatefulSet, workload.HPAKind} {
		s.replace(kind, nil, start.Add(-time.Second), s.now)
	}
	s.replace(workload.CloneSet, []workload.Object{changed}, start.Add(-time.Second), s.now)
	const gap = "changes in the last 1s may have been missed: the watch of KIND could not be resumed"
	s.want(strings.Replace(gap, "KIND", "deployments", 1), strings.Replace(gap, "KIND", "clonesets", 1), "1 -> 2 by a (inferred)")
}

func TestFindingsMustHold(t *testing.T) {
	s := newScene(t, web(3))
	for range 5 {
		s.put(refused("no"), s.now)
		s.wait(holdFor/2, false)
		s.put(web(3), s.now)
		s.wait(examineEvery, false)
	}
	s.want()

	s.put(refused("no"), s.now)
	s.wait(2*holdFor, false)
	s.want("PodCreationFailed Appeared")
	for _, w := range []*workload.Workload{web(3), refused("still no")} {
		s.put(w, s.now)
		s.wait(holdFor/2, false)
	}
	s.wait(2*holdFor, false)
	s.want()

	s.put(web(3), s.now)
	s.wait(time.Minute, true)
	s.want()
	s.wait(2*holdFor, false)
	s.want("PodCreationFailed Cleared")
}

func TestAFightAppearsAndClearsByTheClock(t *testing.T) {
	s := newScene(t, web(1))
	for i := range int32(6) {
		s.put(web(2-i%2, workload.FieldOwner{Manager: []string{"a", "b"}[i%2]}), s.now)
		s.wait(time.Second, false)
	}
	if !slices.Contains(s.lines, "WritersFighting Appeared") {
		t.Errorf("no fight in %q", s.lines)
	}
	s.lines = nil
	s.wait(time.Minute, false)
	s.want("WritersFighting Cleared")
}

func TestOneAutoscalerIsNoFightHoweverItIsRecorded(t *testing.T) {
	hpa := &workload.Autoscaler{Target: web(1).Ref, Min: 1, Max: 9}
	hpa.Ref = workload.HPAKind.Ref("shop", "web")
	for _, claims := range [][]workload.FieldOwner{nil, {{Manager: "kube-controller-manager", ViaScale: true}}} {
		s := newScene(t, web(3, claims...), hpa)
		for i := range int32(20) {
			s.put(web(4-i%2, claims...), s.now)
			s.wait(2*time.Second, false)
		}
		if len(s.lines) != 20 {
			t.Errorf("want only the writes in %q", s.lines)
		}
	}
}

func TestADeletedWorkloadIsForgotten(t *testing.T) {
	s := newScene(t, refused("no"))
	s.remove(web(1).Ref, s.now)
	s.wait(examineEvery, false)
	s.want("PodCreationFailed Appeared", "PodCreationFailed Cleared")
	if kept := len(s.watched) + len(s.due) + len(s.touched); kept > 0 {
		t.Errorf("%d things are still kept", kept)
	}
}
