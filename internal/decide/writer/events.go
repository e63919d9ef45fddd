package writer

import (
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// OfScalingEvent returns the writer of a change that is known only from the workload's own Events.
func OfScalingEvent() Writer { return unknown("Events name no writer") }

// OfAutoscalerEvent returns the writer of a change that an autoscaler reported in an Event.
func OfAutoscalerEvent(autoscaler *workload.Autoscaler) Writer {
	return Writer{Manager: workload.HPAManager, Basis: Recorded, Name: autoscaler.Title()}
}

// OfServiceScaleEvent returns the writer of a change that a workload's ServiceScale reported in an Event.
func OfServiceScaleEvent(w *workload.Workload) Writer {
	return Writer{Manager: v1alpha1.FieldManager, Basis: Recorded, Name: serviceScaleName(w)}
}

// OfLikelyReconcile returns the writer of a change to a count that a workload's ServiceScale reported only later, or in its status.
func OfLikelyReconcile(w *workload.Workload) Writer {
	return inferred(serviceScaleName(w), time.Time{}, "it reported this count afterwards")
}
