package history

import (
	"iter"
	"slices"
	"strings"
)

// state is the live objects at one revision, by uid.
type state map[string]*Object

func (s state) apply(write *Object) {
	s[write.UID] = write
	if write.Deleted {
		delete(s, write.UID)
	}
}

// writes yields each write with the state just before it.
func (h *History) writes() iter.Seq2[*Object, state] {
	return func(yield func(*Object, state) bool) {
		live := state{}
		for i := range h.Objects {
			write := &h.Objects[i]
			if !yield(write, live) {
				return
			}
			live.apply(write)
		}
	}
}

// ever reports whether holds was true at some revision from first to last.
func (h *History) ever(first, last int64, holds func(state) bool) bool {
	live := state{}
	for i := range h.Objects {
		write := &h.Objects[i]
		if write.Revision > last {
			break
		}
		if write.Revision > first && holds(live) {
			return true
		}
		live.apply(write)
	}
	return holds(live)
}

// everDuring reports whether holds was true at some revision while a command ran.
func (h *History) everDuring(command *Command, holds func(state) bool) bool {
	return h.ever(command.Start.Revision, command.End.Revision, holds)
}

// finalState returns the state after the last write.
func (h *History) finalState() state {
	live := state{}
	for i := range h.Objects {
		live.apply(&h.Objects[i])
	}
	return live
}

// where returns the objects that match, in order of name.
func (s state) where(match func(*Object) bool) (found []*Object) {
	for _, o := range s {
		if match(o) {
			found = append(found, o)
		}
	}
	slices.SortFunc(found, func(a, b *Object) int { return strings.Compare(a.Name, b.Name) })
	return found
}

// find returns the first object that matches, or nil.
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

func (s state) hpa(name string) *Object {
	return s.find(func(o *Object) bool { return o.Kind == HPA && o.Name == name })
}

func (s state) isAutoscaled(name string) bool { return s.hpa(name) != nil }

func (s state) replicaSets(owner *Object) []*Object {
	return s.where(func(o *Object) bool { return o.Kind == ReplicaSet && o.OwnerUID == owner.UID })
}

// activeReplicaSets returns the ReplicaSets of a Deployment or a Rollout that ask for pods.
func (s state) activeReplicaSets(owner *Object) []*Object {
	return slices.DeleteFunc(s.replicaSets(owner), func(set *Object) bool { return set.Replicas <= 0 })
}
