package watch_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// queued is how long flow control keeps a request in a queue, at most.
const queued = 15 * time.Second

func TestWatchDoesNotTakeABusyServerForLost(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	createIdle(ns, "web")
	user, proxy := ns.Proxied()
	proxy.Hook(func(r *faultproxy.Request) bool {
		return r.Path != "/livez" && (r.Resource == "" || r.Resource == "deployments")
	}, faultproxy.Delay(queued))
	p := watching(user)
	resize(ns, "web", 2)
	p.WaitOutput(`"to":2`)
	result := interrupt(p)
	// Only a ping that this machine was too busy to answer may have gone unanswered.
	slowPing := false
	for _, e := range proxy.Log(func(r *faultproxy.Request) bool { return r.Path == "/livez" }) {
		slowPing = slowPing || e.End.Sub(e.Start) > 2*time.Second
	}
	if !slowPing && (result.ExitCode != 0 || strings.Contains(result.Stderr, "lost")) {
		t.Errorf("it was taken for lost:\n%s", result)
	}
}

func TestTheControllerAndAFailoverWaitForABusyServer(t *testing.T) {
	t.Parallel()
	plan := filepath.Join(t.TempDir(), "plan.yaml")
	rig.Check(t, os.WriteFile(plan, []byte(`{apiVersion: servicescale.dev/v1alpha1, kind: FailoverPlan, metadata: {name: busy}, spec: {tiers: [{selector: "tier=1", percent: 200}]}}`), 0o600))
	stage := func(t *testing.T) (*rig.Namespace, *rig.User, *faultproxy.Proxy) {
		t.Parallel()
		ns := plane.Namespace(t)
		ns.Deploy("web", 1)
		ns.Patch("deployment/web", `{"metadata":{"labels":{"tier":"1"}}}`)
		ns.Run("adopt", "web").WantExit(0)
		user, proxy := ns.Proxied()
		return ns, user, proxy
	}
	t.Run("controller", func(t *testing.T) {
		ns, user, proxy := stage(t)
		proxy.Hook(faultproxy.On("list", "deployments").First(1), faultproxy.Delay(queued))
		proxy.Hook(faultproxy.On("patch", "deployments"), faultproxy.Delay(queued))
		ns.Run("set", "web", "--pin", "3", "--reconcile=false").WantExit(0)
		p := user.Start("controller", "-n", ns.Name)
		rig.Eventually(t, func() error {
			if n := ns.Replicas("deployment/web"); n != 3 {
				return fmt.Errorf("%d replicas:\n%s", n, p.Stderr())
			}
			return nil
		})
		if result := interrupt(p).WantExit(0); strings.Contains(result.Stderr, "no answer") {
			t.Errorf("it gave up on a request:\n%s", result)
		}
	})
	t.Run("failover", func(t *testing.T) {
		ns, user, proxy := stage(t)
		// The write goes unanswered to the end of its retries, so the failover asks whether the cluster is still there.
		proxy.Hook(faultproxy.On("patch", "deployments").First(5), faultproxy.Drop)
		isProbe := func(r *faultproxy.Request) bool { return r.Query.Get("fieldSelector") == "metadata.name=probe" }
		proxy.Hook(isProbe, faultproxy.Delay(queued))
		user.Run("failover", plan, "-n", ns.Name).WantExit(0)
		n := ns.Replicas("deployment/web")
		probes := len(proxy.Log(isProbe))
		if n != 2 || probes != 1 {
			t.Errorf("%d replicas after %d probes, want 2 after 1", n, probes)
		}
	})
}
