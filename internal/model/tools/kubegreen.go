package tools

import "github.com/servicescale/kubectl-servicescale/internal/model/workload"

const kubeGreenManager = "kube-green"

// kubeGreen puts a workload to sleep and wakes it by server-side apply, and has no manifest.
var kubeGreen = &Tool{Name: "kube-green", Managers: []string{kubeGreenManager}, SizesOnPurpose: true, holds: kubeGreenHold}

// kubeGreenHold returns a Hold while kube-green has the workload at 0, and else nil.
func kubeGreenHold(_ View, w *workload.Workload) *Hold {
	isAsleep := w.Replicas == 0 && hasManager(w.FieldOwners, kubeGreenManager)
	if !isAsleep {
		return nil
	}
	return &Hold{
		Name:         "kube-green",
		Replicas:     new(int32(0)),
		Detail:       "asleep; it skips the wake-up if the count is changed meanwhile",
		Until:        "kube-green wakes it",
		IsDownscaler: true,
	}
}
