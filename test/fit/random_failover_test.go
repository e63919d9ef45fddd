package fit

import (
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// tier is one entry of a plan, and the Deployments that it takes.
type tier struct {
	number, percent int
	workloads       []string
}

func (t tier) grows() bool { return t.percent > 100 }

// planOf returns a FailoverPlan that lists these tiers.
func planOf(name string, tiers []tier) string {
	var plan strings.Builder
	fmt.Fprintf(&plan, "apiVersion: servicescale.dev/v1alpha1\nkind: FailoverPlan\nmetadata: {name: %s}\nspec:\n  tiers:\n", name)
	for _, t := range tiers {
		fmt.Fprintf(&plan, "  - {selector: %s=%d, percent: %d}\n", tierLabel, t.number, t.percent)
	}
	return plan.String()
}

// randomFailover is the cluster and the plan of one seed.
type randomFailover struct {
	*dice
	stage         *stage
	ns            *rig.Namespace
	rooms         rooms
	hasPriorities bool
	// tiers has those that grow first, from the most important.
	tiers []tier
}

// stageRandomFailover stages the cluster of a seed. It has yet to settle.
func stageRandomFailover(s *stage, seed uint64) *randomFailover {
	f := &randomFailover{dice: newDice(seed), stage: s}
	f.ns = s.namespace(fmt.Sprintf("services-%d", seed))
	f.hasPriorities = f.has("priorities", 30)
	f.addNodes()
	f.addDaemonSet()
	workloads := f.drawTiers()
	share := f.drawShare(workloads)
	for _, t := range f.tiers {
		for _, name := range t.workloads {
			f.addDeployment(name, t, share)
		}
	}
	return f
}

// addNodes adds 4 to 10 nodes in three zones. Up to a third of them are in a tainted pool.
func (f *randomFailover) addNodes() {
	count := f.between(4, 10)
	tainted := f.between(1, count/3)
	for i := range count {
		shape := pick(f.dice, size{3900, 7200}, size{3900, 15000}, size{3900, 15000}, size{7800, 15000})
		node := newNode(fmt.Sprintf("node-%d", i), allZones[i%3], generalPool, shape)
		if i < tainted {
			node.Labels[poolLabel] = batchPool
			node.Spec.Taints = []corev1.Taint{poolTaint(batchPool)}
		}
		f.stage.addNodes(node)
		f.rooms = append(f.rooms, roomOf(node))
	}
}

func (f *randomFailover) addDaemonSet() {
	requests := pick(f.dice, size{100, 200}, size{350, 600})
	f.ns.Create(newDaemonSet("agent", requests))
	for _, r := range f.rooms {
		r.take(requests)
	}
}

// drawTiers chooses two or three tiers that grow and one or two that shrink. It returns how many workloads they have: 4 to 7.
func (f *randomFailover) drawTiers() (count int) {
	growing := f.between(2, 3)
	shrinking := f.between(1, 2)
	for i := range growing {
		f.tiers = append(f.tiers, tier{number: i, percent: pick(f.dice, 150, 200, 200, 300)})
	}
	for i := range shrinking {
		f.tiers = append(f.tiers, tier{number: growing + i, percent: pick(f.dice, 0, 0, 25, 50)})
	}
	addWorkload := func(t *tier) {
		t.workloads = append(t.workloads, fmt.Sprintf("tier%d-%c", t.number, 'a'+len(t.workloads)))
		count++
	}
	for i := range f.tiers {
		addWorkload(&f.tiers[i])
	}
	if f.has("two workloads in a growing tier", 25) {
		addWorkload(&f.tiers[f.IntN(growing)])
	}
	wanted := f.between(4, 7)
	for count < wanted {
		addWorkload(&f.tiers[growing+f.IntN(shrinking)])
	}
	return count
}

// drawShare returns how much each of some workloads may request, so that together they take most of the room.
func (f *randomFailover) drawShare(workloads int) size {
	var free size
	for _, r := range f.rooms {
		free.milliCPU += r.free.milliCPU
		free.mebibytes += r.free.mebibytes
	}
	percent := int64(f.between(70, 100) / workloads)
	return size{milliCPU: free.milliCPU * percent / 100, mebibytes: free.mebibytes * percent / 100}
}

// addDeployment adds a Deployment to a tier, with pods that together request about its share.
func (f *randomFailover) addDeployment(name string, t tier, share size) {
	requests := size{milliCPU: pick[int64](f.dice, 400, 700, 1000, 1500), mebibytes: pick[int64](f.dice, 400, 1000, 2000, 3000)}
	deployment := newDeployment(name, 0, requests)
	deployment.Labels[tierLabel] = strconv.Itoa(t.number)
	spec := &deployment.Spec.Template.Spec
	spec.PriorityClassName = f.priorityOf(t)

	open := f.rooms.where(isUntainted)
	if f.drawToleration(t) {
		spec.Tolerations = []corev1.Toleration{poolToleration(batchPool)}
		open = f.rooms
	}
	if t.grows() && f.has("zone spread", 25) {
		spread := spreadOver(corev1.LabelTopologyZone, name, int32(f.between(1, 2)))
		spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{spread}
	}

	const fewest, most = 2, 12
	budget := room{free: share, pods: most}
	count := max(budget.holds(requests), fewest)
	nodes := open.takeRandom(f.dice, requests, count)
	deployment.Spec.Replicas = new(int32(len(nodes)))
	f.ns.Create(deployment)
	f.stage.place(f.ns, name, nodes...)
}

// drawToleration mostly opens the tainted pool to the tiers that shrink, so that some of what they free is of no use.
func (f *randomFailover) drawToleration(t tier) bool {
	if t.grows() {
		return f.has("growth into the tainted pool", 20)
	}
	return f.chance(70)
}

// priorityOf ranks tier 0 above the other tiers that grow, and those above the tiers that shrink.
func (f *randomFailover) priorityOf(t tier) string {
	switch {
	case !f.hasPriorities || !t.grows():
		return ""
	case t.number == 0:
		return highPriority
	}
	return lowPriority
}
