package failover

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestNothingIsWrittenUntilTheWholePlanIsChecked(t *testing.T) {
	t.Parallel()
	ns := east.Namespace(t)
	pair(ns)
	ns.Create(service("zeta", "1", 1))
	user, proxy := ns.Proxied()
	user.Run("failover", plan(t), "-n", ns.Name).WantExit(2).WantStderr("deployment/zeta", "--adopt")
	user.Run("failover", plan(t), "-n", ns.Name, "--dry-run").WantExit(2).WantStderr("deployment/zeta", "--adopt")
	user.Run("failover", editedPlan(t, "percent: 200", "precent: 200"), "-n", ns.Name, "--adopt").WantExit(2).WantStderr("precent")
	user.Run("failover", editedPlan(t, "(0,1)", "(0,1"), "-n", ns.Name, "--adopt").WantExit(2).WantStderr("spec.tiers.2.selector")
	user.Run("failover", plan(t), "--adopt").WantExit(2).WantStderr("-n NAMESPACE, or -A")
	user.Run("failback", "west-down").WantExit(2).WantStderr("-n NAMESPACE, or -A")
	user.Run("failover", plan(t), "-n", ns.Name, "-l", "app=absent").WantExit(1).WantStderr("matches no workload")
	user.Run("failover", plan(t), "-n", ns.Name, "--adopt", "--dry-run").WantExit(0)
	if writes := proxy.Log(faultproxy.Writes); len(writes) > 0 {
		t.Errorf("it wrote:\n%s", writes)
	}

	wantOutcomes(t, user.Run("failover", plan(t), "-n", ns.Name, "--adopt", "--dry-run=server", "-o", "json").WantExit(0),
		"batch: Planned 2->0", "web: Planned 1->2", "zeta: Planned 1->2")
	writes := proxy.Log(faultproxy.Writes)
	if len(writes) == 0 {
		t.Error("the server was asked to check nothing")
	}
	for _, write := range writes {
		if write.Query.Get("dryRun") != "All" {
			t.Errorf("a server dry run sent %s %s", write.Method, write.Path)
		}
	}
}

func TestWhatCannotBeScaledSafelyIsSkipped(t *testing.T) {
	t.Parallel()
	ns := east.Namespace(t)
	ns.Create(service("contested", "0", 1), service("emergency", "4", 1), service("web", "0", 1))
	ns.Run("adopt", "--all").WantExit(0)
	ns.Create(service("unadopted", "0", 1))
	for _, name := range []string{"contested", "unadopted"} {
		second := rig.HPA(name, 1, 5)
		second.Name += "-again"
		ns.Create(rig.HPA(name, 1, 5), second)
	}
	// A steady that was only recorded would follow the emergency's count.
	ns.Run("set", "emergency", "--intent", "steady", "--replicas", "1").WantExit(0)
	ns.Scale("deployment/emergency", 2)

	args := []string{"failover", plan(t), "-n", ns.Name, "--adopt", "-o", "json"}
	wantOutcomes(t, ns.Run(append(args, "--dry-run")...).WantExit(1),
		"contested: Skipped 1->2", "emergency: Skipped 2->0", "unadopted: Skipped 1->1", "web: Planned 1->2")
	wantOutcomes(t, ns.Run(args...).WantExit(1).WantStderr("HPA unadopted-again all size it", "HPA contested-again each size it", "--overwrite"),
		"contested: Skipped 1->2", "emergency: Skipped 2->0", "unadopted: Skipped 1->1", "web: Scaled 1->2")
	sizes{"deployment/contested": 1, "deployment/unadopted": 1, "deployment/emergency": 2, "deployment/web": 2}.check(t, ns)
	ns.Kubectl("get", "hpa", "-o", "jsonpath={.items[*].spec.minReplicas}").WantStdout("1 1 1 1")
	ns.Run(append(args, "--overwrite")...).WantExit(1)
	sizes{"deployment/emergency": 0}.check(t, ns)
}

func TestGrowthWaitsForTerminatingPods(t *testing.T) {
	t.Parallel()
	ns := central.Namespace(t)
	before, after := pair(ns)
	ns.SetKubelet(kubelet.Policy{DeleteAfter: kubelet.Never})
	user, proxy := ns.Proxied()

	// The second run finds batch shrunk already, and must wait all the same.
	var process *rig.Process
	for range 2 {
		if process != nil {
			process.Kill()
		}
		process = user.Start("failover", plan(t), "-n", ns.Name, "--shed-timeout=1h")
		ns.WaitReady("deployment/batch", 0)
		proxy.ResetLog()
		rig.Eventually(t, func() error {
			before.with("deployment/batch", 0).check(t, ns)
			if looks := len(proxy.Log(faultproxy.On("list", "pods"))); looks < 3 {
				return fmt.Errorf("it has looked at pods %d times", looks)
			}
			return nil
		})
	}
	ns.SetKubelet(kubelet.Policy{})
	if result := process.Wait().WantExit(0); strings.Contains(result.Stderr, "growing after") {
		t.Errorf("nothing lagged, but:\n%s", result.Stderr)
	}
	after.check(t, ns)
}

