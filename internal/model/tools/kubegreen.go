package tools

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

const kubeGreenManager = "kube-green"

// kubeGreen sleeps and wakes a workload by server-side apply, and has no manifest.
var kubeGreen = &Tool{Name: "kube-green", Managers: []string{kubeGreenManager}, holds: func(_ View, w *workload.Workload) *Hold {
	if w.Replicas > 0 || !slices.ContainsFunc(w.FieldOwners, func(owner workload.FieldOwner) bool { return owner.Manager == kubeGreenManager }) {
		return nil
	}
	return &Hold{
		Name: "kube-green", Replicas: new(int32(0)), IsDownscaler: true,
		Detail: "asleep; it skips the wake-up if the count is changed meanwhile", Until: "kube-green wakes it",
	}
}}
