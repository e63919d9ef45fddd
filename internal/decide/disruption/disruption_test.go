package disruption

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

var (
	now = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	// db is a StatefulSet, whose pods have the names of those before them.
	db = &workload.Workload{
		Meta:        workload.Meta{Ref: workload.StatefulSet.Ref("shop", "db")},
		Ordinals:    &workload.Ordinals{},
		PodSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "db"}},
	}
)

func ago(minutes int) time.Time { return now.Add(-time.Duration(minutes) * time.Minute) }

// onPod returns an Event about the pod db-0 that had a UID.
func onPod(uid types.UID, minutesAgo int, source, reason, message string) *workload.Event {
	return &workload.Event{
		Meta:  workload.Meta{Ref: workload.EventKind.Ref("shop", fmt.Sprint(uid, minutesAgo, reason))},
		About: workload.PodKind.Ref("shop", "db-0"), AboutUID: uid,
		Time: ago(minutesAgo), Source: source, Reason: reason, Message: message,
	}
}

func onWorkload(message string) *workload.Event {
	event := onPod("", 5, "tool", "Rebalanced", message)
	event.About = db.Ref
	return event
}

func running(uid types.UID, createdMinutesAgo int) *workload.Pod {
	meta := workload.Meta{
		Ref: workload.PodKind.Ref("shop", "db-0"), UID: uid, Created: ago(createdMinutesAgo),
		Labels: labels.Set{"app": "db"}, Controller: &workload.Owner{Ref: db.Ref},
	}
	return &workload.Pod{Meta: meta, Node: "n1", Phase: corev1.PodRunning}
}

// targeted returns the pod of the UID "a", which has had the condition DisruptionTarget for five minutes.
func targeted(reason string, isDeleting bool) *workload.Pod {
	pod := running("a", 50)
	pod.Deleting = isDeleting
	pod.DisruptionTarget = &workload.DisruptionTarget{Reason: reason, Since: ago(5)}
	return pod
}

func failed(reason, message string) *workload.Pod {
	pod := running("a", 50)
	pod.Phase = corev1.PodFailed
	pod.Unready = &workload.PodReport{Since: ago(5), Reason: reason, Message: message}
	return pod
}

