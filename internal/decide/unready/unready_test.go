package unready

import (
	"fmt"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

type pods = []*unreadyPod

// replicaSet returns a bare ReplicaSet named web, which has its 4 pods and some of them ready.
func replicaSet(ready int32, edits ...func(*workload.Workload)) *workload.Workload {
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}}
	w := &workload.Workload{Replicas: 4, Current: 4, Ready: ready, Observed: true, PodSelector: selector}
	w.Ref = workload.ReplicaSet.Ref("shop", "web")
	for _, edit := range edits {
		edit(w)
	}
	return w
}

func asStatefulSet(ordinals workload.Ordinals) func(*workload.Workload) {
	return func(w *workload.Workload) {
		w.Ref = workload.StatefulSet.Ref("shop", "web")
		w.Ordinals = &ordinals
	}
}

func lacksAPod(w *workload.Workload) { w.Current = 3 }

func unavailableFor(age time.Duration) func(*workload.Workload) {
	return func(w *workload.Workload) { w.UnavailableSince = ago(age) }
}

// clusterWith returns a live inventory in which a workload has the pods, named web-0 and up.
func clusterWith(w *workload.Workload, owned pods) *inventory.Inventory {
	inv := inventory.New(inventory.Origin{Live: true}, now)
	inv.MarkRead(workload.PodKind)
	for i, pod := range owned {
		pod.Ref = workload.PodKind.Ref("shop", fmt.Sprint("web-", i))
		pod.Labels = map[string]string{"app": "web", appsv1.StatefulSetRevisionLabel: pod.Labels[appsv1.StatefulSetRevisionLabel]}
		pod.Controller = &workload.Owner{Ref: w.Ref}
		inv.Put(pod.Pod)
	}
	return inv
}

func TestWhenAShortfallIsAProblem(t *testing.T) {
	evicted := func() *unreadyPod { return pendingPod(ended("Evicted", "")) }
	slowProbe := func(p *unreadyPod) { p.report.ProbeDelay = 10 * time.Minute }
	wasReady := with(workload.Container{Running: true, Started: ago(time.Hour)})
	ownDeadline := func(w *workload.Workload) { w.ProgressDeadline = 20 * time.Minute }
	for name, test := range map[string]struct {
		workload  *workload.Workload
		pods      pods
		isProblem bool
		// groups are the sizes of the groups, in order.
		groups []int
	}{
		"starting":                     {replicaSet(2), pods{pendingPod(), pendingPod()}, false, []int{2}},
		"starting for too long":        {replicaSet(3), pods{pendingPod(aged(6 * time.Minute))}, true, []int{1}},
		"within its startup probe":     {replicaSet(3), pods{pendingPod(aged(6*time.Minute), slowProbe)}, false, []int{1}},
		"within its own deadline":      {replicaSet(3, ownDeadline), pods{pendingPod(aged(6 * time.Minute))}, false, []int{1}},
		"unready after it was ready":   {replicaSet(3), pods{pendingPod(aged(2*time.Minute), wasReady)}, true, []int{1}},
		"a problem comes first":        {replicaSet(1), pods{pendingPod(), pendingPod(), pendingPod(crashing)}, true, []int{1, 2}},
		"one rejected and replaced":    {replicaSet(3), pods{pendingPod(ended("OutOfcpu", ""))}, false, nil},
		"two evicted":                  {replicaSet(3), pods{evicted(), evicted()}, false, []int{2}},
		"three evicted":                {replicaSet(3), pods{evicted(), evicted(), evicted()}, true, []int{3}},
		"terminating and replaced":     {replicaSet(3), pods{pendingPod(terminating(time.Hour))}, false, nil},
		"terminating, not replaced":    {replicaSet(3, lacksAPod), pods{pendingPod(terminating(time.Hour))}, true, []int{1}},
		"terminating in a StatefulSet": {replicaSet(3, asStatefulSet(workload.Ordinals{})), pods{pendingPod(terminating(time.Hour))}, true, []int{1}},
		"long down, with young pods":   {replicaSet(1, unavailableFor(11*time.Minute)), pods{pendingPod()}, true, []int{1}},
		"not yet long down":            {replicaSet(1, unavailableFor(9*time.Minute)), pods{pendingPod()}, false, []int{1}},
		"long unavailable, most ready": {replicaSet(3, unavailableFor(time.Hour)), pods{pendingPod()}, false, []int{1}},
		"a pod was never created":      {replicaSet(3, lacksAPod, unavailableFor(6*time.Minute)), nil, true, nil},
		"a pod is not created yet":     {replicaSet(3, lacksAPod, unavailableFor(time.Minute)), nil, false, nil},
	} {
		t.Run(name, func(t *testing.T) {
			shortfall := Diagnose(clusterWith(test.workload, test.pods), test.workload)
			var groups []int
			for _, group := range shortfall.Groups {
				groups = append(groups, len(group.Pods))
			}
			if shortfall.IsProblem() != test.isProblem || !slices.Equal(groups, test.groups) {
				t.Errorf("IsProblem is %t with groups of %v: %s", shortfall.IsProblem(), groups, shortfall.Why())
			}
		})
	}
}

