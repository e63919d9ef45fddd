// Package placement places pods on nodes as the default kube-scheduler does: with its filters, the scores that
// decide where room is left, and its preemption. It knows pods and nodes, and no workloads.
//
// The scheduler matches every selector against every pod, for each pod that it places. Here pods with the same
// labels form a group, a selector is matched against each group once, and its counts are kept up to date.
package placement

import (
	"math"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
)

// Options qualify a Scheduler.
type Options struct {
	// Seed decides between nodes of equal score, where the real scheduler draws lots.
	Seed uint64
	// Lost selects nodes that have failed, and may be nil. Their pods are placed again, if a controller would replace them.
	Lost labels.Selector
	// KeepsLostNodes leaves those nodes in the cluster as unreachable. Otherwise they are deleted.
	KeepsLostNodes bool
	// Unexplained are the pods that the function of that name has found. They stay Pending.
	Unexplained map[*scheduling.Pod]bool
}

// Scheduler is a cluster in which pods are placed and deleted.
type Scheduler struct {
	cluster *scheduling.Cluster
	random  *rand.Rand
	// lost is Options.Lost.
	lost labels.Selector

	// nodes are those of the cluster, in the order in which they are searched.
	nodes []*node
	// nodeCount counts all nodes that have an index, spare ones included.
	nodeCount int
	// nextNode is where the next search starts.
	nextNode int
	// vacated lists a node each time that a pod leaves it.
	vacated  []*node
	refusals map[refusalsKey]*refusals
	// scoresChangeInBalance selects how Kubernetes 1.36 and later score the balance of CPU and memory.
	scoresChangeInBalance bool
	// resources gives each resource that a node has its index in the node's lists.
	resources map[corev1.ResourceName]int
	// spares is nil until spareNodes is called.
	spares []*node

	// existing has a Pod for each of the cluster's.
	existing       []Pod
	lowestPriority int32
	queue          []*Demand
	// doomed are the pods that a taint of their node will evict.
	doomed []*Pod
	// terminating counts the pods on nodes that are being deleted.
	terminating int

	types      map[podTypeKey]*podType
	nodeRules  map[string]*nodeRules
	topologies map[string]*topology
	domainSets map[domainSetKey]*domainSet
	// volumes is by the name of a PersistentVolume, and reaches by the text of a reach.
	volumes map[string]*reach
	reaches map[string]*reach
	selection

	// candidates is the buffer of the last search.
	candidates []candidate
}

// New returns a scheduler that has the cluster's pods on their nodes, and its Pending pods in the queue.
func New(cluster *scheduling.Cluster, opts Options) *Scheduler {
	s := &Scheduler{
		cluster:        cluster,
		random:         rand.New(rand.NewPCG(opts.Seed, 0)),
		lost:           opts.Lost,
		resources:      indexResources(cluster.Nodes),
		existing:       make([]Pod, len(cluster.Pods)),
		lowestPriority: math.MaxInt32,
		types:          map[podTypeKey]*podType{},
		nodeRules:      map[string]*nodeRules{},
		topologies:     map[string]*topology{},
		domainSets:     map[domainSetKey]*domainSet{},
		refusals:       map[refusalsKey]*refusals{},
		volumes:        map[string]*reach{},
		reaches:        map[string]*reach{},
		selection:      newSelection(cluster.NamespaceLabels),

		scoresChangeInBalance: cluster.MinorVersion >= 36,
	}
	byName, isLost := s.addNodes(opts)
	var pending []*Pod
	for i, source := range cluster.Pods {
		pod := &s.existing[i]
		s.initPod(pod, source)
		switch {
		case isLost[source.Node]:
			s.displace(pod)
		case byName[source.Node] != nil:
			s.bind(pod, byName[source.Node])
		case source.Node != "":
			pod.isOnUnknownNode = true
		case isQueued(source) && !opts.Unexplained[source]:
			pending = append(pending, pod)
		}
	}
	s.findDoomed()
	for _, pod := range pending {
		if !s.honorNomination(pod, byName[pod.Source.NominatedNode]) {
			s.queue = append(s.queue, &Demand{next: pod})
		}
	}
	slices.SortStableFunc(s.queue, func(a, b *Demand) int { return a.next.Source.Created.Compare(b.next.Source.Created) })
	return s
}

// honorNomination binds a pod to the node on which the scheduler keeps room for it, which may be nil. It reports false
// if the nomination is out of date: the node has been closed to the pod, or the room has gone to pods that it cannot preempt.
func (s *Scheduler) honorNomination(pod *Pod, n *node) bool {
	if n == nil || s.newAttempt(pod).checkNodeItself(n) != Passes {
		return false
	}
	free := slices.Clone(n.free)
	for _, other := range n.pods {
		if other.Source.Deleting || other.priority() < pod.priority() {
			release(free, other.podType, 1)
		}
	}
	if !hasRoomFor(free, pod.podType) {
		return false
	}
	pod.isNominated = true
	s.bind(pod, n)
	return true
}

