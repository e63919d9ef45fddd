package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// findDoomed notes the pods that a NoExecute taint of their node will evict, or has begun to.
func (s *Scheduler) findDoomed() {
	for _, n := range s.nodes {
		if !slices.ContainsFunc(n.Taints, isNoExecute) {
			continue
		}
		// Kubernetes deletes the pods of a node that is out of service without waiting for its kubelet.
		keepsDeletedPods := isDead(n.Node) && !hasTaint(n.Node, corev1.TaintNodeOutOfService)
		for _, pod := range n.pods {
			source := pod.Source
			if source.BelongsToNode() || toleratesForEver(source.Spec.Rules.Tolerations, n.Taints) {
				continue
			}
			pod.IsStuck = keepsDeletedPods && source.Controller != nil && workload.StatefulSet.Matches(source.Controller.Ref)
			s.doomed = append(s.doomed, pod)
		}
	}
}

// EvictDoomed takes the pods off the nodes whose NoExecute taints they do not tolerate for ever, and queues their
// replacements. It returns the pods that were not terminating already.
func (s *Scheduler) EvictDoomed() []*Pod {
	var evicted []*Pod
	for _, pod := range s.doomed {
		if !pod.IsActive() || pod.WasDisplaced {
			continue
		}
		pod.WasEvicted = true
		evicted = append(evicted, pod)
		if pod.IsStuck {
			s.Delete(pod)
		} else {
			s.displace(pod)
		}
	}
	s.doomed = nil
	return evicted
}

// toleratesForEver reports whether no taint ever evicts a pod. The first toleration that matches a taint decides.
func toleratesForEver(tolerations []corev1.Toleration, taints []corev1.Taint) bool {
	const allowsComparisons = true
	for _, taint := range taints {
		if !isNoExecute(taint) {
			continue
		}
		first := slices.IndexFunc(tolerations, func(toleration corev1.Toleration) bool {
			return toleration.ToleratesTaint(klog.Logger{}, &taint, allowsComparisons)
		})
		if first < 0 || tolerations[first].TolerationSeconds != nil {
			return false
		}
	}
	return true
}

func isNoExecute(taint corev1.Taint) bool { return taint.Effect == corev1.TaintEffectNoExecute }

// isDead reports whether a node is tainted as unreachable or not ready.
func isDead(n *workload.Node) bool {
	return hasTaint(n, corev1.TaintNodeUnreachable) || hasTaint(n, corev1.TaintNodeNotReady)
}

func hasTaint(n *workload.Node, key string) bool {
	return slices.ContainsFunc(n.Taints, func(taint corev1.Taint) bool { return taint.Key == key })
}