func TestGrowthGoesAheadAfterTheShedTimeout(t *testing.T) {
	t.Parallel()
	ns := central.Namespace(t)
	_, after := pair(ns)
	ns.SetKubelet(kubelet.Policy{DeleteAfter: kubelet.Never})
	ns.Run("failover", plan(t), "-n", ns.Name, "--shed-timeout=1s").WantExit(0).WantStderr("growing after 1s", "deployment/batch (2)")
	after.check(t, ns)
}

func TestAKindThatCannotBeListedIsAnError(t *testing.T) {
	t.Parallel()
	ns := east.Namespace(t)
	_, after := pair(ns)
	user := ns.Restricted(rig.Allow("get,list,patch", "deployments,replicasets,replicationcontrollers,rollouts,servicescales,servicescales/status"))
	user.Run("failover", plan(t), "-n", ns.Name, "--dry-run").WantExit(2).
		WantStderr("cannot list clonesets", "resourcequotas were not checked", "poddisruptionbudgets were not checked", "HPAs could not be read")
	result := user.Run("failover", plan(t), "-n", ns.Name).WantExit(2).WantStderr("error: cannot list clonesets", "pods cannot be listed")
	if strings.Contains(result.Stderr, "statefulsets") {
		t.Errorf("no tier covers StatefulSets, but:\n%s", result.Stderr)
	}
	after.check(t, ns)
}

func TestOneFailureStopsNothingElse(t *testing.T) {
	t.Parallel()
	ns := east.Namespace(t)
	before, after := pair(ns)
	user, proxy := ns.Proxied()
	mend := proxy.Hook(faultproxy.On("patch", "deployments").Named("batch"), faultproxy.Fail(http.StatusInternalServerError))
	wantOutcomes(t, user.Run("failover", plan(t), "-n", ns.Name, "-o", "json").WantExit(2).WantStderr("error: "+ns.Name+"/deployment/batch", "1 scaled, 1 failed"),
		"batch: Failed 2->0", "web: Scaled 1->2")
	before.with("deployment/web", 2).check(t, ns)
	mend()
	user.Run("failover", plan(t), "-n", ns.Name).WantExit(0)
	after.check(t, ns)
}

func TestAClusterLostMidwayIsGivenUpOnOnce(t *testing.T) {
	t.Parallel()
	ns := central.Namespace(t)
	before, after := pair(ns)
	user, proxy := ns.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.Writes, gate.HoldRequest)
	process := user.Start("failover", plan(t), "-n", ns.Name)
	rig.Receive(t, gate.Arrived())
	proxy.Stop()
	process.Wait().WantExit(2).WantStderr("the cluster was lost during the run", "2 failed").WantStdout("not attempted")
	before.check(t, ns)
	ns.Run("failover", plan(t), "-n", ns.Name).WantExit(0)
	after.check(t, ns)
}

func TestReconcileFalseLeavesTargetsAlone(t *testing.T) {
	t.Parallel()
	ns := east.Namespace(t)
	before, after := pair(ns)
	deferred := []string{"failover", plan(t), "-n", ns.Name, "--reconcile=false", "--shed-timeout=0", "-o", "json"}
	ns.Run(deferred...).WantExit(2).WantStderr("it takes a controller", "none is running")
	ns.HoldLease()
	wantOutcomes(t, ns.Run(deferred...).WantExit(0), "batch: Deferred 2->0", "web: Deferred 1->2")
	before.check(t, ns)
	ns.Run("apply").WantExit(0)
	after.check(t, ns)
}

