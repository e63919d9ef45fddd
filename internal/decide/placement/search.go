package placement

import (
	"iter"

	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
)

// maxCandidates is how many nodes are scored for a pod. The scheduler too stops at 100, or at a few hundred in a large cluster.
const maxCandidates = 100

// search returns nodes that pass every filter.
func (s *Scheduler) search(a *attempt) []candidate {
	s.candidates = s.candidates[:0]
	closed := &s.refusalsOf(a).closed
	for n := range s.nodesOutside(closed) {
		switch filter := a.check(n); {
		case filter == Passes:
			s.candidates = append(s.candidates, candidate{node: n})
		case filter.isAboutOneNode():
			closed.add(n)
		}
		if len(s.candidates) == maxCandidates {
			break
		}
	}
	return s.candidates
}

// nodesOutside yields the nodes that are not in a set. It goes on where the last search stopped.
func (s *Scheduler) nodesOutside(set *nodeSet) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		stretches := []struct{ start, end int }{{s.nextNode, len(s.nodes)}, {0, s.nextNode}}
		for _, stretch := range stretches {
			for i := set.nextAbsent(stretch.start); i < stretch.end; i = set.nextAbsent(i + 1) {
				if !yield(s.nodes[i]) {
					s.nextNode = i + 1
					return
				}
			}
		}
	}
}

// refusals are the nodes that will refuse some pods until another pod leaves them.
// Without that record, each pod in a full cluster would try every node.
type refusals struct {
	// closed has the nodes that do not take the pods as they are, and hopeless those on which preemption is no help either.
	closed, hopeless nodeSet
	// seenVacated is how many of the scheduler's vacated nodes have been taken out of the sets.
	seenVacated int
}

type refusalsKey struct {
	spec    *scheduling.Spec
	volumes string
}

// refusalsOf returns the refusals of the pods that have the spec of an attempt, and volumes on the same nodes.
func (s *Scheduler) refusalsOf(a *attempt) *refusals {
	key := refusalsKey{spec: a.pod.Source.Spec, volumes: a.volumesKey}
	r := s.refusals[key]
	if r == nil {
		r = &refusals{seenVacated: len(s.vacated)}
		s.refusals[key] = r
	}
	for _, n := range s.vacated[r.seenVacated:] {
		r.closed.remove(n)
		r.hopeless.remove(n)
	}
	r.seenVacated = len(s.vacated)
	return r
}

// circumstances are all that can open a node for a pod that has found none. The queue is tried many times,
// and a pod whose circumstances are the same is spared the search.
type circumstances struct {
	nodes, vacated int
	// changes counts those to the pods that its spread and its affinity select.
	changes    int
	volumes    string
	mayPreempt bool
}

func (s *Scheduler) circumstancesOf(a *attempt, mayPreempt bool) circumstances {
	c := circumstances{nodes: len(s.nodes), vacated: len(s.vacated), volumes: a.volumesKey, mayPreempt: mayPreempt}
	for _, spread := range a.requiredSpread {
		c.changes += spread.selected.changes
	}
	for _, term := range a.requiredAffinity {
		c.changes += term.selected.changes
	}
	return c
}
