package diagnose

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func podEvent(pod, reason, message string) *corev1.Event {
	return &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{GenerateName: pod}, Type: corev1.EventTypeWarning, Reason: reason, Message: message, LastTimestamp: metav1.Now(),
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Name: pod},
	}
}

func TestPodsOfEveryBuiltInKindAreExplained(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.SetKubelet(kubelet.Policy{Manual: true})
	ns.Create(rig.Deployment("a", 1), rig.ReplicaSet("b", 1), rig.ReplicationController("c", 1), rig.StatefulSet("d", 1))
	for _, name := range []string{"a", "b", "c", "d"} {
		pod := ns.WaitPods(name, 1)[0]
		ns.Run("get", name, "--problems", "--exit-code").WantExit(0).WantStderr("Left out 1 workload whose pods may only be starting")
		ns.FailPod(pod, "CreateContainerConfigError", "configmap \"flags\" not found\x1b[2J")
		ns.Run("get", name, "--problems", "--exit-code").WantExit(1).WantStdout("Error: PodsNotReady")
		for _, start := range []string{name, pod, "pod/" + pod} {
			ns.Run("explain", start).WantExit(0).WantStdout("/"+name+" is set to 1 replica (0 ready) by test. 1 pod is in CreateContainerConfigError.", `not found\u001b`)
		}
	}
}

func TestAnOperatorsPodsAreFoundByItsScaleSelector(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.SetKubelet(kubelet.Policy{Manual: true})
	ns.Create(rig.Widget("web", 1), rig.StatefulSet("web", 1))
	ns.FailPod(ns.WaitPods("web", 1)[0], "CrashLoopBackOff", "")
	rig.Eventually(t, func() error {
		if result := ns.Run("explain", "widget/web"); !strings.Contains(result.Stdout, "0 of 1 pods are ready: web-0 is in CrashLoopBackOff") {
			return fmt.Errorf("no cause in %s", result.Stdout)
		}
		return nil
	})
}

func TestABrokenRolloutNamesItsSurge(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 2)
	ns.SetImage("deployment/web", rig.BadImage)
	ns.WaitPods("web", 3)
	for _, pod := range ns.Pods("web") {
		if pod.Spec.Containers[0].Image == rig.BadImage {
			ns.FailPod(pod.Name, "ImagePullBackOff", "Back-off pulling image")
			event := podEvent(pod.Name, "Failed", "Failed to pull image: manifest unknown")
			event.InvolvedObject.Namespace = ns.Name
			ns.Create(event)
		}
	}
	finding := ns.AwaitFindings(inspect.CodePodsNotReady).Findings[0]
	rig.WantEqual(t, "severity", finding.Severity, inspect.SeverityWarning)
	rig.WantIn(t, finding.Message, "manifest unknown", "surge")

	user, proxy := ns.Proxied()
	proxy.Hook(faultproxy.Any, faultproxy.Delay(300*time.Millisecond))
	rig.Eventually(t, func() error {
		proxy.ResetLog()
		user.Run("explain", "web").WantExit(0)
		if log := proxy.Log(isNoReplay); log.RoundTrips() > 4 {
			return fmt.Errorf("%d round trips:\n%s", log.RoundTrips(), log)
		}
		return nil
	})
}

func TestAShortfallIsReportedWithoutTheRightToListPods(t *testing.T) {
	ns := cluster.Parallel(t)
	d := rig.Deployment("web", 1)
	d.Spec.Template.Spec.Containers[0].Image = rig.BadImage
	ns.Create(d)
	ns.WaitPods("web", 1)
	reader := ns.Restricted(rig.Allow("list", "deployments,replicasets"))
	reader.Run("get", "-o", "wide", "--exit-code").WantExit(0).WantStdout("Info: PodsNotReady", "cause is unknown").WantStderr("pods: forbidden")
	ns.Patch("deployment/web", `{"spec":{"progressDeadlineSeconds":1}}`)
	ns.AwaitFindings(inspect.CodePodsNotReady, inspect.CodeProgressDeadlineExceeded)
	reader.Run("get", "-o", "wide", "--exit-code").WantExit(1).WantStdout("Error: PodsNotReady", "cause is unknown")
}

