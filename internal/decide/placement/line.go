package placement

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Line is the pods that have found no node, in the order in which the scheduler offers them a new one.
type Line struct {
	scheduler *Scheduler
	waiting   []*Demand
}

// NewLine returns the line of the pods that are in the queue now.
func (s *Scheduler) NewLine() *Line {
	waiting := slices.DeleteFunc(slices.Clone(s.queue), isMet)
	slices.SortStableFunc(waiting, func(a, b *Demand) int { return compareTurns(a.next, b.next) })
	return &Line{scheduler: s, waiting: waiting}
}

// compareTurns orders pods by priority, the highest first, and then by age. An evicted pod's replacement is the youngest.
func compareTurns(a, b *Pod) int {
	switch byPriority := cmp.Compare(b.priority(), a.priority()); {
	case byPriority != 0:
		return byPriority
	case a.WasEvicted == b.WasEvicted:
		return a.Source.Created.Compare(b.Source.Created)
	case a.WasEvicted:
		return 1
	}
	return -1
}

// LetAhead gives the node that was added last to the pods whose turn comes before a pod's, and returns those that it takes.
// It passes over the pods in own.
func (l *Line) LetAhead(pod *Pod, own sets.Set[*Pod]) []*Pod {
	s := l.scheduler
	newest := s.nodes[len(s.nodes)-1]
	l.waiting = slices.DeleteFunc(l.waiting, isMet)
	takes := func(d *Demand) bool {
		isCandidate := !isMet(d) && hasRoomFor(newest.free, d.next.podType) && !d.IsWaiting() && !own.Has(d.next)
		return isCandidate && s.newAttempt(d.next).check(newest) == Passes
	}
	var placed []*Pod
	for _, d := range l.waiting {
		if isMet(d) {
			continue
		}
		if compareTurns(d.next, pod) >= 0 {
			break
		}
		for takes(d) {
			placed = append(placed, d.next)
			s.bind(d.next, newest)
			s.advance(d)
		}
	}
	return placed
}
