package fit

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/placement"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
)

// growThrough grows, one after the other, the tiers up to one that have not grown yet.
func (t *trial) growThrough(lastTier int) {
	for len(t.toGrow) > 0 && t.toGrow[0].Tier <= lastTier {
		var tier []*member
		for len(t.toGrow) > 0 && (tier == nil || t.toGrow[0].Tier == tier[0].Tier) {
			tier = append(tier, t.toGrow[0])
			t.toGrow = t.toGrow[1:]
		}
		t.growTogether(tier)
	}
}

// growTogether creates the missing pods of one tier's members, and places them.
func (t *trial) growTogether(members []*member) {
	if t.isReversed {
		slices.Reverse(members)
	}
	for _, m := range members {
		for _, set := range m.sets {
			if !m.Shrinks && set.pod != nil && t.heldUp(set) == nil {
				t.grow(m, set)
			}
		}
	}
	t.scheduler.Run(t.burst)
}

// grow queues the pods that a set lacks, as far as the quotas admit them.
func (t *trial) grow(m *member, set *podSet) {
	pods := t.pods[set]
	missing := set.Count - t.stuck(m, set)
	for _, pod := range pods.existing {
		if pod.IsActive() && !pod.IsStuck {
			missing--
		}
	}
	if missing <= 0 {
		return
	}
	if t.waitsForDeadNode(m, set) {
		pods.heldBack = missing
		return
	}
	admitted, tightest := t.admits(set)
	if admitted < missing {
		pods.refused = missing - admitted
		pods.refusedBy = tightest
		missing = admitted
	}
	t.charge(set, missing)
	// The limit keeps an absurd count from filling the memory, where the nodes would take it.
	demands := t.newDemands(m, set, min(missing, intent.MaxCount))
	pods.demands = append(pods.demands, demands...)
	t.scheduler.Enqueue(demands...)
}

// heldUp returns a Pending pod of a set that waits for something which is not modelled, or nil.
// More of its kind would wait for the same.
func (t *trial) heldUp(set *podSet) *placement.Pod {
	for _, pod := range t.pods[set].existing {
		source := pod.Source
		isNotQueued := source.Node == "" && (source.Spec.IsGated || source.Spec.OtherScheduler != "")
		if pod.IsActive() && (isNotQueued || t.unexplained[source]) {
			return pod
		}
	}
	return nil
}
