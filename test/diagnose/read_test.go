package diagnose

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestEveryKind(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.CloneSet("v1alpha1", "a", 2), rig.Deployment("b", 2), rig.ReplicaSet("c", 2), rig.ReplicationController("d", 2),
		rig.Rollout("e", 2), rig.StatefulSet("f", 2), rig.Widget("g", 4))
	listed := []string{"cloneset/a", "deployment/b", "replicaset/c", "replicationcontroller/d", "rollout/e", "statefulset/f"}
	for _, ref := range listed {
		ns.WaitReady(ref, 2)
		_, name, _ := strings.Cut(ref, "/")
		ns.Run("explain", name).WantExit(0).WantStdout(ref+" is set to 2 replicas by test.", "2 wanted, 2 current, 2 ready", "None.")
	}
	var rows []string
	for _, report := range ns.Reports("--exit-code") {
		rows = append(rows, report.Ref().String())
	}
	rig.WantEqual(t, "rows", rows, listed)

	ns.Run("explain", "widget/g").WantExit(0).WantStdout("widget/g is set to 4 replicas", "? ready")
	ns.Run("get", "widgets.example.test", "g", "-o", "jsonpath={.replicas.spec}").WantExit(0).WantStdout("4")
	ns.Run("explain", "a", "--replicas", "1").WantExit(0).WantStdout("cannot be predicted")
	ns.Run("explain", "widget/h").WantExit(2).WantStderr("not found")
	ns.Run("explain", "gadget/g").WantExit(2).WantStderr(`no resource type "gadget"`)
	ns.Run("get", "pod/f-0").WantExit(2).WantStderr("no scale subresource", "servicescale explain pod/f-0")
	for _, line := range []string{"explain node/node-0", "get node node-0", "get nodes/node-0 -A", "history node/node-0", "set node/node-0 --pin 1"} {
		ns.Do(line).WantExit(2).WantStderr("node/node-0 is not a workload", "--field-selector spec.nodeName=node-0")
	}
	ns.Do("explain ns/"+ns.Name).WantExit(2).WantStderr("is not a workload", "servicescale get -n "+ns.Name)
	ns.Run("get", "b", "missing").WantExit(2).WantStdout("deployment/b").WantStderr(`"missing" not found`)

	ns.Create(rig.Deployment("f", 0))
	ns.Run("explain", "f").WantExit(2).WantStderr("deployment/f and statefulset/f")
}

func TestAnOrphanedReplicaSetIsFoundByItsName(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	name := ns.ReplicaSets("web")[0].Name
	ns.Kubectl("delete", "deployment/web", "--cascade=orphan").WantExit(0)
	ns.Run("get").WantExit(0).WantStdout("replicaset/" + name)
	ns.Run("explain", name).WantExit(0).WantStdout("replicaset/" + name + " is set to 1 replica")
}

