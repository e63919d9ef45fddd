package diagnose

import (
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/heal"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const kruiseControl = `"annotations":{"batchrelease.rollouts.kruise.io/control-info":"{}"}`

func TestHealLeavesKruiseRolloutsAlone(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Stuck("web")
	ns.Patch("deployment/web", `{"spec":{"paused":true,"strategy":{"type":"Recreate","rollingUpdate":null}}}`)
	user, proxy := ns.Proxied()
	for _, mark := range []string{
		kruiseControl,
		`"annotations":{"rollouts.kruise.io/in-progressing":"{}"}`,
		`"labels":{"rollouts.kruise.io/controlled-by-advanced-deployment-controller":"true"}`,
	} {
		ns.Patch("deployment/web", `{"metadata":{"annotations":null}}`)
		ns.AwaitFindings(inspect.CodeReplicaSetAnnotationDrift, inspect.CodeRolloutPaused)

		ns.Patch("deployment/web", `{"metadata":{`+mark+`}}`)
		ns.WaitObserved("web")
		repair := wantRepair(t, user.Run("heal", "web", "--allow-downtime", "-o", "json").WantExit(0), inspect.DriftClean, heal.Skipped)
		if report := user.Explain("web"); report.HasProblem() || !strings.Contains(repair.Message, "Kruise Rollouts") {
			t.Errorf("with %s, heal says %q and the findings are %+v", mark, repair.Message, report.Findings)
		}
	}
	rig.WantNoWrites(t, proxy)
}

func TestHealStopsWhenKruiseRolloutsTakesOver(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Latent("web")
	user, proxy := ns.Proxied()
	// The first list is for the plan, and the second for the repair.
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("list", "replicasets").After(1), gate.HoldReply)
	healing := user.Start("heal", "-o", "json", "--request-timeout", rig.Timeout.String())
	rig.Receive(t, gate.Arrived())
	ns.Patch("deployment/web", `{"metadata":{`+kruiseControl+`}}`)
	gate.Release()

	wantRepair(t, healing.Wait().WantExit(0), inspect.DriftClean, heal.Skipped)
	rig.WantEqual(t, "desired-replicas", ns.ReplicaSets("web")[0].Annotations[workload.DesiredAnnotation], "2")
}

func TestAKruiseCanaryIsNoOverlap(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 2)
	canary := rig.Deployment("web", 1)
	canary.Name, canary.Spec.Template.Spec.Containers[0].Image = "web-x7k2p", rig.NextImage
	ns.Create(canary)
	ns.WaitRollout(canary.Name)
	ns.AwaitFindings(inspect.CodeOverlappingSelector)

	ns.Patch("deployment/"+canary.Name, `{"metadata":{"labels":{"rollouts.kruise.io/canary-deployment":"web"}}}`)
	for _, name := range []string{"web", canary.Name} {
		rig.WantEqual(t, "findings of "+name, ns.Explain(name).Findings, []inspect.Finding{})
	}
}
