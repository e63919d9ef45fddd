package placement

import "strings"

// Filter is what keeps a pod off a node.
type Filter int

// The filters, in the order in which they are tried.
const (
	Passes Filter = iota
	NotSelected
	Cordoned
	Tainted
	VolumeElsewhere
	PortTaken
	LacksResources
	LacksSpreadLabel
	TooSkewed
	AffinityUnmet
	OwnAntiAffinity
	OthersAntiAffinity
)

// isAboutOneNode reports whether a node that fails the filter goes on failing it until a pod leaves that node.
func (f Filter) isAboutOneNode() bool { return f != Passes && f <= LacksResources }

// attempt is one try at placing a pod.
type attempt struct {
	pod *Pod
	*rules
	volumes []boundVolume
	// volumesKey is equal for pods whose volumes the same nodes can mount.
	volumesKey string
	// othersAntiAffinity and othersPreferences are the terms of other pods that select this one.
	othersAntiAffinity, othersPreferences []*heldTerm
}

// attemptKey is equal for pods that the same nodes would take.
type attemptKey struct {
	podType *podType
	claims  string
}

func keyOfAttempt(pod *Pod) attemptKey {
	return attemptKey{podType: pod.podType, claims: strings.Join(pod.Source.Claims, ",")}
}

func (s *Scheduler) newAttempt(pod *Pod) *attempt {
	a := &attempt{pod: pod, rules: s.rulesOf(pod), volumes: s.volumesOf(pod)}
	for _, volume := range a.volumes {
		a.volumesKey += volume.key
	}
	for _, selector := range pod.podType.group.selectors {
		for _, held := range selector.terms {
			if held.bars() {
				a.othersAntiAffinity = append(a.othersAntiAffinity, held)
			} else {
				a.othersPreferences = append(a.othersPreferences, held)
			}
		}
	}
	return a
}

// check returns the first filter that keeps the pod off a node.
func (a *attempt) check(n *node) Filter {
	if filter := a.checkNodeItself(n); filter != Passes {
		return filter
	}
	t := a.pod.podType
	if _, isTaken := n.takenPort(t.spec.HostPorts); isTaken {
		return PortTaken
	}
	if !hasRoomFor(n.free, t) {
		return LacksResources
	}
	filter, _ := a.checkRulesBetweenPods(n)
	return filter
}

// checkRulesBetweenPods tries spread, affinity and anti-affinity. If pods are in the way, it returns their counter.
func (a *attempt) checkRulesBetweenPods(n *node) (filter Filter, inTheWay *counter) {
	switch filter, failed := a.checkSpread(n); filter {
	case Passes:
	case TooSkewed:
		return filter, failed.selected
	default:
		return filter, nil
	}
	if a.unmetAffinity(n) != nil {
		return AffinityUnmet, nil
	}
	if broken := a.brokenAntiAffinity(n); broken != nil {
		return OwnAntiAffinity, broken.selected
	}
	if held := a.barredBy(n); held != nil {
		return OthersAntiAffinity, held.holders
	}
	return Passes, nil
}

// checkNodeItself tries the filters that no other pod has a part in.
func (a *attempt) checkNodeItself(n *node) Filter {
	switch match := a.match(n); {
	case !match.isSelected:
		return NotSelected
	case match.isCordoned:
		return Cordoned
	case match.isTainted:
		return Tainted
	case a.unmountable(n) != nil:
		return VolumeElsewhere
	}
	return Passes
}

// unmountable returns the first of the pod's volumes that a node cannot mount, or nil.
func (a *attempt) unmountable(n *node) *boundVolume {
	for i := range a.volumes {
		if !a.volumes[i].includes(n) {
			return &a.volumes[i]
		}
	}
	return nil
}

// checkSpread returns the first required constraint that a node fails, and how.
func (a *attempt) checkSpread(n *node) (Filter, *constraint) {
	for _, c := range a.requiredSpread {
		switch {
		case c.domains.topology.domainOf(n) == noDomain:
			return LacksSpreadLabel, c
		case !c.allows(n):
			return TooSkewed, c
		}
	}
	return Passes, nil
}

// barredBy returns the first of other pods' terms that keeps the pod off a node, or nil.
func (a *attempt) barredBy(n *node) *heldTerm {
	for _, held := range a.othersAntiAffinity {
		if held.holders.around(n) > 0 {
			return held
		}
	}
	return nil
}
