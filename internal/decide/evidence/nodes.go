package evidence

import (
	"fmt"
	"maps"
	"slices"
	"strings"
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
	// A pod that lacks its volumes or its network tries again, so for that the node's age explains nothing.
	if node := s.inv.Node(first.Node); node != nil && first.Created.Sub(node.Created) < newNodeAge && first.Unready.HasStarted() {
		isNew = true
		message += ". The node was new when " + first.Name + " started, so its agents, such as a CNI or CSI plugin, may not have been ready"
	}
	isNoChance := isNew || len(stuck) > 2
	return []Item{{About: workload.NodeKind.Ref("", first.Node), Message: message, IsRelevant: s.hasProblem && isNoChance}}
}

// newNodeAge is how long the agents of a node may take to start.
const newNodeAge = 5 * time.Minute

func hasSameController(a, b *workload.Pod) bool {
	return a.Controller != nil && b.Controller != nil && a.Controller.Ref == b.Controller.Ref
}

// expiringTolerations names the taints that the template tolerates only for a while, if a taint has evicted its pods.
func (s *surroundings) expiringTolerations() (items []Item) {
	isByTaint := func(event *workload.Event) bool {
		return event.Reason == "TaintManagerEviction" && strings.HasPrefix(event.Message, "Marking")
	}
	template := s.w.Template.Decode()
	if template == nil || !slices.ContainsFunc(s.inv.EventsOfPods(s.w), isByTaint) {
		return nil
	}
	for _, toleration := range template.Spec.Tolerations {
		// Every pod has Kubernetes' own.
		if toleration.TolerationSeconds == nil || strings.HasPrefix(toleration.Key, "node.kubernetes.io/") {
			continue
		}
		taint := "any taint"
		if toleration.Key != "" {
			taint = "the taint " + toleration.Key
		}
		message := fmt.Sprintf("its pods tolerate %s for only %d seconds. On a node that has it they are evicted then, "+
			"and their replacements may be scheduled there again", taint, *toleration.TolerationSeconds)
		items = append(items, Item{About: s.w.Ref, Message: message, IsRelevant: true})
	}
	return items
}