func TestDumpsGiveTheLiveAnswers(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Stuck("stuck")
	ns.Latent("latent")
	ns.StuckRecreate("recreate")
	ns.Create(rig.StatefulSet("db", 1), rig.LoadedHPA("web", 1, 3, 6))
	ns.ApplyDeployment(new(int32(2)))
	ns.WaitReady("deployment/web", 3)
	ns.WaitReady("statefulset/db", 1)
	ns.AwaitFindings(inspect.CodeAutoscalerAtLimit, inspect.CodeManifestFightsAutoscaler)
	// The HPA's average changes until it has seen the third pod.
	awaitParty(ns, "3 pods × 400")

	const kinds = "deploy,rs,sts,rc,hpa,pods,events"
	kubectl := func(args ...string) string { return ns.Kubectl(args...).WantExit(0).Stdout }
	var raw string
	for _, path := range []string{"/apis/apps/v1/%s/deployments", "/apis/apps/v1/%s/replicasets", "/apis/apps/v1/%s/statefulsets",
		"/apis/autoscaling/v2/%s/horizontalpodautoscalers", "/api/v1/%s/pods", "/api/v1/%s/events"} {
		raw += kubectl("get", "--raw", fmt.Sprintf(path, "namespaces/"+ns.Name))
	}
	answers := func(u *rig.User, source ...string) (reports []inspect.Report) {
		reports = append(u.Reports(source...), u.Explain(append(source, "stuck")...))
		for i := range reports {
			reports[i].Context = ""
		}
		return reports
	}
	live := answers(ns.User)
	liveRepairs := ns.Run("heal", "--dry-run").WantExit(0).Stdout
	local := []string{"--local", "-n", ns.Name, "-f", "-"}
	for format, dump := range map[string]string{
		"YAML": kubectl("get", kinds, "-o", "yaml", "--show-managed-fields"),
		"JSON": kubectl("get", kinds, "-o", "json", "--show-managed-fields"),
		"raw":  raw,
	} {
		user := ns.WithStdin(dump)
		rig.WantEqual(t, format+" reports", answers(user, local...), live)
		rig.WantEqual(t, format+" repairs", user.Run(append([]string{"heal", "--dry-run"}, local...)...).WantExit(0).Stdout, liveRepairs)
	}

	// autoscaling/v1 has the conditions in an annotation, and no metric that can be shown.
	legacy := ns.WithStdin(raw + kubectl("get", "--raw", "/apis/autoscaling/v1/namespaces/"+ns.Name+"/horizontalpodautoscalers"))
	rig.WantEqual(t, "findings from autoscaling/v1", legacy.Explain(append(local, "web")...).Findings, ns.Explain("web").Findings)

	// It holds no HPA, StatefulSet or managedFields, but all that heal needs.
	dir := filepath.Join(t.TempDir(), "dump")
	kubectl("cluster-info", "dump", "--namespaces", ns.Name, "--output-directory", dir)
	user := ns.WithStdin(kubectl("cluster-info", "dump", "--namespaces", ns.Name))
	for _, path := range []string{dir, "-"} {
		rig.WantEqual(t, "cluster-info repairs", user.Run("heal", "--dry-run", "--local", "-n", ns.Name, "-f", path).WantExit(0).Stdout, liveRepairs)
		user.Run("get", "--local", "-f", path).WantExit(0).WantStderr("the answer is partial")
	}
}

func TestRestrictedUsers(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Stuck("web")
	const workloads = "deployments,replicasets,statefulsets,replicationcontrollers,clonesets,rollouts"

	reader := ns.Restricted(rig.Allow("get,list", workloads))
	report := reader.Explain("web", "--replicas", "1")
	rig.WantEqual(t, "drift", report.Drift, inspect.DriftStuck)
	rig.WantEqual(t, "notes", report.RemovalNotes, []string{"cannot be predicted: its pods were not read"})
	rig.WantEqual(t, "unread", report.Unread, []snapshot.Unread{
		{Resource: "custom resources", Reason: "cronscalers.example.test, databases.example.test and widgets.example.test: forbidden"},
		{Resource: "events", Reason: "forbidden"},
		{Resource: "horizontalpodautoscalers", Reason: "forbidden"},
		{Resource: "poddisruptionbudgets", Reason: "forbidden"},
		{Resource: "pods", Reason: "forbidden"},
	})
	reader.Run("get", "-A").WantExit(0).WantStdout("deployment/web").WantStderr("only "+ns.Name+" was read", "horizontalpodautoscalers: forbidden")
	reader.Run("heal").WantExit(2).WantStdout("Failed").WantStderr("cannot patch")
	reader.Run("get", "-n", metav1.NamespaceDefault).WantExit(2).WantStderr("cannot list deployments")

	blind := ns.Restricted(rig.Allow("get,list", "deployments"))
	rig.WantEqual(t, "drift", blind.Explain("web").Drift, inspect.DriftUnknown)
	blind.Run("heal", "--dry-run").WantExit(2).WantStderr("cannot list replicasets")
}

