package rig

import (
	"fmt"
	"testing"
	"time"
)

// Timeout bounds every wait. It is generous, since only a failing test sits it out.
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

// Consistently ends the test if check returns an error at any poll within d.
// A busy machine can make it miss a fault, but never invent one.
func Consistently(t testing.TB, d time.Duration, check func() error) {
	t.Helper()
	for deadline := time.Now().Add(d); time.Now().Before(deadline); time.Sleep(maxPoll) {
		Check(t, check())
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
func (ns *Namespace) WaitObserved(deployment string) {
	ns.t.Helper()
	Eventually(ns.t, func() error {
		if d := ns.Deployment(deployment); d.Status.ObservedGeneration < d.Generation {
			return fmt.Errorf("deployment/%s: generation %d is not observed", d.Name, d.Generation)
		}
		return nil
	})
}

// WaitRollout waits until all of a Deployment's pods are up to date and
// available, at its full size.
func (ns *Namespace) WaitRollout(deployment string) {
	ns.t.Helper()
	Eventually(ns.t, func() error {
		d := ns.Deployment(deployment)
		want, s := *d.Spec.Replicas, d.Status
		if s.ObservedGeneration < d.Generation || s.Replicas != want || s.UpdatedReplicas != want || s.AvailableReplicas != want {
			return fmt.Errorf("deployment/%s wants %d pods at generation %d; at generation %d it has %d, %d up to date and %d available",
				d.Name, want, d.Generation, s.ObservedGeneration, s.Replicas, s.UpdatedReplicas, s.AvailableReplicas)
		}
		return nil
	})
}

// WaitReady waits until a workload of any kind, given as "statefulset/db", has
// been observed and reports exactly n pods, all of them ready.
func (ns *Namespace) WaitReady(ref string, n int32) {
	ns.t.Helper()
	Eventually(ns.t, func() error {
		w := Get[workloadStatus](ns, ref)
		if s := w.Status; int64(s.ObservedGeneration.IntValue()) < w.Metadata.Generation || s.Replicas != n || s.ReadyReplicas != n {
			return fmt.Errorf("%s: want %d ready at generation %d, have %d of %d at generation %s",
				ref, n, w.Metadata.Generation, s.ReadyReplicas, s.Replicas, &s.ObservedGeneration)
		}
		return nil
	})
}