func TestRecent(t *testing.T) {
	type objects = []workload.Object
	const byTool, onNode = "pod db-0 evicted by tool", "pod db-0 on node n1 "
	evicted := func(uid types.UID, minutesAgo int) *workload.Event {
		return onPod(uid, minutesAgo, "tool", "Evicted", "")
	}
	scaleDown := onPod("a", 9, "cluster-autoscaler", "ScaleDown", "deleting pod for node scale down")
	scaleDownFailed := onPod("a", 7, "cluster-autoscaler", "ScaleDownFailed", "failed to delete pod for ScaleDown")
	const byTaint = "pod db-0 evicted by taint-controller"
	markedAt := func(minutesAgo int) *workload.Event {
		return onPod("", minutesAgo, "taint-controller", "TaintManagerEviction", "Marking for deletion Pod shop/db-0")
	}
	marked := markedAt(5)
	terminating := running("a", 50)
	terminating.Deleting = true
	another := running("b", 4)
	another.Name = "db-1"
	cancelled := onPod("", 4, "taint-controller", "TaintManagerEviction", "Cancelling deletion of Pod shop/db-0")
	for name, test := range map[string]struct {
		objects objects
		want    []string
	}{
		"a pod that is gone":            {objects{evicted("a", 5)}, []string{byTool}},
		"over an hour ago":              {objects{evicted("a", 61)}, nil},
		"one pod, twice":                {objects{evicted("a", 9), evicted("a", 5)}, []string{byTool}},
		"a pod and its successor":       {objects{evicted("a", 5), evicted("b", 5)}, []string{byTool, byTool}},
		"successors without a UID":      {objects{evicted("", 9), evicted("", 5)}, []string{byTool, byTool}},
		"a successor runs":              {objects{evicted("", 5), running("b", 5)}, []string{byTool}},
		"the pod itself still runs":     {objects{evicted("a", 5), running("a", 50)}, nil},
		"an attempt that failed":        {objects{scaleDown, scaleDownFailed}, nil},
		"a deletion that was cancelled": {objects{marked, cancelled}, nil},
		"cancelled, and terminating":    {objects{marked, cancelled, terminating}, []string{byTaint}},
		"cancelled, and replaced":       {objects{marked, cancelled, running("b", 4)}, []string{byTaint}},
		"cancelled, and gone":           {objects{marked, cancelled, another}, []string{byTaint}},
		"cancelled long after":          {objects{markedAt(30), cancelled}, []string{byTaint}},
		"marked again":                  {objects{marked, cancelled, markedAt(1)}, []string{byTaint}},
		"another's cancellation":        {objects{evicted("", 5), cancelled}, []string{byTool}},
		"an actor in the reason":        {objects{onPod("a", 5, "", "EvictedByVPA", "")}, []string{"pod db-0 evicted by VPA"}},

		"a drain":                 {objects{targeted(byEvictionAPI, true)}, []string{onNode + "evicted through the Eviction API, as in a drain"}},
		"an Event names a caller": {objects{targeted(byEvictionAPI, true), evicted("a", 4)}, []string{onNode + "evicted by tool"}},
		"a stale condition":       {objects{targeted(byEvictionAPI, false)}, nil},
		"a preemption":            {objects{targeted("PreemptionByScheduler", true)}, []string{onNode + "preempted by the scheduler"}},
		"another tool's reason":   {objects{targeted("StoppedByKueue", true)}, []string{onNode + "deleted by Kueue"}},
		"the kubelet's status":    {objects{failed("Evicted", "The node was low on resource: memory.")}, []string{onNode + "evicted by kubelet"}},
		"a pod that was rejected": {objects{failed("OutOfcpu", "Pod was rejected: Node didn't have enough resource")}, nil},

		"on the workload":    {objects{onWorkload("Evicted pod shop/db-0.")}, []string{byTool}},
		"with no name":       {objects{onWorkload("Evicted a pod")}, []string{"a pod evicted by tool"}},
		"on both":            {objects{onWorkload("Evicted pod db-0"), evicted("a", 5)}, []string{byTool}},
		"on both, not named": {objects{onWorkload("Evicted a pod"), evicted("a", 5)}, []string{byTool}},
	} {
		t.Run(name, func(t *testing.T) {
			inv := inventory.New(inventory.Origin{Live: true}, now)
			inv.Put(append(test.objects, db)...)
			var got []string
			for _, d := range Recent(inv, db) {
				got = append(got, d.Subject()+" "+d.Action.Verb()+" "+d.Actor())
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// Comparing each Event with all the later ones takes far longer than the limit.
func TestAStormOfEvictionsTakesLinearTime(t *testing.T) {
	const size = 60000
	const limit = 20 * time.Second
	objects := []workload.Object{db}
	for i := range size {
		objects = append(objects, onPod(types.UID(fmt.Sprint("uid-", i, "-")), 5, "kubelet", "Evicted", ""))
	}
	inv := inventory.New(inventory.Origin{Live: true}, now)
	inv.Put(objects...)
	start := time.Now()
	found := inEventsOfPods(inv, db)
	if took := time.Since(start); len(found) != size || took > limit {
		t.Errorf("found %d of %d in %s", len(found), size, took)
	}
}

func TestSummarize(t *testing.T) {
	by := func(actor, pod string) Disruption {
		return Disruption{Action: Evicted, By: actor, Pod: pod, Reason: "Evicted"}
	}
	strategy := Disruption{Action: Evicted, By: "descheduler", Pod: "b", Reason: "PodLifeTime", Message: "pod evicted."}
	for name, test := range map[string]struct {
		recent   []Disruption
		replicas int32
		want     string
	}{
		"one actor": {[]Disruption{by("descheduler", "a"), strategy}, 2,
			"in the last hour, 2 pods were evicted by descheduler, most recently pod b (PodLifeTime: pod evicted)"},
		"the only replica": {[]Disruption{by("tool", "a")}, 1,
			"in the last hour, pod a was evicted by tool. With one replica, each eviction is an outage; run a second, with a PodDisruptionBudget"},
		"no budget stops the kubelet": {[]Disruption{by("kubelet", "a")}, 1, "in the last hour, pod a was evicted by kubelet"},
		"many actors": {[]Disruption{by("w", "a"), by("x", "b"), by("y", "c"), by("z", "d")}, 2,
			"in the last hour, pod d was evicted by z. Pod c was evicted by y. Pod b was evicted by x. Others took 1 more pod"},
	} {
		if got := Summarize(test.recent, test.replicas); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}
