package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// The indexes that some resources always have in a node's lists.
const (
	cpuIndex = iota
	memoryIndex
	podsIndex
	// absentIndex stands for every resource that no node has.
	absentIndex
)

// indexResources gives an index to each resource that any node has.
func indexResources(nodes []*workload.Node) map[corev1.ResourceName]int {
	indexes := map[corev1.ResourceName]int{
		corev1.ResourceCPU: cpuIndex, corev1.ResourceMemory: memoryIndex, corev1.ResourcePods: podsIndex, "": absentIndex,
	}
	for _, n := range nodes {
		for name := range n.Allocatable {
			if _, isKnown := indexes[name]; !isKnown {
				indexes[name] = len(indexes)
			}
		}
	}
	return indexes
}

// node is a node with the pods that are on it.
type node struct {
	// index is the node's place in each list that is kept by node.
	index int
	// position is its place in the order of the search. A spare node has none.
	position int
	// free and allocatable are by the index of a resource.
	free, allocatable       []int64
	scoredCPU, scoredMemory int64
	pods                    []*Pod
	hostPorts               []scheduling.HostPort
	// levels is nil until a preemption needs it, and again after each change to pods.
	levels []level

	*workload.Node
	// object is the node as Kubernetes' own helpers take it.
	object *corev1.Node
	// original is the node that this one is a copy of, or nil.
	original *node
}

func (s *Scheduler) newNode(summary *workload.Node) *node {
	n := &node{
		index:       s.nodeCount,
		allocatable: make([]int64, len(s.resources)),
		Node:        summary,
		object:      &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: summary.Name, Labels: summary.Labels}},
	}
	s.nodeCount++
	for name, quantity := range summary.Allocatable {
		n.allocatable[s.resources[name]] = scheduling.ValueOf(name, quantity)
	}
	n.free = slices.Clone(n.allocatable)
	return n
}

// asUnreachable returns a node with the taints that it gets when its kubelet falls silent.
func asUnreachable(summary *workload.Node) *workload.Node {
	tainted := *summary
	tainted.Taints = append(slices.Clone(summary.Taints),
		corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule},
		corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute},
	)
	return &tainted
}

func (n *node) add(pod *Pod) {
	n.pods = append(n.pods, pod)
	n.levels = nil
	n.charge(pod.podType, 1)
}

func (n *node) remove(pod *Pod) {
	n.pods = withoutFirst(n.pods, pod)
	n.levels = nil
	n.charge(pod.podType, -1)
}

// charge takes the requests and the host ports of a pod from what is free or, with -1, gives them back.
func (n *node) charge(t *podType, change int64) {
	release(n.free, t, -change)
	n.scoredCPU += change * t.spec.ScoredCPU
	n.scoredMemory += change * t.spec.ScoredMemory
	for _, port := range t.spec.HostPorts {
		if change > 0 {
			n.hostPorts = append(n.hostPorts, port)
		} else {
			n.hostPorts = withoutFirst(n.hostPorts, port)
		}
	}
}

// release adds the requests of so many pods to some free resources.
func release(free []int64, t *podType, pods int64) {
	for _, request := range t.requests {
		free[request.index] += pods * request.value
	}
}

// withoutFirst removes an item that the list has.
func withoutFirst[T comparable](list []T, item T) []T {
	i := slices.Index(list, item)
	return slices.Delete(list, i, i+1)
}

// hasRoomFor reports whether some free resources cover the requests of a pod.
func hasRoomFor(free []int64, t *podType) bool {
	for _, request := range t.requests {
		if request.value > free[request.index] {
			return false
		}
	}
	return true
}

// podsThatFit returns how many pods of a type the node's free resources cover.
func (n *node) podsThatFit(t *podType) int64 {
	pods := n.free[podsIndex]
	for _, request := range t.requests {
		pods = min(pods, n.free[request.index]/request.value)
	}
	return max(pods, 0)
}

// takenPort returns the first of some ports that the node has given out.
func (n *node) takenPort(ports []scheduling.HostPort) (port scheduling.HostPort, isTaken bool) {
	for _, wanted := range ports {
		if slices.ContainsFunc(n.hostPorts, wanted.ConflictsWith) {
			return wanted, true
		}
	}
	return scheduling.HostPort{}, false
}
