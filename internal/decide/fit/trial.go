package fit

import (
	"math"
	"math/rand/v2"

	"github.com/servicescale/kubectl-servicescale/internal/decide/forecast"
	"github.com/servicescale/kubectl-servicescale/internal/decide/placement"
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
	// evicted are the pods that NoExecute taints have taken off their nodes.
	evicted []*placement.Pod
}

// setPods is what becomes of one set's pods.
type setPods struct {
	existing []*placement.Pod
	demands  []*placement.Demand
	// refused counts the pods that a quota keeps from being created, and refusedBy names it.
	refused   int32
	refusedBy string
	// heldBack counts the pods that are not created while OrderedReady waits for a pod on a dead node.
	heldBack int32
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

// run shrinks, and then grows each tier. Evictions come last, since pods tolerate a dead node for some minutes.
func (t *trial) run() {
	t.shrinkAll()
	t.growThrough(math.MaxInt)
	t.evict()
}

// withoutResizes returns the same trial as it runs if nothing is resized.
func (t *trial) withoutResizes() *trial {
	const keepsLostNodes = false
	unchanged := t.newTrial(t.number, keepsLostNodes)
	unchanged.evict()
	return unchanged
}
