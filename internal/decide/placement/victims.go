package placement

import (
	"cmp"
	"slices"
)

// level is what a node would be without its pods of one priority and below.
type level struct {
	priority int32
	// pods are those pods, the most important first.
	pods []*Pod
	free []int64
}

// levelsOfPriority returns a level for each priority on the node, the lowest first.
func (n *node) levelsOfPriority() []level {
	if n.levels != nil {
		return n.levels
	}
	// The pods stay sorted, so the next sort has little to do.
	slices.SortStableFunc(n.pods, moreImportantFirst)
	free := slices.Clone(n.free)
	for i, pod := range slices.Backward(n.pods) {
		release(free, pod.podType, 1)
		if isLastOfLevel := i == 0 || n.pods[i-1].priority() > pod.priority(); isLastOfLevel {
			n.levels = append(n.levels, level{priority: pod.priority(), pods: n.pods[i:], free: slices.Clone(free)})
		}
	}
	return n.levels
}

func moreImportantFirst(a, b *Pod) int {
	if a.priority() != b.priority() {
		return cmp.Compare(b.priority(), a.priority())
	}
	return a.Source.Created.Compare(b.Source.Created)
}

// levelThatMakesRoom returns the lowest level that a pod may preempt and that has the resources for it, or nil.
func (n *node) levelThatMakesRoom(pod *Pod) *level {
	levels := n.levelsOfPriority()
	for i := range levels {
		if levels[i].priority < pod.priority() && hasRoomFor(levels[i].free, pod.podType) {
			return &levels[i]
		}
	}
	return nil
}

// victimsOn returns the pods that must leave a node for the pod to pass there, or none if that cannot be done.
// needed is the level that has the resources for it. The node is left as it was.
func (a *attempt) victimsOn(n *node, needed *level) []*Pod {
	filter, inTheWay := a.checkRulesBetweenPods(n)
	mayBeRemoved := inTheWay != nil && inTheWay.lowestPriority < a.pod.priority()
	if filter != Passes && !mayBeRemoved {
		return nil
	}
	_, isPortTaken := n.takenPort(a.pod.Source.Spec.HostPorts)
	if lacksOnlyResources := filter == Passes && !isPortTaken && len(a.requiredAffinity) == 0; lacksOnlyResources {
		return victimsForResources(a.pod.podType, needed)
	}
	return a.victimsByEveryFilter(n)
}

// victimsForResources puts back as many of a level's pods as leave room for a pod, and returns the others.
func victimsForResources(t *podType, needed *level) []*Pod {
	free := slices.Clone(needed.free)
	var victims []*Pod
	for _, other := range needed.pods {
		release(free, other.podType, -1)
		if !hasRoomFor(free, t) {
			release(free, other.podType, 1)
			victims = append(victims, other)
		}
	}
	return victims
}

// victimsByEveryFilter does as the scheduler: it takes off every pod of lower priority, and puts back as many
// as it can, the most important first.
func (a *attempt) victimsByEveryFilter(n *node) []*Pod {
	var lower []*Pod
	for _, level := range n.levelsOfPriority() {
		if level.priority < a.pod.priority() {
			lower = level.pods
		}
	}
	count := func(pod *Pod, change int32) {
		n.charge(pod.podType, int64(change))
		countPod(pod, change)
	}
	for _, other := range lower {
		count(other, -1)
	}

	canPass := a.check(n) == Passes
	var victims []*Pod
	for _, other := range lower {
		count(other, 1)
		if canPass && a.check(n) != Passes {
			count(other, -1)
			victims = append(victims, other)
		}
	}
	for _, victim := range victims {
		count(victim, 1)
	}
	return victims
}
