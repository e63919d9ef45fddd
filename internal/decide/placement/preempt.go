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

// evictsAny reports whether a victim is not terminating already. The preemption may be nil.
func (p *preemption) evictsAny() bool {
	return p != nil && slices.ContainsFunc(p.victims, (*Pod).IsActive)
}

// preempt makes room for a pod on the node where that costs least, and binds it there.
// It reports whether there was such a node. Disruption budgets have no part in the choice.
func (s *Scheduler) preempt(a *attempt) bool {
	chosen := s.cheapestPreemption(a)
	if chosen == nil {
		return false
	}
	for _, victim := range chosen.victims {
		if victim.isNominated {
			s.withdrawNomination(victim)
			continue
		}
		if victim.IsActive() {
			a.pod.Victims = append(a.pod.Victims, victim)
		}
		victim.WasPreempted = true
		s.displace(victim)
	}
	s.bind(a.pod, chosen.node)
	return true
}

// withdrawNomination sends a nominated pod back to the queue.
func (s *Scheduler) withdrawNomination(pod *Pod) {
	s.unbind(pod)
	pod.isNominated = false
	s.queue = append(s.queue, &Demand{next: pod})
}

// cheapestPreemption returns the way to make room for a pod that costs least, or nil if there is none.
//
// Like the scheduler, it stops at a tenth of the nodes, or at 100. In a large cluster it compares the first few in full,
// and of the rest only those whose victims may all be of a lower priority, since that counts before all else.
func (s *Scheduler) cheapestPreemption(a *attempt) *preemption {
	priority := a.pod.priority()
	if a.pod.Source.Spec.NeverPreempts || priority <= s.lowestPriority {
		return nil
	}
	sample := max(maxCandidates, len(s.nodes)/10)
	comparedInFull := sample
	if len(s.nodes) > maxCandidates {
		comparedInFull = 10
	}

	var cheapest *preemption
	options := 0
	hopeless := &s.refusalsOf(a).hopeless
	for n := range s.nodesOutside(hopeless) {
		needed := n.levelThatMakesRoom(a.pod)
		isTooSmall := needed == nil && !hasRoomFor(n.free, a.pod.podType)
		if isTooSmall || a.checkNodeItself(n) != Passes {
			hopeless.add(n)
			continue
		}
		if needed == nil {
			continue
		}
		if options >= comparedInFull && needed.priority >= cheapest.victims[0].priority() {
			options++
		} else if victims := a.victimsOn(n, needed); len(victims) > 0 {
			options++
			cheapest = cheaperOf(cheapest, &preemption{node: n, victims: victims})
		}
		hasLowestVictims := options >= comparedInFull && cheapest.victims[0].priority() == s.lowestPriority
		if options == sample || hasLowestVictims {
			break
		}
	}
	return cheapest
}

// cheaperOf returns the preemption whose most important victim has the lower priority. Then it goes by the sum of
// the priorities, and last it spares the pods that have run longest. a may be nil, and wins a tie.
func cheaperOf(a, b *preemption) *preemption {
	if a == nil {
		return b
	}
	topOfA := a.victims[0]
	topOfB := b.victims[0]
	order := cmp.Or(
		cmp.Compare(topOfA.priority(), topOfB.priority()),
		cmp.Compare(sumOfPriorities(a.victims), sumOfPriorities(b.victims)),
		topOfB.Source.Created.Compare(topOfA.Source.Created),
	)
	if order > 0 {
		return b
	}
	return a
}

// sumOfPriorities counts each priority from the lowest that there can be, so that fewer victims give a lower sum.
func sumOfPriorities(victims []*Pod) int64 {
	var sum int64
	for _, victim := range victims {
		sum += int64(victim.priority()) - math.MinInt32
	}
	return sum
}
