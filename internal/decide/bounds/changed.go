package bounds

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// IsChangedByBreakGlass reports whether the field manager "break-glass" has changed a bound
// that the intents would change again.
func (p *Plan) IsChangedByBreakGlass() bool {
	if p.record == nil || p.HasWantedBounds() {
		return false
	}
	return slices.ContainsFunc(p.changedFields(), func(field string) bool {
		_, others := p.BoundsObject.ManagedFields.OwnersOf(field)
		return slices.ContainsFunc(others, owners.IsBreakGlass)
	})
}

// ChangedByOther reports whether someone has changed a bound that the intents would change again,
// and who that was. The owner is the zero value if managedFields do not say.
func (p *Plan) ChangedByOther() (by workload.FieldOwner, changed bool) {
	if p.record == nil {
		return workload.FieldOwner{}, false
	}
	fields := p.changedFields()
	for _, field := range fields {
		if _, others := p.BoundsObject.ManagedFields.OwnersOf(field); len(others) > 0 {
			return others[0], true
		}
	}
	return workload.FieldOwner{}, len(fields) > 0
}

// changedFields names the autoscaler's fields that are neither as the reconciler wrote them
// nor as the intents want them. The plan must have a record.
func (p *Plan) changedFields() []string {
	var fields []string
	noteIfChanged := func(field string, current, written, wanted *int32) {
		if !ptr.Equal(current, written) && !ptr.Equal(current, wanted) {
			fields = append(fields, field)
		}
	}
	minField, maxField, idleField := p.BoundsObject.BoundFields()
	current, written := p.BoundsObject.Bounds, p.record.Written
	noteIfChanged(minField, current.Min, written.Min, p.wantedSpec.Min)
	noteIfChanged(maxField, current.Max, written.Max, p.wantedSpec.Max)
	noteIfChanged(idleField, current.Idle, written.Idle, p.wantedSpec.Idle)

	wasPauseRemoved := p.record.Paused && p.BoundsObject.KEDA.PausedAt == nil
	if wasPauseRemoved && p.pauses() {
		fields = append(fields, workload.PausedReplicasAnnotation)
	}
	return fields
}
