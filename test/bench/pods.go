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

func seedPods(ctx context.Context, client kubernetes.Interface, rs *appsv1.ReplicaSet) error {
	pods := client.CoreV1().Pods(rs.Namespace)
	for i := range *rs.Spec.Replicas {
		pod := &corev1.Pod{ObjectMeta: *rs.Spec.Template.ObjectMeta.DeepCopy(), Spec: rs.Spec.Template.Spec}
		pod.Name = fmt.Sprint(rs.Name, "-", i)
		pod.Spec.NodeName = fmt.Sprint("node-", i)
		pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(rs, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))}
		pod, err := pods.Create(ctx, pod, metav1.CreateOptions{FieldManager: controllerManager})
		if err != nil {
			return err
		}
		if _, err := pods.UpdateStatus(ctx, running(pod, true), metav1.UpdateOptions{FieldManager: "kubelet"}); err != nil {
			return err
		}
	}
	return nil
}

// running gives a pod the status that a kubelet would. One that is not ready is crashing.
func running(pod *corev1.Pod, isReady bool) *corev1.Pod {
	since := metav1.NewTime(time.Now().Add(-time.Hour))
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, QOSClass: pod.Status.QOSClass, StartTime: &since, HostIP: "192.0.2.1", PodIP: "192.0.2.2"}
	for _, kind := range []corev1.PodConditionType{corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.PodReady, corev1.ContainersReady, corev1.PodScheduled} {
		status := corev1.ConditionTrue
		if !isReady && (kind == corev1.PodReady || kind == corev1.ContainersReady) {
			status = corev1.ConditionFalse
		}
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: kind, Status: status, LastTransitionTime: since})
	}
	for i, c := range pod.Spec.Containers {
		id := service{name: pod.Name}.digest(c.Name, 0)
		status := corev1.ContainerStatus{Name: c.Name, Image: c.Image, ImageID: c.Image + "@sha256:" + id, ContainerID: "containerd://" + id, Ready: true, Started: new(true)}
		status.State.Running = (&corev1.ContainerStateRunning{StartedAt: since})
		if i == 0 && !isReady {
			status.Ready = false
			status.Started = new(false)
			status.RestartCount = 12
			status.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff", Message: "back-off 5m0s restarting failed container"}}
			status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", StartedAt: since, FinishedAt: since}
		}
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, status)
	}
	return pod
}

// setShort has one pod of a service crash, or recover.
func (b *bench) setShort(ctx context.Context, s service, isShort bool) error {
	ready := s.replicas
	if isShort {
		ready--
	}
	replicaSet := s.name + "-" + s.digest("hash", s.serving())[:10]
	pods := b.plane.Client.CoreV1().Pods(s.namespace)
	apps := b.plane.Client.AppsV1()
	pod, err := pods.Get(ctx, replicaSet+"-0", metav1.GetOptions{})
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"status":{"readyReplicas":%d,"availableReplicas":%[1]d}}`, ready)
	options := metav1.PatchOptions{FieldManager: controllerManager}
	_, podErr := pods.UpdateStatus(ctx, running(pod, !isShort), metav1.UpdateOptions{FieldManager: "kubelet"})
	_, replicaSetErr := apps.ReplicaSets(s.namespace).Patch(ctx, replicaSet, types.MergePatchType, patch, options, "status")
	_, err = apps.Deployments(s.namespace).Patch(ctx, s.name, types.MergePatchType, patch, options, "status")
	return errors.Join(podErr, replicaSetErr, err)
}

// whileShort runs a measurement with one service in so many short of a pod. None of them is stuck.
func (b *bench) whileShort(ctx context.Context, oneIn int, measure func(short int) error) error {
	var short []service
	for i, s := range b.fleet.services() {
		if i%oneIn == 0 {
			short = append(short, s)
		}
	}
	set := func(isShort bool) error {
		return each(short, 8, func(s service) error { return b.setShort(ctx, s, isShort) })
	}
	if err := set(true); err != nil {
		return err
	}
	return errors.Join(measure(len(short)), set(false))
}
