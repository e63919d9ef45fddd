package tools

import (
	"cmp"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// downscaler is kube-downscaler or GoKubeDownscaler, which differ in the name of one annotation.
var downscaler = &Tool{Name: "a downscaler", holds: func(_ View, w *workload.Workload) *Hold {
	const saved = "downscaler/original-replicas"
	original, ok := workload.ParseCount(w.Annotations[saved])
	if !ok {
		return nil
	}
	count, stated := workload.ParseCount(cmp.Or(w.Annotations["downscaler/downtime-replicas"], w.Annotations["downscaler/downscale-replicas"]))
	// The namespace or the downscaler's own flags may give it.
	if !stated && w.Replicas < original {
		count = w.Replicas
	}
	return &Hold{
		Name: "a downscaler", Replicas: &count, Restores: &original, SavedIn: saved, IsDownscaler: true,
		Detail: fmt.Sprintf("until its downtime ends, then %d", original), Until: "the downscaler restores the count",
	}
}}
