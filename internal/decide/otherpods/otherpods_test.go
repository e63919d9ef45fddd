package otherpods

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func pod(name string, controller workload.Ref) *workload.Pod {
	pod := &workload.Pod{Meta: workload.Meta{Ref: workload.PodKind.Ref("shop", name)}, Phase: corev1.PodRunning}
	if controller.Name != "" {
		pod.Controller = &workload.Owner{Ref: controller}
	}
	return pod
}

func summarize(pods []*workload.Pod, cronJobs map[workload.Ref]workload.Ref, stopped ...workload.Ref) *Summary {
	return Summarize(inventory.New(inventory.Origin{}, time.Time{}), pods, cronJobs, stopped)
}

func TestPodsAreGroupedByOwner(t *testing.T) {
	job := func(name string) workload.Ref { return workload.JobKind.Ref("shop", name) }
	cache := workload.StatefulSet.Ref("shop", "cache")
	web := workload.StatefulSet.Ref("shop", "web")
	report := workload.Ref{Group: "batch", Kind: "CronJob", Namespace: "shop", Name: "report"}
	finished := pod("done", workload.Ref{})
	finished.Phase = corev1.PodSucceeded
	pods := []*workload.Pod{
		pod("cache-2", cache), pod("cache-1", cache), pod("cache-0", cache), pod("web-0", web), finished,
		pod("debug", workload.Ref{}), pod("report-1-x", job("report-1")), pod("report-2-x", job("report-2")), pod("seed-x", job("seed")),
	}
	got := summarize(pods, map[workload.Ref]workload.Ref{job("report-1"): report, job("report-2"): report}, web).Warning("shop")
	const want = "namespace shop still runs 7 other pods: cronjob/report (report-1-x and report-2-x), job/seed (seed-x), " +
		"pod/debug and statefulset/cache. Stop any that use the same data"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := summarize([]*workload.Pod{pod("web-0", web), finished}, nil, web).Warning("shop"); got != "" {
		t.Errorf("with no other pod, got %s", got)
	}
}

func TestALargeNamespaceIsCountedAndCut(t *testing.T) {
	var pods []*workload.Pod
	for i := range 1000 {
		pods = append(pods, pod(fmt.Sprint("p", i), workload.JobKind.Ref("shop", fmt.Sprint("j", i%100))))
	}
	summary := summarize(pods, nil)
	if summary.Count != 1000 || len(summary.Owners) != maxOwners || len(summary.Owners[0].Pods) != maxNames || summary.Owners[0].Count != 10 {
		t.Errorf("got %+v", summary)
	}
	if warning := summary.Warning("shop"); !strings.Contains(warning, ") and 92 more.") {
		t.Errorf("got %s", warning)
	}
}