// addNodes adds the cluster's nodes in a random order, so that any stretch of them is a fair sample.
func (s *Scheduler) addNodes(opts Options) (byName map[string]*node, isLost map[string]bool) {
	byName = make(map[string]*node, len(s.cluster.Nodes))
	isLost = map[string]bool{}
	// Nodes that are made in the order of the search lie in that order in memory, which makes a search much faster.
	shuffled := slices.Clone(s.cluster.Nodes)
	s.random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for _, summary := range shuffled {
		if opts.Lost != nil && opts.Lost.Matches(summary.Labels) {
			isLost[summary.Name] = true
			if !opts.KeepsLostNodes {
				continue
			}
			summary = asUnreachable(summary)
		}
		byName[summary.Name] = s.newNode(summary)
		s.join(byName[summary.Name])
	}
	return byName, isLost
}

// join makes a node one of the cluster's.
func (s *Scheduler) join(n *node) {
	n.position = len(s.nodes)
	s.nodes = append(s.nodes, n)
}

// isQueued reports whether the default scheduler tries to place a pod that has no node.
func isQueued(pod *scheduling.Pod) bool {
	return !pod.Deleting && !pod.Spec.IsGated && pod.Spec.OtherScheduler == ""
}

// Unexplained returns the Pending pods that the real scheduler has refused, although they would find a node here, if only
// by preemption. Something that is not modelled keeps them off.
func Unexplained(cluster *scheduling.Cluster) map[*scheduling.Pod]bool {
	// A pod that has been nominated was not refused for good.
	isRefused := func(pod *scheduling.Pod) bool {
		return pod.Node == "" && pod.NominatedNode == "" && pod.Unschedulable != ""
	}
	if !slices.ContainsFunc(cluster.Pods, isRefused) {
		return nil
	}
	s := New(cluster, Options{})
	unexplained := map[*scheduling.Pod]bool{}
	hasNode := map[attemptKey]bool{}
	for _, demand := range s.queue {
		pod := demand.next
		if !isRefused(pod.Source) {
			continue
		}
		key := keyOfAttempt(pod)
		if _, isKnown := hasNode[key]; !isKnown {
			a := s.newAttempt(pod)
			hasNode[key] = len(s.search(a)) > 0 || s.cheapestPreemption(a).evictsAny()
		}
		unexplained[pod.Source] = hasNode[key]
	}
	return unexplained
}

// Delete removes a pod for good, and frees its room at once.
func (s *Scheduler) Delete(pod *Pod) {
	s.unbind(pod)
	pod.IsDeleted = true
}

// displace deletes a pod, and queues its replacement if it has a controller that can run one elsewhere.
func (s *Scheduler) displace(pod *Pod) {
	source := pod.Source
	if source.Controller == nil || source.BelongsToNode() || source.Deleting {
		s.Delete(pod)
		return
	}
	s.unbind(pod)
	pod.WasDisplaced = true
	s.queue = append(s.queue, &Demand{next: pod})
}

// bind puts a pod on a node.
func (s *Scheduler) bind(pod *Pod, n *node) {
	pod.node = n
	n.add(pod)
	countPod(pod, 1)
	if pod.Source.Deleting {
		s.terminating++
	}
}

// unbind takes a pod off its node, if it has one.
func (s *Scheduler) unbind(pod *Pod) {
	if pod.node == nil {
		return
	}
	countPod(pod, -1)
	pod.node.remove(pod)
	s.vacated = append(s.vacated, pod.node)
	pod.node = nil
	if pod.Source.Deleting {
		s.terminating--
	}
}

// Terminating returns how many pods are being deleted, and still hold room on a node.
func (s *Scheduler) Terminating() int { return s.terminating }

// place binds a pod to the node of the highest score, and reports whether it found one. If mayPreempt is set and the
// pod's policy allows it, a pod that finds no node makes room by displacing pods of lower priority.
func (s *Scheduler) place(pod *Pod, mayPreempt bool) bool {
	a := s.newAttempt(pod)
	now := s.circumstancesOf(a, mayPreempt)
	if failed := pod.podType.lastFailure; failed != nil && *failed == now {
		return false
	}
	if candidates := s.search(a); len(candidates) > 0 {
		s.bind(pod, s.best(a, candidates))
		return true
	}
	if mayPreempt && s.preempt(a) {
		return true
	}
	pod.podType.lastFailure = new(s.circumstancesOf(a, mayPreempt))
	return false
}
