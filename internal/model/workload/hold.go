package workload

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// ReplicasField is the field of a workload's spec that has its count.
const ReplicasField = "replicas"

// Hold is what an object's labels tell the admission policy that holds its size. The labels are a stored format.
type Hold struct {
	// Intent names an intent that holds the size.
	Intent string
	// AtLeast and AtMost are the range that the intents allow; nil for an end that is open.
	AtLeast, AtMost *int32
	// Asked has what the owners ask for, by field of the spec. A nil value says that they leave the field out.
	Asked map[string]*int32
}

// Hold returns what the object's labels say, or nil if they hold nothing. As for the policy, that is so if they
// were copied from another object, or if a number cannot be parsed.
//
// It does not tell whether the cluster has the policy; see inventory.HoldOn.
func (m *Meta) Hold() *Hold {
	if m.UID == "" || m.Labels[v1alpha1.HeldLabel] != string(m.UID) {
		return nil
	}
	hold := &Hold{Intent: m.Labels[v1alpha1.IntentLabel], Asked: map[string]*int32{}}
	for key, value := range m.Labels {
		field, isAsked := strings.CutPrefix(key, v1alpha1.AskedLabelPrefix)
		isLimit := key == v1alpha1.AtLeastLabel || key == v1alpha1.AtMostLabel
		if !isAsked && !isLimit {
			continue
		}
		if isAsked && value == v1alpha1.AskedNone {
			hold.Asked[field] = nil
			continue
		}
		parsed, err := strconv.ParseInt(value, 10, 32)
		if err != nil {
			return nil
		}
		number := new(int32(parsed))
		switch key {
		case v1alpha1.AtLeastLabel:
			hold.AtLeast = number
		case v1alpha1.AtMostLabel:
			hold.AtMost = number
		default:
			hold.Asked[field] = number
		}
	}
	return hold
}

// IsHeldAtUnaskedZero reports whether a held workload is at 0 while its owners ask for pods.
func (w *Workload) IsHeldAtUnaskedZero() bool {
	hold := w.Hold()
	return hold != nil && w.Replicas == 0 && ptr.Deref(hold.Asked[ReplicasField], 1) > 0
}

// HasRange reports whether the hold states a range. Without one it keeps the live size, as under an autoscaler.
func (h *Hold) HasRange() bool { return h.AtLeast != nil || h.AtMost != nil }

// Clamp returns the number within the hold's range that is nearest to n.
func (h *Hold) Clamp(n int32) int32 {
	if h.AtMost != nil {
		n = min(n, *h.AtMost)
	}
	if h.AtLeast != nil {
		n = max(n, *h.AtLeast)
	}
	return n
}

// Labels returns the labels that put this hold on the object with the given uid. A nil Hold has none.
func (h *Hold) Labels(uid types.UID) labels.Set {
	set := labels.Set{}
	if h == nil {
		return set
	}
	set[v1alpha1.HeldLabel] = string(uid)
	set[v1alpha1.IntentLabel] = h.Intent
	if h.AtLeast != nil {
		set[v1alpha1.AtLeastLabel] = strconv.Itoa(int(*h.AtLeast))
	}
	if h.AtMost != nil {
		set[v1alpha1.AtMostLabel] = strconv.Itoa(int(*h.AtMost))
	}
	for field, value := range h.Asked {
		set[v1alpha1.AskedLabelPrefix+field] = v1alpha1.AskedNone
		if value != nil {
			set[v1alpha1.AskedLabelPrefix+field] = strconv.Itoa(int(*value))
		}
	}
	return set
}

// HasHeldCount reports whether a held workload has the count that the reconciler wrote to it. managedFields
// cannot show that, since the reconciler owns no field of a held spec, but its annotations do.
func (w *Workload) HasHeldCount() bool {
	if w.Hold() == nil {
		return false
	}
	record := w.CountRecord()
	written, wasWritten := ParseCount(record.Replicas)
	return record.Held && wasWritten && written == w.Replicas
}
