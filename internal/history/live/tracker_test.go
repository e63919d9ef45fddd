package live

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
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
	for _, kind := range append(slices.Concat(workload.Kinds(), workload.RelatedKinds()), workload.PodKind) {
		inv.MarkRead(kind)
	}
	inv.Put(objects...)
	s := &scene{t: t, now: start}
	s.tracker = newTracker(inv, func(workload.Ref) bool { return true }, func(e *history.Entry) {
		if e.Type == history.TypeFinding {
			s.lines = append(s.lines, string(e.Finding.Code)+" "+string(e.Action))
		} else if e.IsChange() {
			s.lines = append(s.lines, render.DescribeChange(e))
		}
	}, start)
	s.begin(nil, start)
	return s
}

// store changes the inventory as a mirror would. A nil object is a deletion.
func (s *scene) store(ref workload.Ref, object workload.Object) []mirror.Change {
	change := mirror.Change{Before: s.inv.Get(ref), After: object}
	if bad := s.inv.Undecodable(ref); bad != nil {
		change.Before = bad
	}
	s.inv.Delete(ref)
	if object != nil {
		s.inv.Put(object)
	}
	return []mirror.Change{change}
}

func (s *scene) put(object workload.Object) {
	s.update(mirror.Update{Time: s.now, Changes: s.store(object.Metadata().Ref, object)})
}

func (s *scene) relist(kind *workload.Kind, since time.Time, changes []mirror.Change) {
	s.update(mirror.Update{Kind: kind, Time: s.now, Changes: changes, Listed: true, Since: since})
}

func (s *scene) wait(d time.Duration) { s.tick(d, s.examine) }

func (s *scene) waitWhileBehind(d time.Duration) { s.tick(d, s.examineWhileBehind) }

// tick moves the clock on by d, and calls examine at each step.
func (s *scene) tick(d time.Duration, examine func(time.Time)) {
	for end := s.now.Add(d); s.now.Before(end); s.now = s.now.Add(ExamineEvery) {
		s.inv.SetNow(s.now)
		examine(s.now)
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

func web(replicas int32, owners ...workload.FieldOwner) *workload.Workload {
	w := &workload.Workload{Replicas: replicas, Observed: true, Ownership: workload.Ownership{HasManagedFields: true, FieldOwners: owners}}
	w.Ref = workload.CloneSet.Ref("shop", "web")
	w.APIVersion = "apps.kruise.io/v1alpha1"
	w.UID = "1"
	return w
}

func refused(message string) *workload.Workload {
	w := web(3)
	w.CreateFailure = message
	return w
}

func TestWhoWroteIsReadFromConsecutiveVersions(t *testing.T) {
	old := workload.FieldOwner{Manager: "a", Time: start.Add(-time.Hour)}
	fresh := workload.FieldOwner{Manager: "a", Time: start}
	scale := workload.FieldOwner{Manager: "b", ViaScale: true}
	other := workload.FieldOwner{Manager: "c", ServerSide: true, Time: start}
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
			s.put(web(2, tc.after...))
			s.want("1 -> 2 by " + tc.want)
		})
	}
}

func TestAWorkloadMadeAgainWasNotScaled(t *testing.T) {
	s := newScene(t, refused("no"))
	again := web(5)
	s.want("PodCreationFailed Appeared")
	again.UID, again.ResourceVersion = "2", "2"
	s.relist(workload.CloneSet, start.Add(-time.Minute), s.store(again.Ref, again))
	s.wait(2 * holdFor)
	s.want("changes in the last 1m0s may have been missed: the watch of clonesets could not be resumed", "PodCreationFailed Cleared")
}

func TestOneOutageLeavesOneGapUnlessWritesWereMissed(t *testing.T) {
	s := newScene(t, web(1))
	changed := web(2, workload.FieldOwner{Manager: "a"})
	changed.ResourceVersion = "2"
	for _, kind := range []*workload.Kind{workload.Deployment, workload.StatefulSet, workload.HPAKind} {
		s.relist(kind, start.Add(-time.Second), nil)
	}
	s.relist(workload.CloneSet, start.Add(-time.Second), s.store(changed.Ref, changed))
	const gap = "changes in the last 1s may have been missed: the watch of KIND could not be resumed"
	s.want(strings.Replace(gap, "KIND", "deployments", 1), strings.Replace(gap, "KIND", "clonesets", 1), "1 -> 2 by a (inferred)")
}

func TestFindingsMustHold(t *testing.T) {
	s := newScene(t, web(3))
	for range 5 {
		s.put(refused("no"))
		s.wait(holdFor / 2)
		s.put(web(3))
		s.wait(ExamineEvery)
	}
	s.want()

	s.put(refused("no"))
	s.wait(2 * holdFor)
	s.want("PodCreationFailed Appeared")
	for _, w := range []*workload.Workload{web(3), refused("still no")} {
		s.put(w)
		s.wait(holdFor / 2)
	}
	s.wait(2 * holdFor)
	s.want()

	s.put(web(3))
	s.waitWhileBehind(time.Minute)
	s.want()
	s.wait(2 * holdFor)
	s.want("PodCreationFailed Cleared")
}

func TestAFightAppearsAndClearsByTheClock(t *testing.T) {
	s := newScene(t, web(1))
	for i := range int32(6) {
		s.put(web(2-i%2, workload.FieldOwner{Manager: []string{"a", "b"}[i%2]}))
		s.wait(time.Second)
	}
	if !slices.Contains(s.lines, "WritersFighting Appeared") {
		t.Errorf("no fight in %q", s.lines)
	}
	s.lines = nil
	s.wait(time.Minute)
	s.want("ReplicasDropped Appeared", "WritersFighting Cleared")
}

