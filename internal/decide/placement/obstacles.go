package placement

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Obstacle is one cause that keeps a pod off some nodes.
type Obstacle struct {
	Cause
	Nodes int
	// Zones are those of the nodes, sorted.
	Zones []string

	// Roomiest is the node that has the most of a resource that is lacking, and MostFree is how much.
	Roomiest *workload.Node
	MostFree int64
}

// Cause is a filter, and what it is about.
type Cause struct {
	Filter Filter
	// Subject is the resource, taint, claim, port or topology key. It is empty for a filter that has none.
	Subject string
}

// Obstacles says why no node takes a pod. Those that the pod comes closest to passing are first.
// A node that lacks several resources counts for each of them.
func (s *Scheduler) Obstacles(pod *Pod) []Obstacle {
	a := s.newAttempt(pod)
	zones := s.topologyOf(corev1.LabelTopologyZone)
	type tally struct {
		Obstacle
		isInZone []bool
	}
	tallies := map[Cause]*tally{}
	add := func(n *node, cause Cause, free int64) {
		t := tallies[cause]
		if t == nil {
			t = &tally{Obstacle: Obstacle{Cause: cause, Roomiest: n.Node, MostFree: free}}
			tallies[cause] = t
		}
		t.Nodes++
		if free > t.MostFree || free == t.MostFree && n.Name < t.Roomiest.Name {
			t.Roomiest = n.Node
			t.MostFree = free
		}
		if zone := zones.domainOf(n); zone != noDomain {
			t.isInZone = grownTo(t.isInZone, int(zone))
			t.isInZone[zone] = true
		}
	}
	for _, n := range s.nodes {
		a.eachCause(n, add)
	}

	var obstacles []Obstacle
	for t := range maps.Values(tallies) {
		for zone, hasNodes := range t.isInZone {
			if hasNodes {
				t.Zones = append(t.Zones, zones.values[zone])
			}
		}
		slices.Sort(t.Zones)
		obstacles = append(obstacles, t.Obstacle)
	}
	slices.SortFunc(obstacles, func(a, b Obstacle) int {
		return cmp.Or(cmp.Compare(b.Filter, a.Filter), cmp.Compare(b.Nodes, a.Nodes), cmp.Compare(a.Subject, b.Subject))
	})
	return obstacles
}

// eachCause visits what keeps the pod off a node. For a resource that is lacking, it gives how much is free.
func (a *attempt) eachCause(n *node, visit func(n *node, cause Cause, free int64)) {
	filter := a.check(n)
	if filter == Passes {
		return
	}
	if filter != LacksResources {
		visit(n, Cause{Filter: filter, Subject: a.subjectOf(filter, n)}, 0)
		return
	}
	t := a.pod.podType
	for i, request := range t.requests {
		if request.value <= n.free[request.index] {
			continue
		}
		name := corev1.ResourcePods
		if i < len(t.spec.Requests) {
			name = t.spec.Requests[i].Name
		}
		visit(n, Cause{Filter: filter, Subject: string(name)}, max(n.free[request.index], 0))
	}
}

// subjectOf names what a filter that a node fails is about.
func (a *attempt) subjectOf(filter Filter, n *node) string {
	switch filter {
	case Tainted:
		return a.barringTaint(n).Key
	case VolumeElsewhere:
		return a.unmountable(n).claim
	case PortTaken:
		port, _ := n.takenPort(a.pod.Source.Spec.HostPorts)
		return strconv.Itoa(int(port.Port))
	case LacksSpreadLabel, TooSkewed:
		_, failed := a.checkSpread(n)
		return failed.domains.topology.key
	case AffinityUnmet:
		return a.unmetAffinity(n).topology.key
	case OwnAntiAffinity:
		return a.brokenAntiAffinity(n).topology.key
	case OthersAntiAffinity:
		return a.barredBy(n).topology.key
	default:
		return ""
	}
}

// SpreadLimit is a constraint that holds a pod back for a cause that more nodes of the same kinds do not remove.
type SpreadLimit struct {
	Key string
	// Closed are the domains that it counts, although taints keep the pod off all their nodes.
	Closed []string
	// Domains is how many it counts, if that is fewer than MinDomains. Both are 0 otherwise.
	Domains, MinDomains int
}

// SpreadLimits returns such constraints of a pod.
func (s *Scheduler) SpreadLimits(pod *Pod) []SpreadLimit {
	a := s.newAttempt(pod)
	var limits []SpreadLimit
	for _, c := range a.requiredSpread {
		limit := SpreadLimit{Key: c.domains.topology.key, Closed: s.closedDomains(a, c)}
		if domains := c.domains.size(); domains < int(c.minDomains) {
			limit.Domains = domains
			limit.MinDomains = int(c.minDomains)
		}
		if len(limit.Closed) > 0 || limit.MinDomains > 0 {
			limits = append(limits, limit)
		}
	}
	return limits
}

// closedDomains returns the domains with the fewest pods in which every node that a constraint counts is tainted.
func (s *Scheduler) closedDomains(a *attempt, c *constraint) []string {
	t := c.domains.topology
	fewest := c.fewest()
	isOpen := map[int32]bool{}
	for _, n := range s.nodes {
		if c.domains.counts(n) && c.selected.around(n) == fewest {
			domain := t.domainOf(n)
			isOpen[domain] = isOpen[domain] || !a.match(n).isTainted
		}
	}
	var closed []string
	for domain, open := range isOpen {
		if !open {
			closed = append(closed, t.values[domain])
		}
	}
	slices.Sort(closed)
	return closed
}
