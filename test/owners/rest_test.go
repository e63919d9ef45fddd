package owners

import (
	"errors"
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// plainAndAutoscaled runs a test on deployment/web of 2, alone and under an HPA of 2 to 5, with and without a controller.
func plainAndAutoscaled(t *testing.T, test func(*fixture)) {
	t.Parallel()
	t.Run("plain", func(t *testing.T) {
		withAndWithoutController(t, func(f *fixture) {
			f.Create(rig.Deployment("web", 2))
			test(f)
		})
	})
	t.Run("autoscaled", func(t *testing.T) {
		withAndWithoutController(t, func(f *fixture) {
			f.Create(rig.Deployment("web", 2), rig.HPA("web", 2, 5))
			test(f)
		})
	})
}

// The command that ends an intent lets go by itself, so no reconcile comes before the check.
func TestEndOfAnIntentLeavesNoMark(t *testing.T) {
	plainAndAutoscaled(t, func(f *fixture) {
		f.must("adopt web")
		rig.Check(f.t, f.checkNoMarks())
		for _, percent := range []int{50, 0} {
			f.must(f.failoverTo("west", percent))
			if f.checkNoMarks() == nil {
				f.t.Fatal("a failover left no mark, so the check for marks sees nothing")
			}
			f.must(f.failback("west"))
			f.WantReplicas(web, 2)
			f.wantNoMarks()
		}
	})
}

// wantNoMarks allows a controller the time to finish a reconcile that overlapped a command.
func (f *fixture) wantNoMarks() {
	f.t.Helper()
	if f.controller == nil {
		rig.Check(f.t, f.checkNoMarks())
		return
	}
	rig.Eventually(f.t, f.checkNoMarks)
}

func TestExpiryLeavesNoMark(t *testing.T) {
	f := newFixture(t)
	f.startController()
	f.Create(rig.Deployment("web", 2), rig.Deployment("api", 2), rig.HPA("api", 2, 5))
	f.must("set --all --yes --adopt --intent shed --at-most 1 --for 1h")
	f.expire()
	f.wantAtRest(2)
	f.about("deployment/api").wantAtRest(2)
	f.about("deployment/api").waitBounds(2, 5)
}

func TestReleaseLeavesNoMark(t *testing.T) {
	plainAndAutoscaled(t, func(f *fixture) {
		f.must("set web --adopt --pin 3")
		f.must("release web")
		f.wantNoServiceScale()
		f.WantReplicas(web, 3)
		f.wantNoMarks()
	})
}

func TestReleaseOfARepointedAutoscalerLeavesNoMark(t *testing.T) {
	f := newFixture(t)
	f.Create(rig.Deployment("web", 2), rig.HPA("web", 2, 5))
	f.must("adopt web --autoscaler --yes")
	f.must("release web")
	rig.WantEqual(t, "the HPA's target", f.hpa().Spec.ScaleTargetRef.Kind, "Deployment")
	f.wantNoMarks()
}

func TestReleaseEndsOurStop(t *testing.T) {
	plainAndAutoscaled(t, func(f *fixture) {
		f.must(f.failoverTo("west", 0))
		f.must("release web")
		f.wantNoServiceScale()
		f.WantReplicas(web, 2)
		f.wantNoMarks()
	})
}

func TestReleaseKeepsAPersonsStop(t *testing.T) {
	plainAndAutoscaled(t, func(f *fixture) {
		f.must("set web --adopt --intent sale --at-least 3")
		f.Scale(web, 0)
		f.must("release web")
		f.WantReplicas(web, 0)
		f.wantNoMarks()
	})
}

func TestControllerRestoresTheBoundsOfADeletedServiceScale(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]string{"cap": "--at-most 1", "stop": "--at-most 0"} {
		t.Run(name, func(t *testing.T) {
			withAndWithoutController(t, func(f *fixture) {
				f.Create(rig.Deployment("web", 2), rig.HPA("web", 2, 5))
				f.must("set web --adopt --intent shed " + limit)
				f.remove("servicescale/web")
				if f.controller == nil {
					f.startController()
				}
				f.waitBounds(2, 5)
				f.WaitReplicas(web, 2)
				f.wantNoMarks()
			})
		})
	}
}

func TestRecordedSteadyIsNoFloorForANewAutoscaler(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 4))
		f.must("adopt web")
		f.Create(rig.HPA("web", 1, 2))
		f.WaitReplicas(web, 2)
		f.wantAtRest(2)
		f.waitBounds(1, 2)
	})
}

func TestStatedSteadyIsAFloorForAnAutoscaler(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 3))
		f.must("set web --adopt --intent steady --replicas 3")
		f.Create(rig.HPA("web", 1, 5))
		f.wantHeld(3)
		f.waitBounds(3, 5)
	})
}

func TestAutoscalerAddedDuringOurStopDoesNotKeepItStopped(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 3))
		f.must(f.failoverTo("west", 0))
		f.Create(rig.HPA("web", 3, 5))
		f.reconcile(0)
		rig.Eventually(f.t, func() error {
			if f.condition("Autoscaled") == nil {
				return errors.New("no reconcile has seen the HPA")
			}
			return nil
		})
		f.wantHeld(0)
		f.must(f.failback("west"))
		f.wantAtRest(3)
		f.waitBounds(3, 5)
	})
}

