package fit

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/placement"
	"github.com/servicescale/kubectl-servicescale/internal/decide/removal"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// newDemands returns the demands for the next pods that a set's controller creates, in its order.
func (t *trial) newDemands(m *member, set *podSet, count int32) []*placement.Demand {
	pods := t.pods[set]
	isUnbound := func(claim string) bool { return !t.isClaimBound(m.Namespace, claim) }
	if set.pod.Spec.HasEphemeralVolumes || slices.ContainsFunc(set.pod.Claims, isUnbound) {
		pods.hasUnboundVolumes = true
	}
	switch {
	case count == 0:
		return nil
	case m.workload.Ordinals != nil:
		return t.demandsByOrdinal(m.workload, set, count)
	}
	return []*placement.Demand{placement.NewDemand(t.scheduler.NewPod(set.pod), count, nil)}
}

// maxOrdinals bounds how many of a StatefulSet's new pods are told apart by their claims.
const maxOrdinals = 1000

// demandsByOrdinal returns a demand for each new pod of a StatefulSet, since a claim that was kept ties its
// ordinal to a volume. Under OrderedReady each pod waits for the one before it.
func (t *trial) demandsByOrdinal(w *workload.Workload, set *podSet, count int32) []*placement.Demand {
	pods := t.pods[set]
	isTaken := map[int32]bool{}
	for _, pod := range pods.existing {
		if !pod.IsActive() && !pod.IsStuck {
			continue
		}
		ordinal, _ := removal.OrdinalOf(w, pod.Source.Name)
		isTaken[ordinal] = true
		isPending := pod.IsActive() && !pod.IsBound()
		if isPending && pods.last == nil {
			pods.last = pod
		}
	}

	var demands []*placement.Demand
	for pods.nextOrdinal = max(pods.nextOrdinal, w.Ordinals.Start); count > 0; pods.nextOrdinal++ {
		if isTaken[pods.nextOrdinal] {
			continue
		}
		alike := int32(1)
		if len(demands) == maxOrdinals {
			alike = count
		}
		var waitsFor *placement.Pod
		if w.Ordinals.Ordered {
			waitsFor = pods.last
		}
		pods.last = t.podOfOrdinal(w, set, pods.nextOrdinal)
		demands = append(demands, placement.NewDemand(pods.last, alike, waitsFor))
		count -= alike
	}
	return demands
}

// podOfOrdinal returns a new pod of a StatefulSet, with those of its ordinal's claims that have a volume.
func (t *trial) podOfOrdinal(w *workload.Workload, set *podSet, ordinal int32) *placement.Pod {
	source := *set.pod
	source.Claims = slices.Clone(source.Claims)
	for _, template := range w.Ordinals.ClaimTemplates {
		if claim := claimName(template, w, ordinal); t.isClaimBound(w.Namespace, claim) {
			source.Claims = append(source.Claims, claim)
		} else {
			t.pods[set].hasUnboundVolumes = true
		}
	}
	return t.scheduler.NewPod(&source)
}
