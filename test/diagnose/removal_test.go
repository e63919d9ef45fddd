package diagnose

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

type podSetup struct {
	kubelet.PodState
	cost int
}

// readyFor returns a time in the middle of one of the controller's age classes,
// which double, so that it stays in that class for the whole test.
func readyFor(class int) time.Time {
	return time.Now().Add(-time.Duration(3) << (42 + class))
}

func awaitPods(t *testing.T, ns *rig.Namespace, n int) (names []string) {
	t.Helper()
	rig.Eventually(t, func() error {
		names = podNames(ns)
		if len(names) != n {
			return fmt.Errorf("%d pods, want %d", len(names), n)
		}
		return nil
	})
	return names
}

// stagePods returns once the controller has seen every pod's state.
func stagePods(t *testing.T, ns *rig.Namespace, ref string, names []string, setups []podSetup) {
	t.Helper()
	// It watches pods in order, so a last pod that turns ready vouches for all before.
	last := slices.IndexFunc(setups, func(s podSetup) bool { return !s.ReadySince.IsZero() })
	ready := 0
	for i, setup := range setups {
		if setup.cost != 0 {
			ns.Patch("pod/"+names[i], fmt.Sprintf(`{"metadata":{"annotations":{%q:"%d"}}}`, corev1.PodDeletionCost, setup.cost))
		}
		if i != last {
			ns.SetPod(names[i], setup.PodState)
		}
		if !setup.ReadySince.IsZero() {
			ready++
		}
	}
	ns.SetPod(names[last], setups[last].PodState)
	rig.Eventually(t, func() error {
		type counts struct{ Status struct{ ReadyReplicas int } }
		if got := rig.Get[counts](ns, ref).Status.ReadyReplicas; got != ready {
			return fmt.Errorf("%d ready, want %d", got, ready)
		}
		return nil
	})
}

// previewAndScale checks the preview against what the controller then removes.
func previewAndScale(t *testing.T, ns *rig.Namespace, ref string, count int32, left int) []inspect.Removal {
	t.Helper()
	before := podNames(ns)
	removals := ns.Explain(ref, "--replicas", strconv.Itoa(int(count))).Removals
	ns.Scale(ref, count)
	after := awaitPods(t, ns, left)
	rig.WantEqual(t, "number of removals", len(removals), len(before)-left)
	for _, removal := range removals {
		if !removal.Tie && slices.Contains(after, removal.Pod) {
			t.Errorf("%s (%s) stayed; the preview was %v and the pods left are %v", removal.Pod, removal.Reason, removals, after)
		}
	}
	return removals
}

func TestRemovalPreviewByRule(t *testing.T) {
	// In each, pod 0 goes by the rule, although every later rule would keep it.
	old := readyFor(3)
	young := readyFor(0)
	state := func(node string, phase corev1.PodPhase, ready time.Time, restarts int32, cost int) podSetup {
		return podSetup{kubelet.PodState{Node: node, Phase: phase, ReadySince: ready, Restarts: restarts}, cost}
	}
	const running, pending = corev1.PodRunning, corev1.PodPending
	var never time.Time
	for reason, setups := range map[string][]podSetup{
		"not scheduled":       {state("", pending, never, 0, 9), state("a", pending, never, 5, 0), state("a", running, young, 5, 0)},
		"phase pending":       {state("b", pending, never, 0, 9), state("a", corev1.PodUnknown, never, 5, 0), state("a", running, young, 5, 0)},
		"phase unknown":       {state("b", corev1.PodUnknown, never, 0, 9), state("a", running, never, 5, 0), state("a", running, young, 5, 0)},
		"not ready":           {state("b", running, never, 0, 9), state("a", running, young, 5, 0), state("a", running, young, 5, 0)},
		"lower deletion cost": {state("b", running, old, 0, -1), state("a", running, young, 5, 0), state("a", running, young, 5, 0)},
		"crowded node":        {state("a", running, old, 0, 0), state("a", running, old, 0, 9), state("b", running, young, 5, 0)},
		"ready for less time": {state("a", running, young, 0, 0), state("b", running, old, 5, 0), state("c", running, old, 5, 0)},
		"more restarts":       {state("a", running, old, 5, 0), state("b", running, old, 1, 0), state("c", running, old, 0, 0)},
	} {
		t.Run(reason, func(t *testing.T) {
			ns := cluster.Parallel(t)
			ns.SetKubelet(kubelet.Policy{Manual: true})
			ns.Create(rig.Deployment("web", 3))
			names := awaitPods(t, ns, 3)
			stagePods(t, ns, "deployment/web", names, setups)
			if got := previewAndScale(t, ns, "deployment/web", 2, 2)[0]; got.Pod != names[0] || !strings.HasPrefix(got.Reason, reason) || got.Tie {
				t.Errorf("got %+v, want %s for the reason %q", got, names[0], reason)
			}
		})
	}
}

