package workload

import (
	"github.com/go-json-experiment/json"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Repair is a change of a workload's count that an intent was set to reverse.
// It is the value of v1alpha1.RepairAnnotation, and so a stored format.
type Repair struct {
	Intent string `json:"intent"`
	// From and To are the counts before and after the change.
	From int32 `json:"from"`
	To   int32 `json:"to"`
	// By names whoever made the change.
	By string `json:"by"`
	// UndoesManifest reports that undo has set its intent, for this change or for another since.
	UndoesManifest bool `json:"undoesManifest,omitzero"`
}

// String returns the annotation's value.
func (r *Repair) String() string {
	data, _ := json.Marshal(r) // Numbers and valid text always encode.
	return string(data)
}

// Repair returns the change that one of the intents was set to reverse, or nil if none is on record.
func (s *ServiceScale) Repair() *Repair {
	value := s.Annotations[v1alpha1.RepairAnnotation]
	if value == "" {
		return nil
	}
	var repair Repair
	if unmarshalJSON([]byte(value), &repair) != nil {
		return nil
	}
	return &repair
}

// HasUndoneManifest reports whether undo has reversed what a manifest did, and the size has yet to be given back.
func (s *ServiceScale) HasUndoneManifest() bool {
	repair := s.Repair()
	return repair != nil && repair.UndoesManifest
}
