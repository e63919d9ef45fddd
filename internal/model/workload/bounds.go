package workload

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Bounds are an autoscaler's as its spec has them. A nil one is left out there.
type Bounds struct {
	Min *int32 `json:"min,omitzero"`
	Max *int32 `json:"max,omitzero"`
	// Idle is a ScaledObject's idleReplicaCount.
	Idle *int32 `json:"idle,omitzero"`
}

// Equal tells a bound that is left out from one that states the default.
func (b Bounds) Equal(other Bounds) bool {
	return ptr.Equal(b.Min, other.Min) && ptr.Equal(b.Max, other.Max) && ptr.Equal(b.Idle, other.Idle)
}

// Range fills in the defaults of a kind of autoscaler.
func (b Bounds) Range(kind *Kind) (minimum, maximum int32) {
	if kind == ScaledObjectKind {
		return ptr.Deref(b.Min, 0), ptr.Deref(b.Max, kedaDefaultMax)
	}
	return ptr.Deref(b.Min, 1), ptr.Deref(b.Max, 0)
}

// BoundsRecord is the value of v1alpha1.BoundsAnnotation, and so a stored format.
type BoundsRecord struct {
	// UID is that of the autoscaler that was written. A restored copy has another.
	UID types.UID `json:"uid,omitzero"`

	Own     Bounds `json:"own"`
	Written Bounds `json:"written"`
	// Resizing stays until the count is written and the drift that this may leave is checked.
	Resizing bool `json:"resizing,omitzero"`
	// StoppedFrom is the count that the reconciler took to 0. It stays until the workload runs again.
	StoppedFrom *int32 `json:"stoppedFrom,omitzero"`
	// Paused reports that the ScaledObject's paused-replicas is the reconciler's.
	Paused bool `json:"paused,omitzero"`
	// OwnScaleUp is set while the reconciler has disabled an HPA's scale-up. It is the
	// selectPolicy from before, and empty for an HPA that had no behavior at all.
	OwnScaleUp *autoscalingv2.ScalingPolicySelect `json:"ownScaleUp,omitzero"`
	// LastApplied are the bounds that kubectl's last-applied annotation had at the time.
	LastApplied *Bounds `json:"lastApplied,omitzero"`
}

// String returns the annotation's value.
func (r *BoundsRecord) String() string {
	data, _ := json.Marshal(r) // Numbers and booleans always encode.
	return string(data)
}

// HasRecord reports whether the autoscaler has the annotation. KEDA's HPA only has a copy.
func (a *Autoscaler) HasRecord() bool {
	return a.Annotations[v1alpha1.BoundsAnnotation] != "" && (a.ScaledObject == "" || a.Is(ScaledObjectKind))
}

// Record is nil if there is none. One that is understood only in part is an error,
// since the autoscaler's own bounds would be lost with it.
func (a *Autoscaler) Record() (*BoundsRecord, error) {
	if !a.HasRecord() {
		return nil, nil
	}
	var r BoundsRecord
	err := UnmarshalStrict([]byte(a.Annotations[v1alpha1.BoundsAnnotation]), &r)
	if minimum, maximum := r.Own.Range(KindOf(a.Ref)); err == nil && (minimum < 0 || maximum < 1) {
		err = fmt.Errorf("%d to %d cannot be its own bounds", minimum, maximum)
	}
	if err != nil {
		return nil, fmt.Errorf("the annotation %s of %s cannot be read (%w); upgrade kubectl servicescale, or set its bounds by hand and remove the annotation",
			v1alpha1.BoundsAnnotation, a.Title(), err)
	}
	return &r, nil
}

// ManagedFields are an object's, kept only while the reconciler has an entry among them.
type ManagedFields []metav1.ManagedFieldsEntry

func isReconcilers(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == v1alpha1.FieldManager
}

func keptManagedFields(meta *metav1.ObjectMeta) ManagedFields {
	if !slices.ContainsFunc(meta.ManagedFields, isReconcilers) {
		return nil
	}
	return meta.DeepCopy().ManagedFields
}

// WrittenAt returns the time of the reconciler's latest write, to the second.
func (m ManagedFields) WrittenAt() (latest time.Time, ok bool) {
	for _, entry := range m {
		if isReconcilers(entry) && entry.Time != nil && entry.Time.After(latest) {
			latest = entry.Time.Time
		}
	}
	return latest, !latest.IsZero()
}

// WithoutReconciler returns the value to store so that the reconciler's entries go; nil if it has none.
func (m ManagedFields) WithoutReconciler() ManagedFields {
	others := slices.DeleteFunc(slices.Clone(m), isReconcilers)
	if len(others) > 0 || len(m) == 0 {
		return others
	}
	// The server takes an empty list for no change, and one empty entry for none.
	return ManagedFields{{}}
}

// Without returns the entries with some fields of the spec taken out of the reconciler's;
// nil if it owns none of them.
func (m ManagedFields) Without(fields ...string) (rest ManagedFields) {
	for i, entry := range m {
		var owned map[string]map[string]jsontext.Value
		if !isReconcilers(entry) || entry.FieldsV1 == nil || unmarshalJSON(entry.FieldsV1.GetRawBytes(), &owned) != nil {
			continue
		}
		spec := owned["f:spec"]
		had := len(spec)
		for _, field := range fields {
			delete(spec, "f:"+field)
		}
		if len(spec) == had {
			continue
		}
		if len(spec) == 0 {
			// An empty set would claim the spec itself.
			delete(owned, "f:spec")
		}
		if rest == nil {
			rest = slices.Clone(m)
		}
		data, _ := json.Marshal(owned, json.Deterministic(true)) // What was decoded encodes.
		rest[i].FieldsV1 = metav1.NewFieldsV1(string(data))
	}
	return rest
}

// OwnersOf returns who owns a field whose name is found once in the object.
func (m ManagedFields) OwnersOf(field string) (reconciler bool, others []FieldOwner) {
	for i, entry := range m {
		switch {
		case entry.FieldsV1 == nil || entry.Subresource != "" || !bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+field+`"`)):
		case isReconcilers(entry):
			reconciler = true
		default:
			others = append(others, newFieldOwner(&m[i]))
		}
	}
	return reconciler, others
}

// BoundFields names the fields of the autoscaler's spec that hold its Bounds.
func (a *Autoscaler) BoundFields() (minimum, maximum, idle string) {
	if a.Is(ScaledObjectKind) {
		return "minReplicaCount", "maxReplicaCount", "idleReplicaCount"
	}
	return "minReplicas", "maxReplicas", ""
}

// ScaleUpPolicy returns an HPA's behavior.scaleUp.selectPolicy; empty if it has no behavior.
func (a *Autoscaler) ScaleUpPolicy() autoscalingv2.ScalingPolicySelect {
	if a.Behavior == nil {
		return ""
	}
	rules := ptr.Deref(a.Behavior.ScaleUp, autoscalingv2.HPAScalingRules{})
	return ptr.Deref(rules.SelectPolicy, autoscalingv2.MaxChangePolicySelect)
}

// AsWorkload lets the tools that apply an autoscaler be recognised as a workload's are.
func (a *Autoscaler) AsWorkload() *Workload {
	return &Workload{Meta: a.Meta, Ownership: a.Ownership}
}
