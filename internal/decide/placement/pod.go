package placement

import (
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
)

// Pod is a pod in a Scheduler.
type Pod struct {
	// Source is the cluster's pod, or the model of a new one.
	Source *scheduling.Pod
	// Victims are the pods that it has preempted, less any that were terminating already.
	Victims []*Pod
	// WasDisplaced reports that the pod lost its node, and stands for the one that its controller made in its place.
	WasDisplaced bool
	// WasPreempted reports that it lost a node to a pod of higher priority.
	WasPreempted bool
	// WasEvicted reports that it lost its node to a NoExecute taint.
	WasEvicted bool
	// IsStuck marks a StatefulSet's pod on a dead node. No kubelet confirms its deletion, so it keeps its ordinal.
	IsStuck   bool
	IsDeleted bool

	podType *podType
	node    *node
	// isOnUnknownNode marks a pod whose node was not read.
	isOnUnknownNode bool
	// isNominated marks a pod that does not run on its node yet. It gives way to a higher priority without being evicted.
	isNominated bool
}

func (p *Pod) priority() int32 { return p.podType.spec.Priority }

// IsBound reports whether the pod has a node.
func (p *Pod) IsBound() bool { return !p.IsDeleted && (p.node != nil || p.isOnUnknownNode) }

// IsActive reports whether a controller counts the pod as one of its replicas.
func (p *Pod) IsActive() bool { return !p.IsDeleted && !p.Source.Deleting }

// NodeName returns the name of the pod's node, or "".
func (p *Pod) NodeName() string {
	switch {
	case p.node != nil:
		return p.node.Name
	case p.isOnUnknownNode:
		return p.Source.Node
	}
	return ""
}

// Existing returns the scheduler's pod for the cluster's pod at an index.
func (s *Scheduler) Existing(index int) *Pod { return &s.existing[index] }

// NewPod returns a pod that is neither placed nor queued.
func (s *Scheduler) NewPod(source *scheduling.Pod) *Pod {
	pod := &Pod{}
	s.initPod(pod, source)
	return pod
}

func (s *Scheduler) initPod(pod *Pod, source *scheduling.Pod) {
	pod.Source = source
	pod.podType = s.typeOf(source)
	pod.podType.group.pods = append(pod.podType.group.pods, pod)
	s.lowestPriority = min(s.lowestPriority, source.Spec.Priority)
}
