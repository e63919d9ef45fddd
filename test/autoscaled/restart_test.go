package autoscaled

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestAStopEndsAtTheSizeBeforeIt(t *testing.T) {
	t.Parallel()
	autoscalers := map[string]func(*testing.T) *rig.Namespace{
		"HPA":  func(t *testing.T) *rig.Namespace { return autoscaled(t, 5) },
		"KEDA": func(t *testing.T) *rig.Namespace { return underKEDA(t, 5, "minReplicaCount: 2, maxReplicaCount: 6") },
	}
	for name, start := range autoscalers {
		t.Run(name, func(t *testing.T) {
			ns := start(t)
			stop := func() { ns.Do("set web --intent migrate --at-most 0 --adopt").WantExit(0) }
			stop()
			ns.WantChange(0, "unset web --intent migrate --dry-run", apply.Planned, 0, 5)
			ns.WantChange(0, "unset web --intent migrate", apply.Scaled, 0, 5)

			stop()
			ns.WantChange(0, "release web", apply.Scaled, 0, 5)

			stop()
			rig.Check(t, ns.Resource("servicescale").Delete(t.Context(), "web", metav1.DeleteOptions{}))
			ns.WantChange(0, "release web", apply.Scaled, 0, 5)
			ns.WantReplicas(web, 5)

			const plan = `{apiVersion: servicescale.dev/v1alpha1, kind: FailoverPlan, metadata: {name: shed}, spec: {tiers: [{selector: app=web, percent: 0}]}}`
			ns.WithStdin(plan).Do("failover - --adopt --wait -n " + ns.Name).WantExit(0)
			ns.WantReplicas(web, 0)
			ns.Do("failback shed -n " + ns.Name).WantExit(0)
			ns.WantReplicas(web, 5)

			stop()
			ns.WantChange(0, "set web --intent migrate --at-most 4", apply.Scaled, 0, 4)
		})
	}
}

func TestTheControllerEndsAStopAtTheSizeBeforeIt(t *testing.T) {
	ns := autoscaled(t, 5)
	startController(t, ns)
	ns.Do("set web --adopt --pin 0 --for 1h --wait").WantExit(0)
	ns.Patch("servicescale/web", `{"spec":{"intents":{"pin":{"expiresAt":"2020-01-01T00:00:00Z"}}}}`)
	ns.WaitReplicas(web, 5)

	ns.Do("set web --pin 0 --wait").WantExit(0)
	rig.Check(t, ns.Resource("servicescale").Delete(t.Context(), "web", metav1.DeleteOptions{}))
	ns.WaitReplicas(web, 5)
}

func TestARestartThatLeftNoStatusIsNotTakenForAPersons(t *testing.T) {
	ns := autoscaled(t, 5)
	ns.Do("set web --adopt --pin 0 --wait").WantExit(0)
	user, proxy := ns.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("patch", "servicescales/status"), gate.HoldRequest)
	unset := user.Begin("unset web --intent pin")
	rig.Receive(t, gate.Arrived())
	unset.Kill()
	ns.WantChange(0, "set web --pin 0", apply.Scaled, 5, 0)
}

func TestKEDAsOwnStartDoesNotCutARestartShort(t *testing.T) {
	ns := underKEDA(t, 5, "minReplicaCount: 2, maxReplicaCount: 6")
	ns.Do("set web --pin 0 --adopt --wait").WantExit(0)
	count := "deployments/scale"
	if cluster.HasHold() {
		count = "deployments"
	}
	user, proxy := ns.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("patch", count).First(1), gate.HoldRequest)
	unset := user.Begin("unset web --intent pin")
	rig.Receive(t, gate.Arrived())

	// KEDA writes its minimum as soon as the pause has ended.
	asKEDA := metav1.PatchOptions{FieldManager: "keda"}
	_, err := ns.Resource("deployment").Patch(t.Context(), "web", types.MergePatchType, []byte(`{"spec":{"replicas":2}}`), asKEDA, "scale")
	rig.Check(t, err)
	gate.Release()
	unset.Wait().WantExit(0)
	ns.WantReplicas(web, 5)
}

func TestARepointedAutoscalerRestartsAtTheSizeBeforeTheStop(t *testing.T) {
	ns := autoscaled(t, 5)
	ns.Do("adopt web --autoscaler --yes").WantExit(0)
	for _, end := range []string{"unset web --intent pin", "release web"} {
		ns.Do("set web --pin 0").WantExit(0)
		// With no load, an HPA on an external metric lowers its intent.
		ns.Scale("servicescale/web", 2)
		ns.Do("apply web").WantExit(0)
		ns.WantChange(0, end, apply.Scaled, 0, 5)
	}
}
