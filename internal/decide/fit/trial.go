package fit

import (
	"math"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/internal/decide/forecast"
	"github.com/servicescale/kubectl-servicescale/internal/decide/placement"
	"github.com/servicescale/kubectl-servicescale/internal/decide/removal"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// trial is one way in which a scenario may run. Where the controllers or the scheduler leave something to chance,
// each trial draws its own lots.
type trial struct {
	*scenario
	number    uint64
	scheduler *placement.Scheduler
	quota     *forecast.QuotaRoom
	random    *rand.Rand
	// burst is how many pods a workload places before the next has its turn.
	burst int32
	// isReversed lets the last workload of each tier go first.
	isReversed bool
	pods       map[*podSet]*setPods
	// toGrow are the members of the tiers that have not grown yet.
	toGrow []*member
	// unpredictable names the workloads of which it is not known which pods they remove.
	unpredictable []string
	// strandedAtStart counts the pods that the loss of nodes leaves without one before any resize.
	strandedAtStart int
}

// setPods is what becomes of one set's pods.
type setPods struct {
	existing []*placement.Pod
	demands  []*placement.Demand
	// refused counts the pods that a quota keeps from being created, and refusedBy names it.
	refused   int32
	refusedBy string
	// hasUnboundVolumes reports that some new pod mounts a claim whose volume is not known.
	hasUnboundVolumes bool
	// nextOrdinal is the lowest that a StatefulSet's next pod may have, and last is the pod that it comes after.
	nextOrdinal int32
	last        *placement.Pod
}

// newTrial starts the trial of a number. In trial 0 the workloads of a tier take turns pod by pod. In the others
// each places all its pods at once, so that the trials span what the order can do.
func (s *scenario) newTrial(number uint64, keepsLostNodes bool) *trial {
	opts := placement.Options{Seed: number, Lost: s.lost, KeepsLostNodes: keepsLostNodes, Unexplained: s.unexplained}
	t := &trial{
		scenario:   s,
		number:     number,
		toGrow:     s.members,
		scheduler:  placement.New(s.cluster, opts),
		quota:      forecast.NewQuotaRoom(s.cluster),
		random:     rand.New(rand.NewPCG(number, 1)),
		burst:      math.MaxInt32,
		isReversed: number%2 == 1,
		pods:       map[*podSet]*setPods{},
	}
	if number == 0 {
		t.burst = 1
	}
	for _, m := range s.members {
		for _, set := range m.sets {
			t.pods[set] = &setPods{}
			for _, i := range set.existing {
				t.pods[set].existing = append(t.pods[set].existing, t.scheduler.Existing(i))
			}
		}
	}
	// What is Pending now, or has lost its node, is placed before the first resize.
	t.scheduler.Run(t.burst)
	if s.lost != nil {
		t.strandedAtStart = len(t.stranded())
	}
	return t
}

// run shrinks, and then grows each tier.
func (t *trial) run() {
	t.shrinkAll()
	t.growThrough(math.MaxInt)
}

// shrinkAll shrinks the members that do, and lets the Pending pods into the room.
func (t *trial) shrinkAll() {
	for _, m := range t.members {
		if m.Shrinks {
			t.shrink(m)
		}
	}
	t.scheduler.Run(t.burst)
}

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

// shrink deletes the pods that a member's controller removes, and those that are terminating already.
func (t *trial) shrink(m *member) {
	for _, set := range m.sets {
		remover := m.workload
		if set.IsOnlyOfController {
			remover = set.Controller
		}
		summaries, pods := t.summariesOfActive(t.pods[set].existing)
		going, isKnown := removal.Pick(t.inv, remover, summaries, set.Count)
		for _, summary := range going {
			t.scheduler.Delete(pods[summary])
		}
		for _, pod := range t.pods[set].existing {
			if pod.Source.Deleting {
				t.scheduler.Delete(pod)
				t.charge(set, -1)
			}
		}
		t.charge(set, -int32(len(going)))
		if !isKnown && len(going) > 0 {
			t.unpredictable = append(t.unpredictable, qualifiedName(m.Ref))
		}
	}
}

// summariesOfActive returns the active pods as their controller sees them by now, in a random order, and the pod of each.
func (t *trial) summariesOfActive(all []*placement.Pod) ([]*workload.Pod, map[*workload.Pod]*placement.Pod) {
	var summaries []*workload.Pod
	pods := map[*workload.Pod]*placement.Pod{}
	for _, pod := range all {
		if !pod.IsActive() {
			continue
		}
		summary := &pod.Source.Pod
		if pod.WasDisplaced || pod.NodeName() != summary.Node {
			summary = t.asStarted(*summary, pod.NodeName())
		}
		summaries = append(summaries, summary)
		pods[summary] = pod
	}
	t.random.Shuffle(len(summaries), func(i, j int) { summaries[i], summaries[j] = summaries[j], summaries[i] })
	return summaries, pods
}

// asStarted returns a pod as one that has just become ready on a node or, with no node, as one that is Pending.
func (t *trial) asStarted(pod workload.Pod, node string) *workload.Pod {
	pod.Node = node
	pod.Ready = node != ""
	pod.Phase = corev1.PodPending
	if pod.Ready {
		pod.Phase = corev1.PodRunning
		pod.ReadySince = t.inv.AsOf()
	}
	return &pod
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
	missing := set.Count
	for _, pod := range pods.existing {
		if pod.IsActive() {
			missing--
		}
	}
	if missing <= 0 {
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

// admits returns how many more of a set's pods the quotas admit, and names the limit.
func (t *trial) admits(set *podSet) (count int32, tightest string) {
	if set.object == nil {
		return math.MaxInt32, ""
	}
	return t.quota.Admits(set.object)
}

// charge records in the quotas that some of a set's pods are created or, for a negative count, deleted.
func (t *trial) charge(set *podSet, count int32) {
	if set.object != nil {
		t.quota.Charge(set.object, count)
	}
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

// each yields the set's pods that exist by now, old and new.
func (p *setPods) each(yield func(*placement.Pod) bool) {
	lists := [][]*placement.Pod{p.existing}
	for _, demand := range p.demands {
		lists = append(lists, demand.Placed)
	}
	for _, pod := range slices.Concat(lists...) {
		if !yield(pod) {
			return
		}
	}
}

// countPreemptedForGood counts the set's pods that were preempted, and have found no other node.
func (p *setPods) countPreemptedForGood() int {
	count := 0
	for pod := range p.each {
		if pod.WasPreempted && pod.IsActive() && !pod.IsBound() {
			count++
		}
	}
	return count
}

// fits returns how many of the pods that a member is to have are on a node.
func (t *trial) fits(m *member) int32 {
	var total int32
	for _, set := range m.sets {
		total += t.fitsOfSet(set)
	}
	return total
}

func (t *trial) fitsOfSet(set *podSet) int32 {
	var bound int32
	for pod := range t.pods[set].each {
		if pod.IsActive() && pod.IsBound() {
			bound++
		}
	}
	return min(bound, set.Count)
}

// victimsOf returns the pods that a member's pods have preempted.
func (t *trial) victimsOf(m *member) []*placement.Pod {
	var victims []*placement.Pod
	for _, set := range m.sets {
		for pod := range t.pods[set].each {
			victims = append(victims, pod.Victims...)
		}
	}
	return victims
}

// unmet returns a demand for each of a set's pods that has no node. It returns none if the set has enough that do.
func (t *trial) unmet(set *podSet) []*placement.Demand {
	if t.fitsOfSet(set) == set.Count {
		return nil
	}
	var unmet []*placement.Demand
	for pod := range t.pods[set].each {
		if pod.IsActive() && !pod.IsBound() {
			unmet = append(unmet, placement.NewDemand(pod, 1, nil))
		}
	}
	for _, demand := range t.pods[set].demands {
		if demand.Next() != nil {
			unmet = append(unmet, demand)
		}
	}
	return unmet
}

// stranded returns the pods that had a node, lost it, and have found no other.
func (t *trial) stranded() []*placement.Pod {
	var stranded []*placement.Pod
	for i := range t.cluster.Pods {
		if pod := t.scheduler.Existing(i); pod.WasDisplaced && pod.IsActive() && !pod.IsBound() {
			stranded = append(stranded, pod)
		}
	}
	return stranded
}
