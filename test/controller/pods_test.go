package controller_test

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestTheMetricAndAWaitCarryAShortfall(t *testing.T) {
	t.Parallel()
	ns := shared.Namespace(t)
	ns.SetKubelet(kubelet.Policy{Manual: true})
	ns.Create(rig.Deployment("web", 1), rig.Deployment("starting", 1))
	ns.WaitPods("starting", 1)
	ns.FailPod(ns.WaitPods("web", 1)[0], "ImagePullBackOff", "no such tag")
	manage(ns, "Deployment/web", 1)
	c := start(t, ns.User, "-n", ns.Name)
	c.waitMetric(`pods_not_ready_workloads{ready="none"}`, 1)
	c.waitMetric(`pods_not_ready_workloads{ready="some"}`, 0)
	waitStatus(t, ns, "web", 1, "PodsNotReady")
	ns.Do("wait web --timeout 1s").WantExit(1).WantStdout("timed out: 0 of 1 pods are ready", "in ImagePullBackOff: container app: no such tag", "servicescale explain")
}
