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
	if s[o.UID] = o; o.Deleted {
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

// serves goes by the pods themselves, never by a controller's counters, but for a CloneSet,
// whose stand-in makes none. Only a rollout may have pods to spare.
func (s state) serves(target *Object, count int32) bool {
	switch {
	case target == nil || target.Replicas != count:
		return false
	case target.Kind == CloneSet:
		return target.ObservedGeneration == target.Generation && target.StatusReplicas == count && target.ReadyReplicas == count
	}
	var pods, ready int32
	for _, owner := range s {
		if owner == target || owner.Kind == ReplicaSet && owner.OwnerUID == target.UID {
			running, serving := s.podsOf(owner)
			pods, ready = pods+running, ready+serving
		}
	}
	return ready >= count && (pods <= count || len(s.activeSets(target)) > 1)
}

// podsOf counts a pod that has failed as ready until its owner says otherwise, as nobody reads pods for a status.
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
