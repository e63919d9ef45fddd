package fit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// nomineePatience is how long a preemptor gets to take its node before the scheduler is restarted for it.
// Nothing is concluded from it: too short a time only costs a restart.
const nomineePatience = 2 * time.Second

// settle starts the scheduler, and waits until no further pod will be created, bound or preempted.
//
// A pod's Unschedulable condition may be older than the last binding, and the scheduler can leave a pod
// that would now fit in its queue for five minutes. So while pods wait, a new scheduler tries them all,
// and the cluster has settled once such a round has moved nothing.
func (s *stage) settle() {
	s.t.Helper()
	rig.Check(s.t, s.cluster.StartScheduler(s.t.Context()))
	pods := s.awaitTried()
	rig.Eventually(s.t, func() error {
		if !slices.ContainsFunc(pods, isWaiting) {
			return nil
		}
		before := nodesByPod(pods)
		s.retryWaiting()
		pods = s.awaitTried()
		hasMoved := !maps.Equal(before, nodesByPod(pods))
		if hasMoved || slices.ContainsFunc(pods, isNominated) {
			return errors.New("the scheduler still binds or preempts pods")
		}
		return nil
	})
}

// retryWaiting has a new scheduler try each waiting pod. It removes their conditions first, so that the new answers show.
func (s *stage) retryWaiting() {
	s.t.Helper()
	s.cluster.StopScheduler()
	patch := []byte(`{"status":{"conditions":null}}`)
	for _, pod := range filter(s.pods(), isWaiting) {
		client := s.cluster.Client.CoreV1().Pods(pod.Namespace)
		_, err := client.Patch(s.t.Context(), pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
		rig.Check(s.t, ignoreNotFound(err))
	}
	rig.Check(s.t, s.cluster.StartScheduler(s.t.Context()))
}

// awaitTried waits until the workloads have their pods, and each pod runs or was refused. It returns all pods.
func (s *stage) awaitTried() (pods []corev1.Pod) {
	s.t.Helper()
	var lastPlaces map[types.UID]string
	var lastMove time.Time
	rig.Eventually(s.t, func() error {
		pods = s.pods()
		if places := nodesByPod(pods); !maps.Equal(places, lastPlaces) {
			lastPlaces = places
			lastMove = time.Now()
		}
		for _, pod := range pods {
			if err := s.checkPod(pod); err != nil {
				return fmt.Errorf("pod %s/%s %w", pod.Namespace, pod.Name, err)
			}
		}
		if slices.ContainsFunc(pods, isNominated) && time.Since(lastMove) < nomineePatience {
			return errors.New("a preemptor has yet to take its node")
		}
		return s.checkWorkloads(pods)
	})
	return pods
}

// checkPod fails if the scheduler or the kubelet has yet to act on a pod.
func (s *stage) checkPod(pod corev1.Pod) error {
	switch {
	case isTerminating(pod) && !s.lingering[pod.Namespace]:
		return errors.New("is terminating")
	case isBound(pod) && pod.Status.Phase == corev1.PodPending:
		return errors.New("has not started")
	case isWaiting(pod) && refusalOf(&pod) == nil:
		return errors.New("has not been tried")
	}
	return nil
}

// nodesByPod returns each pod's node, which is empty for one that has none.
func nodesByPod(pods []corev1.Pod) map[types.UID]string {
	nodes := map[types.UID]string{}
	for _, pod := range pods {
		nodes[pod.UID] = pod.Spec.NodeName
	}
	return nodes
}
