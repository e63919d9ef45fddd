package drops_test

import (
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/history/drops"
	"github.com/servicescale/kubectl-servicescale/internal/history/writes"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

var (
	now    = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	webRef = workload.Deployment.Ref("shop", "web")
)

// web returns a version of a workload whose count nobody owns.
func web(count int32, age time.Duration) *workload.Workload {
	w := &workload.Workload{Replicas: count}
	w.Ref = webRef
	w.APIVersion = "apps/v1"
	w.Updated = now.Add(-age)
	w.HasManagedFields = true
	return w
}

func hpa(minimum, desired int32, scaledAgo time.Duration) *workload.Autoscaler {
	a := &workload.Autoscaler{Target: webRef, Min: minimum, Max: 30, Desired: desired, LastScale: now.Add(-scaledAgo)}
	a.Ref = workload.HPAKind.Ref("shop", "web")
	return a
}

// follow shows a Follower some versions, which all arrive now, and returns the drop that is left.
func follow(versions ...workload.Object) (drop.Drop, bool) {
	inv := inventory.New(inventory.Origin{Live: true}, now)
	follower := drops.NewFollower(inv)
	finder := writes.NewFinder(inv, func(workload.Ref) bool { return true }, follower.Add, now)
	for _, version := range versions {
		before := inv.Get(version.Metadata().Ref)
		inv.Put(version)
		finder.Compare(writes.Step{Before: before, After: version, Time: now})
		follower.Observe(version)
	}
	return follower.Find(webRef, now)
}

func TestAnHPAThatLeavesNoRecord(t *testing.T) {
	type versions = []workload.Object
	for name, test := range map[string]struct {
		versions  versions
		isDropped bool
	}{
		"its scale arrives late":      {versions{web(4, 5*time.Minute), hpa(2, 4, 5*time.Minute)}, false},
		"its minimum is raised later": {versions{web(4, 0), hpa(2, 4, 0), hpa(6, 4, 0), web(6, 0), hpa(6, 6, 0)}, false},
		"it accepts a person's count": {versions{web(4, 0), hpa(2, 4, time.Hour)}, true},
	} {
		atFirst := versions{hpa(2, 20, time.Hour), web(20, time.Hour)}
		if found, isDropped := follow(append(atFirst, test.versions...)...); isDropped != test.isDropped {
			t.Errorf("%s: got %+v, %t", name, found, isDropped)
		}
	}
}

func TestADeployOverACountThatNobodyOwned(t *testing.T) {
	for name, test := range map[string]struct {
		manager     string
		lastApplied *int32
		isReset     bool
	}{
		"Helm, after an intent has let go":   {"helm", nil, false},
		"an apply that had that count":       {tools.ClientSideApply, new(int32(6)), false},
		"an apply that had some other count": {tools.ClientSideApply, new(int32(2)), true},
	} {
		before := web(6, time.Hour)
		before.LastApplied = test.lastApplied
		before.HasLastApplied = test.lastApplied != nil
		after := web(2, 0)
		after.FieldOwners = []workload.FieldOwner{{Manager: test.manager, Time: now}}
		found, isDropped := follow(before, after)
		if isReset := found.Reset != nil; !isDropped || isReset != test.isReset {
			t.Errorf("%s: got %+v", name, found)
		}
	}
}