func TestADropClearsWhenTheCountIsBackOrTheHourIsOut(t *testing.T) {
	person := workload.FieldOwner{Manager: "ana"}
	s := newScene(t, web(12))
	scale := func(replicas int32) {
		w := web(replicas, person)
		w.Ready = replicas
		s.put(w)
		s.lines = nil
		s.wait(2 * time.Second)
	}
	hasDrop := func() bool { return s.reported[web(1).Ref].report.Drop != nil }
	scale(3)
	s.want("ReplicasDropped Appeared")
	scale(12)
	s.want("ReplicasDropped Cleared")
	scale(8)
	s.want()
	scale(6)
	s.want("ReplicasDropped Appeared")
	s.wait(59 * time.Minute)
	s.want()
	if !hasDrop() {
		t.Error("the state has no drop")
	}
	s.wait(time.Minute)
	s.want("ReplicasDropped Cleared")
	if hasDrop() {
		t.Error("the state still has a drop")
	}
}

func TestOneAutoscalerIsNoFightHoweverItIsRecorded(t *testing.T) {
	hpa := &workload.Autoscaler{Target: web(1).Ref, Min: 1, Max: 9}
	hpa.Ref = workload.HPAKind.Ref("shop", "web")
	for _, owners := range [][]workload.FieldOwner{nil, {{Manager: "kube-controller-manager", ViaScale: true}}} {
		s := newScene(t, web(3, owners...), hpa)
		for i := range int32(20) {
			s.put(web(4-i%2, owners...))
			s.wait(2 * time.Second)
		}
		if len(s.lines) != 20 {
			t.Errorf("want only the writes in %q", s.lines)
		}
	}
}

func TestADeletedWorkloadIsForgotten(t *testing.T) {
	s := newScene(t, refused("no"))
	s.update(mirror.Update{Time: s.now, Changes: s.store(web(1).Ref, nil)})
	s.wait(ExamineEvery)
	s.want("PodCreationFailed Appeared", "PodCreationFailed Cleared")
	if kept := len(s.reported) + len(s.finder.Fights()) + len(s.due) + len(s.touched); kept > 0 {
		t.Errorf("%d things are still kept", kept)
	}
}

func TestAnUndecodableWorkloadIsAGapAndNotGone(t *testing.T) {
	s := newScene(t, refused("no"))
	s.want("PodCreationFailed Appeared")
	s.put(&inventory.Undecodable{Meta: web(1).Meta, Err: errors.New("garbled")})
	s.wait(time.Minute)
	s.want()
	s.put(web(5, workload.FieldOwner{Manager: "a"}))
	s.want("changes in the last 1m0s may have been missed: cloneset/web in namespace shop could not be decoded", "3 -> 5 by a (inferred)")
}

func TestAnUndecodableServiceScaleRemovesNoIntentAndClearsNoFinding(t *testing.T) {
	serviceScale := &workload.ServiceScale{
		Meta: workload.Meta{Ref: workload.ServiceScaleKind.Ref("shop", "web")},
		Spec: v1alpha1.ServiceScaleSpec{TargetRef: web(1).TargetRef(), Intents: map[string]v1alpha1.Intent{"steady": {Replicas: new(int32(3))}}},
	}
	s := newScene(t, web(1), serviceScale)
	s.want("OutOfSync Appeared")
	s.put(&inventory.Undecodable{Meta: serviceScale.Meta, Target: web(1).Ref, Err: errors.New("garbled")})
	s.wait(time.Minute)
	s.want()
	s.put(serviceScale)
	s.wait(2 * holdFor)
	s.want("changes in the last 1m0s may have been missed: servicescale/web in namespace shop could not be decoded")
}

func TestAnObjectWhoseTargetCanNoLongerBeReadClearsNoFinding(t *testing.T) {
	serviceScale := &workload.ServiceScale{
		Meta: workload.Meta{Ref: workload.ServiceScaleKind.Ref("shop", "web")},
		Spec: v1alpha1.ServiceScaleSpec{TargetRef: web(1).TargetRef(), Intents: map[string]v1alpha1.Intent{"steady": {Replicas: new(int32(3))}}},
	}
	s := newScene(t, web(1), serviceScale)
	s.want("OutOfSync Appeared")
	s.put(&inventory.Undecodable{Meta: serviceScale.Meta, Err: errors.New("garbled")})
	s.wait(time.Minute)
	s.want()
}

func TestAnUndecodableObjectOfNoWatchedWorkloadIsNoGap(t *testing.T) {
	other := workload.Meta{Ref: workload.ServiceScaleKind.Ref("elsewhere", "api")}
	s := newScene(t, web(1))
	s.put(&inventory.Undecodable{Meta: other, Err: errors.New("garbled")})
	s.wait(time.Minute)
	s.update(mirror.Update{Time: s.now, Changes: s.store(other.Ref, nil)})
	s.want()
}

func TestAPastThatWasNotReadIsAGapOnlyWhileItCouldHoldADrop(t *testing.T) {
	s := newScene(t, web(3))
	s.addEarlierFalls(&past.Falls{Partial: "it timed out"}, s.now)
	s.put(web(3))
	isPartial := func(gaps []inventory.Unread) bool {
		return slices.ContainsFunc(gaps, func(gap inventory.Unread) bool { return gap.Resource == past.FallsGap })
	}
	for _, step := range []struct {
		wait time.Duration
		want bool
	}{{59 * time.Minute, true}, {2 * time.Minute, false}} {
		s.wait(step.wait)
		inConnection := isPartial(s.inv.Unread())
		inReport := isPartial(s.reported[web(3).Ref].report.Unread)
		if inConnection != step.want || inReport != step.want {
			t.Errorf("after %s, the connection has the gap: %v, and the report: %v", s.now.Sub(start), inConnection, inReport)
		}
	}
}
