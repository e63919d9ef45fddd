package workload

import (
	"cmp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Autoscaler is a HorizontalPodAutoscaler or a KEDA ScaledObject.
type Autoscaler struct {
	Meta
	Target   Ref
	Min, Max int32
	// Bounds are this one object's, whatever it is merged with.
	Bounds        Bounds
	ManagedFields ManagedFields
	Ownership
	ApplyRecord ApplyRecord
	// Desired is an HPA's last answer, and Current the count that it saw then. Both go stale when metrics fail.
	Desired, Current int32
	LastScale        time.Time
	Metrics          []Metric
	Behavior         *autoscalingv2.HorizontalPodAutoscalerBehavior
	// Stabilized and Limited are the reasons of the conditions that restrain it, if any do.
	Stabilized, Limited string
	// Disabled reports that it has stopped at a count of 0, and ScaledToZero that it set that count itself.
	Disabled, ScaledToZero bool
	// MetricsFailure and TargetFailure hold the message of a failing condition.
	MetricsFailure, TargetFailure string
	FailingSince                  time.Time
	// LacksSelector reports that the target's scale subresource gives it none.
	LacksSelector bool

	// ScaledObject names the one that this is, or that runs this HPA.
	ScaledObject string
	// KEDA is zero for an HPA, until it is merged with its ScaledObject.
	KEDA KEDA
}

// The reasons of an HPA's conditions that restrain it.
const (
	ScaleDownStabilized = "ScaleDownStabilized"
	ScaleUpStabilized   = "ScaleUpStabilized"
	ScaleDownLimit      = "ScaleDownLimit"
	ScaleUpLimit        = "ScaleUpLimit"
	TooFewReplicas      = "TooFewReplicas"
	TooManyReplicas     = "TooManyReplicas"
)

// Title returns "HPA web" or "KEDA ScaledObject web".
func (a *Autoscaler) Title() string {
	if a.ScaledObject != "" {
		return "KEDA ScaledObject " + a.ScaledObject
	}
	return "HPA " + a.Name
}

type hpaSpec struct {
	autoscalingv2.HorizontalPodAutoscalerSpec
	// Metrics stay encoded in JSON, since their shape differs between API versions.
	EncodedMetrics jsontext.Value `json:"metrics"`
	CPUInV1        *int32         `json:"targetCPUUtilizationPercentage"`
}

type hpaStatus struct {
	autoscalingv2.HorizontalPodAutoscalerStatus
	EncodedMetrics jsontext.Value `json:"currentMetrics"`
	CPUInV1        *int32         `json:"currentCPUUtilizationPercentage"`
}

func decodeHPA(in Encoded) (Object, error) {
	e, err := unpack[hpaSpec, hpaStatus](in)
	if err != nil {
		return nil, err
	}
	spec, status := &e.Spec, &e.Status
	a := &Autoscaler{
		Meta: newMeta(in, &e.Metadata), Min: ptr.Deref(spec.MinReplicas, 1), Max: spec.MaxReplicas,
		Desired: status.DesiredReplicas, Current: status.CurrentReplicas, Behavior: spec.Behavior, Metrics: metricsOf(spec, status),
		Bounds: Bounds{Min: spec.MinReplicas, Max: new(spec.MaxReplicas)}, ManagedFields: keptManagedFields(&e.Metadata), Ownership: newOwnership(&e.Metadata),
		ApplyRecord: newApplied(&e.Metadata),
	}
	// autoscaling/v1 keeps all but CPU here, in a shape of its own. CPU alone would mislead.
	if e.Metadata.Annotations["autoscaling.alpha.kubernetes.io/metrics"] != "" {
		a.Metrics = nil
	}
	a.ScaledObject = scaledObjectBehind(&a.Meta)
	target := spec.ScaleTargetRef
	a.Target = scaleTarget(v1alpha1.TargetRef{APIVersion: target.APIVersion, Kind: target.Kind, Name: target.Name}, a.Namespace)
	if status.LastScaleTime != nil {
		a.LastScale = status.LastScaleTime.Time
		a.noteTime(a.LastScale)
	}
	var conditions []condition
	// autoscaling/v1 keeps them in an annotation.
	if legacy := e.Metadata.Annotations["autoscaling.alpha.kubernetes.io/conditions"]; unmarshalJSON([]byte(legacy), &conditions) != nil {
		conditions = nil
	}
	for _, c := range status.Conditions {
		conditions = append(conditions, condition{string(c.Type), c.Status, c.Reason, c.Message, lenientTime(c.LastTransitionTime)})
	}
	for _, c := range conditions {
		a.noteCondition(c)
	}
	return a, nil
}

// scaleTarget accepts a kind in lower case, as discovery does.
func scaleTarget(target v1alpha1.TargetRef, namespace string) Ref {
	ref := NewRef(target.APIVersion, target.Kind, namespace, target.Name)
	for _, kind := range append(Kinds(), ServiceScaleKind) {
		if kind.Group == ref.Group && strings.ToLower(kind.Name) == ref.Kind {
			ref.Kind = kind.Name
		}
	}
	return ref
}

func (a *Autoscaler) noteCondition(c condition) {
	a.noteTime(c.Since.Time)
	switch {
	case c.Type == "AbleToScale" && c.isFalse() && c.Reason == "FailedGetScale":
		a.TargetFailure = c.Message
	case c.Reason == ScaleDownStabilized, c.Reason == ScaleUpStabilized:
		a.Stabilized = c.Reason
	case c.Type == "ScalingActive" && c.isFalse() && (strings.Contains(c.Reason, "Metric") || c.Reason == "InvalidSelector"):
		a.MetricsFailure, a.FailingSince, a.LacksSelector = cmp.Or(c.Message, c.Reason), c.Since.Time, c.Reason == "InvalidSelector"
	case c.Type == "ScalingActive" && c.isFalse():
		a.Disabled = c.Reason == "ScalingDisabled"
	case c.Type == "ScalingLimited" && c.isTrue():
		a.Limited = c.Reason
	case c.Type == "ScaledToZero":
		a.ScaledToZero = c.isTrue()
	}
}
