package workload

import (
	"cmp"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Autoscaler is a HorizontalPodAutoscaler or a KEDA ScaledObject.
type Autoscaler struct {
	Meta
	Target   Ref
	Min, Max int32
	// Desired is an HPA's last answer. It goes stale when metrics fail.
	Desired   int32
	LastScale time.Time
	// AtMax reports that the metrics ask for more than Max.
	AtMax bool
	// MetricsFailure and TargetFailure hold the message of a failing condition.
	MetricsFailure, TargetFailure string
	// ScaledObject names the one that this is, or that runs this HPA.
	ScaledObject string
	// PausedAt is the count that a paused ScaledObject holds.
	PausedAt *int32
}

// Title returns "HPA web" or "KEDA ScaledObject web".
func (a *Autoscaler) Title() string {
	if a.ScaledObject != "" {
		return "KEDA ScaledObject " + a.ScaledObject
	}
	return "HPA " + a.Name
}

// hpaSpec leaves out the metrics, whose shape differs between API versions.
type hpaSpec struct {
	ScaleTargetRef v1alpha1.TargetRef `json:"scaleTargetRef"`
	MinReplicas    *int32             `json:"minReplicas"`
	MaxReplicas    int32              `json:"maxReplicas"`
}

func (s *hpaSpec) Unmarshal(data []byte) error {
	var spec autoscalingv2.HorizontalPodAutoscalerSpec
	err := spec.Unmarshal(data)
	target := spec.ScaleTargetRef
	*s = hpaSpec{v1alpha1.TargetRef{APIVersion: target.APIVersion, Kind: target.Kind, Name: target.Name}, spec.MinReplicas, spec.MaxReplicas}
	return err
}

type hpaStatus struct {
	autoscalingv2.HorizontalPodAutoscalerStatus
	CurrentMetrics []struct{} `json:"currentMetrics"`
}

func decodeHPA(in Encoded) (Object, error) {
	e, err := unpack[hpaSpec, hpaStatus](in)
	if err != nil {
		return nil, err
	}
	a := &Autoscaler{
		Meta:    newMeta(in, &e.Metadata),
		Min:     ptr.Deref(e.Spec.MinReplicas, 1),
		Max:     e.Spec.MaxReplicas,
		Desired: e.Status.DesiredReplicas,
	}
	a.ScaledObject = scaledObjectBehind(&a.Meta)
	target := e.Spec.ScaleTargetRef
	a.Target = NewRef(target.APIVersion, target.Kind, a.Namespace, target.Name)
	if e.Status.LastScaleTime != nil {
		a.LastScale = e.Status.LastScaleTime.Time
	}
	var conditions []condition
	// autoscaling/v1 keeps them in an annotation.
	if legacy := e.Metadata.Annotations["autoscaling.alpha.kubernetes.io/conditions"]; unmarshalJSON([]byte(legacy), &conditions) != nil {
		conditions = nil
	}
	for _, c := range e.Status.Conditions {
		conditions = append(conditions, condition{string(c.Type), c.Status, c.Reason, c.Message})
	}
	for _, c := range conditions {
		a.noteCondition(c)
	}
	return a, nil
}

func (a *Autoscaler) noteCondition(c condition) {
	failing := c.Status == corev1.ConditionFalse
	switch autoscalingv2.HorizontalPodAutoscalerConditionType(c.Type) {
	case autoscalingv2.AbleToScale:
		if failing && c.Reason == "FailedGetScale" {
			a.TargetFailure = c.Message
		}
	case autoscalingv2.ScalingActive:
		if failing && (strings.Contains(c.Reason, "Metric") || c.Reason == "InvalidSelector") {
			a.MetricsFailure = cmp.Or(c.Message, c.Reason)
		}
	case autoscalingv2.ScalingLimited:
		a.AtMax = c.Status == corev1.ConditionTrue && c.Reason == "TooManyReplicas"
	default:
	}
}
