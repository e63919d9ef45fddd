//go:build unix

package controller_test

import (
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

const shortLease = "--lease-duration=4s"

func countsWritten(recorder *rig.Recorder[appsv1.Deployment]) (counts []int32) {
	for _, version := range recorder.Versions() {
		counts = append(counts, *version.Object.Spec.Replicas)
	}
	return slices.Compact(counts)
}

func TestKillingTheLeaderLosesNothing(t *testing.T) {
	t.Parallel()
	ns := shared.Namespace(t)
	user, proxy := ns.Proxied()
	for _, name := range []string{"written", "later"} {
		ns.Deploy(name, 1)
		manage(ns, "Deployment/"+name, 1)
	}
	leader := start(t, user, "-n", ns.Name, shortLease)
	waitStatus(t, ns, "written", 1, "Ready")
	waitStatus(t, ns, "later", 1, "Ready")
	standby := start(t, ns.User, "-n", ns.Name, shortLease)
	standby.waitMetric("leader", 0)

	// It dies between writing a target and its status, and before another intent arrives.
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("patch", "deployments"), gate.HoldReply)
	setSteady(ns, "written", 2)
	rig.Receive(t, gate.Arrived())
	leader.Kill()
	setSteady(ns, "later", 3)

	waitStatus(t, ns, "written", 2, "Ready")
	waitStatus(t, ns, "later", 3, "Ready")
	standby.waitMetric("leader", 1)
	ns.WaitEvent("ServiceScale", "Scaled")
}

func TestFrozenLeaderDoesNoHarm(t *testing.T) {
	t.Parallel()
	ns := shared.Namespace(t)
	user, proxy := ns.Proxied()
	ns.Deploy("web", 1)
	manage(ns, "Deployment/web", 1)
	frozen := start(t, user, "-n", ns.Name, shortLease, "--request-timeout=2m")
	waitStatus(t, ns, "web", 1, "Ready")
	standby := start(t, ns.User, "-n", ns.Name, shortLease)
	recorder := rig.Record[appsv1.Deployment](ns, "deployment/web")

	// It freezes with a write of 2 on its way, which arrives after its successor wrote 3.
	gate := faultproxy.NewGate()
	answered := make(chan int, 1)
	proxy.Hook(faultproxy.On("patch", "deployments").First(1), func(r *faultproxy.Request, next faultproxy.Next) (*http.Response, error) {
		response, err := gate.HoldRequest(r, next)
		if err == nil {
			answered <- response.StatusCode
		}
		return response, err
	})
	setSteady(ns, "web", 2)
	rig.Receive(t, gate.Arrived())
	frozen.Signal(syscall.SIGSTOP)
	setSteady(ns, "web", 3)
	waitStatus(t, ns, "web", 3, "Ready")
	gate.Release()
	if code := rig.Receive(t, answered); code != http.StatusConflict {
		t.Errorf("the old leader's write got %d, want a conflict", code)
	}
	frozen.Signal(syscall.SIGCONT)
	frozen.WaitOutput("Lost the Lease")
	frozen.waitMetric("leader", 0)
	if counts := countsWritten(recorder); !slices.Equal(counts, []int32{1, 3}) {
		t.Errorf("the counts were %v, want [1 3]", counts)
	}

	// It is a standby again, and not a dead process.
	standby.Signal(syscall.SIGTERM)
	standby.Wait().WantExit(0)
	setSteady(ns, "web", 2)
	waitStatus(t, ns, "web", 2, "Ready")
	frozen.waitMetric("leader", 1)
}

func TestALeaderDoesNotReleaseItsSuccessorsLease(t *testing.T) {
	t.Parallel()
	ns := shared.Namespace(t)
	c := start(t, ns.User, "-n", ns.Name)
	c.waitMetric("leader", 1)

	// It is told to stop before it can have seen the successor.
	c.Signal(syscall.SIGSTOP)
	const lease = "lease/servicescale-controller"
	ns.Kubectl("patch", lease, "--type=merge", "-p", `{"spec":{"holderIdentity":"successor"}}`).WantExit(0)
	c.Signal(syscall.SIGTERM)
	c.Signal(syscall.SIGCONT)
	c.Wait().WantExit(0)
	rig.WantEqual(t, "the holder", ns.Kubectl("get", lease, "-o", "jsonpath={.spec.holderIdentity}").WantExit(0).Stdout, "successor")
}

func TestControllerOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	ns := shared.Namespace(t)
	user, proxy := ns.Proxied()
	// Commands judge the Lease by the server's clock, whatever the controller's says.
	proxy.Hook(faultproxy.Any, faultproxy.SkewDate(time.Hour))
	ns.Deploy("web", 1)
	manage(ns, "Deployment/web", 1)
	c := start(t, user, "-n", ns.Name, shortLease)
	waitStatus(t, ns, "web", 1, "Ready")

	recoverServer := proxy.Hook(faultproxy.Any, faultproxy.Fail(http.StatusServiceUnavailable))
	proxy.CutWatches(faultproxy.Any)
	c.WaitOutput("Lost the Lease")
	c.waitMetric(`unread{resource="servicescales"}`, 1)
	if _, err := c.fetch(c.probes + "/healthz"); err != nil {
		t.Errorf("an outage would have the controller restarted: %v", err)
	}
	setSteady(ns, "web", 2)
	recoverServer()
	waitStatus(t, ns, "web", 2, "Ready")
	c.waitMetric(`unread{resource="servicescales"}`, 0)
	rig.Eventually(t, func() error {
		return noWarning(user.Run("set", "web", "--intent", "steady", "--replicas", "1", "--reconcile=false").WantExit(0))
	})
}

func TestStartFailsEarlyWithTheCause(t *testing.T) {
	t.Parallel()
	ns := shared.Namespace(t)
	ns.Restricted(rig.Allow("get", "pods")).Run("controller", "-n", ns.Name).WantExit(2).WantStderr("cannot list deployments", "ClusterRole")
	ns.Restricted(rig.Allow("list,watch", "*")).Run("controller", "-n", ns.Name).WantExit(2).WantStderr("it needs the Lease servicescale-controller")
	ns.Run("controller", "-n", "misspelt").WantExit(2).WantStderr(`namespaces "misspelt" not found`)
	ns.WithContexts(ns.DeadContext("dead")).Run("controller").WantExit(2).WantStderr("cannot reach the cluster")

	taken := strings.TrimPrefix(start(t, ns.User, "-n", ns.Name, "--dry-run").probes, "http://")
	ns.Run("controller", "-n", ns.Name, "--metrics-bind-address", taken).WantExit(2).WantStderr("cannot serve metrics")
}
