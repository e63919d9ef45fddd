package controller_test

import (
	"fmt"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// The test stands in for Kruise Rollouts, and sizes the ReplicaSets as it would.
func TestNothingHealsOrAwaitsTheAnnotationsOfKruiseRollouts(t *testing.T) {
	t.Parallel()
	ns := shared.Namespace(t)
	ns.Deploy("web", 2)
	stable := "replicaset/" + ns.ReplicaSets("web")[0].Name
	// A pod that never becomes available holds the rollout at its first batch.
	ns.Patch("deployment/web", fmt.Sprintf(`{"spec":{"minReadySeconds":500,"template":{"spec":{"containers":[{"name":"app","image":%q}]}}}}`, rig.NextImage))
	ns.WaitReady("deployment/web", 3)
	ns.Patch("deployment/web", `{"metadata":{"annotations":{"batchrelease.rollouts.kruise.io/control-info":"{}"}},`+
		`"spec":{"replicas":3,"paused":true,"strategy":{"type":"Recreate","rollingUpdate":null}}}`)
	ns.WaitObserved("web")
	user, proxy := ns.Proxied()
	user.Run("adopt", "web").WantExit(0)
	user.Run("wait", "web", "--timeout=1m").WantExit(0)

	// A resize by a command, and then one by the controller.
	user.Run("set", "web", "--intent", "steady", "--replicas", "4").WantExit(0).WantStdout("Scaled")
	ns.Scale(stable, 3)
	user.Run("wait", "web", "--timeout=1m").WantExit(0)
	c := start(t, user, "-n", ns.Name, "--heal=all", "--heal-interval=100ms")
	setSteady(ns, "web", 3)
	waitStatus(t, ns, "web", 3, "PodsNotReady")
	ns.Scale(stable, 2)
	waitStatus(t, ns, "web", 3, "Ready")

	// This one shows that the healer has been round.
	ns.Stuck("other")
	ns.WaitRollout("other")
	c.waitMetric(driftSeries("Clean", true), 1)
	for _, rs := range ns.ReplicaSets("web") {
		patches := proxy.Log(faultproxy.On("patch", "replicasets").Named(rs.Name))
		if desired := rs.Annotations[workload.DesiredAnnotation]; desired != "2" || len(patches) > 0 {
			t.Errorf("ReplicaSet %s has desired-replicas %s, after:\n%s", rs.Name, desired, patches)
		}
	}
}
