package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// term is a term of pod affinity or anti-affinity.
type term struct {
	selector *podSelector
	topology *topology
	// weight is negative for anti-affinity.
	weight     int32
	isRequired bool
}

// bars reports whether the term is one of required anti-affinity.
func (t term) bars() bool { return t.isRequired && t.weight < 0 }

// heldTerm counts the pods that have a term. It bears on each pod that the term selects.
type heldTerm struct {
	term
	holders *counter
}

// countedTerm counts the pods that a term selects. It bears on the pod that has the term.
type countedTerm struct {
	term
	selected *counter
}

// affinity is a pod's own terms.
type affinity struct {
	requiredAffinity, requiredAntiAffinity, preferredAffinity []countedTerm
	// matchesOwnAffinity lets the first of some pods that must be together go anywhere.
	matchesOwnAffinity bool
}

// termsOf returns all of a pod's terms. The scheduler's scores give a required one the weight 1.
func (s *Scheduler) termsOf(t *podType) []term {
	var terms []term
	add := func(sign int32, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
		for i := range required {
			terms = append(terms, s.newTerm(t.group, &required[i], sign, true))
		}
		for i := range preferred {
			terms = append(terms, s.newTerm(t.group, &preferred[i].PodAffinityTerm, sign*preferred[i].Weight, false))
		}
	}
	stated := t.spec.Rules.Affinity
	if stated == nil {
		return nil
	}
	if together := stated.PodAffinity; together != nil {
		add(1, together.RequiredDuringSchedulingIgnoredDuringExecution, together.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if apart := stated.PodAntiAffinity; apart != nil {
		add(-1, apart.RequiredDuringSchedulingIgnoredDuringExecution, apart.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	return terms
}

func (s *Scheduler) newTerm(owner *group, stated *corev1.PodAffinityTerm, weight int32, isRequired bool) term {
	namespaces := stated.Namespaces
	var namespaceLabels labels.Selector
	switch {
	case stated.NamespaceSelector != nil:
		// One that is not valid is nil, and adds no namespace.
		namespaceLabels, _ = metav1.LabelSelectorAsSelector(stated.NamespaceSelector)
	case len(namespaces) == 0:
		namespaces = []string{owner.Namespace}
	}
	podLabels := labelSelectorOf(stated.LabelSelector, owner.Labels, stated.MatchLabelKeys, stated.MismatchLabelKeys)
	return term{
		selector:   s.selectorOf(podLabels, namespaces, namespaceLabels),
		topology:   s.topologyOf(stated.TopologyKey),
		weight:     weight,
		isRequired: isRequired,
	}
}

// heldTermsOf returns the counters of a pod's terms. Pods that have the same term share its counter.
func (s *Scheduler) heldTermsOf(t *podType) []*heldTerm {
	var held []*heldTerm
	for _, own := range s.termsOf(t) {
		selector := own.selector
		i := slices.IndexFunc(selector.terms, func(known *heldTerm) bool { return known.term == own })
		if i < 0 {
			i = len(selector.terms)
			selector.terms = append(selector.terms, &heldTerm{term: own, holders: newCounter(own.topology, nil)})
		}
		held = append(held, selector.terms[i])
	}
	return held
}

func (s *Scheduler) affinityOf(t *podType) affinity {
	var a affinity
	// Required affinity is met only by a pod that all of its terms select.
	var required []*podSelector
	matchesAll := func(g *group) bool {
		return !slices.ContainsFunc(required, func(selector *podSelector) bool { return !selector.selects(g) })
	}
	for _, held := range t.heldTerms {
		if held.isRequired && !held.bars() {
			required = append(required, held.selector)
		}
	}
	for _, held := range t.heldTerms {
		switch own := held.term; {
		case own.bars():
			a.requiredAntiAffinity = append(a.requiredAntiAffinity, own.counted())
		case own.isRequired && len(required) == 1:
			a.requiredAffinity = append(a.requiredAffinity, own.counted())
		case own.isRequired:
			selected := own.selector.count(own.topology, func(pod *Pod) bool { return matchesAll(pod.podType.group) })
			a.requiredAffinity = append(a.requiredAffinity, countedTerm{term: own, selected: selected})
		default:
			a.preferredAffinity = append(a.preferredAffinity, own.counted())
		}
	}
	a.matchesOwnAffinity = matchesAll(t.group)
	return a
}

func (t term) counted() countedTerm {
	return countedTerm{term: t, selected: t.selector.sharedCount(counterKey{topology: t.topology}, nil)}
}

// unmetAffinity returns the first term of required affinity that a node does not meet, or nil.
func (a *affinity) unmetAffinity(n *node) *term {
	hasPods := func(required countedTerm) bool { return len(required.selected.pods) > 0 }
	for i := range a.requiredAffinity {
		required := &a.requiredAffinity[i]
		if required.selected.around(n) > 0 {
			continue
		}
		isFirstOfItsKind := a.matchesOwnAffinity && !slices.ContainsFunc(a.requiredAffinity, hasPods)
		if !isFirstOfItsKind || required.topology.domainOf(n) == noDomain {
			return &required.term
		}
	}
	return nil
}

// brokenAntiAffinity returns the first term of required anti-affinity that a node would break, or nil.
func (a *affinity) brokenAntiAffinity(n *node) *countedTerm {
	for i := range a.requiredAntiAffinity {
		if required := &a.requiredAntiAffinity[i]; required.selected.around(n) > 0 {
			return required
		}
	}
	return nil
}
