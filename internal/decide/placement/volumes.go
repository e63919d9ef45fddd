package placement

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// boundVolume is a claim of a pod, and the nodes that can mount its volume.
type boundVolume struct {
	claim string
	*reach
}

// reach is the nodes that can mount a volume. The volumes of one zone share theirs.
type reach struct {
	key string
	// affinity is nil if the volume states none.
	affinity *nodeaffinity.LazyErrorNodeSelector
	// zoneLabels are how a volume that predates node affinity says where it is.
	zoneLabels labels.Set
	// byNode is by the node's index.
	byNode []knownReach
}

type knownReach struct{ isKnown, canMount bool }

// currentZoneLabels maps each label for a zone or a region to the one that is in use today.
var currentZoneLabels = map[string]string{
	corev1.LabelTopologyZone:            corev1.LabelTopologyZone,
	corev1.LabelTopologyRegion:          corev1.LabelTopologyRegion,
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
}

// volumesOf returns those of a pod's volumes that are bound and were read.
func (s *Scheduler) volumesOf(pod *Pod) []boundVolume {
	var volumes []boundVolume
	for _, name := range pod.Source.Claims {
		claim := s.cluster.Claims[types.NamespacedName{Namespace: pod.Source.Namespace, Name: name}]
		if claim == nil {
			continue
		}
		if volume := s.cluster.Volumes[claim.Volume]; volume != nil {
			volumes = append(volumes, boundVolume{claim: name, reach: s.reachOf(volume)})
		}
	}
	return volumes
}

func (s *Scheduler) reachOf(volume *workload.Volume) *reach {
	if known := s.volumes[volume.Name]; known != nil {
		return known
	}
	r := &reach{zoneLabels: labels.Set{}}
	for key, value := range volume.Labels {
		if currentZoneLabels[key] != "" {
			r.zoneLabels[key] = value
		}
	}
	r.key = fmt.Sprintf("%v %v;", volume.Nodes, r.zoneLabels)
	if volume.Nodes != nil {
		r.affinity = nodeaffinity.NewLazyErrorNodeSelector(volume.Nodes)
	}
	if s.reaches[r.key] == nil {
		s.reaches[r.key] = r
	}
	s.volumes[volume.Name] = s.reaches[r.key]
	return s.reaches[r.key]
}

// includes reports whether a node can mount the volume.
func (r *reach) includes(n *node) bool {
	r.byNode = grownTo(r.byNode, n.index)
	known := &r.byNode[n.index]
	if !known.isKnown {
		*known = knownReach{isKnown: true, canMount: r.matchesAffinity(n) && r.matchesZoneLabels(n)}
	}
	return known.canMount
}

func (r *reach) matchesAffinity(n *node) bool {
	if r.affinity == nil {
		return true
	}
	// A term that is not valid selects no node.
	matches, _ := r.affinity.Match(n.object)
	return matches
}

// matchesZoneLabels reports whether a node is in the volume's zone and region. One that has no such label passes.
func (r *reach) matchesZoneLabels(n *node) bool {
	hasAnyLabel := false
	for key := range currentZoneLabels {
		hasAnyLabel = hasAnyLabel || n.Labels.Has(key)
	}
	if !hasAnyLabel {
		return true
	}
	for key, joined := range r.zoneLabels {
		value, hasLabel := n.Labels[key]
		if !hasLabel {
			value = n.Labels[currentZoneLabels[key]]
		}
		// A regional disk lists its zones.
		if !slices.Contains(strings.Split(joined, "__"), value) {
			return false
		}
	}
	return true
}