func TestForecastLiveAndFromADump(t *testing.T) {
	t.Parallel()
	ns := east.Namespace(t)
	ns.Create(service("batch", "4", 1), service("pinned", "3", 1), service("web", "0", 3))
	sizes{"deployment/batch": 1, "deployment/pinned": 1, "deployment/web": 3}.await(ns)
	ns.Run("adopt", "--all").WantExit(0)
	ns.Run("set", "pinned", "--pin", "1").WantExit(0)
	ns.Apply(`
{apiVersion: v1, kind: ResourceQuota, metadata: {name: compute}, spec: {hard: {requests.cpu: "3", pods: "7"}}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: batch}, spec: {minAvailable: 1, selector: {matchLabels: {app: batch}}}}`)
	rig.Eventually(t, func() error {
		if used := rig.Get[corev1.ResourceQuota](ns, "resourcequota/compute").Status.Used; used.Pods().Value() != 5 {
			return fmt.Errorf("the quota's usage is %v", used)
		}
		return nil
	})
	dump := ns.Kubectl("get", "deploy,rs,servicescales,quota,pdb,nodes", "-o", "yaml", "--show-managed-fields").WantExit(0).Stdout

	live := ns.Run("failover", plan(t), "-n", ns.Name, "--dry-run").WantExit(0).
		WantStdout("5->7", "Fit: Unknown", "freed less needed: CPU 1 short, memory 2Gi short").
		WantStderr("requests.cpu would reach 3500m", "PodDisruptionBudget", "pin defeats the plan")
	local := ns.WithStdin(dump).Run("failover", plan(t), "-n", ns.Name, "--dry-run", "--local", "-f", "-").WantExit(0)
	if live.Stdout != local.Stdout || live.Stderr != local.Stderr {
		t.Errorf("live:\n%s\nfrom the dump:\n%s", live, local)
	}
	if strings.Contains(live.Stderr, "pods would reach") {
		t.Errorf("7 pods fit a quota of 7, but:\n%s", live.Stderr)
	}
	// The forecast comes true.
	ns.Run("failover", plan(t), "-n", ns.Name).WantExit(0)
	rig.Eventually(t, func() error {
		if report := ns.Run("explain", "web"); !strings.Contains(report.Stdout, "exceeded quota") {
			return fmt.Errorf("no quota in the way:\n%s", report)
		}
		return nil
	})
}

// This test stops a cluster's controllers, so it does not run beside the others.
func TestControllersThatAreDownDelayNoWrite(t *testing.T) {
	const workloads = 70
	ns := east.Namespace(t)
	rig.Check(t, east.FreezeControllers())
	defer func() {
		ns.Kubectl("delete", "deployments", "--all", "--wait=false").WantExit(0)
		rig.Check(t, east.ThawControllers())
	}()
	var manifests strings.Builder
	for i := range workloads {
		name := fmt.Sprint("web-", i)
		ns.Create(service(name, "0", 1))
		fmt.Fprintf(&manifests, `---
{apiVersion: servicescale.dev/v1alpha1, kind: ServiceScale, metadata: {name: %[1]s},
 spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}, intents: {steady: {replicas: 1}}}}
`, name)
	}
	ns.Apply(manifests.String(), "--server-side", "--validate=false")
	user, proxy := ns.Proxied()
	user.Run("failover", plan(t), "-n", ns.Name).WantExit(0).WantStderr("70 scaled", "drift was not checked on 70 workloads")

	isRequest := faultproxy.On("*", "*")
	log := proxy.Log(func(r *faultproxy.Request) bool { return isRequest(r) && r.Namespace != "" && r.Name != "" })
	targets := 0
	for i, entry := range log {
		if entry.Verb == "patch" && entry.Resource == "deployments" {
			targets++
			if targets == workloads && i+1 != 2*workloads {
				t.Errorf("the last target was written by request %d, want %d:\n%s", i+1, 2*workloads, log)
			}
		}
	}
	// Waiting for each workload in turn would poll it many times over.
	if reads := len(proxy.Log(faultproxy.On("get", "deployments"))); targets != workloads || reads > workloads {
		t.Errorf("%d writes and %d reads of %d Deployments", targets, reads, workloads)
	}
}

func TestDriftThatAResizeLeavesIsRepaired(t *testing.T) {
	t.Parallel()
	ns := central.Namespace(t)
	web := service("web", "0", 1)
	ns.Create(web)
	ns.WaitRollout("web")
	ns.Run("adopt", "web").WantExit(0)
	user, proxy := ns.Proxied()
	gate := faultproxy.NewGate()
	proxy.Hook(faultproxy.On("patch", "deployments"), gate.HoldReply)
	process := user.Start("failover", plan(t), "-n", ns.Name)
	rig.Receive(t, gate.Arrived())
	ns.WaitRollout("web")
	replicaSet := "replicaset/" + ns.ReplicaSets("web")[0].Name
	ns.Patch(replicaSet, `{"metadata":{"annotations":{"deployment.kubernetes.io/desired-replicas":"1"}}}`)
	ns.Run("get", "--exit-code").WantExit(1)
	gate.Release()
	process.Wait().WantExit(0).WantStdout("drift")
	ns.Run("get", "--exit-code").WantExit(0)
}
