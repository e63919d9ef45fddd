package writer

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// ofEndedIntent returns the ServiceScale as the writer of a count that nobody owns, if its last intent
// ended at that count. At rest the reconciler gives up its managedFields entry, so nothing records it.
func ofEndedIntent(inv *inventory.Inventory, w *workload.Workload) (likely Writer, found bool) {
	serviceScale := inv.ServiceScale(w.Ref)
	// A scale to 0 leaves no owner, whoever made it.
	if serviceScale == nil || w.Replicas == 0 || !w.HasManagedFields || w.CountIsElsewhere {
		return Writer{}, false
	}
	restedAt, isAtRest := CameToRestAt(serviceScale, w.Replicas)
	isUneditedSince := serviceScale.HasStatusFor(w.Replicas)
	if !isAtRest || !isUneditedSince || mayHaveFollowedOther(inv, w, serviceScale, restedAt) {
		return Writer{}, false
	}
	return inferred(serviceScaleName(w), time.Time{}, "its last intent ended at this count, and it then gave up the field"), true
}

// CameToRestAt returns when the last intent of a ServiceScale, which may be nil, ended and left a count.
func CameToRestAt(serviceScale *workload.ServiceScale, count int32) (at time.Time, found bool) {
	if serviceScale == nil || !serviceScale.WasAtRest() {
		return time.Time{}, false
	}
	status := &serviceScale.Status
	wasOnlyAdopted := serviceScale.Generation == 1
	at = meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionAtRest).LastTransitionTime.Time
	return at, !wasOnlyAdopted && ptr.Equal(status.DesiredReplicas, &count)
}

// mayHaveFollowedOther reports whether a ServiceScale at rest may have its count from a later writer.
// It records such a count as steady, or under an autoscaler only in its status.
func mayHaveFollowedOther(inv *inventory.Inventory, w *workload.Workload, serviceScale *workload.ServiceScale, restedAt time.Time) bool {
	if len(inv.AutoscalersOf(w.Ref)) == 0 {
		return serviceScale.Writers[v1alpha1.IntentSteady].Time.After(restedAt)
	}
	return w.Updated.After(restedAt) && serviceScale.Updated.After(restedAt)
}

// ofRestart returns the ServiceScale as the writer of a rise that nobody owns, if that ends its stop of an autoscaled workload.
// Each kind has its own watch, so the autoscaler and the ServiceScale may be a write behind the workload, or ahead of it.
func ofRestart(inv *inventory.Inventory, before, after *workload.Workload) (likely Writer, found bool) {
	serviceScale := inv.ServiceScale(after.Ref)
	autoscalers := inv.Autoscalers(after.Ref)
	isUnownedRise := after.Replicas > before.Replicas && len(after.FieldOwners) == 0
	if !isUnownedRise || serviceScale == nil || len(autoscalers) != 1 {
		return Writer{}, false
	}
	autoscaler := cmp.Or(BoundsObject(inv, autoscalers[0]), autoscalers[0])
	stored, _ := autoscaler.Record()
	record := ptr.Deref(stored, workload.BoundsRecord{})
	stoppedFrom := cmp.Or(record.StoppedFrom, serviceScale.Status.StoppedFrom)
	if stoppedFrom == nil || after.Replicas != min(max(*stoppedFrom, autoscaler.Min), autoscaler.Max) {
		return Writer{}, false
	}
	resolution := intent.ResolveUnderAutoscaler(serviceScale.Spec, inv.Now(), after.Replicas)
	isBeingReconciled := serviceScale.Status.ObservedGeneration < serviceScale.Generation
	wasJustLifted := isBeingReconciled && resolution.Err == nil && resolution.Count == after.Replicas
	if !record.Resizing && !wasJustLifted {
		return Writer{}, false
	}
	return inferred(serviceScaleName(after), time.Time{}, "it was ending its stop, at the size from before"), true
}

// OfLastKnownChange returns the writer of a count that a snapshot gives none for, from the name that a history has for it.
func OfLastKnownChange(name string) Writer {
	return inferred(name, time.Time{}, "it made the last change that is known")
}
