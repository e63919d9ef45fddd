package controller_test

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestIntentsAreKeptInForce(t *testing.T) {
	ns := shared.Namespace(t)
	t.Parallel()
	ns.Deploy("web", 1)
	manage(ns, "Deployment/web", 2)
	c := start(t, ns.User, "-n", ns.Name)
	waitStatus(t, ns, "web", 2, "Ready")

	result := ns.Run("set", "web", "--intent", "failover", "--percent", "200", "--reconcile=false", "--wait").WantExit(0)
	if result.Stderr != "" {
		t.Errorf("with a controller running, set warned: %s", result.Stderr)
	}
	waitStatus(t, ns, "web", 4, "Ready")
	for series, want := range map[string]float64{
		`intents{orchestrator="failover"}`: 1, `replicas{state="desired"}`: 4, `replicas{state="ready"}`: 4,
		`servicescales{status="Succeeded"}`: 1, "convergence_seconds_count": 1, "out_of_sync_workloads": 0, "leader": 1,
	} {
		c.waitMetric(series, want)
	}

	c.Signal(syscall.SIGTERM)
	if result := c.Wait().WantExit(0); result.Stdout != "" || strings.Contains(result.Stderr, "level=ERROR") {
		t.Errorf("a clean run printed:\n%s", result)
	}
	// The Lease was released, not left to run out.
	ns.Run("unset", "web", "--intent", "failover", "--reconcile=false").WantExit(0).WantStderr("no controller is running")
}

func TestExpiryIsActedOnWhenDue(t *testing.T) {
	for name, skew := range map[string]time.Duration{"same clock": 0, "the server's clock is ahead": time.Hour} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ns := shared.Namespace(t)
			user, proxy := ns.Proxied()
			proxy.Hook(faultproxy.Any, faultproxy.SkewDate(skew))
			ns.Deploy("web", 1)
			manage(ns, "Deployment/web", 1)
			start(t, user, "-n", ns.Name)
			waitStatus(t, ns, "web", 1, "Ready")

			// A busy machine may miss a short life altogether; then try a longer one.
			seen := false
			for life := 3 * time.Second; !seen; life *= 2 {
				due := time.Now().Add(life).Truncate(time.Second)
				ns.Patch("servicescale/web", fmt.Sprintf(`{"spec":{"intents":{"event":{"atLeast":3,"expiresAt":%q}}}}`, due.Add(skew).Format(time.RFC3339)))
				for !seen && time.Now().Before(due) {
					seen = ns.Replicas("deployment/web") == 3
					time.Sleep(20 * time.Millisecond)
				}
				ns.WaitReplicas("deployment/web", 1)
				if early := time.Until(due); early > 0 || life > rig.Timeout {
					t.Fatalf("an intent with a life of %s was dropped %s early", life, early)
				}
			}
			waitStatus(t, ns, "web", 1, "Ready")
		})
	}
}

func TestBrokenServiceScalesHoldUpNoOther(t *testing.T) {
	t.Parallel()
	ns := shared.Namespace(t)
	user, proxy := ns.Proxied()
	for _, name := range []string{"refused", "huge", "garbled", "web"} {
		ns.Create(rig.Deployment(name, 0))
		manage(ns, "Deployment/"+name, 1)
	}
	manage(ns, "Deployment/absent", 1)
	manageAs(ns, "web-again", "Deployment", "web", 7)
	ns.Patch("servicescale/huge", `{"spec":{"intents":{"steady":{"replicas":100000},"more":{"percent":1000}}}}`)
	// The API server takes this for a time, and Go does not.
	ns.Patch("servicescale/garbled", `{"status":{"conditions":[{"type":"Other","status":"True","reason":"R","message":"","lastTransitionTime":"2030-01-01t00:00:00z"}]}}`, "status")
	stopRefusing := proxy.Hook(faultproxy.On("patch", "deployments").Named("refused"), faultproxy.Fail(http.StatusInternalServerError))

	c := start(t, user, "-n", ns.Name, "--workers=1")
	waitStatus(t, ns, "web", 1, "Ready")
	waitStatus(t, ns, "web-again", 7, "DuplicateTarget")
	waitStatus(t, ns, "absent", 1, "TargetMissing")
	c.WaitOutput("Cannot reconcile")
	setSteady(ns, "web", 2)
	waitStatus(t, ns, "web", 2, "Ready")
	if got := ns.Replicas("deployment/huge"); got != 0 {
		t.Errorf("a count that is too large was written: %d", got)
	}

	// Each goes ahead when its trouble ends.
	stopRefusing()
	ns.Create(rig.Deployment("absent", 0))
	rig.Check(t, ns.Resource("servicescale").Delete(t.Context(), "web", metav1.DeleteOptions{}))
	waitStatus(t, ns, "refused", 1, "Ready")
	waitStatus(t, ns, "absent", 1, "Ready")
	waitStatus(t, ns, "web-again", 7, "Ready")
}

