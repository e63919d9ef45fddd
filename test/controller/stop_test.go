package controller_test

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestTheStatusOfAStopWaitsForItsPods(t *testing.T) {
	ns := shared.Parallel(t)
	ns.Deploy("web", 1)
	pod := ns.WaitPods("web", 1)[0]
	ns.SetKubelet(kubelet.Policy{DeleteAfter: kubelet.Never})
	start(t, ns.User, "-n", ns.Name)
	manage(ns, "Deployment/web", 0)
	waitStatus(t, ns, "web", 0, "PodsRemaining")

	// An orchestrator may read nothing else, and so relies on the status.
	orchestrator := ns.Restricted(rig.Allow("get,list", "servicescales"))
	orchestrator.Do("wait web --timeout 0").WantExit(1).WantStdout(pod + " (terminating)")
	ns.SetKubelet(kubelet.Policy{})
	orchestrator.Do("wait web").WantExit(0).WantStdout("no pod is left")
}
