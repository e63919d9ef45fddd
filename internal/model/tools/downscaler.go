package tools

import (
	"cmp"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

const downscalerSavedAnnotation = "downscaler/original-replicas"

// downscaler is kube-downscaler or GoKubeDownscaler, which differ in the name of one annotation.
var downscaler = &Tool{Name: "a downscaler", holds: downscalerHold}

// downscalerHold returns a Hold while a downscaler's annotation has a count to restore, and else nil.
func downscalerHold(_ View, w *workload.Workload) *Hold {
	original, isSaved := workload.ParseCount(w.Annotations[downscalerSavedAnnotation])
	if !isSaved {
		return nil
	}
	annotation := cmp.Or(w.Annotations["downscaler/downtime-replicas"], w.Annotations["downscaler/downscale-replicas"])
	downtimeCount, isStated := workload.ParseCount(annotation)
	// The namespace or the downscaler's own flags may give that count instead.
	if !isStated && w.Replicas < original {
		downtimeCount = w.Replicas
	}
	return &Hold{
		Name:         "a downscaler",
		Replicas:     &downtimeCount,
		Restores:     &original,
		SavedIn:      downscalerSavedAnnotation,
		Detail:       fmt.Sprintf("until its downtime ends, then %d", original),
		Until:        "the downscaler restores the count",
		IsDownscaler: true,
	}
}
