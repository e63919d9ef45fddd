package workload

import (
	"fmt"

	"github.com/go-json-experiment/json"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Bounds are the limits in an autoscaler's spec. A bound that the spec leaves out is nil.
type Bounds struct {
	Min *int32 `json:"min,omitzero"`
	Max *int32 `json:"max,omitzero"`
	// Idle is a ScaledObject's idleReplicaCount.
	Idle *int32 `json:"idle,omitzero"`
}

// Equal reports whether two specs state the same bounds. A bound that is left out differs from a stated default.
func (b Bounds) Equal(other Bounds) bool {
	return ptr.Equal(b.Min, other.Min) && ptr.Equal(b.Max, other.Max) && ptr.Equal(b.Idle, other.Idle)
}

// Range returns the minimum and the maximum, with the defaults of a kind of autoscaler for any left out.
func (b Bounds) Range(kind *Kind) (minimum, maximum int32) {
	if kind == ScaledObjectKind {
		return ptr.Deref(b.Min, 0), ptr.Deref(b.Max, kedaDefaultMax)
	}
	return ptr.Deref(b.Min, 1), ptr.Deref(b.Max, 0)
}

// BoundFields names the fields of the autoscaler's spec that hold its Bounds. An HPA has no idle field.
func (a *Autoscaler) BoundFields() (minimum, maximum, idle string) {
	if a.Is(ScaledObjectKind) {
		return "minReplicaCount", "maxReplicaCount", "idleReplicaCount"
	}
	return "minReplicas", "maxReplicas", ""
}

// FieldsToChange returns each of the wanted bounds that the autoscaler does not have, by its field in the spec.
func (a *Autoscaler) FieldsToChange(wanted Bounds) map[string]*int32 {
	changed := map[string]*int32{}
	minField, maxField, idleField := a.BoundFields()
	if !ptr.Equal(a.Bounds.Min, wanted.Min) {
		changed[minField] = wanted.Min
	}
	if !ptr.Equal(a.Bounds.Max, wanted.Max) {
		changed[maxField] = wanted.Max
	}
	if !ptr.Equal(a.Bounds.Idle, wanted.Idle) {
		changed[idleField] = wanted.Idle
	}
	return changed
}

// BoundsRecord is what the reconciler notes on an autoscaler while intents move its bounds, in
// order to restore them later. It is the value of v1alpha1.BoundsAnnotation, and so a stored format.
type BoundsRecord struct {
	// UID is that of the autoscaler that was written. A restored copy has another.
	UID types.UID `json:"uid,omitzero"`

	// Own are the bounds that the autoscaler would have without any intent.
	Own Bounds `json:"own"`
	// Written are the bounds that the reconciler wrote in their place.
	Written Bounds `json:"written"`
	// Resizing is true until the count is written, and the drift that the write may leave is checked.
	Resizing bool `json:"resizing,omitzero"`
	// StoppedFrom is the count that the reconciler took to 0. It stays until the workload runs again.
	StoppedFrom *int32 `json:"stoppedFrom,omitzero"`
	// Paused reports that the reconciler set the ScaledObject's paused-replicas annotation.
	Paused bool `json:"paused,omitzero"`
	// OwnScaleUp is set while the reconciler has disabled an HPA's scale-up. It is the
	// selectPolicy from before, and empty for an HPA that had no behavior at all.
	OwnScaleUp *autoscalingv2.ScalingPolicySelect `json:"ownScaleUp,omitzero"`
	// LastApplied are the bounds that kubectl's last-applied annotation had at the time of the write.
	LastApplied *Bounds `json:"lastApplied,omitzero"`
	// HoldLifted reports that Written are the bounds that the hold kept until it was lifted, which Git may have come to ask for.
	HoldLifted bool `json:"holdLifted,omitzero"`
}

// String returns the annotation's value.
func (r *BoundsRecord) String() string {
	data, _ := json.Marshal(r) // Numbers and booleans always encode.
	return string(data)
}

// AppliedGeneration returns the generation of the ServiceScale for which the reconciler last wrote the autoscaler.
func (a *Autoscaler) AppliedGeneration() string { return a.Annotations[v1alpha1.GenerationAnnotation] }

// HasRecord reports whether the autoscaler has a BoundsRecord of its own. The HPA
// that KEDA runs never has: its annotations are copies of the ScaledObject's.
func (a *Autoscaler) HasRecord() bool {
	return a.Annotations[v1alpha1.BoundsAnnotation] != "" && !a.IsRunByKEDA()
}

// Record returns the autoscaler's BoundsRecord, or nil if it has none. A record that is understood
// only in part is an error, since rewriting it could lose the autoscaler's own bounds.
func (a *Autoscaler) Record() (*BoundsRecord, error) {
	if !a.HasRecord() {
		return nil, nil
	}
	record, err := parseBoundsRecord(a.Annotations[v1alpha1.BoundsAnnotation], KindOf(a.Ref))
	if err != nil {
		const advice = "upgrade kubectl servicescale, or set its bounds by hand and remove the annotation"
		return nil, fmt.Errorf("the annotation %s of %s cannot be read (%w); %s", v1alpha1.BoundsAnnotation, a.Title(), err, advice)
	}
	return record, nil
}

// parseBoundsRecord reads the annotation's value. It fails on an unknown field,
// and on own bounds that this kind of autoscaler cannot have.
func parseBoundsRecord(value string, kind *Kind) (*BoundsRecord, error) {
	var record BoundsRecord
	if err := UnmarshalStrict([]byte(value), &record); err != nil {
		return nil, err
	}
	minimum, maximum := record.Own.Range(kind)
	if minimum < 0 || maximum < 1 {
		return nil, fmt.Errorf("%d to %d cannot be its own bounds", minimum, maximum)
	}
	return &record, nil
}
