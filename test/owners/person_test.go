package owners

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// patchCountAs writes spec.replicas of deployment/web under a field manager.
func (f *fixture) patchCountAs(manager string, count int32) {
	f.t.Helper()
	patch := fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, count)
	_, err := f.Resource("deployment").Patch(f.t.Context(), "web", types.MergePatchType, patch, metav1.PatchOptions{FieldManager: manager})
	rig.Check(f.t, err)
}

// underAFloor runs a test on deployment/web, which a floor named sale has taken from its steady
// of 1 to 3. wantSteadySize checks that it is back at 1, as a recorded or a stated steady leaves it.
func underAFloor(t *testing.T, test func(f *fixture, wantSteadySize func())) {
	t.Parallel()
	t.Run("recorded steady", func(t *testing.T) {
		withAndWithoutController(t, func(f *fixture) {
			f.Create(rig.Deployment("web", 1))
			f.must("set web --adopt --intent sale --at-least 3")
			test(f, func() { f.wantAtRest(1) })
		})
	})
	t.Run("stated steady", func(t *testing.T) {
		withAndWithoutController(t, func(f *fixture) {
			f.Create(rig.Deployment("web", 1))
			f.must("set web --adopt --intent steady --replicas 1")
			f.must("set web --intent sale --at-least 3")
			test(f, func() { f.wantHeld(1) })
		})
	})
}

func TestAnyCountStaysAtRest(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 2))
		f.must("adopt web")
		f.wantAtRest(2)

		f.Scale(web, 4)
		f.wantAtRest(4)
		f.patchCountAs("some-operator", 1)
		f.wantAtRest(1)
		f.patchCountAs("break-glass", 3)
		f.wantAtRest(3)
		f.Scale(web, 0)
		f.wantAtRest(0)
		f.wantSteady(3)
	})
}

func TestAnyCountStaysAtRestUnderAnAutoscaler(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 3), rig.HPA("web", 1, 5))
		f.must("adopt web")
		for _, count := range []int32{4, 1, 0} {
			f.Scale(web, count)
			f.wantAtRest(count)
			f.waitBounds(1, 5)
		}
	})
}

func TestIntentStartsFromTheCountThatAPersonSetAtRest(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 1))
		f.must("adopt web")
		f.Scale(web, 2)
		f.must(f.failoverTo("west", 200))
		f.wantHeld(4)
		f.must(f.failback("west"))
		f.wantAtRest(2)
	})
}

func TestStopAtRestTakesOverwriteToEnd(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 2))
		f.must("adopt web")
		f.Scale(web, 0)
		f.wantSkipped("set web --pin 3", overwriteWithheld, 0)
		f.wantWithheld(overwriteWithheld, 0)
		f.must("set web --pin 3 --overwrite")
		f.wantHeld(3)
		f.must("unset web --intent pin")
		f.wantAtRest(2)
	})
}

func TestRaisedCountStaysUnderAnIntentAndAfterIt(t *testing.T) {
	underAFloor(t, func(f *fixture, wantSteadySize func()) {
		f.Scale(web, 5)
		f.wantWithheld(overwriteWithheld, 5)
		report := f.Explain("web")
		if !slices.Contains(rig.Codes(&report), inspect.CodeOutOfSync) {
			f.t.Errorf("want OutOfSync among %+v", report.Findings)
		}

		f.wantSkipped("unset web --intent sale", overwriteWithheld, 5)
		f.wantWithheld(overwriteWithheld, 5)

		f.must("apply web --overwrite")
		wantSteadySize()
	})
}

func TestUnknownWriterIsTakenForAPerson(t *testing.T) {
	cluster.NeedsNoHold(t)
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 1))
		f.must("set web --adopt --pin 2")
		f.patchCountAs("some-operator", 4)
		f.wantWithheld(overwriteWithheld, 4)
		f.wantSteady(1)
	})
}

func TestRaisedCountOutlastsAnExpiry(t *testing.T) {
	f := newFixture(t)
	f.startController()
	f.Create(rig.Deployment("web", 1))
	f.must("set web --adopt --pin 2 --for 1h")
	f.Scale(web, 4)
	f.wantWithheld(overwriteWithheld, 4)
	f.expire()
	rig.Eventually(t, func() error {
		desired := *f.ServiceScale("web").Status.DesiredReplicas
		if desired != 1 {
			return fmt.Errorf("the status desires %d, as before the expiry", desired)
		}
		return nil
	})
	f.wantWithheld(overwriteWithheld, 4)
}

func TestRaisedCountIsNotLostUnderALargerIntent(t *testing.T) {
	underAFloor(t, func(f *fixture, _ func()) {
		f.Scale(web, 4)
		f.must("set web --intent sale --at-least 5")
		f.wantHeld(5)
		f.Do("unset web --intent sale").WantExit(1)
		f.wantWithheld(overwriteWithheld, 4)
	})
}

func TestFailbackKeepsACountAboveAStatedSteady(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 2))
		f.must("set web --adopt --intent steady --replicas 2")
		f.Scale(web, 3)
		f.must(f.failoverTo("west", 200))
		f.wantHeld(4)
		f.Do(f.failback("west")).WantExit(1)
		f.wantWithheld(overwriteWithheld, 3)
	})
}

func TestLoweredCountIsRaisedAgain(t *testing.T) {
	underAFloor(t, func(f *fixture, wantSteadySize func()) {
		f.Scale(web, 2)
		f.wantHeld(3)
		f.must("unset web --intent sale")
		wantSteadySize()
	})
}

