package fit

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/placement"
	"github.com/servicescale/kubectl-servicescale/internal/decide/removal"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// shrinkAll shrinks the members that do, and lets the Pending pods into the room.
func (t *trial) shrinkAll() {
	for _, m := range t.members {
		if m.Shrinks {
			t.shrink(m)
		}
	}
	t.scheduler.Run(t.burst)
}

// shrink deletes the pods that a member's controller removes, and those that are terminating already.
func (t *trial) shrink(m *member) {
	for _, set := range m.sets {
		remover := m.workload
		if set.IsOnlyOfController {
			remover = set.Controller
		}
		summaries, pods := t.summariesOfActive(t.pods[set].existing)
		going, isKnown := removal.Pick(t.inv, remover, summaries, set.Count)
		for _, summary := range going {
			t.scheduler.Delete(pods[summary])
		}
		for _, pod := range t.pods[set].existing {
			if pod.Source.Deleting {
				t.scheduler.Delete(pod)
				t.charge(set, -1)
			}
		}
		t.charge(set, -int32(len(going)))
		if !isKnown && len(going) > 0 {
			t.unpredictable = append(t.unpredictable, qualifiedName(m.Ref))
		}
	}
}

// summariesOfActive returns the active pods as their controller sees them by now, in a random order, and the pod of each.
func (t *trial) summariesOfActive(all []*placement.Pod) ([]*workload.Pod, map[*workload.Pod]*placement.Pod) {
	var summaries []*workload.Pod
	pods := map[*workload.Pod]*placement.Pod{}
	for _, pod := range all {
		if !pod.IsActive() {
			continue
		}
		summary := &pod.Source.Pod
		if pod.WasDisplaced || pod.NodeName() != summary.Node {
			summary = t.asStarted(*summary, pod.NodeName())
		}
		summaries = append(summaries, summary)
		pods[summary] = pod
	}
	t.random.Shuffle(len(summaries), func(i, j int) { summaries[i], summaries[j] = summaries[j], summaries[i] })
	return summaries, pods
}

// asStarted returns a pod as one that has just become ready on a node or, with no node, as one that is Pending.
func (t *trial) asStarted(pod workload.Pod, node string) *workload.Pod {
	pod.Node = node
	pod.Ready = node != ""
	pod.Phase = corev1.PodPending
	if pod.Ready {
		pod.Phase = corev1.PodRunning
		pod.ReadySince = t.inv.AsOf()
	}
	return &pod
}
