package evidence

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// nodes returns an item for each node that has a problem, and a pod on it that is not ready.
func (s *surroundings) nodes() (items []Item) {
	podsByNode := map[string][]string{}
	for _, pod := range s.unreadyPods() {
		podsByNode[pod.Node] = append(podsByNode[pod.Node], pod.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(podsByNode)) {
		node := s.inv.Node(name)
		if node == nil || len(node.Problems) == 0 {
			continue
		}
		c := node.Problems[0]
		problem := Statement{Summary: fmt.Sprintf("%s=%s (%s)", c.Type, c.Status, c.Reason), Message: c.Message}
		message := fmt.Sprintf("node %s, which has %s, reports %s", name, namesOf(podsByNode[name]), problem)
		items = append(items, Item{About: node.Ref, Message: message, IsRelevant: true})
	}
	return items
}

// sharedNode says if all the unready pods are on one node, and the ready ones on others.
func (s *surroundings) sharedNode() []Item {
	stuck := slices.DeleteFunc(s.unreadyPods(), func(pod *workload.Pod) bool { return pod.Deleting })
	if len(stuck) == 0 || stuck[0].Node == "" {
		return nil
	}
	first := stuck[0]
	readyPeers := slices.DeleteFunc(slices.Clone(s.pods), func(pod *workload.Pod) bool {
		return !pod.Ready || !hasSameController(pod, first)
	})
	isThere := func(pod *workload.Pod) bool { return pod.Node == first.Node }
	isElsewhere := func(pod *workload.Pod) bool { return pod.Node != first.Node }
	if len(readyPeers) == 0 || slices.ContainsFunc(readyPeers, isThere) || slices.ContainsFunc(stuck, isElsewhere) {
		return nil
	}
	message := "all that is unready is on node " + first.Node + ", and the same template is ready on other nodes"
	isNew := false
	if node := s.inv.Node(first.Node); node != nil && first.Created.Sub(node.Created) < newNodeAge {
		isNew = true
		message += ". The node was new when " + first.Name + " started, so its agents, such as a CNI or CSI plugin, may not have been ready"
	}
	return []Item{{About: workload.NodeKind.Ref("", first.Node), Message: message, IsRelevant: s.hasProblem && (isNew || len(stuck) > 1)}}
}

// newNodeAge is how long the agents of a node may take to start.
const newNodeAge = 5 * time.Minute

func hasSameController(a, b *workload.Pod) bool {
	return a.Controller != nil && b.Controller != nil && a.Controller.Ref == b.Controller.Ref
}
