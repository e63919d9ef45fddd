package fit

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drift"
	"github.com/servicescale/kubectl-servicescale/internal/decide/placement"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/parallel"
)

// Survivor is a cluster that may take over pods.
type Survivor struct {
	Inventory *inventory.Inventory
	Cluster   *scheduling.Cluster
	// Question has all that the cluster does apart from the new shares. It has a Resize for each namesake.
	Question Question
}

// WhyRoomIsUnknown says why no pod can be placed in the cluster, or returns "".
func (s *Survivor) WhyRoomIsUnknown() string {
	return newScenario(s.Inventory, s.Cluster, Question{}).whyUnknown()
}

// Orphans are the pods of one workload that are to run in other clusters.
type Orphans struct {
	workload.Ref
	// Tier is when they are placed, after the Resizes of that tier.
	Tier int
	Pods int32
	// Limits has, for each survivor, the most that its namesake can grow by.
	Limits []int32
}

// Divide returns, for each of the orphans, the share of each survivor. The lowest tier comes first, and every pod is
// placed in one record of each cluster's room, so no room is promised twice.
//
// Pods are divided in proportion to the free room. Those that find none are placed by preemption where they can be.
// The rest are still given out: to the clusters that may get more nodes or whose room is not known, or else to all.
// Only pods beyond every limit are left over. No share exceeds the largest count that is ever written.
func Divide(survivors []Survivor, orphans []Orphans) [][]int32 {
	ledgers := parallel.Map(runtime.GOMAXPROCS(0), survivors, newLedger)
	order := make([]int, len(orphans))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(orphans[a].Tier, orphans[b].Tier) })

	shares := make([][]int32, len(orphans))
	for _, i := range order {
		takers := make([]*taker, len(ledgers))
		for k, l := range ledgers {
			takers[k] = l.newTaker(orphans[i], orphans[i].Limits[k])
		}
		divide(orphans[i].Pods, takers)
		for _, taker := range takers {
			shares[i] = append(shares[i], taker.share)
		}
	}
	return shares
}

// ledger is the record of one survivor's room. It is nil if that is not known.
type ledger struct {
	*trial
	byRef map[workload.Ref]*member
}

func newLedger(survivor Survivor) *ledger {
	s := newScenario(survivor.Inventory, survivor.Cluster, survivor.Question)
	if s.whyUnknown() != "" {
		return nil
	}
	s.unexplained = placement.Unexplained(s.cluster)
	const keepsLostNodes = false
	l := &ledger{trial: s.newTrial(0, keepsLostNodes), byRef: map[workload.Ref]*member{}}
	for _, m := range s.members {
		l.byRef[m.Ref] = m
	}
	l.shrinkAll()
	// The pods on its own dead nodes will need room too, so that is not given out.
	l.evict()
	return l
}

// taker is one survivor's part in the division of one workload's pods.
type taker struct {
	limit, share int32
	// ledger is nil if it is not known whether the pods fit there.
	*ledger
	member *member
	// demands are for all the pods that it may take, and sample is one of them.
	demands []*placement.Demand
	sample  *placement.Pod
}

// newTaker grows the tiers up to that of some orphans, and returns the cluster's part in their division.
func (l *ledger) newTaker(orphans Orphans, limit int32) *taker {
	t := &taker{limit: max(min(limit, orphans.Pods, intent.MaxCount), 0)}
	if l == nil || t.limit == 0 {
		return t
	}
	l.growThrough(orphans.Tier)
	m := l.byRef[orphans.Ref]
	if m == nil || !l.canPredict(m) {
		return t
	}
	t.ledger = l
	t.member = m
	t.demands = l.newDemands(m, m.sets[0], t.limit)
	t.sample = t.demands[0].Next()
	return t
}

// canPredict reports whether the model decides where a member's new pods go.
func (l *ledger) canPredict(m *member) bool {
	set := m.sets[0]
	return set.pod != nil && l.heldUp(set) == nil && cmp.Or(l.whyUndecided(m, set), l.whyQuotaIsUndecided(set)) == ""
}

// divide gives out some pods in four rounds, each of which takes what the one before has left.
func divide(pods int32, takers []*taker) {
	equally := func(*taker) int64 { return 1 }
	pods = giveOut(pods, takers, (*taker).room, func(t *taker) bool { return t.place(false) })
	pods = giveOut(pods, takers, equally, func(t *taker) bool { return t.place(true) })
	pods = giveOut(pods, takers, (*taker).hope, (*taker).isAdmitted)
	giveOut(pods, takers, equally, func(*taker) bool { return true })
}

// giveOut gives pods one by one in proportion to the takers' weights, by Webster's method, and returns how many are left.
// A taker gets no more once it has reached its limit, or has not accepted a pod.
func giveOut(pods int32, takers []*taker, weightOf func(*taker) int64, accepts func(*taker) bool) int32 {
	type standing struct {
		*taker
		weight, given float64
	}
	var open []*standing
	for _, t := range takers {
		if pods == 0 || t.share == t.limit {
			continue
		}
		if weight := weightOf(t); weight > 0 {
			open = append(open, &standing{taker: t, weight: float64(weight)})
		}
	}
	byQuotient := func(a, b *standing) int { return cmp.Compare(a.weight/(2*a.given+1), b.weight/(2*b.given+1)) }
	for pods > 0 && len(open) > 0 {
		next := slices.MaxFunc(open, byQuotient)
		isAccepted := accepts(next.taker)
		if isAccepted {
			next.take()
			next.given++
			pods--
		}
		if !isAccepted || next.share == next.limit {
			open = slices.DeleteFunc(open, func(s *standing) bool { return s == next })
		}
	}
	return pods
}

// room returns how many more such pods the free resources of the cluster would hold.
func (t *taker) room() int64 {
	if t.ledger == nil {
		return 0
	}
	return t.scheduler.Room(t.sample)
}

// hope returns 1 if pods that find no node now may yet run in the cluster, and else 0.
func (t *taker) hope() int64 {
	if t.ledger == nil || t.mayGetNodes(t.sample) {
		return 1
	}
	return 0
}

// isAdmitted reports whether one more pod is created and the quotas admit it, as far as is known.
func (t *taker) isAdmitted() bool {
	if t.ledger == nil {
		return true
	}
	set := t.member.sets[0]
	admitted, _ := t.admits(set)
	return admitted > 0 && !t.waitsForDeadNode(t.member, set)
}

// place puts one more pod on a node, and reports whether it found one.
func (t *taker) place(mayPreempt bool) bool {
	if t.ledger == nil || !t.isAdmitted() {
		return false
	}
	if t.demands[0].Next() == nil {
		t.demands = t.demands[1:]
	}
	return t.scheduler.PlaceNext(t.demands[0], mayPreempt)
}

// take adds a pod to the share. What a Rollout runs on top of its count may grow with that, and takes room too.
func (t *taker) take() {
	t.share++
	if t.ledger == nil {
		return
	}
	t.charge(t.member.sets[0], 1)
	hasPodsOnTop := t.member.workload.Rollout != nil && len(t.member.sets) > 1
	if !hasPodsOnTop || t.member.sets[1].pod == nil {
		return
	}
	onTop := t.member.sets[1]
	family := drift.NewRolloutFamily(t.member.workload, t.inv.ReplicaSets(t.member.workload))
	count := t.member.To + t.share
	for range family.SizeOnTop(count) - family.SizeOnTop(count-1) {
		const mayPreempt = false
		t.charge(onTop, 1)
		t.scheduler.PlaceNext(placement.NewDemand(t.scheduler.NewPod(onTop.pod), 1, nil), mayPreempt)
	}
}
