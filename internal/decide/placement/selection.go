package placement

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
)

// group is the pods that have one namespace and the same labels.
type group struct {
	*scheduling.Identity
	// pods includes those that have no node.
	pods []*Pod
	// selectors are all that match it.
	selectors []*podSelector
}

// podSelector selects pods by their labels and namespace.
type podSelector struct {
	labels labels.Selector
	// A pod's namespace must be among namespaces, or match namespaceLabels. The latter may be nil.
	namespaces      []string
	namespaceLabels labels.Selector

	groups []*group
	// counters count the pods that it selects.
	counters []*counter
	shared   map[counterKey]*counter
	// terms are the affinity and anti-affinity terms that select by it.
	terms []*heldTerm
}

// selection has every group and selector, and knows which match. An index by label spares it from trying each pair.
type selection struct {
	namespaceLabels map[string]labels.Set
	groups          map[*scheduling.Identity]*group
	groupList       []*group
	selectors       map[string]*podSelector
	// indexedKeys are the label keys that the index has. The key "" stands for no label, and so for every group.
	indexedKeys []string
	index       map[labelKey]*labelEntry
}

// labelKey is a label in one namespace or, with no namespace, in any.
type labelKey struct{ namespace, key, value string }

// labelEntry has the groups that have a label, and some selectors that demand it.
type labelEntry struct {
	groups    []*group
	selectors []*podSelector
}

func newSelection(namespaceLabels map[string]labels.Set) selection {
	return selection{
		namespaceLabels: namespaceLabels,
		groups:          map[*scheduling.Identity]*group{},
		selectors:       map[string]*podSelector{},
		index:           map[labelKey]*labelEntry{},
	}
}

func (s *selection) groupOf(identity *scheduling.Identity) *group {
	if known := s.groups[identity]; known != nil {
		return known
	}
	g := &group{Identity: identity}
	s.groups[identity] = g
	s.groupList = append(s.groupList, g)
	for _, key := range s.indexedKeys {
		s.addToIndex(g, key)
	}
	return g
}

// addToIndex files a group under its value of a label, if it has one, and matches it with the selectors there.
func (s *selection) addToIndex(g *group, key string) {
	value, hasLabel := g.Labels[key]
	if !hasLabel && key != "" {
		return
	}
	for _, namespace := range []string{g.Namespace, ""} {
		entry := s.entry(labelKey{namespace: namespace, key: key, value: value})
		entry.groups = append(entry.groups, g)
		for _, selector := range entry.selectors {
			s.linkIfMatches(selector, g)
		}
	}
}

func (s *selection) entry(key labelKey) *labelEntry {
	if s.index[key] == nil {
		s.index[key] = &labelEntry{}
	}
	return s.index[key]
}

func (s *selection) linkIfMatches(selector *podSelector, g *group) {
	if selector.labels.Matches(g.Labels) && s.isInNamespaces(selector, g.Namespace) {
		selector.groups = append(selector.groups, g)
		g.selectors = append(g.selectors, selector)
	}
}

func (s *selection) isInNamespaces(selector *podSelector, namespace string) bool {
	if slices.Contains(selector.namespaces, namespace) {
		return true
	}
	namespaceLabels, isKnown := s.namespaceLabels[namespace]
	if !isKnown {
		namespaceLabels = labels.Set{corev1.LabelMetadataName: namespace}
	}
	return selector.namespaceLabels != nil && selector.namespaceLabels.Matches(namespaceLabels)
}

// selectorOf returns the one podSelector for some labels and namespaces. namespaceLabels may be nil.
func (s *selection) selectorOf(podLabels labels.Selector, namespaces []string, namespaceLabels labels.Selector) *podSelector {
	// A selector of everything and one of nothing both print as "".
	key := fmt.Sprint(podLabels.Empty(), podLabels, namespaces, namespaceLabels == nil, namespaceLabels)
	if known := s.selectors[key]; known != nil {
		return known
	}
	selector := &podSelector{labels: podLabels, namespaces: namespaces, namespaceLabels: namespaceLabels, shared: map[counterKey]*counter{}}
	s.selectors[key] = selector
	entry := s.narrowestEntry(selector)
	entry.selectors = append(entry.selectors, selector)
	for _, g := range entry.groups {
		s.linkIfMatches(selector, g)
	}
	return selector
}

// narrowestEntry returns the entry with the fewest groups that has all that a selector may match.
func (s *selection) narrowestEntry(selector *podSelector) *labelEntry {
	namespace := ""
	if len(selector.namespaces) == 1 && selector.namespaceLabels == nil {
		namespace = selector.namespaces[0]
	}
	narrowest := s.indexedEntry(labelKey{namespace: namespace})
	requirements, _ := selector.labels.Requirements()
	for i := range requirements {
		key := requirements[i].Key()
		value, isDemanded := selector.labels.RequiresExactMatch(key)
		if !isDemanded {
			continue
		}
		if entry := s.indexedEntry(labelKey{namespace: namespace, key: key, value: value}); len(entry.groups) <= len(narrowest.groups) {
			narrowest = entry
		}
	}
	return narrowest
}

// indexedEntry returns an entry, after filing every group by that label if this is its first use.
func (s *selection) indexedEntry(label labelKey) *labelEntry {
	if !slices.Contains(s.indexedKeys, label.key) {
		s.indexedKeys = append(s.indexedKeys, label.key)
		for _, g := range s.groupList {
			s.addToIndex(g, label.key)
		}
	}
	return s.entry(label)
}

// selects reports whether a group's pods match.
func (p *podSelector) selects(g *group) bool { return slices.Contains(g.selectors, p) }

// count returns a new counter of the selected pods, which is kept up to date. includes may be nil.
func (p *podSelector) count(t *topology, includes func(*Pod) bool) *counter {
	c := newCounter(t, includes)
	p.counters = append(p.counters, c)
	for _, g := range p.groups {
		for _, pod := range g.pods {
			if pod.node != nil {
				c.add(pod, 1)
			}
		}
	}
	return c
}

// counterKey is equal for the counters of one selector that count the same.
type counterKey struct {
	topology *topology
	// domains is nil for a term of affinity.
	domains *domainSet
}

// sharedCount returns the one counter for a key, so that the pods are gone through once however many workloads select them.
func (p *podSelector) sharedCount(key counterKey, includes func(*Pod) bool) *counter {
	if p.shared[key] == nil {
		p.shared[key] = p.count(key.topology, includes)
	}
	return p.shared[key]
}

// labelSelectorOf converts the selector of a term or a constraint, and narrows it by the pod's own values of
// matchLabelKeys and mismatchLabelKeys. One that is missing or not valid selects nothing.
func labelSelectorOf(stated *metav1.LabelSelector, podLabels labels.Set, matchKeys, mismatchKeys []string) labels.Selector {
	if stated == nil {
		return labels.Nothing()
	}
	narrowed := stated.DeepCopy()
	narrowBy := func(keys []string, operator metav1.LabelSelectorOperator) {
		for _, key := range keys {
			if value, hasLabel := podLabels[key]; hasLabel {
				requirement := metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}}
				narrowed.MatchExpressions = append(narrowed.MatchExpressions, requirement)
			}
		}
	}
	narrowBy(matchKeys, metav1.LabelSelectorOpIn)
	narrowBy(mismatchKeys, metav1.LabelSelectorOpNotIn)
	selector, err := metav1.LabelSelectorAsSelector(narrowed)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}
