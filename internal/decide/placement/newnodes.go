package placement

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// AddNodeFor adds an empty copy of the node that takes the most pods like one, and returns the node that it copied.
// The copy has the pods of that node's DaemonSets. It returns nil, and adds nothing, if no copy would take the pod.
func (s *Scheduler) AddNodeFor(pod *Pod) *workload.Node {
	a := s.newAttempt(pod)
	best := -1
	for i, spare := range s.spareNodes() {
		if a.check(spare) != Passes {
			continue
		}
		if best < 0 || spare.podsThatFit(pod.podType) > s.spares[best].podsThatFit(pod.podType) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	added := s.spares[best]
	s.spares[best] = s.emptyCopy(added.original)
	s.join(added)
	return added.original.Node
}

// SuitsAnyNode reports whether an empty copy of some node has the labels and the room for a pod, and no taint against it.
// If so, and AddNodeFor finds none, the rules between pods are in the way, and no kind of node would help.
func (s *Scheduler) SuitsAnyNode(pod *Pod) bool {
	a := s.newAttempt(pod)
	return slices.ContainsFunc(s.spareNodes(), func(spare *node) bool {
		return a.checkNodeItself(spare) == Passes && hasRoomFor(spare.free, pod.podType)
	})
}

// Room returns how many pods like one the free resources of its nodes would hold. The rules between pods may allow fewer.
func (s *Scheduler) Room(pod *Pod) int64 {
	a := s.newAttempt(pod)
	var room int64
	for _, n := range s.nodes {
		if a.checkNodeItself(n) == Passes {
			room += n.podsThatFit(pod.podType)
		}
	}
	return room
}
