package placement

import (
	"cmp"
	"math"
	"slices"
)

// preemption is a way to make room on one node.
type preemption struct {
	node *node
	// victims has the most important first.
	victims []*Pod
}

// preempt makes room for a pod on the node where that costs least, and binds it there.
// It reports whether there was such a node. Disruption budgets have no part in the choice.
func (s *Scheduler) preempt(a *attempt) bool {
	spec := a.pod.Source.Spec
	if spec.NeverPreempts || spec.Priority <= s.lowestPriority {
		return false
	}
	options := s.preemptions(a)
	if len(options) == 0 {
		return false
	}
	chosen := slices.MinFunc(options, compareCosts)
	for _, victim := range chosen.victims {
		if victim.IsActive() {
			a.pod.Victims = append(a.pod.Victims, victim)
		}
		s.displace(victim)
	}
	s.bind(a.pod, chosen.node)
	return true
}

// preemptions returns the nodes on which victims can make room. In a large cluster it stops at a sample, as the scheduler does.
func (s *Scheduler) preemptions(a *attempt) []preemption {
	const sampleOfLargeCluster = 10
	enough := maxCandidates
	if len(s.nodes) > maxCandidates {
		enough = sampleOfLargeCluster
	}
	var options []preemption
	for range s.nodes {
		n := s.takeNextNode()
		if victims := s.victimsOn(a, n); len(victims) > 0 {
			options = append(options, preemption{node: n, victims: victims})
		}
		if len(options) == enough {
			break
		}
	}
	return options
}

// victimsOn returns the pods that must leave a node for the pod to pass there, or none if that cannot be done. It takes
// off every pod of lower priority, and puts back as many as it can, the most important first. It leaves the node as it was.
func (s *Scheduler) victimsOn(a *attempt, n *node) []*Pod {
	if a.checkNodeItself(n) != Passes || isTooSmall(a.pod.podType, n) {
		return nil
	}
	var lower []*Pod
	for _, other := range n.pods {
		if other.Source.Spec.Priority < a.pod.Source.Spec.Priority {
			lower = append(lower, other)
		}
	}
	slices.SortStableFunc(lower, moreImportantFirst)
	for _, other := range lower {
		s.unbind(other)
	}

	canPass := a.check(n) == Passes
	var victims []*Pod
	for _, other := range lower {
		s.bind(other, n)
		if canPass && a.check(n) != Passes {
			s.unbind(other)
			victims = append(victims, other)
		}
	}
	for _, victim := range victims {
		s.bind(victim, n)
	}
	return victims
}

// isTooSmall reports whether a node lacks room for a pod even without its pods of lower priority. It remembers a yes.
func isTooSmall(t *podType, n *node) bool {
	t.tooSmall = grownTo(t.tooSmall, n.index)
	if t.tooSmall[n.index] {
		return true
	}
	free := slices.Clone(n.free)
	for _, other := range n.pods {
		if other.podType.spec.Priority >= t.spec.Priority {
			continue
		}
		for _, request := range other.podType.requests {
			free[request.index] += request.value
		}
	}
	t.tooSmall[n.index] = !hasRoomFor(free, t)
	return t.tooSmall[n.index]
}

func moreImportantFirst(a, b *Pod) int {
	return cmp.Or(cmp.Compare(b.Source.Spec.Priority, a.Source.Spec.Priority), a.Source.Created.Compare(b.Source.Created))
}

// compareCosts puts first the preemption whose most important victim has the lowest priority. Then it goes by
// the sum of the priorities, and last it spares the pods that have run longest.
func compareCosts(a, b preemption) int {
	topOfA := a.victims[0].Source
	topOfB := b.victims[0].Source
	return cmp.Or(
		cmp.Compare(topOfA.Spec.Priority, topOfB.Spec.Priority),
		cmp.Compare(sumOfPriorities(a.victims), sumOfPriorities(b.victims)),
		topOfB.Created.Compare(topOfA.Created),
	)
}

// sumOfPriorities counts each priority from the lowest that there can be, so that fewer victims give a lower sum.
func sumOfPriorities(victims []*Pod) int64 {
	var sum int64
	for _, victim := range victims {
		sum += int64(victim.Source.Spec.Priority) - math.MinInt32
	}
	return sum
}
