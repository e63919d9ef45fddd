package history

import (
	"iter"
	"math"
	"slices"
	"strings"
)

// state is the live objects at one revision, by uid.
type state map[string]*Object

func (s state) apply(o *Object) {
	s[o.UID] = o
	if o.Deleted {
		delete(s, o.UID)
	}
}

// writes yields each write with the state just before it.
func (h *History) writes() iter.Seq2[*Object, state] {
	return func(yield func(*Object, state) bool) {
		s := state{}
		for i := range h.Objects {
			if !yield(&h.Objects[i], s) {
				return
			}
			s.apply(&h.Objects[i])
		}
	}
}

// ever reports whether holds was true at some revision from first to last.
func (h *History) ever(first, last int64, holds func(state) bool) bool {
	s := state{}
	for i := range h.Objects {
		o := &h.Objects[i]
		if o.Revision > last {
			break
		}
		if o.Revision > first && holds(s) {
			return true
		}
		s.apply(o)
	}
	return holds(s)
}

func (h *History) final() (last state) {
	h.ever(math.MaxInt64, math.MaxInt64, func(s state) bool { last = s; return true })
	return last
}

func (s state) where(match func(*Object) bool) (found []*Object) {
	for _, o := range s {
		if match(o) {
			found = append(found, o)
		}
	}
	slices.SortFunc(found, func(a, b *Object) int { return strings.Compare(a.Name, b.Name) })
	return found
}

func (s state) find(match func(*Object) bool) *Object {
	if found := s.where(match); len(found) > 0 {
		return found[0]
	}
	return nil
}

func (s state) scale(name string) *Object {
	return s.find(func(o *Object) bool { return o.Kind == ServiceScale && o.Name == name })
}

func (s state) target(name string) *Object {
	return s.find(func(o *Object) bool { return o.isTarget() && o.Name == name })
}

func (s state) activeSets(deployment *Object) []*Object {
	return s.where(func(o *Object) bool { return o.Kind == ReplicaSet && o.OwnerUID == deployment.UID && o.Replicas > 0 })
}

func (s state) hpa(name string) *Object {
	return s.find(func(o *Object) bool { return o.Kind == HPA && o.Name == name })
}

// serves reports whether a target has a count, with that many pods ready. Only a rollout may have pods to spare.
// It never goes by the counters of a Deployment or a Rollout, which are wrong in the middle of a rollout.
func (s state) serves(target *Object, count int32) bool {
	switch {
	case target == nil || target.Replicas != count:
		return false
	case target.Kind == CloneSet:
		// The stand-in makes no pods.
		return target.isObserved() && target.StatusReplicas == count && target.ReadyReplicas == count
	}
	maySpare := len(s.activeSets(target)) > 1
	isEnough := func(pods podCounts) bool {
		return pods.ready >= count && (pods.all <= count || maySpare)
	}
	if isEnough(s.countPods(target)) {
		return true
	}
	reported, isCurrent := s.reportedPods(target)
	return isCurrent && isEnough(reported)
}

type podCounts struct{ all, ready int32 }

// podOwners returns the objects that make a target's pods: its ReplicaSets, or a StatefulSet itself.
func (s state) podOwners(target *Object) []*Object {
	if target.Kind == StatefulSet {
		return []*Object{target}
	}
	return s.where(func(o *Object) bool { return o.Kind == ReplicaSet && o.OwnerUID == target.UID })
}

// countPods counts the pods of a target one by one.
func (s state) countPods(target *Object) podCounts {
	var total podCounts
	for _, owner := range s.podOwners(target) {
		all, ready := s.podsOf(owner)
		total.all += all
		total.ready += ready
	}
	return total
}

// reportedPods adds up what the controller manager says of a target's pods, and reports whether it has said
// so for the latest generation of every object. Succeeded promises no more than that. A controller manager that
// is short of CPU still counts pods that it has deleted, and no reader of statuses can tell.
func (s state) reportedPods(target *Object) (total podCounts, isCurrent bool) {
	isCurrent = target.isObserved()
	for _, owner := range s.podOwners(target) {
		isCurrent = isCurrent && owner.isObserved()
		total.all += max(owner.StatusReplicas, owner.Replicas)
		total.ready += min(owner.ReadyReplicas, owner.Replicas)
	}
	return total, isCurrent
}

// isObserved reports whether the object's status speaks of its latest generation.
func (o *Object) isObserved() bool {
	return o.ObservedGeneration > 0 && o.ObservedGeneration == o.Generation
}

// podsOf counts the pods of one owner. A pod that has failed counts as ready until its owner says otherwise,
// since nobody reads pods for a status.
func (s state) podsOf(owner *Object) (pods, ready int32) {
	var failed int32
	for _, pod := range s {
		if pod.Kind != Pod || pod.OwnerUID != owner.UID {
			continue
		}
		if !pod.Evicted {
			pods++
		}
		if pod.Ready {
			ready++
		} else if pod.Failed {
			failed++
		}
	}
	return pods, max(ready, min(ready+failed, owner.ReadyReplicas))
}
