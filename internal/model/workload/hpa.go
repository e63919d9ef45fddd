package workload

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// The annotations in which autoscaling/v1 keeps what it has no fields for.
const (
	v1MetricsAnnotation    = "autoscaling.alpha.kubernetes.io/metrics"
	v1ConditionsAnnotation = "autoscaling.alpha.kubernetes.io/conditions"
)

// hpaSpec is an HPA's spec in any API version.
type hpaSpec struct {
	autoscalingv2.HorizontalPodAutoscalerSpec
	// EncodedMetrics hides Metrics from the JSON decoder, since their shape differs between API versions.
	EncodedMetrics jsontext.Value `json:"metrics"`
	CPUInV1        *int32         `json:"targetCPUUtilizationPercentage"`
}

// hpaStatus is an HPA's status in any API version.
type hpaStatus struct {
	autoscalingv2.HorizontalPodAutoscalerStatus
	EncodedMetrics jsontext.Value `json:"currentMetrics"`
	CPUInV1        *int32         `json:"currentCPUUtilizationPercentage"`
}

func decodeHPA(in Encoded) (Object, error) {
	object, err := unpack[hpaSpec, hpaStatus](in)
	if err != nil {
		return nil, err
	}
	spec, status := &object.Spec, &object.Status
	annotations := object.Metadata.Annotations
	a := newAutoscaler(in, &object.Metadata)
	a.Target = scaleTarget(spec.target(), a.Namespace)
	a.Bounds = Bounds{Min: spec.MinReplicas, Max: new(spec.MaxReplicas)}
	a.Min = ptr.Deref(spec.MinReplicas, 1)
	a.Max = spec.MaxReplicas
	a.Desired = status.DesiredReplicas
	a.Current = status.CurrentReplicas
	a.Behavior = spec.Behavior
	a.ScaledObject = scaledObjectBehind(&a.Meta)
	// autoscaling/v1 keeps all metrics but CPU in an annotation, in a shape of its own. CPU alone would mislead.
	if annotations[v1MetricsAnnotation] == "" {
		a.Metrics = metricsOf(spec, status)
	}
	if status.LastScaleTime != nil {
		a.LastScale = status.LastScaleTime.Time
		a.noteTime(a.LastScale)
	}
	conditions := hpaConditions(annotations, status)
	for _, c := range conditions {
		a.noteCondition(c)
	}
	hasStatus := len(conditions) > 0 || a.Current > 0 || a.Desired > 0
	// Most releases of Kubernetes leave observedGeneration out.
	isBehind := ptr.Deref(status.ObservedGeneration, a.Generation) < a.Generation
	a.IsUnobserved = !a.Created.IsZero() && (!hasStatus || isBehind)
	return a, nil
}

func (s *hpaSpec) target() v1alpha1.TargetRef {
	target := s.ScaleTargetRef
	return v1alpha1.TargetRef{APIVersion: target.APIVersion, Kind: target.Kind, Name: target.Name}
}

// hpaConditions returns an HPA's conditions, be they in its status or in the annotation of autoscaling/v1.
func hpaConditions(annotations map[string]string, status *hpaStatus) []condition {
	var conditions []condition
	if err := unmarshalJSON([]byte(annotations[v1ConditionsAnnotation]), &conditions); err != nil {
		// The annotation is missing or malformed, so drop whatever part of it was decoded.
		conditions = nil
	}
	for _, c := range status.Conditions {
		conditions = append(conditions, newCondition(c.Type, c.Status, c.LastTransitionTime, c.Reason, c.Message))
	}
	return conditions
}

// noteCondition copies what one of an HPA's conditions says into the summary.
func (a *Autoscaler) noteCondition(c condition) {
	a.noteTime(c.Since.Time)
	switch {
	case c.Type == AbleToScale && c.isFalse():
		a.Obstacle = c.asObstacle()
		if c.Reason == FailedGetScale {
			a.TargetFailure = c.Message
		}
	case c.Reason == ScaleDownStabilized, c.Reason == ScaleUpStabilized:
		a.Stabilized = c.Reason
	case c.Type == ScalingActive && c.isFalse():
		a.noteWhyInactive(c)
	case c.Type == "ScalingLimited" && c.isTrue():
		a.Limited = c.Reason
	case c.Type == "ScaledToZero":
		a.ScaledToZero = c.isTrue()
	}
}

// noteWhyInactive records why an HPA's condition ScalingActive is false.
func (a *Autoscaler) noteWhyInactive(c condition) {
	a.Disabled = c.Reason == "ScalingDisabled"
	a.LacksSelector = c.Reason == "InvalidSelector"
	cannotReadMetrics := a.LacksSelector || strings.Contains(c.Reason, "Metric")
	switch {
	case cannotReadMetrics:
		a.MetricsFailure = cmp.Or(c.Message, c.Reason)
		a.FailingSince = c.Since.Time
	case !a.Disabled:
		// A false AbleToScale comes first, since the controller then leaves this condition as it was.
		a.Obstacle = cmp.Or(a.Obstacle, c.asObstacle())
	}
}

func (c *condition) asObstacle() Obstacle {
	return Obstacle{Type: c.Type, Reason: c.Reason, Message: strings.TrimSpace(c.Message)}
}
