package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// maxShapes bounds how many kinds of node are tried for each pod that needs a new one.
const maxShapes = 200

// AddNodeFor adds an empty copy of the node that takes the most pods like one, and returns the node that it copied.
// The copy has the pods of that node's DaemonSets. It returns nil, and adds nothing, if no copy would take the pod.
func (s *Scheduler) AddNodeFor(pod *Pod) *workload.Node {
	a := s.newAttempt(pod)
	best := -1
	for i, spare := range s.spareNodes() {
		if a.check(spare) != Passes {
			continue
		}
		if best < 0 || spare.podsThatFit(pod.podType) > s.spares[best].podsThatFit(pod.podType) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	added := s.spares[best]
	s.spares[best] = s.emptyCopy(added.original)
	s.join(added)
	return added.original.Node
}

// SuitsAnyNode reports whether an empty copy of some node has the labels and the room for a pod, and no taint against it.
// If so, and AddNodeFor finds none, the rules between pods are in the way, and no kind of node would help.
func (s *Scheduler) SuitsAnyNode(pod *Pod) bool {
	a := s.newAttempt(pod)
	return slices.ContainsFunc(s.spareNodes(), func(spare *node) bool {
		return a.checkNodeItself(spare) == Passes && hasRoomFor(spare.free, pod.podType)
	})
}

// spareNodes returns an empty copy of one node of each shape. The copies are not in the cluster.
func (s *Scheduler) spareNodes() []*node {
	if s.spares != nil {
		return s.spares
	}
	nodesByShape := map[string][]*node{}
	identifiers := s.identifyingLabels()
	for _, n := range slices.SortedFunc(slices.Values(s.nodes), byName) {
		shape := shapeOf(n, identifiers)
		nodesByShape[shape] = append(nodesByShape[shape], n)
	}
	shapes := slices.SortedFunc(maps.Values(nodesByShape), func(a, b []*node) int {
		return cmp.Or(cmp.Compare(len(b), len(a)), byName(a[0], b[0]))
	})
	s.spares = []*node{}
	for _, alike := range shapes[:min(len(shapes), maxShapes)] {
		s.spares = append(s.spares, s.emptyCopy(alike[0]))
	}
	return s.spares
}

func byName(a, b *node) int { return strings.Compare(a.Name, b.Name) }

// identifyingLabels returns the keys that have too many values to stand for a kind of node, as an instance's ID has.
func (s *Scheduler) identifyingLabels() sets.Set[string] {
	values := map[string]sets.Set[string]{}
	identifiers := sets.New[string]()
	for _, n := range s.nodes {
		for key, value := range n.Labels {
			if values[key] == nil {
				values[key] = sets.New[string]()
			}
			values[key].Insert(value)
			if len(values[key]) > maxShapes/2 {
				identifiers.Insert(key)
			}
		}
	}
	return identifiers
}

// shapeOf returns a text that nodes share if they differ only in their names and identifiers, and a little in their memory.
func shapeOf(n *node, identifiers sets.Set[string]) string {
	const gibibyte = 1 << 30
	sizes := slices.Clone(n.allocatable)
	for i, size := range sizes {
		if size > gibibyte {
			sizes[i] = size / gibibyte
		}
	}
	taints := make([]string, len(n.Taints))
	for i := range n.Taints {
		taints[i] = n.Taints[i].ToString()
	}
	shared := maps.Clone(n.Labels)
	maps.DeleteFunc(shared, func(key, value string) bool { return identifiers.Has(key) || n.isOwnLabel(key, value) })
	return fmt.Sprint(shared, taints, n.Unschedulable, sizes)
}

// isOwnLabel reports whether a label names the node, so that no other has the same.
func (n *node) isOwnLabel(key, value string) bool {
	return key == corev1.LabelHostname || value == n.Name
}

func (s *Scheduler) emptyCopy(original *node) *node {
	summary := *original.Node
	summary.Name = fmt.Sprintf("new node %d", s.nodeCount)
	summary.Labels = maps.Clone(original.Labels)
	for key, value := range original.Labels {
		if original.isOwnLabel(key, value) {
			summary.Labels[key] = summary.Name
		}
	}
	copied := s.newNode(&summary)
	copied.original = original
	for _, pod := range original.pods {
		if pod.Source.BelongsToNode() {
			copied.charge(pod.podType, 1)
		}
	}
	return copied
}

// Room returns how many pods like one the free resources of its nodes would hold. The rules between pods may allow fewer.
func (s *Scheduler) Room(pod *Pod) int64 {
	a := s.newAttempt(pod)
	var room int64
	for _, n := range s.nodes {
		if a.checkNodeItself(n) == Passes {
			room += n.podsThatFit(pod.podType)
		}
	}
	return room
}