func TestPersonsStopStaysUnderAnIntent(t *testing.T) {
	underAFloor(t, func(f *fixture, wantSteadySize func()) {
		f.Scale(web, 0)
		f.wantWithheld(overwriteWithheld, 0)
		f.wantSkipped("set web --intent sale --at-least 2", overwriteWithheld, 0)
		f.wantSkipped("unset web --intent sale", overwriteWithheld, 0)
		f.wantSteady(1)
		f.must("apply web --overwrite")
		wantSteadySize()
	})
}

func TestBreakGlassStaysUnderAnIntent(t *testing.T) {
	underAFloor(t, func(f *fixture, _ func()) {
		f.patchCountAs("break-glass", 2)
		f.wantWithheld(overwriteWithheld, 2)
		f.wantSkipped("set web --intent sale --at-least 4", overwriteWithheld, 2)
		f.must("apply web --overwrite")
		f.wantHeld(4)
	})
}

func TestPersonsStopStaysUnderAnAutoscaler(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 3), rig.HPA("web", 1, 5))
		f.must("set web --adopt --intent sale --at-least 3")
		f.Scale(web, 0)
		f.wantWithheld(overwriteWithheld, 0)
		f.must("apply web --overwrite")
		f.wantHeld(3)
	})
}

func TestRaisedCountWithinTheBoundsIsLeftToTheAutoscaler(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 2), rig.HPA("web", 1, 5))
		f.must("set web --adopt --intent sale --at-least 3")
		f.Scale(web, 4)
		f.wantHeld(4)
		f.must("unset web --intent sale")
		f.wantAtRest(4)
		f.waitBounds(1, 5)
	})
}

func TestStartDuringOurStopStays(t *testing.T) {
	plainAndAutoscaled(t, func(f *fixture) {
		f.must("set web --adopt --intent maintenance --at-most 0")
		f.wantHeld(0)
		f.Scale(web, 3)
		f.wantWithheld(overwriteWithheld, 3)
		f.must("apply web --overwrite")
		f.wantHeld(0)
	})
}

func TestControllerThatStartsChangesNoCountAtRest(t *testing.T) {
	f := newFixture(t)
	db := f.withClaims(1)
	f.Create(rig.Deployment("web", 2))
	f.must("adopt db web --yes")
	f.Scale(db.target, 2)
	f.Scale(web, 1)
	db.waitClaims(2)

	f.startController()
	f.wantAtRest(1)
	db.controller = f.controller
	db.wantAtRest(2)
	db.waitClaims(2)
}

func TestCountFromBeforeAnotherReconcileIsNotTakenForAPersons(t *testing.T) {
	f := newFixture(t)
	f.Create(rig.Deployment("web", 2))
	f.must("adopt web")
	f.must("set web --pin 1 --reconcile=false")

	// A conflict makes the command read the workload again, and it is then held before it reads the ServiceScale.
	user, proxy := f.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("patch", "deployments").First(1), faultproxy.Fail(http.StatusConflict))
	proxy.Hook(faultproxy.On("get", "servicescales").After(1), gate.HoldRequest)
	slower := user.Begin("apply web")
	rig.Receive(t, gate.Arrived())
	f.must("apply web")
	gate.Release()

	slower.Wait().WantExit(0)
	rig.Check(t, f.checkReconciled(1, false))
}

func TestRaisedCountBelowSteadyIsNotLostUnderALargerIntent(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 4))
		f.must("set web --adopt --intent shed --at-most 0")
		f.Scale(web, 2)
		f.must("set web --pin 3")
		f.wantHeld(3)
		f.Do("unset web --intent pin").WantExit(1)
		f.wantWithheld(overwriteWithheld, 2)
		f.must("unset web --intent shed")
		f.wantAtRest(4)
	})
}

func TestStartDuringOurStopStaysOnceTheAutoscalerHasRescaled(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 3), rig.HPA("web", 3, 5))
		f.must("set web --adopt --pin 0 --wait")
		f.patchCountAs("kubectl-edit", 1)
		f.WaitReady(web, 3)
		f.wantSkipped("apply web", overwriteWithheld, 3)
		f.must("apply web --overwrite")
		f.wantHeld(0)
	})
}

func TestBreakGlassOnAnAutoscalersBoundsStays(t *testing.T) {
	t.Parallel()
	for name, bounds := range map[string][2]int32{"the count is within them": {1, 6}, "the count is below them": {4, 6}} {
		t.Run(name, func(t *testing.T) {
			withAndWithoutController(t, func(f *fixture) {
				f.Create(rig.Deployment("web", 3), rig.HPA("web", 3, 5))
				f.must("set web --adopt --intent shed --at-most 2 --wait")
				patch := fmt.Sprintf(`{"spec":{"minReplicas":%d,"maxReplicas":%d}}`, bounds[0], bounds[1])
				f.Kubectl("patch", "hpa/web", "--field-manager=break-glass", "-p", patch).WantExit(0)
				count := max(2, bounds[0])
				f.WaitReady(web, count)
				f.wantWithheld(overwriteWithheld, count)
				f.waitBounds(bounds[0], bounds[1])

				f.must("apply web --overwrite")
				f.wantHeld(2)
				f.must("unset web --intent shed")
				f.waitBounds(bounds[0], bounds[1])
			})
		})
	}
}

func TestOverwriteOutlastsAReconcileThatReturnsToTheRaisedCount(t *testing.T) {
	f := newFixture(t)
	f.Create(rig.Deployment("web", 1))
	f.must("set web --adopt --pin 2")
	f.Scale(web, 3)
	f.must("set web --pin 4")
	user, proxy := f.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("patch", "deployments").First(1), gate.HoldRequest)

	overwriting := user.Begin("set web --pin 2 --overwrite")
	rig.Receive(t, gate.Arrived())
	f.Do("apply web").WantExit(1)
	f.WantReplicas(web, 3)
	gate.Release()

	overwriting.Wait().WantExit(0)
	f.WantReplicas(web, 2)
}