func TestAClusterThatDoesNotAnswer(t *testing.T) {
	ns := cluster.Parallel(t)
	for says, user := range map[string]*rig.User{
		"error: cannot reach the cluster": ns.WithContexts(ns.DeadContext("dead")),
		"error: gave up on the cluster":   ns.WithContexts(ns.SilentContext("silent")),
	} {
		timeout := "--request-timeout=1m"
		if strings.Contains(says, "gave up") {
			timeout = "--request-timeout=200ms"
		}
		var runs []*rig.Process
		for _, command := range []string{"get", "explain", "heal"} {
			runs = append(runs, user.Start(command, "web", timeout))
		}
		for _, run := range runs {
			result := run.Wait().WantExit(2).WantStderr(says)
			rig.WantEqual(t, "lines printed", strings.Count(result.Stdout+result.Stderr, "\n"), 1)
		}
	}
}

func TestInterrupt(t *testing.T) {
	ns := cluster.Parallel(t)
	isDiscovery := func(r *faultproxy.Request) bool { return r.Resource == "" }
	for command, hangOn := range map[string]faultproxy.Match{
		"get": faultproxy.Any, "heal": faultproxy.Any, "explain web": faultproxy.On("list", "horizontalpodautoscalers"), "explain widget/g": isDiscovery,
	} {
		user, proxy := ns.Proxied()
		gate := faultproxy.NewGate()
		proxy.Hook(hangOn, gate.HoldRequest)
		run := user.Start(append(strings.Fields(command), "--request-timeout=0")...)
		rig.Receive(t, gate.Arrived())
		run.Signal(os.Interrupt)
		rig.WantEqual(t, command, run.Wait().WantExit(2).Stderr, "error: interrupted; it is safe to run the command again\n")
	}
}

// isNoReplay leaves out the watches for old versions, of which a busier server takes more.
func isNoReplay(r *faultproxy.Request) bool {
	return r.Verb != "watch" && !r.Query.Has("resourceVersionMatch")
}

func TestRequestsDoNotGrowWithTheFleet(t *testing.T) {
	ns := cluster.Parallel(t)
	user, proxy := ns.Proxied()
	requests := func(args ...string) int {
		proxy.ResetLog()
		user.Run(args...).WantExit(0)
		if args[0] == "explain" {
			return len(proxy.Log(isNoReplay))
		}
		return len(proxy.Log(faultproxy.Any))
	}
	ns.Create(rig.Deployment("web", 0))
	forGet := requests("get")
	forExplain := requests("explain", "web")
	for i := range 20 {
		ns.Create(rig.Deployment(fmt.Sprint("web-", i), 0))
	}
	rig.WantEqual(t, "requests of get", requests("get"), forGet)
	rig.WantEqual(t, "requests of explain", requests("explain", "web"), forExplain)
	rig.WantEqual(t, "requests of heal", requests("heal"), 3)
	for _, entry := range proxy.Log(faultproxy.Any) {
		if !strings.Contains(entry.Header.Get("Accept"), "protobuf") && entry.Resource != "rollouts" || entry.Query.Get("limit") == "" {
			t.Errorf("%s is not a paged protobuf list", entry.Path)
		}
	}
}

func TestExplainTakesThreeRoundTrips(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 1), rig.LoadedHPA("web", 1, 5, 1))
	user, proxy := ns.Proxied()
	proxy.Hook(faultproxy.Any, faultproxy.Delay(500*time.Millisecond))
	// A busy machine can spread one round over several, but never merge two.
	rig.Eventually(t, func() error {
		proxy.ResetLog()
		user.Run("explain", "web", "--replicas", "0").WantExit(0)
		if log := proxy.Log(isNoReplay); log.RoundTrips() > 3 {
			return fmt.Errorf("%d round trips:\n%s", log.RoundTrips(), log)
		}
		return nil
	})
}
