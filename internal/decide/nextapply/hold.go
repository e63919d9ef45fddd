package nextapply

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/hold"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// HeldCount is what the hold makes of an apply of a workload.
type HeldCount struct {
	Hold *workload.Hold
	// After is the workload with the count that the hold allows, and with the note of what the manifest asks for.
	After *workload.Workload
}

// UnderHold says what the hold makes of the apply. It returns nil if the workload is not held, if the apply conflicts
// or leaves the count alone by a rule, and if the count depends on something that was not read.
func (p *CountPrediction) UnderHold(inv *inventory.Inventory) *HeldCount {
	// The overlay may have labels that the manifest has copied from the object at some earlier time.
	live := inv.Workload(p.live.Ref)
	held := p.Applier.holdOn(inv, live, p.live.Annotations)
	if held == nil || p.IsExempt || p.Result == Conflicted {
		return nil
	}
	if p.Result == Kept && !p.field.IsLive {
		return nil
	}
	request := hold.Request{Replicas: p.Stated.Replicas, IsStated: p.showsStatedCount()}
	count := hold.Count(live, held, request)
	if p.Doubt != NoDoubt && count != live.Replicas {
		return nil
	}

	after := p.After()
	after.Replicas = count
	after.Labels = live.Labels
	// The server takes a 1 that it cannot see stated for a dropped count, and does not note it.
	isNoted := request.IsStated || request.Replicas != defaultReplicas
	if isNoted && p.Doubt != ChartLooksUp {
		after.Labels = withNotes(&live.Meta, map[string]*int32{workload.ReplicasField: &request.Replicas})
	}
	return &HeldCount{Hold: held, After: after}
}

// showsStatedCount reports whether the API server can see that the manifest has the count.
func (p *CountPrediction) showsStatedCount() bool {
	applier := &p.Applier
	switch {
	case p.Stated.IsOmitted, applier.Replaces:
		return false
	case applier.ServerSide:
		return true
	}
	return !p.Stated.IsNull && !applier.keepsManifestElsewhere()
}

// holdOn returns the hold that the applier's write to a live object is subject to, or nil. annotations are those that
// the object is deployed with.
func (a *Applier) holdOn(inv *inventory.Inventory, live workload.Object, annotations map[string]string) *workload.Hold {
	recreates := a.Source != nil && a.Source.ArgoCD.Recreates(annotations)
	if recreates || a.Manager == workload.BreakGlassManager {
		return nil
	}
	return inv.HoldOn(live.Metadata())
}

// withNotes returns the labels of a held object once the hold has noted what a deploy asks for.
func withNotes(object *workload.Meta, asked map[string]*int32) labels.Set {
	noted := object.Hold()
	for field, value := range asked {
		noted.Asked[field] = value
	}
	return labels.Merge(object.Labels, noted.Labels(object.UID))
}

// heldAutoscaler returns an autoscaler as the hold leaves it after an apply that requests a spec. held may be nil.
func heldAutoscaler(live *workload.Autoscaler, held *workload.Hold, requested workload.AutoscalerSpec) *workload.Autoscaler {
	if held == nil {
		return live.WithSpec(requested)
	}
	spec := requested
	spec.Bounds = hold.Bounds(live, held, requested.Bounds)
	isPausedByStop := ptr.Equal(held.AtMost, new(int32(0))) && ptr.Equal(live.KEDA.PausedAt, held.AtMost)
	if isPausedByStop {
		spec.PausedAt = live.KEDA.PausedAt
	}
	after := live.WithSpec(spec)
	after.Labels = withNotes(&live.Meta, changedBounds(live, requested.Bounds))
	return after
}

// changedBounds returns, by field, the requested bounds that differ from an autoscaler's.
func changedBounds(live *workload.Autoscaler, requested workload.Bounds) map[string]*int32 {
	changed := map[string]*int32{}
	add := func(field string, from, to *int32) {
		if !ptr.Equal(from, to) {
			changed[field] = to
		}
	}
	minField, maxField, idleField := live.BoundFields()
	add(minField, live.Bounds.Min, requested.Min)
	add(maxField, live.Bounds.Max, requested.Max)
	add(idleField, live.Bounds.Idle, requested.Idle)
	return changed
}

// HeldBound is a bound that the hold keeps from taking the value that an apply gives it.
type HeldBound struct {
	Field string
	// Asked and Value are nil where the field is left out.
	Asked, Value *int32
}

// heldBounds returns the merged bounds that the hold has overruled in after, which may be nil.
func (m *merge) heldBounds(after workload.Deployable) (overruled []HeldBound) {
	autoscaler, isAutoscaler := after.(*workload.Autoscaler)
	if !isAutoscaler || m.hold == nil {
		return nil
	}
	result := flatten(autoscaler)
	minField, maxField, idleField := autoscaler.BoundFields()
	for _, field := range []string{minField, maxField, idleField} {
		if m.merged[field] != result[field] {
			overruled = append(overruled, HeldBound{Field: field, Asked: m.merged.count(field), Value: result.count(field)})
		}
	}
	return overruled
}

// dropDoubtsOfHeldBounds forgets the doubt about each bound that the hold keeps at its live value, since that bound
// stays whether or not the apply writes it. A doubt about a conflict remains.
func (m *merge) dropDoubtsOfHeldBounds(overruled []HeldBound) {
	for _, bound := range overruled {
		if !m.mayConflict && ptr.Equal(bound.Value, m.liveSpec.count(bound.Field)) {
			m.unsure = slices.DeleteFunc(m.unsure, func(path string) bool { return path == bound.Field })
		}
	}
}
