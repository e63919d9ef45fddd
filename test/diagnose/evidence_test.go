package diagnose

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// ownerReference returns, as YAML, a controlling reference to an object that exists.
func ownerReference(ns *rig.Namespace, ref string) string {
	owner := rig.Get[metav1.PartialObjectMetadata](ns, ref)
	return fmt.Sprintf("{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true}", owner.APIVersion, owner.Kind, owner.Name, owner.UID)
}

// createOwned creates a Deployment that an object controls.
func createOwned(ns *rig.Namespace, name string, replicas int32, ownerRef string) {
	owner := rig.Get[metav1.PartialObjectMetadata](ns, ownerRef)
	d := rig.Deployment(name, replicas)
	d.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())}
	ns.Create(d)
}

// awaitOutput runs a command until it prints all the parts.
func awaitOutput(t *testing.T, user *rig.User, line string, parts ...string) {
	t.Helper()
	rig.Eventually(t, func() error {
		result := user.Do(line)
		if i := slices.IndexFunc(parts, func(part string) bool { return !strings.Contains(result.Stdout, part) }); i >= 0 {
			return fmt.Errorf("no %q in:\n%s", parts[i], result)
		}
		return nil
	})
}

// withDump returns a user whose standard input is a dump of the namespace.
func withDump(ns *rig.Namespace) *rig.User {
	const kinds = "deploy,rs,sts,jobs,pods,events,pvc,databases,cronscalers,widgets"
	return ns.WithStdin(ns.Kubectl("get", kinds, "-o", "yaml", "--show-managed-fields").WantExit(0).Stdout)
}

const failing = "status: {conditions: [{type: Ready, status: 'False', reason: ReconcileError, message: the license has no more seats}]}"

func TestOwnersAllTheWayUp(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Apply("{apiVersion: example.test/v1, kind: Database, metadata: {name: top}, spec: {proxy: {replicas: 5}, store: {replicas: 9}}, " + failing + "}")
	ns.Apply("{apiVersion: example.test/v1, kind: Database, metadata: {name: middle, ownerReferences: [" + ownerReference(ns, "database/top") + "]}}")
	createOwned(ns, "top-proxy", 2, "database/middle")
	ns.WaitReady("deployment/top-proxy", 2)

	said := []string{
		"Warning: OwnerNotReady", "asks for 5 in spec.proxy.replicas", "the license has no more seats",
		"Its operator has not applied that", "owns it, and has no size for it",
	}
	ns.Do("explain top-proxy").WantExit(0).WantStdout(said...)
	withDump(ns).Do("explain top-proxy --local -f -").WantExit(0).WantStdout(said...)
	ns.Do("get --exit-code").WantExit(1).WantStdout("Warning: OwnerNotReady")

	reader := ns.Restricted(rig.Allow("get,list,watch", viewable))
	reader.Do("get --exit-code").WantExit(0).WantStderr("the answer is partial: owners: databases.example.test: forbidden")
	explained := reader.Do("explain top-proxy").WantExit(0).WantStdout("owns it, and was not read", "Not read: custom resources")
	if strings.Contains(explained.Stdout, "change") && strings.Contains(explained.Stdout, " there") {
		t.Errorf("it suggests a size that it has not seen:\n%s", explained)
	}
}

func TestTheOwnersOfAFleetTakeOneList(t *testing.T) {
	const fleet = 12
	ns := cluster.Parallel(t)
	for i := range fleet {
		name := fmt.Sprint("db-", i)
		ns.Apply("{apiVersion: example.test/v1, kind: Database, metadata: {name: " + name + "}, " + failing + "}")
		createOwned(ns, name, 0, "database/"+name)
	}
	user, proxy := ns.Proxied()
	table := user.Do("get --problems").WantExit(0).Stdout
	rig.WantEqual(t, "workloads with the finding", strings.Count(table, "OwnerNotReady"), fleet)
	rig.WantEqual(t, "lists of owners", len(proxy.Log(faultproxy.On("list", "databases"))), 1)
}

