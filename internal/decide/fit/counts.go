package fit

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/placement"
)

// each yields the set's pods that exist by now, old and new.
func (p *setPods) each(yield func(*placement.Pod) bool) {
	lists := [][]*placement.Pod{p.existing}
	for _, demand := range p.demands {
		lists = append(lists, demand.Placed)
	}
	for _, pod := range slices.Concat(lists...) {
		if !yield(pod) {
			return
		}
	}
}

// countPreemptedForGood counts the set's pods that were preempted, and have found no other node.
func (p *setPods) countPreemptedForGood() int {
	count := 0
	for pod := range p.each {
		if pod.WasPreempted && pod.IsActive() && !pod.IsBound() {
			count++
		}
	}
	return count
}

// fits returns how many of the pods that a member is to have are on a node.
func (t *trial) fits(m *member) int32 {
	var total int32
	for _, set := range m.sets {
		total += t.fitsOfSet(set)
	}
	return total
}

func (t *trial) fitsOfSet(set *podSet) int32 {
	var bound int32
	for pod := range t.pods[set].each {
		if pod.IsActive() && pod.IsBound() {
			bound++
		}
	}
	return min(bound, set.Count)
}

// victimsOf returns the pods that a member's pods have preempted.
func (t *trial) victimsOf(m *member) []*placement.Pod {
	var victims []*placement.Pod
	for _, set := range m.sets {
		for pod := range t.pods[set].each {
			victims = append(victims, pod.Victims...)
		}
	}
	return victims
}

// unmet returns a demand for each of a set's pods that has no node. It returns none if the set has enough that do.
func (t *trial) unmet(set *podSet) []*placement.Demand {
	if t.fitsOfSet(set) == set.Count {
		return nil
	}
	var unmet []*placement.Demand
	for pod := range t.pods[set].each {
		if pod.IsActive() && !pod.IsBound() {
			unmet = append(unmet, placement.NewDemand(pod, 1, nil))
		}
	}
	for _, demand := range t.pods[set].demands {
		if demand.Next() != nil {
			unmet = append(unmet, demand)
		}
	}
	return unmet
}

// stranded returns the pods that had a node, lost it, and have found no other.
func (t *trial) stranded() []*placement.Pod {
	var stranded []*placement.Pod
	for i := range t.cluster.Pods {
		if pod := t.scheduler.Existing(i); pod.WasDisplaced && pod.IsActive() && !pod.IsBound() {
			stranded = append(stranded, pod)
		}
	}
	return stranded
}