func TestPodsAreReadOnlyForShortWorkloadsInFewRequests(t *testing.T) {
	const fleet = 20
	ns := cluster.Parallel(t)
	ns.Deploy("healthy", 1)
	user, proxy := ns.Proxied()
	user.Run("get").WantExit(0)
	rig.WantEqual(t, "lists of pods for a healthy workload", len(proxy.Log(func(r *faultproxy.Request) bool {
		return r.Resource == "pods" && r.Query.Get("fieldSelector") == ""
	})), 0)
	user.Run("explain", "healthy").WantExit(0)
	rig.WantEqual(t, "lists of pods to explain it", len(proxy.Log(func(r *faultproxy.Request) bool {
		return r.Resource == "pods" && r.Query.Get("fieldSelector") == ""
	})), 1)

	ns.SetKubelet(kubelet.Policy{Manual: true})
	for i := range fleet {
		ns.Create(rig.ReplicaSet(fmt.Sprint("web-", i), 1))
	}
	for i := range fleet {
		pod := ns.WaitPods(fmt.Sprint("web-", i), 1)[0]
		ns.SetPod(pod, kubelet.PodState{Node: "node-0"})
		event := podEvent(pod, "FailedMount", `secret "tls" not found`)
		event.InvolvedObject.Namespace = ns.Name
		ns.Create(event)
	}
	proxy.ResetLog()
	table := user.Run("get", "--problems", "-o", "wide").WantExit(0).Stdout
	rig.WantEqual(t, "workloads with their cause", strings.Count(table, `secret "tls" not found`), fleet)
	pods := proxy.Log(faultproxy.On("list", "pods"))
	if events := proxy.Log(faultproxy.On("list", "events")); len(pods) != 1 || len(events) != 1 || !strings.HasPrefix(pods[0].Query.Get("labelSelector"), "app in (") {
		t.Errorf("want one narrow list of each:\n%s%s", pods, events)
	}
}

func TestALaggingCacheHidesNoFailingPod(t *testing.T) {
	const fleet = 10
	ns := cluster.Parallel(t)
	ns.SetKubelet(kubelet.Policy{Manual: true})
	for i := range fleet {
		ns.Create(rig.ReplicaSet(fmt.Sprint("web-", i), 1))
	}
	for i := range fleet {
		ns.FailPod(ns.WaitPods(fmt.Sprint("web-", i), 1)[0], "CreateContainerConfigError", "")
	}
	user, proxy := ns.Proxied()
	isCached := func(r *faultproxy.Request) bool { return r.Resource == "pods" && r.Query.Get("resourceVersion") == "0" }
	for _, seen := range []int{fleet - 1, 0} {
		remove := proxy.Hook(isCached, faultproxy.EditReply(func(list runtime.Object) {
			if pods, ok := list.(*corev1.PodList); ok {
				pods.Items = pods.Items[:min(seen, len(pods.Items))]
			}
		}))
		rig.Eventually(t, func() error {
			proxy.ResetLog()
			table := user.Run("get", "--problems").Stdout
			failing := strings.Count(table, "Error: PodsNotReady")
			cached := len(proxy.Log(isCached))
			if failing != fleet || cached != 1 {
				return fmt.Errorf("with %d pods in the cache, which was asked %d times:\n%s", seen, cached, table)
			}
			return nil
		})
		remove()
	}
}

func TestExplainStartsFromWhatTheUserHas(t *testing.T) {
	ns := cluster.Parallel(t)
	ofWidget := rig.HPA("g", 1, 3)
	astray := rig.HPA("gone", 1, 3)
	ofWidget.Spec.ScaleTargetRef.APIVersion, ofWidget.Spec.ScaleTargetRef.Kind = "example.test/v1", "Widget"
	ns.Create(rig.LoadedHPA("peak", 1, 3, 1), rig.Widget("g", 1), ofWidget, astray)
	ns.Deploy("web", 1)
	pod := ns.WaitPods("web", 1)[0]
	replicaSet := ns.ReplicaSets("web")[0].Name
	dump := ns.WithStdin(ns.Kubectl("get", "deploy,rs,hpa,pods", "-o", "json").WantExit(0).Stdout)
	for _, start := range []string{"hpa/peak", "hpa peak", "peak", "horizontalpodautoscalers/peak", "po " + pod, "rs/" + replicaSet, replicaSet} {
		ns.Do("explain "+start).WantExit(0).WantStdout("deployment/web is set to 1", "└─ "+replicaSet)
		dump.Run(append(strings.Fields("explain "+start), "--local", "-f", "-")...).WantExit(0).WantStdout("deployment/web is set to 1")
	}
	ns.Do("explain hpa/g").WantExit(0).WantStdout("widget/g is set to 1")
	ns.Do("explain hpa/gone").WantExit(2).WantStderr("targets deployment.apps/gone, which does not exist")
	ns.Do("explain pod/none").WantExit(2).WantStderr("pod/none not found")
	ns.Create(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "bare"}, Spec: rig.Deployment("bare", 1).Spec.Template.Spec})
	ns.Do("explain pod/bare").WantExit(2).WantStderr("belongs to no workload")
	ns.Restricted(rig.Allow("list", "deployments")).Do("explain pod/" + pod).WantExit(2).WantStderr("forbidden")
}
