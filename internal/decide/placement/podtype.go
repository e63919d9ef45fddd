package placement

import (
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
)

// podType is what the pods with one identity and one spec have in common.
type podType struct {
	spec  *scheduling.Spec
	group *group
	// requests includes the pod's place among those that a node allows.
	requests []request
	// heldTerms are its terms of affinity and anti-affinity, as they bear on other pods.
	heldTerms []*heldTerm

	// rules is nil until such a pod is to be placed. Most pods stay where they are.
	rules *rules
	// lastFailure is nil until such a pod has found no node.
	lastFailure *circumstances
}

type podTypeKey struct {
	identity *scheduling.Identity
	spec     *scheduling.Spec
}

// request is an amount of the resource that has an index.
type request struct {
	index int
	value int64
}

// rules are all that a pod says about where it goes.
type rules struct {
	*nodeRules
	affinity
	// requiredSpread is DoNotSchedule, and preferredSpread ScheduleAnyway.
	requiredSpread, preferredSpread []*constraint
}

func (s *Scheduler) typeOf(pod *scheduling.Pod) *podType {
	key := podTypeKey{identity: pod.Identity, spec: pod.Spec}
	if known := s.types[key]; known != nil {
		return known
	}
	t := &podType{spec: pod.Spec, group: s.groupOf(pod.Identity)}
	for _, amount := range pod.Spec.Requests {
		index, isKnown := s.resources[amount.Name]
		if !isKnown {
			index = absentIndex
		}
		t.requests = append(t.requests, request{index: index, value: amount.Value})
	}
	t.requests = append(t.requests, request{index: podsIndex, value: 1})
	t.heldTerms = s.heldTermsOf(t)
	s.types[key] = t
	return t
}

func (s *Scheduler) rulesOf(pod *Pod) *rules {
	t := pod.podType
	if t.rules == nil {
		t.rules = &rules{nodeRules: s.nodeRulesOf(&t.spec.Rules), affinity: s.affinityOf(t)}
		t.rules.requiredSpread, t.rules.preferredSpread = s.constraintsOf(pod, t.rules.nodeRules)
	}
	return t.rules
}
