package owners

import (
	"errors"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestFailoverLeavesOutKubeSystemUnlessNamed(t *testing.T) {
	f := newFixture(t)
	// The label keeps the other tests' workloads out of a failover over all namespaces.
	labels := map[string]string{"test": f.Name}
	ordinary := rig.Deployment("web", 1)
	ordinary.Labels = labels
	f.Create(ordinary)
	dns := rig.Deployment(f.Name, 1)
	dns.Labels = labels
	system := f.Client.AppsV1().Deployments(metav1.NamespaceSystem)
	_, err := system.Create(t.Context(), dns, metav1.CreateOptions{})
	rig.Check(t, err)
	wantSystemAt := func(count int32) {
		t.Helper()
		scale, err := system.GetScale(t.Context(), dns.Name, metav1.GetOptions{})
		rig.Check(t, err)
		rig.WantEqual(t, "the count in kube-system", scale.Spec.Replicas, count)
	}
	only := " --yes -l test=" + f.Name
	failover := "failover " + f.plan("west", tier{"tier notin (0,1)", 0}) + " --adopt" + only

	f.must(failover + " -A")
	f.WantReplicas(web, 0)
	wantSystemAt(1)

	f.must(failover + " -n kube-system")
	wantSystemAt(0)

	f.must("failback west -A" + only)
	f.WantReplicas(web, 1)
	wantSystemAt(1)
}

func TestFailbackLeavesAloneWhatTheFailoverNeverTouched(t *testing.T) {
	f := newFixture(t)
	f.Create(rig.Deployment("web", 1), rig.Deployment("billing", 3), rig.Deployment("search", 3))
	f.must(f.failoverTo("west", 200))
	// Neither has been reconciled: one has a committed ServiceScale, and the other a deferred intent.
	f.Apply(`---
{apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, metadata: {name: billing},
  spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: billing}, intents: {steady: {replicas: 1}}}}`)
	f.must("set search --adopt --pin 1 --reconcile=false")

	f.must(f.failback("west"))
	f.WantReplicas(web, 1)
	f.WantReplicas("deployment/billing", 3)
	f.WantReplicas("deployment/search", 3)
}

func TestExpiringFailoverShrinksBeforeItGrows(t *testing.T) {
	t.Parallel()
	for name, isAutoscaled := range map[string]bool{"plain": false, "autoscaled": true} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			batch := "deployment/batch"
			f.Create(rig.Deployment("web", 1), rig.Deployment("batch", 2))
			if isAutoscaled {
				f.Create(rig.HPA("web", 1, 1), rig.HPA("batch", 2, 3))
			}
			f.startController()
			f.must(f.failover("west", tier{"app=web", 200}, tier{"app=batch", 0}) + " --for 1h")
			f.WaitRollout("web")
			f.SetKubelet(kubelet.Policy{DeleteAfter: kubelet.Never})

			proxy := f.expire()
			f.WaitReplicas(web, 1)
			// A second look at the pods shows that the first one made the controller wait.
			rig.Eventually(t, func() error {
				f.WantReplicas(batch, 0)
				if len(proxy.Log(faultproxy.On("list", "pods"))) < 2 {
					return errors.New("the controller has not looked twice at the pods")
				}
				return nil
			})

			f.SetKubelet(kubelet.Policy{})
			f.wantAtRest(1)
			f.about(batch).wantAtRest(2)
		})
	}
}

func (f *fixture) editReason(intent, reason string) {
	f.t.Helper()
	f.Patch("servicescale/web", fmt.Sprintf(`{"spec":{"intents":{%q:{"reason":%q}}}}`, intent, reason))
}

func TestOverlappingFailoversMultiplyWhateverTheirReasonsSay(t *testing.T) {
	t.Parallel()
	enders := map[string]func(*fixture){
		"failback": func(f *fixture) { f.must(f.failback("east")) },
		"expiry":   func(f *fixture) { f.expire() },
	}
	for name, endEast := range enders {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.startController()
			f.Create(rig.Deployment("web", 8), rig.HPA("web", 1, 20))
			f.must(f.failoverTo("west", 50))
			f.editReason("failover-west", "see the incident's channel")
			f.must(f.failoverTo("east", 25) + " --for 1h")
			f.editReason("failover-east", "90% of 100 at failover")
			f.wantHeld(1)
			f.waitBounds(1, 1)

			endEast(f)
			f.waitBounds(1, 4)

			f.must(f.failback("west"))
			f.waitBounds(1, 20)
			f.wantNoMarks()
		})
	}
}

func TestFailoverThatOutlastsAnEarlierOneKeepsTheFirstBase(t *testing.T) {
	f := newFixture(t)
	f.Create(rig.Deployment("web", 2), rig.HPA("web", 1, 10))
	f.must(f.failoverTo("west", 200))
	f.must(f.failoverTo("east", 150))
	f.waitBounds(6, 10)
	f.editReason("failover-west", "")
	f.editReason("failover-east", "")
	f.must(f.failback("west"))
	f.waitBounds(3, 10)
}

func TestFailoversThatRaceStartFromOneBase(t *testing.T) {
	f := newFixture(t)
	f.Create(rig.Deployment("web", 2), rig.HPA("web", 1, 20))
	f.must("adopt web")
	user, proxy := f.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("patch", "servicescales").First(1), gate.HoldRequest)

	// East is planned from a count of 2, and is stored after west, which starts from 4.
	east := user.Begin(f.failoverTo("east", 150))
	rig.Receive(t, gate.Arrived())
	f.Scale(web, 4)
	f.must(f.failoverTo("west", 200))
	gate.Release()
	east.Wait().WantExit(0)

	intents := f.ServiceScale("web").Spec.Intents
	rig.WantEqual(t, "the base of east", intents["failover-east"].Failover.Base, 4)
	rig.WantEqual(t, "the minimum of both", *f.hpa().Spec.MinReplicas, 12)
}
