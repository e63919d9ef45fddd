package rig_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

var cluster rig.Cluster

func TestMain(m *testing.M) { cluster.Main(m) }

// settle is how long a state must last to count as one that nothing will change.
const settle = time.Second

func equal[T any](want T, get func() T) func() error {
	return func() error {
		if diff := cmp.Diff(want, get()); diff != "" {
			return fmt.Errorf("(-want +got):\n%s", diff)
		}
		return nil
	}
}

// staysAt checks a Deployment's ReplicaSets, each given as "image ready/size".
func staysAt(t *testing.T, ns *rig.Namespace, name string, want ...string) {
	t.Helper()
	check := equal(want, func() (got []string) {
		for _, rs := range ns.ReplicaSets(name) {
			image := rs.Spec.Template.Spec.Containers[0].Image
			got = append(got, fmt.Sprintf("%s %d/%d", image, rs.Status.ReadyReplicas, *rs.Spec.Replicas))
		}
		slices.Sort(got)
		return got
	})
	ns.WaitObserved(name)
	rig.Eventually(t, check)
	rig.Consistently(t, settle, check)
}

func TestRolloutFinishesUnlessTheImageIsBad(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	ns.Deploy("web", 2)
	ns.SetImage("deployment/web", rig.NextImage)
	ns.WaitRollout("web")
	ns.SetImage("deployment/web", rig.BadImage)
	staysAt(t, ns, "web", "app:bad 0/1", "app:v1 0/0", "app:v2 2/2")
}

func TestDriftBlocksRollouts(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	ns.Stuck("stuck")
	staysAt(t, ns, "stuck", "app:v1 3/3")

	ns.Latent("latent")
	ns.WaitRollout("latent")
	ns.SetImage("deployment/latent", rig.NextImage)
	staysAt(t, ns, "latent", "app:v1 3/3")

	ns.StuckRecreate("recreate")
	staysAt(t, ns, "recreate", "app:bad 0/1", "app:v1 2/2")

	// The annotation is the only obstacle.
	for _, name := range []string{"stuck", "latent", "recreate"} {
		for _, rs := range ns.ReplicaSets(name) {
			ns.Patch("replicaset/"+rs.Name, `{"metadata":{"annotations":{"deployment.kubernetes.io/desired-replicas":"3"}}}`)
		}
		ns.WaitRollout(name)
	}
}

func TestEveryKindBecomesReady(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	ns.Create(rig.StatefulSet("a", 2), rig.ReplicaSet("b", 2), rig.ReplicationController("c", 2),
		rig.CloneSet("v1alpha1", "d", 2), rig.CloneSet("v1beta1", "e", 2), rig.Rollout("f", 2),
		rig.Deployment("template", 0), rig.RolloutOf("template", "g", 2), rig.Widget("h", 2))
	refs := []string{"statefulset/a", "replicaset/b", "replicationcontroller/c", "cloneset/d", "cloneset/e", "rollout/f", "rollout/g"}
	for _, ref := range refs {
		ns.WaitReady(ref, 2)
		ns.Scale(ref, 1)
		ns.WaitReady(ref, 1)
	}
	status := func(ref, field string) func() string {
		return func() string {
			value, _, _ := unstructured.NestedFieldNoCopy(rig.Get[unstructured.Unstructured](ns, ref).Object, "status", field)
			return fmt.Sprintf("%#v", value)
		}
	}
	ns.Scale("widget/h", 5)
	rig.Eventually(t, equal("5", status("widget/h", "size")))
	rig.Eventually(t, equal(`"2"`, status("rollout/f", "observedGeneration")))
	ns.SetImage("rollout/f", rig.BadImage)
	rig.Eventually(t, equal("2", status("rollout/f", "replicas")))
	rig.Eventually(t, equal("1", status("rollout/f", "readyReplicas")))

	ns.Patch("cloneset/d", `{"spec":{"replicas":5,"updateStrategy":{"partition":"50%"}}}`)
	ns.SetImage("cloneset/d", rig.BadImage)
	rig.Eventually(t, equal("2", status("cloneset/d", "expectedUpdatedReplicas")))
	rig.Eventually(t, equal("3", status("cloneset/d", "readyReplicas")))
}