func TestAWorkloadWithAllItsPodsHasNoShortfall(t *testing.T) {
	w := replicaSet(4)
	if got := Diagnose(clusterWith(w, pods{pendingPod(terminating(time.Hour))}), w); got != nil {
		t.Errorf("got %+v", got)
	}
}

func TestPodsThatWereNotReadAreNotTakenForNone(t *testing.T) {
	for name, test := range map[string]struct{ isLive, wereListed, want bool }{
		"listed in a cluster":          {isLive: true, wereListed: true, want: false},
		"forbidden in a cluster":       {isLive: true, wereListed: false, want: true},
		"files with others' pods only": {isLive: false, wereListed: true, want: true},
	} {
		inv := inventory.New(inventory.Origin{Live: test.isLive}, now)
		if test.wereListed {
			inv.MarkRead(workload.PodKind)
		}
		if got := Diagnose(inv, replicaSet(3)).PodsUnread; got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestWhichPodOfAStatefulSetMustBeDeleted(t *testing.T) {
	on := func(revision string, fault podEdit) *unreadyPod {
		pod := pendingPod(fault)
		pod.Labels = map[string]string{appsv1.StatefulSetRevisionLabel: revision}
		return pod
	}
	for name, test := range map[string]struct {
		ordinals workload.Ordinals
		pods     pods
		want     string
	}{
		"the first that is outdated":  {workload.Ordinals{Ordered: true}, pods{on("old", crashing), on("old", crashing)}, "web-0"},
		"none below the partition":    {workload.Ordinals{Ordered: true, Partition: 1}, pods{on("old", crashing), on("old", crashing)}, "web-1"},
		"the new template fails too":  {workload.Ordinals{Ordered: true}, pods{on("old", crashing), on("new", crashing)}, ""},
		"its node is at fault":        {workload.Ordinals{Ordered: true}, pods{on("old", containersReady)}, ""},
		"it is only starting":         {workload.Ordinals{Ordered: true}, pods{on("old", running)}, ""},
		"Parallel replaces it anyway": {workload.Ordinals{}, pods{on("old", crashing)}, ""},
		"OnDelete waits for nothing":  {workload.Ordinals{Ordered: true, OnDelete: true}, pods{on("old", crashing)}, ""},
	} {
		test.ordinals.UpdateRevision = "new"
		w := replicaSet(2, asStatefulSet(test.ordinals))
		got := ""
		if pod := Diagnose(clusterWith(w, test.pods), w).MustBeDeleted(); pod != nil {
			got = pod.Name
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestARefusalInEventsStandsOnlyForAMissingPod(t *testing.T) {
	for name, test := range map[string]struct {
		ordinal int
		age     time.Duration
		stands  bool
	}{
		"the missing pod":         {ordinal: 3, stands: true},
		"long ago":                {ordinal: 3, age: time.Hour},
		"a pod that exists":       {ordinal: 2},
		"a pod that is not asked": {ordinal: 4},
	} {
		w := replicaSet(3, lacksAPod, asStatefulSet(workload.Ordinals{}))
		inv := clusterWith(w, nil)
		message := fmt.Sprintf("create Pod web-%d in StatefulSet web failed", test.ordinal)
		inv.Put(&workload.Event{
			Meta:  workload.Meta{Ref: workload.EventKind.Ref("shop", "e")},
			About: w.Ref, Reason: "FailedCreate", Message: message, Time: ago(test.age),
		})
		if got := RefusalOf(inv, w); (got != "") != test.stands {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestWhetherAQuotaHasRoomAgain(t *testing.T) {
	inv := inventory.New(inventory.Origin{Live: true}, now)
	inv.Put(&workload.Quota{
		Meta: workload.Meta{Ref: workload.QuotaKind.Ref("shop", "team")},
		Hard: corev1.ResourceList{"cpu": resource.MustParse("4"), "pods": resource.MustParse("9")},
		Used: corev1.ResourceList{"cpu": resource.MustParse("3")},
	})
	for name, test := range map[string]struct {
		quota, requested string
		want             bool
	}{
		"it just fits":              {"team", "cpu=1", true},
		"it does not":               {"team", "cpu=1001m", false},
		"the limit was removed":     {"team", "cpu=1,memory=1Ti", true},
		"usage is not counted yet":  {"team", "cpu=1,pods=1", false},
		"an amount that is unclear": {"team", "cpu=x", false},
		"the quota was not read":    {"other", "cpu=1", false},
	} {
		refusal := Refusal(fmt.Sprintf("forbidden: exceeded quota: %s, requested: %s, used: x", test.quota, test.requested))
		if _, usage, hasRoom := refusal.Room(inv, "shop"); hasRoom != test.want {
			t.Errorf("%s: got %t, with %q", name, hasRoom, usage)
		}
	}
}
