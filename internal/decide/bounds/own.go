package bounds

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// ownBounds returns the bounds that an autoscaler's owner last asked for. A bound is the
// recorded one until someone changes it, or applies the very value that was written.
func ownBounds(a *workload.Autoscaler, record *workload.BoundsRecord) workload.Bounds {
	if record == nil {
		return a.Bounds
	}
	manifest := lastAppliedBounds(a)
	earlierManifest := ptr.Deref(record.LastApplied, record.Own)
	pick := func(field string, of func(workload.Bounds) *int32) *int32 {
		current := of(a.Bounds)
		wasChanged := !ptr.Equal(current, of(record.Written))
		isNewInManifest := manifest != nil && ptr.Equal(of(*manifest), current) && !ptr.Equal(of(earlierManifest), current)
		isRaised := current != nil && *current > ptr.Deref(of(record.Own), 0)
		mayBeLasting := isRaised && a.Min < a.Max
		if wasChanged || isNewInManifest || isAppliedByOwner(a, field, mayBeLasting) {
			return current
		}
		return of(record.Own)
	}
	minField, maxField, idleField := a.BoundFields()
	own := workload.Bounds{
		Min:  pick(minField, func(b workload.Bounds) *int32 { return b.Min }),
		Max:  pick(maxField, func(b workload.Bounds) *int32 { return b.Max }),
		Idle: pick(idleField, func(b workload.Bounds) *int32 { return b.Idle }),
	}
	// A changed bound may pass the other one's recorded value, and is the newer wish.
	if r := rangeOf(a, own); r.Min > r.Max && ptr.Equal(own.Max, record.Own.Max) {
		own.Max = &r.Min
	} else if r.Min > r.Max {
		own.Min = &r.Max
	}
	return own
}

// lastAppliedBounds returns those of the manifest that "kubectl apply" last applied. It is
// nil if there is none, or if the manifest may hold copies of live values.
func lastAppliedBounds(a *workload.Autoscaler) *workload.Bounds {
	if !a.HasLastApplied || a.LastAppliedIsCopy || tools.LastApplier(a.AsWorkload()) != nil {
		return nil
	}
	manifest, ok := a.ApplyRecord.LastApplied(&a.Meta).(*workload.Autoscaler)
	if !ok {
		return nil
	}
	return &manifest.Bounds
}

// isAppliedByOwner reports that someone has applied, server-side, a value that the reconciler wrote.
//
// A Helm upgrade conflicts unless its chart is given the bounds in force, so Helm's may be only
// that. It counts if mayBeLasting: a cap or a pin that outlasted its intent would be an outage.
func isAppliedByOwner(a *workload.Autoscaler, field string, mayBeLasting bool) bool {
	return slices.ContainsFunc(coOwners(a, field), func(owner workload.FieldOwner) bool {
		return owner.ServerSide && (mayBeLasting || !tools.IsHelm(owner))
	})
}

// coOwners returns those who share a field with the reconciler as a wish of their own. That
// rules out a tool that can keep live values, and whoever has copied the record with it.
func coOwners(a *workload.Autoscaler, field string) []workload.FieldOwner {
	reconciler, others := a.ManagedFields.OwnersOf(field)
	if !reconciler {
		return nil
	}
	_, copiers := a.ManagedFields.OwnersOf(v1alpha1.BoundsAnnotation)
	return slices.DeleteFunc(others, func(owner workload.FieldOwner) bool {
		return tools.MayApplyLiveValues(owner) || slices.Contains(copiers, owner)
	})
}
