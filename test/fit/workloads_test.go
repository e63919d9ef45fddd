package fit

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// progress is what a workload of any kind asks for, and what its controller reports.
type progress struct {
	metav1.ObjectMeta
	desired, ready     int32
	observedGeneration int64
	// isOrdered marks a workload that creates no further pod while one waits.
	isOrdered bool
}

// checkWorkloads fails if a controller has yet to create or delete a pod, or to report on it.
func (s *stage) checkWorkloads(pods []corev1.Pod) error {
	s.t.Helper()
	for _, workload := range slices.Concat(s.deployments(), s.statefulSets(), s.daemonSets()) {
		if err := workload.check(filter(pods, workload.owns)); err != nil {
			return fmt.Errorf("%s/%s %w", workload.Namespace, workload.Name, err)
		}
	}
	return nil
}

func (p progress) owns(pod corev1.Pod) bool {
	return pod.Namespace == p.Namespace && pod.Labels[appLabel] == p.Name && hasController(pod) && !isTerminating(pod)
}

func (p progress) check(own []corev1.Pod) error {
	created := int32(len(own))
	bound := int32(len(filter(own, isBound)))
	isBlocked := p.isOrdered && bound < created
	switch {
	case p.observedGeneration < p.Generation:
		return fmt.Errorf("has not observed generation %d", p.Generation)
	case created != p.desired && !isBlocked:
		return fmt.Errorf("has %d pods, want %d", created, p.desired)
	case p.ready != bound:
		return fmt.Errorf("reports %d ready pods, but %d are bound", p.ready, bound)
	}
	return nil
}

func (s *stage) deployments() (all []progress) {
	s.t.Helper()
	list, err := s.cluster.Client.AppsV1().Deployments(metav1.NamespaceAll).List(s.t.Context(), metav1.ListOptions{})
	rig.Check(s.t, err)
	for _, item := range list.Items {
		all = append(all, progress{
			ObjectMeta:         item.ObjectMeta,
			desired:            *item.Spec.Replicas,
			ready:              item.Status.ReadyReplicas,
			observedGeneration: item.Status.ObservedGeneration,
		})
	}
	return all
}

func (s *stage) statefulSets() (all []progress) {
	s.t.Helper()
	list, err := s.cluster.Client.AppsV1().StatefulSets(metav1.NamespaceAll).List(s.t.Context(), metav1.ListOptions{})
	rig.Check(s.t, err)
	for _, item := range list.Items {
		all = append(all, progress{
			ObjectMeta:         item.ObjectMeta,
			desired:            *item.Spec.Replicas,
			ready:              item.Status.ReadyReplicas,
			observedGeneration: item.Status.ObservedGeneration,
			isOrdered:          item.Spec.PodManagementPolicy == appsv1.OrderedReadyPodManagement,
		})
	}
	return all
}

// daemonSets expects a pod on every node, as newDaemonSet asks. The controller's own count may predate a node.
func (s *stage) daemonSets() (all []progress) {
	s.t.Helper()
	list, err := s.cluster.Client.AppsV1().DaemonSets(metav1.NamespaceAll).List(s.t.Context(), metav1.ListOptions{})
	rig.Check(s.t, err)
	nodes, err := s.cluster.Client.CoreV1().Nodes().List(s.t.Context(), metav1.ListOptions{})
	rig.Check(s.t, err)
	for _, item := range list.Items {
		all = append(all, progress{
			ObjectMeta:         item.ObjectMeta,
			desired:            int32(len(nodes.Items)),
			ready:              item.Status.NumberReady,
			observedGeneration: item.Status.ObservedGeneration,
		})
	}
	return all
}