func TestAutoscalerRemovedDuringOurStopDoesNotKeepItStopped(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 2))
		f.must("adopt web")
		f.Create(rig.HPA("web", 2, 5))
		f.must(f.failoverTo("west", 0))
		f.remove("hpa/web")
		f.wantHeld(0)
		f.must(f.failback("west"))
		f.wantAtRest(2)
	})
}

func TestEditedReasonLeavesSteadyRecorded(t *testing.T) {
	f := newFixture(t)
	f.Create(rig.Deployment("web", 2))
	f.must("adopt web")
	f.Patch("servicescale/web", `{"spec":{"intents":{"steady":{"reason":"see the runbook"}}}}`)
	f.Scale(web, 1)
	f.wantAtRest(1)

	f.Patch("servicescale/web", `{"spec":{"intents":{"steady":{"replicas":3}}}}`)
	f.wantHeld(3)
}

// killFailback kills a failback that has removed its intent, and is about to write anything else.
func (f *fixture) killFailback(name string) {
	f.t.Helper()
	user, proxy := f.Proxied()
	gate := faultproxy.NewGate()
	for _, resource := range []string{"deployments", "deployments/scale", "horizontalpodautoscalers"} {
		proxy.Hook(faultproxy.On("patch", resource), gate.HoldRequest)
	}
	failback := user.Begin(f.failback(name))
	rig.Receive(f.t, gate.Arrived())
	failback.Kill()
}

func TestKilledFailbackIsNotAtRest(t *testing.T) {
	t.Parallel()
	finishers := map[string]func(*fixture){
		"apply":      func(f *fixture) { f.must("apply web") },
		"failback":   func(f *fixture) { f.must(f.failback("west")) },
		"controller": (*fixture).startController,
		"another failover": func(f *fixture) {
			f.must(f.failoverTo("east", 100))
			f.must(f.failback("east"))
		},
	}
	for name, finish := range finishers {
		for kind, percent := range map[string]int{"stop": 0, "growth": 200} {
			t.Run(name+" after a "+kind, func(t *testing.T) {
				f := newFixture(t)
				f.Create(rig.Deployment("web", 2))
				f.must(f.failoverTo("west", percent))
				f.killFailback("west")
				f.wantIntents("steady")
				finish(f)
				f.WaitReplicas(web, 2)
				f.wantAtRest(2)
			})
		}
		t.Run(name+" after a stop under an autoscaler", func(t *testing.T) {
			f := newFixture(t)
			f.Create(rig.Deployment("web", 2), rig.HPA("web", 2, 5))
			f.must(f.failoverTo("west", 0))
			f.killFailback("west")
			finish(f)
			f.WaitReplicas(web, 2)
			f.wantAtRest(2)
		})
	}
}

// The guard is one for a cluster, so this test has its own.
func TestGuardPassesAtRest(t *testing.T) {
	needsKubernetes(t, 30)
	t.Parallel()
	guarded := rig.Cluster{NoCRDs: true, Options: controlplane.Options{Setup: rig.InstallCRD}}
	f := &fixture{Namespace: guarded.Start(t).Namespace(t), t: t, target: web}
	// The server reads policies and ServiceScales from caches, so each answer is waited for.
	waitExit := func(exit int) {
		t.Helper()
		rig.Eventually(t, func() error {
			scale := f.Kubectl("scale", web, "--replicas=7", "--dry-run=server")
			patch := f.Kubectl("patch", web, "-p", `{"spec":{"replicas":7}}`, "--dry-run=server")
			if scale.ExitCode != exit || patch.ExitCode != exit {
				return errors.New(scale.String() + patch.String())
			}
			return nil
		})
	}
	f.must("install --guard deny")
	f.Create(rig.Deployment("web", 2))
	f.must("set web --adopt --pin 3")
	waitExit(1)

	f.must("unset web --intent pin")
	waitExit(0)
	f.Scale(web, 1)
	f.wantAtRest(1)

	f.must("set web --intent steady --replicas 2")
	waitExit(1)
}

func TestReleaseEndsAStopThatHasOutlastedItsServiceScale(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 3))
		f.must("set web --adopt --pin 0")
		f.remove("servicescale/web")
		f.Do("get web --exit-code").WantExit(1)

		f.must("release web")
		f.WantReplicas(web, 3)
		f.wantNoMarks()
	})
}

func TestCountOfADeletedAutoscalerBecomesSteady(t *testing.T) {
	withAndWithoutController(t, func(f *fixture) {
		f.Create(rig.Deployment("web", 2), rig.HPA("web", 2, 5))
		f.must("adopt web")
		f.wantAtRest(2)
		f.remove("hpa/web")
		f.must(f.failoverTo("west", 200))
		f.wantHeld(4)
		f.must(f.failback("west"))
		f.wantAtRest(2)
	})
}

func TestReleaseLeavesAStopThatTheManifestNowHas(t *testing.T) {
	eachTool(t, []deployTool{clientSideApply, serverSideApply}, func(f *fixture, deploy func(string)) {
		deploy(webAt(3))
		f.must("set web --adopt --pin 0")
		deploy(webAt(0))
		f.remove("servicescale/web")
		f.must("release web")
		f.WantReplicas(web, 0)
	})
}

func TestReleaseEndsALeftoverStopThatArgoCDHasRepeated(t *testing.T) {
	f := newFixture(t)
	argoCD.deploy(f, webAt(3))
	f.must("set web --adopt --pin 0")
	argoCD.deploy(f, webAt(0))
	f.remove("servicescale/web")
	f.must("release web")
	f.WantReplicas(web, 3)
}
