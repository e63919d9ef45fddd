package fit

import (
	"fmt"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/placement"
	"github.com/servicescale/kubectl-servicescale/internal/decide/removal"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// evict takes pods off the nodes whose NoExecute taints they do not tolerate for ever, and places their replacements.
func (t *trial) evict() {
	t.evicted = t.scheduler.EvictDoomed()
	if len(t.evicted) > 0 {
		t.scheduler.Run(t.burst)
	}
}

// stuck counts the ordinals of a set that its pods on dead nodes keep. It is 0 for any but a StatefulSet.
func (t *trial) stuck(m *member, set *podSet) int32 {
	ordinals := m.workload.Ordinals
	if ordinals == nil {
		return 0
	}
	var count int32
	for _, pod := range t.pods[set].existing {
		if !pod.IsStuck {
			continue
		}
		if ordinal, _ := removal.OrdinalOf(m.workload, pod.Source.Name); ordinal-ordinals.Start < set.Count {
			count++
		}
	}
	return count
}

// waitsForDeadNode reports whether a StatefulSet creates no pod, since OrderedReady waits for one on a dead node.
func (t *trial) waitsForDeadNode(m *member, set *podSet) bool {
	return t.stuck(m, set) > 0 && m.workload.Ordinals.Ordered
}

const byTaint = "a NoExecute taint, such as a dead node has, evicts "

// describeEvictionsOf says which of a set's pods lose their node to a taint, and which of them are not replaced.
func (t *trial) describeEvictionsOf(m *member, set *podSet) []string {
	evicted := 0
	for _, pod := range t.pods[set].existing {
		if pod.WasEvicted {
			evicted++
		}
	}
	var sentences []string
	if evicted > 0 {
		sentences = append(sentences, fmt.Sprintf("%s%d of its pods, and only a replacement counts", byTaint, evicted))
	}
	if stuck := t.stuck(m, set); stuck > 0 {
		const waits = "a StatefulSet waits until the dead nodes are deleted or marked out-of-service before it replaces "
		sentences = append(sentences, waits+text.Count(stuck, "pod"))
	}
	if t.pods[set].heldBack > 0 {
		sentences = append(sentences, "under OrderedReady, it creates no new pod until then")
	}
	return sentences
}

// describeEvictions says which of the cluster's pods lose their node to a taint, or returns "".
func (t *trial) describeEvictions() string {
	if len(t.evicted) == 0 {
		return ""
	}
	sentence := byTaint + t.describePods(t.evicted)
	if unplaced := t.evictedWithoutNode(); len(unplaced) > 0 {
		sentence += fmt.Sprintf(", and leaves %d of them without a node", len(unplaced))
	}
	return sentence
}

func (t *trial) evictedWithoutNode() []*placement.Pod {
	return slices.DeleteFunc(slices.Clone(t.evicted), (*placement.Pod).IsBound)
}

// crowdedOut returns the evicted pods that find no node, if fewer would find none without the resizes.
func (t *trial) crowdedOut() []*placement.Pod {
	unplaced := t.evictedWithoutNode()
	if len(unplaced) == 0 {
		return nil
	}
	if len(t.withoutResizes().evictedWithoutNode()) >= len(unplaced) {
		return nil
	}
	return unplaced
}

// describeCrowdedOut warns of the pods that crowdedOut returns, or returns "".
func (t *trial) describeCrowdedOut(pods []*placement.Pod) string {
	if len(pods) == 0 {
		return ""
	}
	return "that leaves no room to replace " + t.describePods(pods) + ", which a NoExecute taint evicts"
}
