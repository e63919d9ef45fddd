package party

import "github.com/servicescale/kubectl-servicescale/internal/workload"

// Downscaler is what a downscaler's annotations say.
type Downscaler struct {
	// Replicas is the count during its downtime, and Original the one that it means to restore.
	Replicas, Original int32
}

// DownscalerOf is ok while a downscaler holds the workload down.
func DownscalerOf(w *workload.Workload) (d Downscaler, ok bool) {
	d.Replicas, _ = workload.ParseCount(w.Annotations["downscaler/downtime-replicas"])
	d.Original, ok = workload.ParseCount(w.Annotations["downscaler/original-replicas"])
	return d, ok
}