func TestRemovalPreviewByAge(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.SetKubelet(kubelet.Policy{Manual: true})
	ns.Create(rig.Deployment("web", 1))
	older := awaitPods(t, ns, 1)[0]
	// Only the server sets a creation time, and ages must be a factor of two apart
	// to count. A machine too slow for that gives a tie, and says so.
	time.Sleep(time.Until(ns.Pods("web")[0].CreationTimestamp.Add(9 * time.Second)))
	ns.Scale("deployment/web", 2)
	awaitPods(t, ns, 2)
	if got := previewAndScale(t, ns, "deployment/web", 1, 1)[0]; !got.Tie && (got.Pod == older || !strings.HasPrefix(got.Reason, "newer")) {
		t.Errorf("got %+v, want the pod that is newer than %s", got, older)
	}
}

func TestRemovalPreviewInSeededScenarios(t *testing.T) {
	const pods = 7
	kinds := []struct {
		ref    string
		object runtime.Object
	}{
		{"deployment/web", rig.Deployment("web", pods)},
		{"replicaset/web", rig.ReplicaSet("web", pods)},
		{"replicationcontroller/web", rig.ReplicationController("web", pods)},
	}
	for seed := range 6 {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			ns := cluster.Parallel(t)
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			kind := kinds[seed%len(kinds)]
			ns.SetKubelet(kubelet.Policy{Manual: true})
			ns.Create(kind.object)
			setups := make([]podSetup, pods)
			// Each pod has its own age class and count of restarts, so nothing ties.
			for i, class := range random.Perm(pods) {
				setups[i] = podSetup{kubelet.PodState{
					Node: "node-" + strconv.Itoa(random.IntN(3)), Phase: corev1.PodRunning, ReadySince: readyFor(class), Restarts: int32(i),
				}, random.IntN(5) / 4}
				if i > 0 && random.IntN(5) == 0 {
					setups[i].ReadySince = time.Time{}
				}
			}
			stagePods(t, ns, kind.ref, awaitPods(t, ns, pods), setups)
			count := 2 + random.IntN(3)
			removals := previewAndScale(t, ns, kind.ref, int32(count), count)
			if slices.ContainsFunc(removals, func(r inspect.Removal) bool { return r.Tie }) {
				t.Errorf("want no tie: %+v", removals)
			}
		})
	}
}

func TestRemovalPreviewMidRollout(t *testing.T) {
	for _, test := range []struct{ from, surge, to int32 }{{8, 4, 4}, {6, 3, 2}} {
		t.Run(fmt.Sprint(test), func(t *testing.T) {
			ns := cluster.Parallel(t)
			ns.Create(withStrategy(rig.Deployment("web", test.from), test.surge, 0))
			ns.WaitRollout("web")
			ns.SetImage("deployment/web", rig.BadImage)
			names := awaitPods(t, ns, int(test.from+test.surge))
			for i, name := range names {
				ns.Patch("pod/"+name, fmt.Sprintf(`{"metadata":{"annotations":{%q:"%d"}}}`, corev1.PodDeletionCost, 100-i))
			}
			// The controller has seen the costs once it has seen a later change.
			marker := rig.ReplicaSet("marker", 1)
			ns.Create(marker)
			ns.WaitReady("replicaset/marker", 1)
			// Pausing keeps the rollout from moving on after the resize.
			ns.Patch("deployment/web", `{"spec":{"paused":true}}`)
			ns.WaitObserved("web")
			previewAndScale(t, ns, "deployment/web", test.to, int(test.to+test.surge))
		})
	}
}

func TestRemovalPreviewOfAStatefulSet(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.StatefulSet("web", 4))
	ns.WaitReady("statefulset/web", 4)
	rig.WantEqual(t, "removals", previewAndScale(t, ns, "statefulset/web", 2, 2), []inspect.Removal{
		{Pod: "web-3", Reason: "highest ordinal"}, {Pod: "web-2", Reason: "highest ordinal"},
	})

	// web-2 never turns ready, so web-3 and web-4 are never created.
	ns.SetKubelet(kubelet.Policy{Manual: true})
	ns.Scale("statefulset/web", 5)
	awaitPods(t, ns, 3)
	rig.WantEqual(t, "removals", ns.Explain("web", "--replicas", "2").Removals, []inspect.Removal{{Pod: "web-2", Reason: "highest ordinal"}})
}