func TestUnreadableWorkloadFailsAlone(t *testing.T) {
	t.Parallel()
	ns := shared.Namespace(t)
	for _, name := range []string{"listed", "watched", "sound"} {
		ns.Create(rig.Rollout(name, 0))
		manage(ns, "Rollout/"+name, 1)
	}
	const garble = `{"spec":{"paused":"perhaps"}}`
	ns.Patch("rollout/listed", garble)
	c := start(t, ns.User, "-n", ns.Name)
	waitStatus(t, ns, "watched", 1, "Ready")
	ns.Patch("rollout/watched", garble)
	c.WaitOutput(`msg="Cannot reconcile" namespace=` + ns.Name + " workload=rollout/watched")

	// Only a watch of Rollouts can bring either of these.
	setSteady(ns, "sound", 2)
	waitStatus(t, ns, "sound", 2, "Ready")
	ns.Scale("rollout/sound", 1)
	ns.WaitReplicas("rollout/sound", 2)
	c.waitMetric(`unread{resource="rollouts"}`, 0)
	ns.Patch("rollout/listed", `{"spec":{"paused":null}}`)
	waitStatus(t, ns, "listed", 1, "Ready")
}

func TestRetriesThatHangLeaveWorkersFree(t *testing.T) {
	t.Parallel()
	ns := shared.Namespace(t)
	user, proxy := ns.Proxied()
	hanging := faultproxy.NewGate()
	for _, name := range []string{"a", "b"} {
		ns.Create(rig.Deployment(name, 0))
		manage(ns, "Deployment/"+name, 1)
		proxy.Hook(faultproxy.On("patch", "deployments").Named(name).First(1), faultproxy.Fail(http.StatusBadRequest))
		proxy.Hook(faultproxy.On("patch", "deployments").Named(name), hanging.HoldRequest)
	}
	c := start(t, user, "-n", ns.Name, "--workers=2", "--request-timeout=5m")
	c.waitMetric(`reconciles_total{outcome="Failed"}`, 2)
	rig.Receive(t, hanging.Arrived())

	ns.Deploy("web", 1)
	manage(ns, "Deployment/web", 2)
	waitStatus(t, ns, "web", 2, "Ready")
	c.waitMetric(`reconciles_total{outcome="Failed"}`, 2)
}

func TestNothingIsDecidedBeforeEveryKindIsRead(t *testing.T) {
	t.Parallel()
	ns := shared.Namespace(t)
	user, proxy := ns.Proxied()
	ns.Create(rig.Deployment("template", 0), rig.RolloutOf("template", "web", 1))
	manage(ns, "Deployment/template", 2)
	proxy.Hook(faultproxy.On("list", "rollouts"), faultproxy.Delay(2*time.Second))
	proxy.Hook(faultproxy.On("list", "horizontalpodautoscalers"), faultproxy.Fail(http.StatusForbidden))
	start(t, user, "-n", ns.Name)
	waitStatus(t, ns, "template", 2, "TargetUnsupported")
	if n := ns.Replicas("deployment/template"); n != 0 {
		t.Errorf("a Rollout's template was scaled to %d", n)
	}
}

func TestStaleCacheIsCaught(t *testing.T) {
	t.Parallel()
	ns := shared.Namespace(t)
	user, proxy := ns.Proxied()
	ns.Deploy("web", 1)
	manage(ns, "Deployment/web", 1)
	c := start(t, user, "-n", ns.Name)
	waitStatus(t, ns, "web", 1, "Ready")

	deployments := faultproxy.On("watch", "deployments")
	release := proxy.HoldWatches(deployments)
	ns.Patch("deployment/web", `{"metadata":{"labels":{"touched":"yes"}}}`)
	setSteady(ns, "web", 3)
	ns.WaitReplicas("deployment/web", 3)
	rig.Eventually(t, func() error {
		if n, err := c.metric("stale_reads_total"); err != nil || n == 0 {
			return fmt.Errorf("no stale read was counted (error: %w)", err)
		}
		return nil
	})

	// The events that were held are lost, so only a new list can end this.
	proxy.ExpireWatches(deployments)
	release()
	waitStatus(t, ns, "web", 3, "Ready")
}

func TestSelectorAndNamespaceLimitWhatIsOwned(t *testing.T) {
	t.Parallel()
	ns := shared.Namespace(t)
	other := shared.Namespace(t)
	for _, ns := range []*rig.Namespace{ns, other} {
		for _, name := range []string{"canary", "web"} {
			ns.Create(rig.Deployment(name, 0))
			manage(ns, "Deployment/"+name, 1)
		}
	}
	ns.Latent("drifted")
	c := start(t, ns.User, "-n", ns.Name, "-l", "app=canary", "--heal=all", "--heal-interval=100ms")
	waitStatus(t, ns, "canary", 1, "Ready")
	rig.Consistently(t, time.Second, func() error {
		if n := ns.Replicas("deployment/web") + other.Replicas("deployment/web") + other.Replicas("deployment/canary"); n != 0 {
			return fmt.Errorf("%d pods were asked for outside the controller's scope", n)
		}
		return nil
	})
	c.waitMetric(`drift_deployments{adopted="false",verdict="Latent"}`, 1)
	c.waitMetric(`servicescales{status="Unobserved"}`, 0)

	// A command knows which workloads have a controller.
	if result := ns.Run("set", "canary", "--intent", "steady", "--replicas", "2", "--reconcile=false").WantExit(0); result.Stderr != "" {
		t.Errorf("set warned about a workload that the controller owns: %s", result.Stderr)
	}
	ns.Run("set", "web", "--intent", "steady", "--replicas", "2", "--reconcile=false").WantExit(0).WantStderr("no controller is running")

	// A second controller with other work does not wait for the first one's Lease.
	start(t, ns.User, "-n", ns.Name, "-l", "stage=two").waitMetric("leader", 1)
	ns.Patch("deployment/web", `{"metadata":{"labels":{"stage":"two"}}}`)
	waitStatus(t, ns, "web", 2, "Ready")
}
