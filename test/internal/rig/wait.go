package rig

import (
	"errors"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Timeout bounds every wait. It is generous, since only a failing test waits that long.
const Timeout = 2 * time.Minute

const (
	firstPoll = 10 * time.Millisecond
	maxPoll   = 250 * time.Millisecond
)

// Eventually waits until check returns nil, or ends the test with its last error.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(Timeout)
	for pause := firstPoll; ; pause = min(2*pause, maxPoll) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %s: %v", Timeout, err)
		}
		time.Sleep(pause)
	}
}

// Consistently ends the test if check returns an error at any poll within a period.
// A busy machine can make it miss a fault, but never invent one.
func Consistently(t testing.TB, period time.Duration, check func() error) {
	t.Helper()
	deadline := time.Now().Add(period)
	for time.Now().Before(deadline) {
		Check(t, check())
		time.Sleep(maxPoll)
	}
	Check(t, check())
}

// Receive waits for a value from ch, or for it to close.
func Receive[T any](t testing.TB, ch <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-ch:
	case <-time.After(Timeout):
		t.Fatalf("nothing arrived in %s", Timeout)
	}
	return value
}

// WaitObserved waits until the controller has seen a Deployment's latest spec.
func (ns *Namespace) WaitObserved(name string) {
	ns.t.Helper()
	Eventually(ns.t, func() error {
		deployment := ns.Deployment(name)
		if deployment.Status.ObservedGeneration < deployment.Generation {
			return fmt.Errorf("deployment/%s: generation %d is not observed", name, deployment.Generation)
		}
		return nil
	})
}

// WaitRollout waits until all of a Deployment's pods are up to date and
// available, at its full size.
func (ns *Namespace) WaitRollout(name string) {
	ns.t.Helper()
	Eventually(ns.t, func() error {
		deployment := ns.Deployment(name)
		want := *deployment.Spec.Replicas
		status := deployment.Status
		isObserved := status.ObservedGeneration >= deployment.Generation
		isComplete := status.Replicas == want && status.UpdatedReplicas == want && status.AvailableReplicas == want
		if isObserved && isComplete {
			return nil
		}
		return fmt.Errorf("deployment/%s wants %d pods at generation %d; at generation %d it has %d, %d up to date and %d available",
			name, want, deployment.Generation, status.ObservedGeneration, status.Replicas, status.UpdatedReplicas, status.AvailableReplicas)
	})
}

// WaitReady waits until a workload of any kind, given as "statefulset/db", has
// been observed and reports exactly this many pods, all of them ready.
func (ns *Namespace) WaitReady(ref string, pods int32) {
	ns.t.Helper()
	Eventually(ns.t, func() error {
		workload := Get[workloadStatus](ns, ref)
		status := workload.Status
		isObserved := int64(status.ObservedGeneration.IntValue()) >= workload.Metadata.Generation
		if isObserved && status.Replicas == pods && status.ReadyReplicas == pods {
			return nil
		}
		return fmt.Errorf("%s: want %d ready at generation %d, have %d of %d at generation %s",
			ref, pods, workload.Metadata.Generation, status.ReadyReplicas, status.Replicas, &status.ObservedGeneration)
	})
}

// WaitReplicas waits until a workload is set to this count.
func (ns *Namespace) WaitReplicas(ref string, want int32) {
	ns.t.Helper()
	Eventually(ns.t, func() error {
		if got := ns.Replicas(ref); got != want {
			return fmt.Errorf("%s is set to %d, want %d", ref, got, want)
		}
		return nil
	})
}

// WaitEvent returns the first Event with this reason on an object of a kind.
func (ns *Namespace) WaitEvent(kind, reason string) (event corev1.Event) {
	ns.t.Helper()
	options := metav1.ListOptions{FieldSelector: "involvedObject.kind=" + kind + ",reason=" + reason}
	Eventually(ns.t, func() error {
		list, err := ns.Client.CoreV1().Events(ns.Name).List(ns.t.Context(), options)
		if err != nil || len(list.Items) == 0 {
			return errors.Join(fmt.Errorf("no %s event on a %s", reason, kind), err)
		}
		event = list.Items[0]
		return nil
	})
	return event
}
