package kubelet

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
)

// PodState is what a scheduler and a kubelet would record about a pod.
type PodState struct {
	// Node may be any name. Empty leaves the pod where it is, or unscheduled.
	Node string
	// Phase defaults to Pending.
	Phase corev1.PodPhase
	// ReadySince is zero for a pod that is not ready.
	ReadySince time.Time
	// Restarts applies to each container.
	Restarts int32
}

// SetPod puts a pod in a state. Unless the pod is manual, the stand-in moves it
// on from Pending.
func (k *Kubelet) SetPod(ctx context.Context, namespace, name string, state PodState) error {
	pods := k.client.CoreV1().Pods(namespace)
	pod, err := pods.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if state.Node != "" && state.Node != pod.Spec.NodeName {
		if err := k.bind(ctx, pod, state.Node); err != nil {
			return err
		}
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod, err := pods.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		return k.writeStatus(ctx, pod, state)
	})
}

func (k *Kubelet) bind(ctx context.Context, pod *corev1.Pod, node string) error {
	return k.client.CoreV1().Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: node},
	}, metav1.CreateOptions{})
}

// writeStatus writes the phase, the conditions and the container statuses that go with a state.
func (k *Kubelet) writeStatus(ctx context.Context, pod *corev1.Pod, state PodState) error {
	now := metav1.Now()
	ready := !state.ReadySince.IsZero()
	status := corev1.ConditionFalse
	changed := now
	if ready {
		status = corev1.ConditionTrue
		changed = metav1.NewTime(state.ReadySince)
	}

	pod = pod.DeepCopy()
	pod.Status.Phase = cmp.Or(state.Phase, corev1.PodPending)
	pod.Status.StartTime = cmp.Or(pod.Status.StartTime, &now)
	pod.Status.Conditions = []corev1.PodCondition{
		{Type: corev1.ContainersReady, Status: status, LastTransitionTime: changed},
		{Type: corev1.PodReady, Status: status, LastTransitionTime: changed},
	}
	pod.Status.ContainerStatuses = nil
	for _, c := range pod.Spec.Containers {
		container := corev1.ContainerStatus{Name: c.Name, Image: c.Image, Ready: ready, RestartCount: state.Restarts}
		if pod.Status.Phase == corev1.PodRunning {
			container.State.Running = &corev1.ContainerStateRunning{StartedAt: changed}
		}
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, container)
	}
	_, err := k.client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{FieldManager: "kubelet"})
	return err
}
