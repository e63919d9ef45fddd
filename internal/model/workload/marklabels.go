package workload

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// MarkLabels returns the labels that the reconciler writes for the hold and the guard,
// apart from those that start with v1alpha1.AskedLabelPrefix.
func MarkLabels() []string {
	return []string{
		v1alpha1.HeldLabel, v1alpha1.IntentLabel, v1alpha1.AtLeastLabel, v1alpha1.AtMostLabel,
		v1alpha1.ScaleUpLabel, v1alpha1.GuardedLabel, v1alpha1.ServiceScaleLabel,
	}
}

func isMarkLabel(key string) bool {
	return slices.Contains(MarkLabels(), key) || strings.HasPrefix(key, v1alpha1.AskedLabelPrefix)
}

// LabelPatch is the labels of a merge patch. A nil value removes its key.
type LabelPatch map[string]*string

// Relabel returns the patch that leaves the object with just the wanted ones of the reconciler's labels.
// It returns nil if the object has those already.
func (m *Meta) Relabel(wanted labels.Set) LabelPatch {
	patch := LabelPatch{}
	for key := range m.Labels {
		if isMarkLabel(key) && !wanted.Has(key) {
			patch[key] = nil
		}
	}
	for key, value := range wanted {
		if current, exists := m.Labels[key]; !exists || current != value {
			patch[key] = &value
		}
	}
	if len(patch) == 0 {
		return nil
	}
	return patch
}

// IsGuarded reports whether the object has the guard's label, as its own and not as a copy from another object.
func (m *Meta) IsGuarded() bool {
	return m.UID != "" && m.Labels[v1alpha1.GuardedLabel] == string(m.UID)
}

// IsHeldOrGuarded reports whether the object has a label by which admission would hold or refuse a write.
func (m *Meta) IsHeldOrGuarded() bool { return m.Hold() != nil || m.IsGuarded() }
