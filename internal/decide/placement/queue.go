package placement

import (
	"cmp"
	"slices"
)

// Demand is a number of like pods that wait for a node. Each is made only when the one before is placed,
// so a count may be far beyond what any cluster holds.
type Demand struct {
	// Placed has those that were given a node. One may have been preempted since.
	Placed []*Pod

	// next is nil when all are placed, and more is the number that follow it.
	next *Pod
	more int32
	// waitsFor is a pod that must be bound first, or nil.
	waitsFor *Pod
}

// NewDemand returns the demand for a number of pods like one, which is the first of them. waitsFor may be nil.
func NewDemand(first *Pod, count int32, waitsFor *Pod) *Demand {
	return &Demand{next: first, more: count - 1, waitsFor: waitsFor}
}

// Next returns the pod that is next to be placed, or nil if there is none.
func (d *Demand) Next() *Pod {
	if d.next == nil || d.next.IsDeleted || d.next.IsBound() {
		return nil
	}
	return d.next
}

func isMet(d *Demand) bool { return d.Next() == nil }

// Enqueue adds demands to the end of the queue.
func (s *Scheduler) Enqueue(demands ...*Demand) { s.queue = append(s.queue, demands...) }

// Run places the queue's pods, the highest priority first, until no more find a node. The rest stay in the queue.
// Demands of one priority take turns, and each places up to burst pods in its turn.
func (s *Scheduler) Run(burst int32) {
	// One pod's place can open a node for another, by its affinity or its spread, so the queue is tried until nothing moves.
	for hasMoved := true; hasMoved; {
		hasMoved = false
		waiting := slices.DeleteFunc(s.queue, isMet)
		slices.SortStableFunc(waiting, func(a, b *Demand) int { return cmp.Compare(b.priority(), a.priority()) })
		s.queue = slices.Clone(waiting)
		for len(waiting) > 0 {
			equals := countOfFirstPriority(waiting)
			hasMoved = s.takeTurns(waiting[:equals], burst) || hasMoved
			waiting = waiting[equals:]
		}
	}
}

func (d *Demand) priority() int32 { return d.next.priority() }

// countOfFirstPriority returns how many demands at the start of a list have the same priority.
func countOfFirstPriority(demands []*Demand) int {
	other := slices.IndexFunc(demands, func(d *Demand) bool { return d.priority() != demands[0].priority() })
	if other < 0 {
		return len(demands)
	}
	return other
}

// takeTurns serves some demands until each is met or has a pod that finds no node. It reports whether it placed any pod.
func (s *Scheduler) takeTurns(demands []*Demand, burst int32) (hasPlaced bool) {
	hasFailed := map[attemptKey]bool{}
	isOver := func(d *Demand) bool {
		for range burst {
			if isMet(d) || d.IsWaiting() || hasFailed[keyOfAttempt(d.next)] {
				return true
			}
			const mayPreempt = true
			if !s.PlaceNext(d, mayPreempt) {
				hasFailed[keyOfAttempt(d.next)] = true
				return true
			}
			hasPlaced = true
		}
		return false
	}
	for len(demands) > 0 {
		var remaining []*Demand
		for _, d := range demands {
			if !isOver(d) {
				remaining = append(remaining, d)
			}
		}
		demands = remaining
	}
	return hasPlaced
}

// IsWaiting reports whether the pods are held back until another pod has a node.
func (d *Demand) IsWaiting() bool { return d.waitsFor != nil && !d.waitsFor.IsBound() }

// PlaceNext places a demand's next pod, and reports whether that found a node.
func (s *Scheduler) PlaceNext(d *Demand, mayPreempt bool) bool {
	if d.IsWaiting() || !s.place(d.next, mayPreempt) {
		return false
	}
	s.advance(d)
	return true
}

// advance moves on to a demand's next pod, once one has been placed.
func (s *Scheduler) advance(d *Demand) {
	pod := d.next
	d.Placed = append(d.Placed, pod)
	d.next = nil
	if d.more > 0 {
		d.more--
		d.next = s.NewPod(pod.Source)
	}
}
