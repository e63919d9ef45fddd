package unready

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

func (s *Shortfall) isStatefulSet() bool { return s.workload.Ordinals != nil }

// ordinal returns the number in the name of a StatefulSet's pod.
func (s *Shortfall) ordinal(pod *workload.Pod) int32 {
	ordinal, _ := workload.ParseCount(strings.TrimPrefix(pod.Name, s.workload.Name+"-"))
	return ordinal
}

// lowestOrdinal returns the pod with the lowest ordinal, or nil if there are no pods.
func (s *Shortfall) lowestOrdinal(pods []*workload.Pod) *workload.Pod {
	if len(pods) == 0 {
		return nil
	}
	return slices.MinFunc(pods, func(a, b *workload.Pod) int { return cmp.Compare(s.ordinal(a), s.ordinal(b)) })
}

// describeBlockedStatefulSet says which step of a StatefulSet waits for the first of its problem pods. It is empty if none does.
func (s *Shortfall) describeBlockedStatefulSet(problemPods []*workload.Pod) string {
	w := s.workload
	first := s.lowestOrdinal(problemPods)
	isRollingUpdate := s.isUpdating(problemPods) && !w.Ordinals.OnDelete && w.Ordinals.Partition < w.Replicas
	switch {
	case first.Deleting && s.ordinal(first) < w.Ordinals.Start+w.Replicas:
		return "A StatefulSet makes no replacement until " + first.Name + " is gone"
	case first.Deleting && w.Ordinals.Ordered:
		return "The scale-down waits until " + first.Name + " is gone"
	case w.Ordinals.Ordered && s.Missing > 0:
		return fmt.Sprintf("%s from %s-%d on cannot be created until %s is ready",
			text.Count(s.Missing, "pod"), w.Name, s.ordinal(first)+1, first.Name)
	case w.Ordinals.Ordered && w.Current > w.Replicas:
		return "The scale-down waits until " + first.Name + " is ready"
	case isRollingUpdate && !w.Ordinals.Ordered && len(problemPods) < int(w.Ordinals.MaxUnavailable):
		return fmt.Sprintf("The rolling update goes on while fewer pods than its maxUnavailable of %d are unavailable",
			w.Ordinals.MaxUnavailable)
	case isRollingUpdate:
		return "The rolling update waits until " + first.Name + " is ready"
	}
	return ""
}

// isUpdating reports whether a StatefulSet has pods to update. After a rollback its two revisions are the same, and only a pod shows that.
func (s *Shortfall) isUpdating(problemPods []*workload.Pod) bool {
	isOutdated := func(pod *workload.Pod) bool {
		revision := pod.Labels[appsv1.StatefulSetRevisionLabel]
		return revision != "" && revision != s.workload.Ordinals.UpdateRevision
	}
	return s.workload.HasOutdatedPods() || s.workload.Updating && slices.ContainsFunc(problemPods, isOutdated)
}

// MustBeDeleted returns a StatefulSet's pod that is broken on an outdated revision, or nil.
// The controller waits for that pod to be ready, and so never gives it the corrected template.
func (s *Shortfall) MustBeDeleted() *workload.Pod {
	if !s.isStatefulSet() || s.workload.Ordinals.OnDelete || !s.workload.Ordinals.Ordered {
		return nil
	}
	return s.brokenOutdatedPod()
}

// describeOutdatedPod says that a StatefulSet's broken pod will keep its outdated revision. It is empty if none will.
func (s *Shortfall) describeOutdatedPod() string {
	if pod := s.MustBeDeleted(); pod != nil {
		return pod.Name + " is on an outdated revision and will not be replaced until it is ready. " +
			"Delete it, and it is recreated from the current template"
	}
	if pod := s.brokenOutdatedPod(); pod != nil && s.workload.Ordinals.OnDelete {
		return pod.Name + " is on an outdated revision, which under OnDelete it keeps until someone deletes it"
	}
	return ""
}

// brokenOutdatedPod returns the first broken pod of a StatefulSet that the current template may cure.
// It returns nil if there is none, or if a pod of the current template is broken too.
func (s *Shortfall) brokenOutdatedPod() *workload.Pod {
	ordinals := s.workload.Ordinals
	if ordinals == nil || ordinals.UpdateRevision == "" || !s.workload.Observed {
		return nil
	}
	var outdated []*workload.Pod
	for _, group := range s.Problems() {
		if group.isOfNode {
			continue
		}
		for _, pod := range group.Pods {
			revision := pod.Labels[appsv1.StatefulSetRevisionLabel]
			if revision == "" || !pod.IsActive() {
				continue
			}
			if revision == ordinals.UpdateRevision {
				return nil
			}
			// A pod below the partition would be recreated on its old revision.
			if s.ordinal(pod) >= ordinals.Start+ordinals.Partition {
				outdated = append(outdated, pod)
			}
		}
	}
	return s.lowestOrdinal(outdated)
}
