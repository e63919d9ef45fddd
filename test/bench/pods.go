package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
)

// seedPods creates the ready pods of a ReplicaSet.
func seedPods(ctx context.Context, client kubernetes.Interface, rs *appsv1.ReplicaSet) error {
	for i := range *rs.Spec.Replicas {
		pod := podOf(rs)
		pod.Name = fmt.Sprint(rs.Name, "-", i)
		pod.Spec.NodeName = fmt.Sprint("node-", i)
		if _, err := createReadyPod(ctx, client, pod); err != nil {
			return err
		}
	}
	return nil
}

// podOf returns a pod of a ReplicaSet, with no name and no node.
func podOf(rs *appsv1.ReplicaSet) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: *rs.Spec.Template.ObjectMeta.DeepCopy(), Spec: rs.Spec.Template.Spec}
	pod.Namespace = rs.Namespace
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(rs, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))}
	return pod
}

// createReadyPod creates a pod as its controller would, and then writes its status as a kubelet would.
func createReadyPod(ctx context.Context, client kubernetes.Interface, pod *corev1.Pod) (*corev1.Pod, error) {
	pods := client.CoreV1().Pods(pod.Namespace)
	created, err := pods.Create(ctx, pod, metav1.CreateOptions{FieldManager: controllerManager})
	if err != nil {
		return nil, err
	}
	return pods.UpdateStatus(ctx, withStatus(created, healthy), metav1.UpdateOptions{FieldManager: "kubelet"})
}

// health is the state of a running pod.
type health int

const (
	healthy health = iota
	// crashing has the first container in CrashLoopBackOff.
	crashing
)

// withStatus gives a pod the status that a kubelet would.
func withStatus(pod *corev1.Pod, state health) *corev1.Pod {
	since := metav1.NewTime(time.Now().Add(-time.Hour))
	ready := corev1.ConditionTrue
	if state == crashing {
		ready = corev1.ConditionFalse
	}
	pod.Status = corev1.PodStatus{
		Phase:     corev1.PodRunning,
		QOSClass:  pod.Status.QOSClass,
		StartTime: &since,
		HostIP:    "192.0.2.1",
		PodIP:     "192.0.2.2",
		Conditions: []corev1.PodCondition{
			{Type: corev1.PodReadyToStartContainers, Status: corev1.ConditionTrue, LastTransitionTime: since},
			{Type: corev1.PodInitialized, Status: corev1.ConditionTrue, LastTransitionTime: since},
			{Type: corev1.PodReady, Status: ready, LastTransitionTime: since},
			{Type: corev1.ContainersReady, Status: ready, LastTransitionTime: since},
			{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: since},
		},
	}
	for _, container := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, runningStatus(pod, container, since))
	}
	if state == crashing {
		markCrashing(&pod.Status.ContainerStatuses[0], since)
	}
	return pod
}

func runningStatus(pod *corev1.Pod, container corev1.Container, since metav1.Time) corev1.ContainerStatus {
	id := service{name: pod.Name}.digest(container.Name, 0)
	return corev1.ContainerStatus{
		Name:        container.Name,
		Image:       container.Image,
		ImageID:     container.Image + "@sha256:" + id,
		ContainerID: "containerd://" + id,
		Ready:       true,
		Started:     new(true),
		State:       corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: since}},
	}
}

func markCrashing(status *corev1.ContainerStatus, since metav1.Time) {
	status.Ready = false
	status.Started = new(false)
	status.RestartCount = 12
	status.State = corev1.ContainerState{
		Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff", Message: "back-off 5m0s restarting failed container"},
	}
	status.LastTerminationState = corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", StartedAt: since, FinishedAt: since},
	}
}

// setFirstPod has the first pod of a service crash or recover, and updates the statuses of its owners.
func (b *bench) setFirstPod(ctx context.Context, s service, state health) error {
	ready := s.replicas
	if state == crashing {
		ready--
	}
	replicaSet := s.replicaSetName(s.servingRevision())
	pods := b.plane.Client.CoreV1().Pods(s.namespace)
	apps := b.plane.Client.AppsV1()
	pod, err := pods.Get(ctx, replicaSet+"-0", metav1.GetOptions{})
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"status":{"readyReplicas":%d,"availableReplicas":%[1]d}}`, ready)
	options := metav1.PatchOptions{FieldManager: controllerManager}
	_, podErr := pods.UpdateStatus(ctx, withStatus(pod, state), metav1.UpdateOptions{FieldManager: "kubelet"})
	_, replicaSetErr := apps.ReplicaSets(s.namespace).Patch(ctx, replicaSet, types.MergePatchType, patch, options, "status")
	_, err = apps.Deployments(s.namespace).Patch(ctx, s.name, types.MergePatchType, patch, options, "status")
	return errors.Join(podErr, replicaSetErr, err)
}

// whileShortOfPods runs a measurement with one service in so many short of a pod, and tells it
// how many services that makes. None of them is stuck.
func (b *bench) whileShortOfPods(ctx context.Context, oneIn int, measure func(short int) error) error {
	var short []service
	for i, s := range b.fleet.services() {
		if i%oneIn == 0 {
			short = append(short, s)
		}
	}
	setAll := func(state health) error {
		return forEachService(short, 8, func(s service) error { return b.setFirstPod(ctx, s, state) })
	}
	if err := setAll(crashing); err != nil {
		return err
	}
	measureErr := measure(len(short))
	return errors.Join(measureErr, setAll(healthy))
}
