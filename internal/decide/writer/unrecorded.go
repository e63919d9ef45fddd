package writer

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// OfAgreeingAutoscaler returns the autoscaler that may have made an anonymous change, and whose status has that count.
func OfAgreeingAutoscaler(inv *inventory.Inventory, w *workload.Workload, change Change) (by Writer, found bool) {
	if !change.Writer.isAnonymous() {
		return Writer{}, false
	}
	for _, autoscaler := range inv.Autoscalers(w.Ref) {
		hasChosen := autoscaler.Desired == *change.To && mayHaveFollowedMetrics(inv, autoscaler, change)
		if hasChosen || ptr.Equal(autoscaler.KEDA.PausedAt, change.To) {
			return inferred(autoscaler.Title(), autoscaler.LastScale, "it asked for this count then"), true
		}
	}
	return Writer{}, false
}

// mayHaveIdled reports whether an autoscaler idles or is paused at a count, or may have before the workload woke.
func mayHaveIdled(autoscaler *workload.Autoscaler, w *workload.Workload, count int32) bool {
	if count == 0 && autoscaler.ScaledToZero || ptr.Equal(autoscaler.KEDA.PausedAt, &count) {
		return true
	}
	idlesThere := ptr.Equal(autoscaler.KEDA.IdleAt, &count) || count == 0 && autoscaler.Min == 0
	isKeptFromWork := w.Replicas == count && ptr.Deref(autoscaler.KEDA.Active, false)
	return tools.WakesFromZero(autoscaler) && idlesThere && !isKeptFromWork
}

// mayHavePaused reports whether a ScaledObject is older than a change, and its HPA is not.
// KEDA deletes that HPA for a pause, and makes a new one afterwards.
func mayHavePaused(inv *inventory.Inventory, autoscaler *workload.Autoscaler, change Change) bool {
	scaledObject := inv.Get(workload.ScaledObjectKind.Ref(autoscaler.Namespace, autoscaler.ScaledObject))
	return scaledObject != nil && scaledObject.Metadata().Created.Before(change.Time) && autoscaler.Created.After(change.Time)
}

// mayHaveFollowedMetrics reports whether an autoscaler allows the count of a change, and may have scaled at its time.
func mayHaveFollowedMetrics(inv *inventory.Inventory, autoscaler *workload.Autoscaler, change Change) bool {
	// A change is dated by the workload's controller, which may react late.
	const reaction = 5 * time.Second
	count := *change.To
	isWithinBounds := autoscaler.Min <= count && count <= autoscaler.Max
	// Only an HPA says what it asks for, and when it scaled.
	if !autoscaler.Is(workload.HPAKind) {
		return isWithinBounds
	}
	asksForCount := count > 0 && autoscaler.Desired == count
	scaledSinceVersionBefore := !change.NotBefore.IsZero() && autoscaler.LastScale.Sub(change.NotBefore) > sameTime
	hasScaledSince := change.Time.Sub(autoscaler.LastScale) <= reaction || scaledSinceVersionBefore
	mayHaveAsked := asksForCount || isWithinBounds && !eventsRuleOut(inv, autoscaler, count)
	return hasScaledSince && mayHaveAsked
}

// eventsRuleOut reports whether an HPA's Events seem to have all its recent scales, and none of those was to a count.
func eventsRuleOut(inv *inventory.Inventory, hpa *workload.Autoscaler, count int32) bool {
	// Kubernetes lets through one Event in five minutes after a burst, so fewer than this in an hour have lost none.
	const few = 10
	events := inv.Events(&hpa.Meta)
	var occurrences int32
	for _, event := range events {
		occurrences += event.Count
		if scaling, givesSize := event.Scaling(); event.IsCombined() || givesSize && scaling.To == count {
			return false
		}
	}
	hasLastScale := slices.ContainsFunc(events, func(event *workload.Event) bool {
		return event.Reason == workload.RescaleReason && hpa.LastScale.Sub(event.Time) <= sameTime
	})
	return hasLastScale && occurrences < few
}
