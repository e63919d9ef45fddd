package history_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// disruptions gives each Disrupted entry as "WORKLOAD POD ACTION SOURCE WRITER", sorted.
func disruptions(t *testing.T, result rig.Result) (lines []string) {
	t.Helper()
	for _, e := range entriesOf(t, result) {
		if e.Type == history.TypeDisrupted {
			lines = append(lines, fmt.Sprint(e.Target.Name, " ", e.Disruption.Pod, " ", e.Disruption.Action, " ", e.Source, " ", writerAndDoubt(e)))
		}
	}
	slices.Sort(lines)
	return lines
}

func podNamed(ns *rig.Namespace, name string) corev1.ObjectReference {
	return corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: ns.Name, Name: name}
}

func report(ns *rig.Namespace, about corev1.ObjectReference, source, reason, message string) {
	ns.Create(&corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Name: strings.ToLower(about.Name + "." + source + "." + reason)},
		InvolvedObject: about, Source: corev1.EventSource{Component: source},
		Reason: reason, Message: message, LastTimestamp: metav1.Now(),
	})
}

func waitGone(t *testing.T, ns *rig.Namespace, names ...string) {
	t.Helper()
	rig.Eventually(t, func() error {
		if slices.ContainsFunc(ns.Pods("web"), func(pod corev1.Pod) bool { return slices.Contains(names, pod.Name) }) {
			return errors.New("a pod is still there")
		}
		return nil
	})
}

func TestAnEvictionByTheAPIShowsWhileItsPodIsThere(t *testing.T) {
	ns := plane.Namespace(t)
	ns.Deploy("web", 2)
	pod := ns.WaitPods("web", 2)[0]
	ns.SetKubelet(kubelet.Policy{DeleteAfter: kubelet.Never})
	ns.Evict(pod).WantExit(0)

	rig.WantEqual(t, "disruptions", disruptions(t, ns.Do("history web -o json")), []string{"web " + pod + " Evicted Pods an unknown writer"})
	ns.Do("history web").WantExit(0).WantStdout(pod+" on node node-", "evicted through the Eviction API")

	// The caller's own Event names it, and the pod still counts once.
	report(ns, podNamed(ns, pod), "rebalancer", "Rebalanced", "Evicted pod to even out the zones")
	rig.WantEqual(t, "disruptions", disruptions(t, ns.Do("history web -o json")), []string{"web " + pod + " Evicted Events rebalancer"})

	withoutPods := ns.Restricted(rig.Allow("get,list,watch", "deployments,replicasets,events"))
	withoutPods.Do("history deployment/web").WantStdout("evicted by rebalancer").WantStderr("Evictions may be missing, because pods could not be read")
}

func TestEventsShowTheDisruptionsOfPodsThatAreGone(t *testing.T) {
	ns := plane.Namespace(t)
	ns.Deploy("web", 4)
	pods := ns.WaitPods("web", 4)
	ns.Kubectl(append([]string{"delete", "pod", "--wait=false"}, pods...)...).WantExit(0)
	waitGone(t, ns, pods...)
	report(ns, podNamed(ns, pods[0]), "default-scheduler", "Preempted", "Preempted by pod 5f1c on node node-0")
	report(ns, podNamed(ns, pods[1]), "chaoskube", "Killing", "Pod was terminated by chaoskube to introduce chaos.")
	report(ns, podNamed(ns, pods[2]), "kubelet", "Killing", "Stopping container app")
	deployment := corev1.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: ns.Name, Name: "web"}
	report(ns, deployment, "rightsizer", "Resized", "Evicted pod "+pods[3]+" to apply new requests")
	resize(ns, "kubectl", 3)
	want := []string{
		"web " + pods[0] + " Preempted Events default-scheduler",
		"web " + pods[1] + " Deleted Events chaoskube",
		"web " + pods[3] + " Evicted Events rightsizer",
	}
	slices.Sort(want)

	rig.WantEqual(t, "of one workload", disruptions(t, ns.Do("history web -o json")), want)
	for i := range 8 {
		ns.Create(rig.Deployment(fmt.Sprint("web-", i), 0))
	}
	rig.WantEqual(t, "of many", disruptions(t, ns.Do("history -o json")), want)
	dump := ns.Kubectl("get", "deployments,replicasets,pods,events", "-o", "yaml").WantExit(0).Stdout
	rig.WantEqual(t, "of a dump", disruptions(t, ns.WithStdin(dump).Do("history web --local -f - -o json")), want)

	if summary := ns.Do("history web --summary").WantExit(0).Stdout; strings.Contains(summary, "chaoskube") {
		t.Errorf("the summary counts a disruption as a change:\n%s", summary)
	}
}

func TestAnAuditLogNamesWhoEvicted(t *testing.T) {
	for level, doubt := range map[string]string{"metadata": " possibly", "request": ""} {
		t.Run(level, func(t *testing.T) {
			ns := plane.NamespaceNamed(t, level+"-evictions")
			ns.Deploy("web", 2)
			pods := ns.WaitPods("web", 2)
			ns.Evict(pods[0], metav1.DryRunAll).WantExit(0)
			ns.Evict(pods[1]).WantExit(0)
			waitGone(t, ns, pods[1])
			ns.Evict(pods[1]).WantExit(1)

			want := []string{"web " + pods[1] + " Evicted AuditLog admin" + doubt}
			if level == "metadata" {
				// Only the body tells a dry run.
				want = append(want, "web "+pods[0]+" Evicted AuditLog admin possibly")
			}
			slices.Sort(want)
			rig.Eventually(t, func() error {
				got := disruptions(t, ns.Run("history", "web", "-n", ns.Name, "--audit-log", plane.AuditLog(), "-o", "json"))
				if !slices.Equal(got, want) {
					return fmt.Errorf("got %q, want %q", got, want)
				}
				return nil
			})
		})
	}
}