func TestAutoscalerKeepsItsBounds(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	hpa := rig.HPA("web", 3, 5)
	hpa.Spec.ScaleTargetRef.APIVersion, hpa.Spec.ScaleTargetRef.Kind = "apps.kruise.io/v1alpha1", "CloneSet"
	ns.Create(rig.CloneSet("v1alpha1", "web", 1), hpa)
	rig.Eventually(t, equal(3, func() int32 { return ns.Replicas("cloneset/web") }))
}

func TestKubeletPolicy(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	ns.SetKubelet(kubelet.Policy{ReadyAfter: kubelet.Never})
	ns.Create(rig.Deployment("web", 1))
	staysAt(t, ns, "web", "app:v1 0/1")
	ns.SetKubelet(kubelet.Policy{DeleteAfter: kubelet.Never})
	ns.WaitRollout("web")

	ns.Scale("deployment/web", 0)
	ns.WaitRollout("web")
	pods := func() int {
		list, err := ns.Client.CoreV1().Pods(ns.Name).List(t.Context(), metav1.ListOptions{})
		rig.Check(t, err)
		return len(list.Items)
	}
	rig.Consistently(t, settle, equal(1, pods))
	ns.SetKubelet(kubelet.Policy{Manual: true})
	rig.Eventually(t, equal(0, pods))

	ns.Scale("deployment/web", 1)
	staysAt(t, ns, "web", "app:v1 0/1")
	name := ns.Pods("web")[0].Name
	want := kubelet.PodState{Node: "rack-7", Phase: corev1.PodRunning, ReadySince: time.Unix(1e9, 0), Restarts: 4}
	ns.SetPod(name, want)
	ns.WaitRollout("web")
	pod := ns.Pods("web")[0]
	ready := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady })
	got := kubelet.PodState{
		Node: pod.Spec.NodeName, Phase: pod.Status.Phase,
		ReadySince: pod.Status.Conditions[ready].LastTransitionTime.Time, Restarts: pod.Status.ContainerStatuses[0].RestartCount,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestUsers(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	ns.Create(rig.Deployment("web", 0))
	viewer := ns.Restricted(rig.Allow("list", "deployments"))
	viewer.Kubectl("get", "deployments").WantExit(0).WantStdout("web")
	viewer.Kubectl("get", "deployments", "-A").WantExit(1).WantStderr("forbidden")
	viewer.Kubectl("get", "pods").WantExit(1).WantStderr("forbidden")

	fleet := ns.WithContexts(ns.Context("east"), ns.DeadContext("west"), ns.SilentContext("north"))
	fleet.Kubectl("get", "--raw=/version").WantExit(0).WantStdout("gitVersion")
	fleet.Kubectl("get", "--raw=/version", "--context=west", "--request-timeout=1s").WantExit(1)
	fleet.Kubectl("get", "--raw=/version", "--context=north", "--request-timeout=1s").WantExit(1)
}

func TestRecorderKeepsEveryVersion(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	ns.Create(rig.ReplicaSet("web", 0))
	recorder := rig.Record[appsv1.ReplicaSet](ns, "replicaset/web")
	for _, n := range []int32{2, 1, 3} {
		ns.Scale("replicaset/web", n)
	}
	rig.Check(t, ns.Resource("replicaset").Delete(t.Context(), "web", metav1.DeleteOptions{}))

	versions := recorder.Versions()
	var counts []int32
	for _, v := range versions {
		counts = append(counts, *v.Object.Spec.Replicas)
	}
	if diff := cmp.Diff([]int32{0, 2, 1, 3}, slices.Compact(counts)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !versions[len(versions)-1].Deleted {
		t.Error("the deletion is missing")
	}
}

// Not parallel: it disturbs the whole cluster.
func TestFreezeAndRestart(t *testing.T) {
	ns := cluster.Namespace(t)
	rig.Check(t, cluster.FreezeControllers())
	ns.Create(rig.Deployment("web", 1))
	rig.Consistently(t, settle, equal(0, func() int { return len(ns.ReplicaSets("web")) }))
	rig.Check(t, cluster.ThawControllers())
	ns.WaitRollout("web")

	cluster.StopAPIServer()
	if _, err := ns.Client.Discovery().ServerVersion(); err == nil {
		t.Error("the stopped API server answered")
	}
	rig.Check(t, cluster.StartAPIServer(t.Context()))
	ns.Scale("deployment/web", 2)
	ns.WaitRollout("web")
}
