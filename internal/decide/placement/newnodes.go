package placement

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// AddNodeFor adds an empty copy of the node that takes the most pods like one, and returns the node that it copied.
// The copy has the pods of that node's DaemonSets. It returns nil, and adds nothing, if no copy would take the pod.
// It copies a node that is not preferred only if no other will do.
func (s *Scheduler) AddNodeFor(pod *Pod, isPreferred func(*workload.Node) bool) *workload.Node {
	a := s.newAttempt(pod)
	best := s.roomiestSpare(a, isPreferred)
	if best < 0 {
		best = s.roomiestSpare(a, func(*workload.Node) bool { return true })
	}
	if best < 0 {
		return nil
	}
	added := s.spares[best]
	s.spares[best] = s.emptyCopy(added.original)
	s.join(added)
	return added.original.Node
}

// roomiestSpare returns the index of the spare node that takes the most pods of an attempt, or -1 if none takes any.
// It considers only the copies of some nodes.
func (s *Scheduler) roomiestSpare(a *attempt, mayCopy func(*workload.Node) bool) int {
	t := a.pod.podType
	best := -1
	for i, spare := range s.spareNodes() {
		if a.check(spare) != Passes || !mayCopy(spare.original.Node) {
			continue
		}
		if best < 0 || spare.podsThatFit(t) > s.spares[best].podsThatFit(t) {
			best = i
		}
	}
	return best
}

// CopiedNode returns the original of the node that the pod is on, or nil if that is no copy.
func (p *Pod) CopiedNode() *workload.Node {
	if p.node == nil || p.node.original == nil {
		return nil
	}
	return p.node.original.Node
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
