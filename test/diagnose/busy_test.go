package diagnose

import (
	"net/http"
	"strings"
	"testing"
	"time"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// queued is how long flow control keeps a request in a queue, at most.
const queued = 15 * time.Second

func TestABusyServerIsWaitedFor(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 0))
	queueing := func(match faultproxy.Match) (*rig.User, *faultproxy.Proxy) {
		user, proxy := ns.Proxied()
		proxy.Hook(match, faultproxy.Delay(queued))
		return user, proxy
	}
	lists, proxy := queueing(faultproxy.On("list", "*"))
	discovery, discoveryProxy := queueing(func(r *faultproxy.Request) bool { return r.Path == "/apis" })
	patient := lists.Start("get")
	impatient := lists.Start("get", "--request-timeout=10s")
	discovering := discovery.Start("get", "widgets/none")

	c, err := snapshot.NewCluster(proxy.Config(), snapshot.ClusterOptions{})
	rig.Check(t, err)
	snap, err := snapshot.Load(t.Context(), c, snapshot.Options{Namespace: ns.Name})
	rig.Check(t, err)
	rig.WantEqual(t, "workloads and gaps through the library", []int{len(snap.Workloads()), len(snap.Unread())}, []int{1, 0})

	rig.WantEqual(t, "stderr", patient.Wait().WantExit(0).WantStdout("deployment/web").Stderr, "")
	impatient.Wait().WantExit(2).WantStderr("no answer for 10s")
	discovering.Wait().WantExit(2).WantStderr(`"none" not found`)
	// One request finds the named kind, and one the kinds that may scale it. Neither is tried again.
	rig.WantEqual(t, "requests for discovery", len(discoveryProxy.Log(func(r *faultproxy.Request) bool { return r.Path == "/apis" })), 2)
}

func TestTheHealthCheckIsExemptFromFlowControl(t *testing.T) {
	ns := cluster.Parallel(t)
	// An administrator is exempt from everything.
	config, err := cluster.RestrictedConfig(t.Context(), ns.Name, rig.Allow("list", "*"))
	rig.Check(t, err)
	proxy, err := faultproxy.Start(config)
	rig.Check(t, err)
	t.Cleanup(proxy.Stop)
	proxy.Hook(faultproxy.On("list", "*"), faultproxy.Hang)
	levels := make(chan string, 100)
	proxy.Hook(func(r *faultproxy.Request) bool { return r.Resource == "" && r.Path != "/apis" }, func(_ *faultproxy.Request, next faultproxy.Next) (*http.Response, error) {
		response, err := next()
		if err == nil {
			levels <- response.Header.Get(flowcontrolv1.ResponseHeaderMatchedPriorityLevelConfigurationUID)
		}
		return response, err
	})
	ns.As(proxy.Config()).Start("get")
	exempt := ns.Kubectl("get", "prioritylevelconfiguration", "exempt", "-o", "jsonpath={.metadata.uid}").WantExit(0).Stdout
	rig.WantEqual(t, "its priority level", rig.Receive(t, levels), exempt)
}

func TestASilentClusterGivesOneMessage(t *testing.T) {
	ns := cluster.Parallel(t)
	// One never finishes a handshake, which client-go gives 10 s. The other does, and then says nothing.
	mute, proxy := ns.Proxied()
	proxy.Hook(faultproxy.Any, faultproxy.Hang)
	wanted := map[*rig.Process]string{}
	for _, user := range []*rig.User{ns.WithContexts(ns.SilentContext("silent")), mute} {
		for command, silence := range map[string]string{
			"get": "10s", "get --request-timeout=10s": "10s", "get --request-timeout=13s": "13s", "explain widget/g --request-timeout=1s": "1s",
		} {
			wanted[user.Start(strings.Fields(command)...)] = silence
		}
	}
	for process, silence := range wanted {
		result := process.Wait().WantExit(2).WantStderr("error: gave up on the cluster at ", ": no answer for "+silence+"; check the network")
		rig.WantEqual(t, "lines printed", strings.Count(result.Stderr, "\n"), 1)
	}
}
