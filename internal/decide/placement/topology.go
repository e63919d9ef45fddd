package placement

import "math"

// noDomain is the domain of a node that lacks a topology's label.
const noDomain = -1

// topology divides the nodes into domains, by their value of one label.
type topology struct {
	key string
	// values has each domain's value of the label, and domains is its inverse.
	values  []string
	domains map[string]int32
	// byNode is by the node's index.
	byNode []knownDomain
}

type knownDomain struct {
	isKnown bool
	domain  int32
}

func (s *Scheduler) topologyOf(key string) *topology {
	if s.topologies[key] == nil {
		s.topologies[key] = &topology{key: key, domains: map[string]int32{}}
	}
	return s.topologies[key]
}

// domainOf returns the domain that a node is in, or noDomain.
func (t *topology) domainOf(n *node) int32 {
	t.byNode = grownTo(t.byNode, n.index)
	known := &t.byNode[n.index]
	if !known.isKnown {
		*known = knownDomain{isKnown: true, domain: t.lookUp(n)}
	}
	return known.domain
}

func (t *topology) lookUp(n *node) int32 {
	value, hasLabel := n.Labels[t.key]
	if !hasLabel {
		return noDomain
	}
	if _, isKnown := t.domains[value]; !isKnown {
		t.domains[value] = int32(len(t.values))
		t.values = append(t.values, value)
	}
	return t.domains[value]
}

// counter counts some of the pods in each domain of a topology.
type counter struct {
	topology *topology
	// includes, if it is set, says which of the pods that are offered count. They are on a node.
	includes func(*Pod) bool
	// pods lacks the domains that have none.
	pods map[int32]int32
	// domainsWith counts the domains by their number of pods.
	domainsWith map[int32]int32
	// fewest is the lowest number in pods, or 0 until that is worked out again.
	fewest int32
	// lowestPriority is that of any pod that it has ever counted.
	lowestPriority int32
	// changes counts the pods that it has added or taken back.
	changes int
}

func newCounter(t *topology, includes func(*Pod) bool) *counter {
	return &counter{topology: t, includes: includes, pods: map[int32]int32{}, domainsWith: map[int32]int32{}, lowestPriority: math.MaxInt32}
}

// add counts a pod that is on a node or, with -1, takes that back.
func (c *counter) add(pod *Pod, change int32) {
	domain := c.topology.domainOf(pod.node)
	if domain == noDomain || c.includes != nil && !c.includes(pod) {
		return
	}
	before := c.pods[domain]
	after := before + change
	addTo(c.pods, domain, change)
	if before > 0 {
		addTo(c.domainsWith, before, -1)
	}
	if after > 0 {
		addTo(c.domainsWith, after, 1)
	}
	c.fewest = 0
	c.changes++
	c.lowestPriority = min(c.lowestPriority, pod.priority())
}

// addTo changes a count, and deletes it if it is then 0.
func addTo(counts map[int32]int32, key, change int32) {
	counts[key] += change
	if counts[key] == 0 {
		delete(counts, key)
	}
}

// around returns the number of pods in a node's domain.
func (c *counter) around(n *node) int32 { return c.pods[c.topology.domainOf(n)] }

// fewestAmong returns the lowest number of pods that any domain has, given how many domains there are.
func (c *counter) fewestAmong(domains int) int32 {
	if len(c.pods) < domains {
		return 0
	}
	if c.fewest > 0 {
		return c.fewest
	}
	for pods := range c.domainsWith {
		if c.fewest == 0 || pods < c.fewest {
			c.fewest = pods
		}
	}
	return c.fewest
}

// countPod adds a pod that is on a node to every counter that concerns it or, with -1, takes it out.
func countPod(pod *Pod, change int32) {
	for _, selector := range pod.podType.group.selectors {
		for _, c := range selector.counters {
			c.add(pod, change)
		}
	}
	for _, term := range pod.podType.heldTerms {
		term.holders.add(pod, change)
	}
}
