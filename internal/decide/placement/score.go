package placement

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// maxScore is the highest score of each of the scheduler's plugins, before its weight.
const maxScore = 100

// The weights of the default profile. The two scores for resources have the weight 1.
const (
	taintWeight        = 3
	nodeAffinityWeight = 2
	spreadWeight       = 2
	podAffinityWeight  = 2
)

// candidate is a node that passes every filter.
type candidate struct {
	*node
	score int64
	// raw is one plugin's score before it is scaled to maxScore.
	raw int64
}

// best returns the candidate of the highest score, and draws lots between equals.
// It leaves out the score for images that a node has already.
func (s *Scheduler) best(a *attempt, candidates []candidate) *node {
	a.scoreLeastAllocated(candidates)
	a.scoreBalance(candidates, s.scoresChangeInBalance)
	a.scoreNodeRules(candidates)
	a.scoreSpread(candidates)
	a.scorePodAffinity(candidates)

	best := candidates[0]
	equals := 1
	for _, c := range candidates[1:] {
		switch {
		case c.score > best.score:
			best = c
			equals = 1
		case c.score == best.score:
			equals++
			if s.random.IntN(equals) == 0 {
				best = c
			}
		}
	}
	return best.node
}

// scoreLeastAllocated favours the nodes that have the most CPU and memory left. It leaves out a resource that a node has none of.
func (a *attempt) scoreLeastAllocated(candidates []candidate) {
	spec := a.pod.Source.Spec
	for i := range candidates {
		c := &candidates[i]
		left := shareLeft(c.scoredCPU+spec.ScoredCPU, c.allocatable[cpuIndex])
		left += shareLeft(c.scoredMemory+spec.ScoredMemory, c.allocatable[memoryIndex])
		if c.hasCPUAndMemory() {
			left /= 2
		}
		c.score += left
	}
}

func (n *node) hasCPUAndMemory() bool {
	return n.allocatable[cpuIndex] > 0 && n.allocatable[memoryIndex] > 0
}

// scoreBalance favours the nodes on which CPU and memory would be used in balance or, with byChange,
// those whose balance the pod improves.
func (a *attempt) scoreBalance(candidates []candidate, byChange bool) {
	cpu := a.pod.Source.Spec.Request(corev1.ResourceCPU)
	memory := a.pod.Source.Spec.Request(corev1.ResourceMemory)
	if cpu == 0 && memory == 0 {
		return
	}
	for i := range candidates {
		c := &candidates[i]
		score := c.balanceWith(cpu, memory)
		if byChange {
			const half = maxScore / 2
			score = half + (half+score-c.balanceWith(0, 0))/2
		}
		c.score += score
	}
}

// balanceWith returns how evenly a node's CPU and memory are used with some more added, out of maxScore.
func (n *node) balanceWith(cpu, memory int64) int64 {
	if !n.hasCPUAndMemory() {
		return maxScore
	}
	deviation := math.Abs(n.fractionUsed(cpuIndex, cpu)-n.fractionUsed(memoryIndex, memory)) / 2
	return int64((1 - deviation) * maxScore)
}

// shareLeft returns the part of a resource that is not requested, out of maxScore.
func shareLeft(requested, allocatable int64) int64 {
	if requested >= allocatable {
		return 0
	}
	return (allocatable - requested) * maxScore / allocatable
}

// fractionUsed returns the part of a resource that is requested with some more added, from 0 to 1.
func (n *node) fractionUsed(index int, more int64) float64 {
	allocatable := n.allocatable[index]
	requested := allocatable - n.free[index] + more
	if requested >= allocatable {
		return 1
	}
	return float64(requested) / float64(allocatable)
}

// scoreNodeRules favours the nodes that the pod prefers, and those with few PreferNoSchedule taints.
func (a *attempt) scoreNodeRules(candidates []candidate) {
	var mostTaints, highestPreference int32
	for _, c := range candidates {
		match := a.match(c.node)
		mostTaints = max(mostTaints, match.unwantedTaints)
		highestPreference = max(highestPreference, match.preference)
	}
	if mostTaints == 0 && highestPreference == 0 {
		return
	}
	for i := range candidates {
		match := a.match(candidates[i].node)
		candidates[i].score -= taintWeight * int64(maxScore*match.unwantedTaints/max(mostTaints, 1))
		candidates[i].score += nodeAffinityWeight * int64(maxScore*match.preference/max(highestPreference, 1))
	}
}

// scoreSpread favours the domains that have few of the selected pods. A node that lacks a label gets no score.
func (a *attempt) scoreSpread(candidates []candidate) {
	if len(a.preferredSpread) == 0 {
		return
	}
	hasLabels := a.preferredSpread[0].domains.hasLabels
	weights := make([]float64, len(a.preferredSpread))
	for i, c := range a.preferredSpread {
		weights[i] = math.Log(float64(countDomains(c.domains.topology, candidates, hasLabels) + 2))
	}
	lowest := int64(math.MaxInt64)
	highest := int64(0)
	for i := range candidates {
		if c := &candidates[i]; hasLabels(c.node) {
			c.raw = a.crowding(c.node, weights)
			lowest = min(lowest, c.raw)
			highest = max(highest, c.raw)
		}
	}
	for i := range candidates {
		switch c := &candidates[i]; {
		case !hasLabels(c.node):
		case highest == 0:
			c.score += spreadWeight * maxScore
		default:
			c.score += spreadWeight * (maxScore * (highest + lowest - c.raw) / highest)
		}
	}
}

// countDomains returns how many domains the included candidates are in.
func countDomains(t *topology, candidates []candidate, includes func(*node) bool) int {
	domains := make([]int32, 0, maxCandidates)
	for _, c := range candidates {
		if !includes(c.node) {
			continue
		}
		// Each node is a host of its own, which spares the search.
		if domain := t.domainOf(c.node); t.key == corev1.LabelHostname || !slices.Contains(domains, domain) {
			domains = append(domains, domain)
		}
	}
	return len(domains)
}

// crowding adds up the selected pods around a node, each by the weight of its constraint.
func (a *attempt) crowding(n *node, weights []float64) int64 {
	var sum float64
	for i, c := range a.preferredSpread {
		if c.domains.topology.domainOf(n) != noDomain {
			sum += float64(c.selected.around(n))*weights[i] + float64(c.maxSkew-1)
		}
	}
	return int64(math.Round(sum))
}

// scorePodAffinity adds up the preferred terms of the pod, and the terms of the pods that select it.
func (a *attempt) scorePodAffinity(candidates []candidate) {
	if len(a.preferredAffinity)+len(a.othersPreferences) == 0 {
		return
	}
	lowest := int64(math.MaxInt64)
	highest := int64(math.MinInt64)
	for i := range candidates {
		c := &candidates[i]
		c.raw = 0
		for _, own := range a.preferredAffinity {
			c.raw += int64(own.weight) * int64(own.selected.around(c.node))
		}
		for _, held := range a.othersPreferences {
			c.raw += int64(held.weight) * int64(held.holders.around(c.node))
		}
		lowest = min(lowest, c.raw)
		highest = max(highest, c.raw)
	}
	for i := range candidates {
		c := &candidates[i]
		c.score += podAffinityWeight * (maxScore * (c.raw - lowest) / max(highest-lowest, 1))
	}
}
