package bounds

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// example follows the package comment: a Deployment of 5 under an autoscaler that allows 3 to 30.
type example struct {
	t            *testing.T
	autoscaler   *workload.Autoscaler
	serviceScale *workload.ServiceScale
	count        int32
}

func newExample(t *testing.T, autoscaler *workload.Autoscaler) *example {
	e := &example{t: t, autoscaler: autoscaler, serviceScale: serviceScaleWith(t, ""), count: 5}
	e.serviceScale.Generation = 1
	e.complete()
	return e
}

// edit makes a new generation with these intents.
func (e *example) edit(intents string) {
	e.serviceScale.Spec = serviceScaleWith(e.t, intents).Spec
	e.serviceScale.Generation++
}

// complete notes in the status that a reconcile has completed this generation.
func (e *example) complete() {
	e.serviceScale.Status.Conditions = []metav1.Condition{
		{Type: v1alpha1.ConditionAutoscaled, Reason: e.plan().Reason(), ObservedGeneration: e.serviceScale.Generation},
	}
}

// plan reads the objects, and makes a new plan.
func (e *example) plan() *Plan {
	view := viewOf(e.serviceScale, e.count, e.autoscaler)
	return Decide(view, e.serviceScale, view.Now()).BoundsPlan
}

// send does with a patch what the API server does: the reconciler comes to own each bound that the patch changes.
func (e *example) send(write *Write) {
	e.t.Helper()
	if write == nil {
		e.t.Fatal("there is no patch to send")
	}
	stored := patched(write)
	if fields := write.ManagedFields(); fields != nil {
		stored.ManagedFields = fields
	}
	owned := ownedBounds(stored)
	minField, maxField, _ := stored.BoundFields()
	if !ptr.Equal(stored.Bounds.Min, e.autoscaler.Bounds.Min) {
		owned = append(owned, minField)
	}
	if !ptr.Equal(stored.Bounds.Max, e.autoscaler.Bounds.Max) {
		owned = append(owned, maxField)
	}
	stored.ManagedFields = nil
	if stored.HasRecord() {
		slices.Sort(owned)
		owned = append(slices.Compact(owned), v1alpha1.BoundsAnnotation)
		stored.ManagedFields = workload.ManagedFields{owning(v1alpha1.FieldManager, owned...)}
	} else if len(owned) > 0 {
		e.t.Fatalf("the record is gone, and the reconciler still owns %v", owned)
	}
	e.autoscaler = stored
}

// ownedBounds names the bounds that the reconciler owns in managedFields.
func ownedBounds(autoscaler *workload.Autoscaler) []string {
	minField, maxField, _ := autoscaler.BoundFields()
	return slices.DeleteFunc([]string{minField, maxField}, func(field string) bool {
		isOwned, _ := autoscaler.ManagedFields.OwnersOf(field)
		return !isOwned
	})
}

// want checks one row of the table in the package comment.
func (e *example) want(row string) {
	e.t.Helper()
	record := "none"
	if stored := recordOf(e.autoscaler); stored != nil {
		record = fmt.Sprintf("own %s, written %s", rangeOf(e.autoscaler, stored.Own), rangeOf(e.autoscaler, stored.Written))
		if stored.Resizing {
			record += ", resizing"
		}
	}
	owned := cmp.Or(strings.Join(ownedBounds(e.autoscaler), " and "), "nothing")
	got := fmt.Sprintf("%s | %s | %s | %d", rangeOf(e.autoscaler, e.autoscaler.Bounds), record, owned, e.count)
	if got != row {
		e.t.Fatalf("got  %s\nwant %s", got, row)
	}
}

// wantNothingToWrite checks that a reconcile would leave the autoscaler alone.
func (e *example) wantNothingToWrite() {
	e.t.Helper()
	plan := e.plan()
	if write := cmp.Or(plan.Start(), plan.Finish(), plan.Disown(), plan.Fence()); write != nil {
		e.t.Fatalf("it would write %+v", write)
	}
}

// setFloor runs the rows of "set".
func (e *example) setFloor() {
	e.edit("sale: {atLeast: 8}")
	e.send(e.plan().Start())
	e.count = e.plan().resolution.Count
	e.send(e.plan().Finish())
	e.complete()
}

func TestTheExampleOfStartAndFinish(t *testing.T) {
	e := newExample(t, hpa(t, "minReplicas: 3, maxReplicas: 30"))
	e.want("3 to 30 | none | nothing | 5")
	e.wantNothingToWrite()

	e.edit("sale: {atLeast: 8}")
	e.send(e.plan().Start())
	e.want("8 to 30 | own 3 to 30, written 8 to 30, resizing | minReplicas | 5")
	e.count = e.plan().resolution.Count
	e.want("8 to 30 | own 3 to 30, written 8 to 30, resizing | minReplicas | 8")
	e.send(e.plan().Finish())
	e.want("8 to 30 | own 3 to 30, written 8 to 30 | minReplicas | 8")
	e.complete()
	e.wantNothingToWrite()

	e.edit("")
	e.send(e.plan().Start())
	e.count = e.plan().resolution.Count
	e.want("3 to 30 | own 3 to 30, written 3 to 30 | minReplicas | 8")
	e.send(e.plan().Finish())
	e.want("3 to 30 | none | nothing | 8")
	e.wantNothingToWrite()
}