func TestAnObjectThatOwnsItsPods(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.SetKubelet(kubelet.Policy{Manual: true})
	ns.Apply("{apiVersion: example.test/v1, kind: Database, metadata: {name: orders}, spec: {instances: 2}}")
	const podSpec = "{restartPolicy: Never, containers: [{name: app, image: example.invalid/db}]}"
	pod := func(name, owner string) {
		ns.Apply("{apiVersion: v1, kind: Pod, metadata: {name: " + name + ", ownerReferences: [" + ownerReference(ns, owner) + "]}, spec: " + podSpec + "}")
	}
	ns.Apply("{apiVersion: batch/v1, kind: Job, metadata: {name: join, ownerReferences: [" + ownerReference(ns, "database/orders") + "]}, " +
		"spec: {template: {spec: " + podSpec + "}}}")
	pod("first", "database/orders")
	pod("joiner", "job/join")
	ns.SetPod("first", kubelet.PodState{Node: "node-0", Phase: corev1.PodRunning, ReadySince: time.Now()})
	ns.FailPod("joiner", "CreateContainerConfigError", `secret "ca" not found`)

	said := []string{"database/orders is set to 2 replicas (1 ready)", "joiner is in CreateContainerConfigError"}
	for _, name := range []string{"database/orders", "databases.example.test/orders", "orders", "pod/first"} {
		ns.Run("explain", name).WantExit(0).WantStdout(said...)
		withDump(ns).Run("explain", name, "--local", "-f", "-").WantExit(0).WantStdout(said...)
	}
	ns.Do("get database/orders --exit-code").WantExit(1).WantStdout("Warning: PodsNotReady")
	ns.Do("explain job/join").WantExit(0).WantStdout("has no size of its own, and runs 1 pod (0 ready)", "Error: PodsNotReady")
	ns.Do("explain database/other").WantExit(2).WantStderr("not found")
	ns.Do("set database/orders --adopt --replicas 3").WantExit(2)
}

func TestAnOwnerHasTheFindingsOfItsWorkloads(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.SetKubelet(kubelet.Policy{Manual: true})
	ns.Apply("{apiVersion: example.test/v1, kind: Database, metadata: {name: orders}}")
	createOwned(ns, "web", 1, "database/orders")
	ns.FailPod(ns.WaitPods("web", 1)[0], "ImagePullBackOff", "no such tag")
	awaitOutput(t, ns.User, "explain database/orders", "in deployment/web, 0 of 1 pods are ready", "no such tag")
}

func TestAScalerOfAnyKind(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	ns.Deploy("other", 1)
	const scaler = "{apiVersion: example.test/v1, kind: CronScaler, metadata: {name: mornings}, spec: {replicationPassword: s3cret, " +
		"scaleTargetRef: {kind: Deployment, name: web}, jobs: [{name: up, schedule: '0 8 * * *', targetSize: 9}]}, %s}"
	ns.Apply(fmt.Sprintf(scaler, "status: {}"))
	explained := ns.Do("explain web -o wide").WantExit(0).WantStdout("CronScaler mornings", "jobs[up].schedule=0 8 * * *", "jobs[up].targetSize=9")
	rig.WantEqual(t, "the password is shown", strings.Contains(explained.Stdout, "s3cret"), false)
	ns.Do("get --exit-code").WantExit(0)
	ns.Do("explain cronscaler/mornings").WantExit(0).WantStdout("deployment/web is set to 1")

	ns.Apply(fmt.Sprintf(scaler, failing))
	ns.AwaitFindings(inspect.CodeAutoscalerNotReady)
	rig.WantEqual(t, "workloads with a problem", len(ns.Reports("--problems")), 1)
}

func TestEachDistinctCauseInEvents(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.SetKubelet(kubelet.Policy{Manual: true})
	ns.Create(rig.WithClaims(rig.StatefulSet("web", 1)))
	pod := ns.WaitPods("web", 1)[0]
	ns.SetPod(pod, kubelet.PodState{Node: "node-0"})
	claim := ns.Pods("web")[0].Spec.Volumes[0].PersistentVolumeClaim.ClaimName
	events := []*corev1.Event{
		podEvent(pod, "ShelfOffline", "the disk shelf does not answer"),
		podEvent(pod, "FailedMount", `secret "tls" not found`),
		podEvent(claim, "ProvisioningFailed", "the pool is full"),
		podEvent("web-7", "Rejected", "a pod that is gone had no address"),
	}
	events[2].InvolvedObject.Kind = "PersistentVolumeClaim"
	for _, event := range events {
		event.InvolvedObject.Namespace = ns.Name
		ns.Create(event)
	}
	said := []string{"the disk shelf does not answer", `secret "tls" not found`, "the pool is full", "claim " + claim + " is Pending", "had no address"}
	awaitOutput(t, ns.User, "explain web", said...)
	awaitOutput(t, withDump(ns), "explain web --local -f -", said...)
}

func TestAnEvictionShowsOnceItsPodIsGone(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	pod := ns.WaitPods("web", 1)[0]
	event := podEvent(pod, "Evicted", "Evicted pod: Underutilized")
	event.InvolvedObject.Namespace = ns.Name
	event.Source.Component = "consolidator"
	ns.Create(event)
	ns.Evict(pod).WantExit(0)
	ns.Kubectl("wait", "--for=delete", "pod/"+pod, "--timeout=2m").WantExit(0)
	ns.WaitReady("deployment/web", 1)
	ns.Do("explain web").WantExit(0).WantStdout("Info: PodsDisrupted", "consolidator")
}

