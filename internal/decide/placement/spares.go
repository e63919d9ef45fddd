package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// maxShapes bounds how many kinds of node are tried for each pod that needs a new one.
const maxShapes = 200

// spareNodes returns an empty copy of one node of each shape. The copies are not in the cluster.
func (s *Scheduler) spareNodes() []*node {
	if s.spares != nil {
		return s.spares
	}
	nodesByShape := map[string][]*node{}
	identifiers := s.identifyingLabels()
	for _, n := range s.originals() {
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
	var taints []string
	for _, taint := range lastingTaints(n.Node) {
		taints = append(taints, taint.ToString())
	}
	shared := maps.Clone(n.Labels)
	maps.DeleteFunc(shared, func(key, value string) bool { return identifiers.Has(key) || isOwnLabel(n.Node, key, value) })
	return fmt.Sprint(shared, taints, sizes)
}

// isOwnLabel reports whether a label names the node, so that no other has the same.
func isOwnLabel(n *workload.Node, key, value string) bool {
	return key == corev1.LabelHostname || value == n.Name
}

// emptyCopy returns a node as it would be if it were new.
func (s *Scheduler) emptyCopy(original *node) *node {
	summary := *original.Node
	summary.Name = fmt.Sprintf("new node %d", s.nodeCount)
	summary.Labels = labelsOfCopy(original.Node, summary.Name)
	summary.Taints = lastingTaints(original.Node)
	summary.Unschedulable = false
	summary.Cordoned = false
	copied := s.newNode(&summary)
	copied.original = original
	for _, pod := range original.pods {
		if pod.Source.BelongsToNode() {
			copied.charge(pod.podType, 1)
		}
	}
	return copied
}

// labelsOfCopy returns a node's labels, with a copy's name in those that name the node.
func labelsOfCopy(original *workload.Node, name string) labels.Set {
	copied := maps.Clone(original.Labels)
	for key, value := range original.Labels {
		if isOwnLabel(original, key, value) {
			copied[key] = name
		}
	}
	return copied
}
