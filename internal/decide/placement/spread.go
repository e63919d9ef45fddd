package placement

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// constraint is a topology spread constraint.
type constraint struct {
	maxSkew, minDomains int32
	// self is 1 if the constraint selects the pod that has it, and else 0.
	self     int32
	selected *counter
	domains  *domainSet
}

// domainSet is the domains that a constraint compares: those of the nodes that it counts.
type domainSet struct {
	domainSetKey
	// required are the topologies whose labels a node must have.
	required []*topology
	members  map[int32]bool
	// seenNodes is how many of the scheduler's nodes the members come from.
	seenNodes int
	scheduler *Scheduler
}

type domainSetKey struct {
	topology                     *topology
	requiredKeys                 string
	rules                        *nodeRules
	honorsAffinity, honorsTaints bool
}

// counts reports whether a node's pods count towards the constraint.
func (d *domainSet) counts(n *node) bool {
	match := d.rules.match(n)
	isLeftOut := d.honorsAffinity && !match.isSelected
	isLeftOut = isLeftOut || d.honorsTaints && match.isTainted
	return !isLeftOut && d.hasLabels(n)
}

func (d *domainSet) hasLabels(n *node) bool {
	return !slices.ContainsFunc(d.required, func(t *topology) bool { return t.domainOf(n) == noDomain })
}

// size returns the number of domains.
func (d *domainSet) size() int {
	for _, n := range d.scheduler.nodes[d.seenNodes:] {
		if d.counts(n) {
			d.members[d.topology.domainOf(n)] = true
		}
	}
	d.seenNodes = len(d.scheduler.nodes)
	return len(d.members)
}

// allows reports whether one more pod on a node keeps the skew within bounds. The node must have the label.
func (c *constraint) allows(n *node) bool {
	return c.selected.around(n)+c.self-c.fewest() <= c.maxSkew
}

// fewest returns the number of pods that the skew is measured from.
func (c *constraint) fewest() int32 {
	domains := c.domains.size()
	if domains < int(c.minDomains) {
		return 0
	}
	return c.selected.fewestAmong(domains)
}

// constraintsOf returns a pod's constraints. A pod that states none has the scheduler's defaults.
func (s *Scheduler) constraintsOf(pod *Pod, rules *nodeRules) (required, preferred []*constraint) {
	stated := pod.Source.Spec.Rules.TopologySpreadConstraints
	if len(stated) == 0 {
		for _, byDefault := range defaultConstraints(pod) {
			preferred = append(preferred, s.newConstraint(pod, rules, &byDefault, nil))
		}
		return nil, preferred
	}
	// A node counts only if it has the labels of all the constraints of the same strength.
	keys := map[corev1.UnsatisfiableConstraintAction][]string{}
	for i := range stated {
		keys[stated[i].WhenUnsatisfiable] = append(keys[stated[i].WhenUnsatisfiable], stated[i].TopologyKey)
	}
	for i := range stated {
		c := s.newConstraint(pod, rules, &stated[i], keys[stated[i].WhenUnsatisfiable])
		if stated[i].WhenUnsatisfiable == corev1.ScheduleAnyway {
			preferred = append(preferred, c)
		} else {
			required = append(required, c)
		}
	}
	return required, preferred
}

// defaultConstraints returns those by which the scheduler spreads the pods of one built-in controller.
func defaultConstraints(pod *Pod) []corev1.TopologySpreadConstraint {
	controller := pod.Source.Controller
	if controller == nil {
		return nil
	}
	if kind := workload.KindOf(controller.Ref); kind == nil || !kind.BuiltIn {
		return nil
	}
	siblings := &metav1.LabelSelector{MatchLabels: maps.Clone(pod.Source.Labels)}
	delete(siblings.MatchLabels, appsv1.StatefulSetPodNameLabel)
	delete(siblings.MatchLabels, appsv1.PodIndexLabel)
	return []corev1.TopologySpreadConstraint{
		{TopologyKey: corev1.LabelHostname, MaxSkew: 3, LabelSelector: siblings},
		{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 5, LabelSelector: siblings},
	}
}

func (s *Scheduler) newConstraint(pod *Pod, rules *nodeRules, stated *corev1.TopologySpreadConstraint, requiredKeys []string) *constraint {
	own := pod.podType.group
	podLabels := labelSelectorOf(stated.LabelSelector, own.Labels, stated.MatchLabelKeys, nil)
	selector := s.selectorOf(podLabels, []string{own.Namespace}, nil)
	domains := s.domainSetOf(rules, stated, requiredKeys)
	c := &constraint{maxSkew: stated.MaxSkew, minDomains: ptr.Deref(stated.MinDomains, 1), domains: domains}
	if selector.selects(own) {
		c.self = 1
	}
	// The scheduler counts no pod for an empty selector.
	countsPods := !podLabels.Empty()
	c.selected = selector.sharedCount(counterKey{topology: domains.topology, domains: domains}, func(other *Pod) bool {
		return countsPods && !other.Source.Deleting && domains.counts(other.node)
	})
	return c
}

func (s *Scheduler) domainSetOf(rules *nodeRules, stated *corev1.TopologySpreadConstraint, requiredKeys []string) *domainSet {
	const honor = corev1.NodeInclusionPolicyHonor
	key := domainSetKey{
		topology:       s.topologyOf(stated.TopologyKey),
		requiredKeys:   strings.Join(requiredKeys, ","),
		rules:          rules,
		honorsAffinity: ptr.Deref(stated.NodeAffinityPolicy, honor) == honor,
		honorsTaints:   ptr.Deref(stated.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore) == honor,
	}
	if known := s.domainSets[key]; known != nil {
		return known
	}
	set := &domainSet{domainSetKey: key, members: map[int32]bool{}, scheduler: s}
	for _, requiredKey := range requiredKeys {
		set.required = append(set.required, s.topologyOf(requiredKey))
	}
	s.domainSets[key] = set
	return set
}