func TestTheMarksOfAWorkloadAtZero(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.Deployment("web", 0))
	ns.Kubectl("annotate", "deployment/web", "idler.example.test/previous-scale=4", "idler.example.test/wake-token=s3cret", "team=shop").WantExit(0)
	ns.Kubectl("annotate", "namespace", ns.Name, "office.example.test/downtime=Sat-Sun").WantExit(0)
	explained := ns.Do("explain web").WantExit(0).WantStdout("idler.example.test/previous-scale=4", "office.example.test/downtime=Sat-Sun")
	rig.WantEqual(t, "other annotations are shown", strings.Contains(explained.Stdout, "s3cret") || strings.Contains(explained.Stdout, "team"), false)
}

func TestACustomKindThatFailsIsSkipped(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	user, proxy := ns.Proxied()
	proxy.Hook(faultproxy.On("list", "databases"), faultproxy.Fail(http.StatusInternalServerError))
	user.Do("explain web").WantExit(0).WantStdout("deployment/web is set to 1", "Not read: custom resources")
}

func TestAScalerKindThatHangsIsGivenUp(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	user, proxy := ns.Proxied()
	proxy.Hook(faultproxy.On("list", "cronscalers"), faultproxy.Hang)
	user.Do("get").WantExit(0).WantStdout("deployment/web").WantStderr("cronscalers.example.test", "no answer came")
}

func TestALeftoverDoesNotPassForAWorkloadThatIsGone(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Apply("{apiVersion: example.test/v1, kind: Database, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}}}")
	ns.Do("get web --exit-code").WantExit(2).WantStderr("database.example.test/web runs no pods", "not found")
}

func TestAnOrphanThatTheSelectorDoesNotMatch(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	orphan := rig.ReplicaSet("web-old", 1)
	orphan.Labels = map[string]string{"pod-template-hash": "old"}
	ns.Create(orphan)
	awaitOutput(t, ns.User, "explain deployment/web", "replicaset/web-old has no owner and runs 1 pod")
}

func TestAHealthyWorkloadHasNoEvidence(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 2)
	ns.Kubectl("create", "pdb", "web", "--selector=app=web", "--max-unavailable=1").WantExit(0)
	ns.Apply("{apiVersion: example.test/v1, kind: Database, metadata: {name: monitor}, spec: {selector: {matchLabels: {app: web}}}}")
	awaitOutput(t, ns.User, "explain web -o wide", "PodDisruptionBudget web allows 1 eviction now", "Database monitor selects its pods")
	if explained := ns.Do("explain web").WantStdout("None."); strings.Contains(explained.Stdout, "Evidence") {
		t.Errorf("it is not quiet:\n%s", explained)
	}
}

func TestAScaleThatMayNotBeRead(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Apply("{apiVersion: example.test/v1, kind: Database, metadata: {name: orders}}")
	// A refusal does not show whether there is one.
	const gap = "its scale subresource, if it has one"
	reader := ns.Restricted(rig.Allow("get,list,watch", viewable+",databases"))
	reader.Do("explain database/orders").WantExit(0).WantStdout(gap)
	explained := ns.Do("explain database/orders").WantExit(0)
	rig.WantEqual(t, "a kind without one has the gap", strings.Contains(explained.Stdout, gap), false)
}

func TestWhoFillsTheOnlyNodeOfAPod(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.SetKubelet(kubelet.Policy{Manual: true})
	ns.Apply("{apiVersion: example.test/v1, kind: Database, metadata: {name: orders}, spec: {instances: 1}}")
	const containers = "containers: [{name: app, image: example.invalid/db, resources: {requests: {cpu: '2'}}}]"
	ns.Apply("{apiVersion: v1, kind: Pod, metadata: {name: big}, spec: {nodeName: " + ns.Name + ", " + containers + "}}")
	terms := "[{matchFields: [{key: metadata.name, operator: In, values: [" + ns.Name + "]}]}]"
	ns.Apply("{apiVersion: v1, kind: Pod, metadata: {name: pinned, ownerReferences: [" + ownerReference(ns, "database/orders") + "]}, spec: {" +
		containers + ", affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: " + terms + "}}}}}")
	const unschedulable = `{"status":{"conditions":[{"type":"PodScheduled","status":"False","message":"1 Insufficient cpu"}]}}`
	ns.Kubectl("patch", "pod/pinned", "--subresource=status", "-p", unschedulable).WantExit(0)

	ns.Do("explain database/orders").WantExit(0).WantStdout("There, pod/big")
	reader := ns.Restricted(rig.Allow("get,list,watch", viewable+",databases"))
	reader.Do("explain database/orders").WantExit(0).WantStdout("Of the pods there that were read, pod/big", "the other pods of its node")
}
