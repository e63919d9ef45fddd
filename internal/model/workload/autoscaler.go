package workload

import (
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Autoscaler is a HorizontalPodAutoscaler or a KEDA ScaledObject.
type Autoscaler struct {
	Meta
	Target Ref
	// Min and Max are the bounds in effect, with defaults filled in.
	Min, Max int32
	// Bounds are as this object's own spec states them, without defaults, even after a ScaledObject is merged with its HPA.
	Bounds        Bounds
	ManagedFields ManagedFields
	Ownership
	ApplyRecord ApplyRecord
	// Desired and Current are an HPA's status.desiredReplicas and currentReplicas. Both go stale when metrics fail.
	Desired, Current int32
	LastScale        time.Time
	Metrics          []Metric
	Behavior         *autoscalingv2.HorizontalPodAutoscalerBehavior
	// Stabilized and Limited are the reasons of the conditions that hold the HPA back; empty if none does.
	Stabilized, Limited string
	// Disabled reports that the HPA has stopped scaling, because its target's count is 0.
	Disabled bool
	// ScaledToZero reports that the HPA itself set the count to 0.
	ScaledToZero bool
	// MetricsFailure and TargetFailure hold the message of a failing condition.
	MetricsFailure, TargetFailure string
	// Obstacle is a false AbleToScale or ScalingActive, whatever its reason, unless MetricsFailure or Disabled stands for it.
	Obstacle Obstacle
	// IsUnobserved reports that the object is in a cluster, and that no status answers its present spec.
	IsUnobserved bool
	// SpecWritten is the last write to anything but the status. It is zero without managedFields.
	SpecWritten time.Time
	// IsUnapplied reports that its target, bounds or pause come from a manifest, so that no controller has seen them.
	IsUnapplied bool
	// FailingSince is when MetricsFailure began.
	FailingSince time.Time
	// LacksSelector reports that the target's scale subresource gives the HPA no valid pod selector.
	LacksSelector bool

	// ScaledObject is a ScaledObject's own name. For an HPA it names the ScaledObject that runs it, if any.
	ScaledObject string
	// KEDA is zero for an HPA, until it is merged with its ScaledObject.
	KEDA KEDA
}

// Obstacle is a condition by which an autoscaler cannot act. It is zero if there is none.
type Obstacle struct {
	Type, Reason, Message string
}

// The conditions that an HPA needs to be true.
const (
	AbleToScale   = string(autoscalingv2.AbleToScale)
	ScalingActive = string(autoscalingv2.ScalingActive)
)

// The reasons of obstacles that get words of their own.
const (
	FailedGetScale    = "FailedGetScale"
	FailedUpdateScale = "FailedUpdateScale"
	AmbiguousSelector = "AmbiguousSelector"
)

// The reasons of the conditions that hold an HPA back.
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

// ScaleUpPolicy returns an HPA's behavior.scaleUp.selectPolicy; empty if it has no behavior.
func (a *Autoscaler) ScaleUpPolicy() autoscalingv2.ScalingPolicySelect {
	if a.Behavior == nil {
		return ""
	}
	rules := ptr.Deref(a.Behavior.ScaleUp, autoscalingv2.HPAScalingRules{})
	return ptr.Deref(rules.SelectPolicy, autoscalingv2.MaxChangePolicySelect)
}

// newAutoscaler returns an Autoscaler with only what HPAs and ScaledObjects both take from their metadata.
func newAutoscaler(in Encoded, meta *metav1.ObjectMeta) *Autoscaler {
	return &Autoscaler{
		Meta:          newMeta(in, meta),
		ManagedFields: managedFieldsIfReconciled(meta),
		Ownership:     newOwnership(meta),
		ApplyRecord:   newApplyRecord(meta),
		SpecWritten:   lastWriteOutsideStatus(meta),
	}
}

// lastWriteOutsideStatus returns the latest time at which a field manager wrote the spec or the metadata, or zero.
func lastWriteOutsideStatus(meta *metav1.ObjectMeta) time.Time {
	var last time.Time
	for i := range meta.ManagedFields {
		entry := &meta.ManagedFields[i]
		if entry.Subresource == "" && entry.Time != nil && entry.Time.After(last) {
			last = entry.Time.Time
		}
	}
	return last
}

// scaleTarget converts an autoscaler's scaleTargetRef. It accepts a known kind in lower case, as discovery does.
func scaleTarget(target v1alpha1.TargetRef, namespace string) Ref {
	ref := NewRef(target.APIVersion, target.Kind, namespace, target.Name)
	for _, kind := range scalableKinds() {
		if kind.Group == ref.Group && strings.ToLower(kind.Name) == ref.Kind {
			ref.Kind = kind.Name
		}
	}
	return ref
}