func TestTheExampleOfDisown(t *testing.T) {
	for name, disown := range map[string]func(e *example, start *Write) *Write{
		"at once":               func(e *example, start *Write) *Write { return start.Disown(e.autoscaler) },
		"by the next reconcile": func(e *example, _ *Write) *Write { return e.plan().Disown() },
	} {
		t.Run(name, func(t *testing.T) {
			e := newExample(t, scaledObject(t, "", "minReplicaCount: 3, maxReplicaCount: 30"))
			e.setFloor()
			e.autoscaler.Annotations[workload.PausedReplicasAnnotation] = "8"
			e.autoscaler.KEDA.PausedAt = new(int32(8))

			e.edit("budget: {atMost: 6}")
			start := e.plan().Start()
			e.send(start)
			e.want("3 to 6 | own 3 to 30, written 3 to 6 | minReplicaCount and maxReplicaCount | 8")
			e.send(disown(e, start))
			e.want("3 to 6 | own 3 to 30, written 3 to 6 | maxReplicaCount | 8")
			if again := disown(e, start); again != nil {
				t.Errorf("it would write again: %+v", again)
			}
		})
	}
}

func TestTheExampleOfFence(t *testing.T) {
	e := newExample(t, hpa(t, "minReplicas: 3, maxReplicas: 30"))
	e.edit("sale: {atLeast: 8}")
	e.edit("")
	if write := cmp.Or(e.plan().Start(), e.plan().Finish()); write != nil {
		t.Fatalf("before the fence it would write %+v", write)
	}
	e.send(e.plan().Fence())
	e.want("3 to 30 | own 3 to 30, written 3 to 30 | nothing | 5")

	restore, err := Restore(noRecords, e.autoscaler)
	if err != nil {
		t.Fatal(err)
	}
	e.send(restore)
	e.want("3 to 30 | none | nothing | 5")
	e.complete()
	e.wantNothingToWrite()
}

func TestAnUnsetOvertakesAnUnfinishedResize(t *testing.T) {
	e := newExample(t, hpa(t, "minReplicas: 3, maxReplicas: 30"))
	e.edit("sale: {atLeast: 8}")
	e.send(e.plan().Start())
	if e.plan().OvertakesResize() {
		t.Error("it overtakes its own resize")
	}
	e.edit("")
	if !e.plan().OvertakesResize() {
		t.Error("the count of 8 could still land")
	}
}

func TestRestoreTakesTwoPatches(t *testing.T) {
	e := newExample(t, hpa(t, "minReplicas: 3, maxReplicas: 30"))
	e.setFloor()
	for _, row := range []string{"3 to 30 | own 3 to 30, written 3 to 30 | minReplicas | 8", "3 to 30 | none | nothing | 8"} {
		write, err := Restore(noRecords, e.autoscaler)
		if err != nil {
			t.Fatal(err)
		}
		e.send(write)
		e.want(row)
	}
	if write, err := Restore(noRecords, e.autoscaler); write != nil || err != nil {
		t.Errorf("after that it gives %+v, %v", write, err)
	}
}

func TestAReleaseFencesOnlyAnUnfinishedGeneration(t *testing.T) {
	e := newExample(t, hpa(t, "minReplicas: 3, maxReplicas: 30"))
	if fence := FenceAfterRelease(e.autoscaler, e.serviceScale); fence != nil {
		t.Errorf("with every generation completed it would write %+v", fence)
	}
	e.edit("sale: {atLeast: 8}")
	e.send(FenceAfterRelease(e.autoscaler, e.serviceScale))
	e.want("3 to 30 | own 3 to 30, written 3 to 30 | nothing | 5")
}

func TestWhoChangedAMovedBound(t *testing.T) {
	for name, c := range map[string]struct {
		manager                 string
		minimum                 int32
		isChanged, isBreakGlass bool
	}{
		"a deploy resets it":          {manager: "kubectl", minimum: 3, isChanged: true},
		"break-glass lowers it":       {manager: "break-glass", minimum: 2, isChanged: true, isBreakGlass: true},
		"break-glass meets the floor": {manager: "break-glass", minimum: 12},
	} {
		t.Run(name, func(t *testing.T) {
			e := newExample(t, hpa(t, "minReplicas: 3, maxReplicas: 30"))
			e.setFloor()
			e.autoscaler.Bounds.Min = &c.minimum
			e.autoscaler.ManagedFields = workload.ManagedFields{
				owning(v1alpha1.FieldManager, v1alpha1.BoundsAnnotation), owning(c.manager, "minReplicas"),
			}
			by, isChanged := e.plan().ChangedByOther()
			if isChanged != c.isChanged || (isChanged && by.Manager != c.manager) {
				t.Errorf("it is changed: %t, by %q", isChanged, by.Manager)
			}
			if got := e.plan().IsChangedByBreakGlass(); got != c.isBreakGlass {
				t.Errorf("it is changed by break-glass: %t", got)
			}
		})
	}
}
