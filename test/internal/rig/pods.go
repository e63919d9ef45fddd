package rig

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/servicescale/kubectl-servicescale/test/internal/kubelet"
)

// WaitPods waits until a workload has this many pods, and returns their names.
func (ns *Namespace) WaitPods(name string, n int) (names []string) {
	ns.t.Helper()
	Eventually(ns.t, func() error {
		names = nil
		for _, pod := range ns.Pods(name) {
			names = append(names, pod.Name)
		}
		if len(names) != n {
			return fmt.Errorf("%s has %d pods, want %d", name, len(names), n)
		}
		return nil
	})
	return names
}

// FailPod has a pod's container wait for a reason, as a kubelet reports it. The
// pod must be one that the stand-in does not start.
func (ns *Namespace) FailPod(name, reason, message string) {
	ns.t.Helper()
	ns.SetPod(name, kubelet.PodState{Phase: "Running"})
	waiting, err := json.Marshal(corev1.ContainerStateWaiting{Reason: reason, Message: message})
	Check(ns.t, err)
	patch := fmt.Sprintf(`{"status":{"containerStatuses":[{"name":"app","ready":false,"state":{"waiting":%s}}]}}`, waiting)
	ns.Patch("pod/"+name, patch, "status")
}
