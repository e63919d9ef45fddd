package drop

import (
	"regexp"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// deletedOrdinal matches the ordinal in a StatefulSet's Event for a pod that it deleted.
var deletedOrdinal = regexp.MustCompile(`[Dd]elete Pod \S+-(\d+) in StatefulSet`)

// HigherCountIn returns a count above a workload's present one that its own Events prove it had, and when it left
// that count. The count may have been higher still, since Kubernetes drops Events in a burst. It is 0 if they prove none.
func HigherCountIn(w *workload.Workload, events []*workload.Event) (count int32, at time.Time) {
	if w.Is(workload.ReplicaSet) || w.Is(workload.ReplicationController) || w.CloneSet != nil {
		return countBeforeDeletions(w, events)
	}
	for _, event := range events {
		if had := countShownBy(w, event); had > w.Replicas && had >= count {
			count = had
			at = event.Time
		}
	}
	return count, at
}

// countShownBy returns the least count that a workload had just before an Event, or 0. No rollout gives
// a Deployment's ReplicaSet more pods than the count, nor a StatefulSet's pod an ordinal beyond it.
func countShownBy(w *workload.Workload, event *workload.Event) int32 {
	if scaling, isScaling := event.Scaling(); isScaling && scaling.From != nil && w.Is(workload.Deployment) {
		return *scaling.From
	}
	if w.Ordinals == nil || event.Reason != workload.DeletedPodReason {
		return 0
	}
	match := deletedOrdinal.FindStringSubmatch(event.Message)
	if match == nil {
		return 0
	}
	ordinal, _ := workload.ParseCount(match[1])
	return ordinal - w.Ordinals.Start + 1
}

// countBeforeDeletions adds to a workload's count the pods that it has deleted since it last created one. A CloneSet
// also deletes pods to update them, perhaps after a surge, so those that it created since it began are taken off.
func countBeforeDeletions(w *workload.Workload, events []*workload.Event) (count int32, at time.Time) {
	const filling = 2 * time.Second
	var surplus int32
	for _, event := range events {
		isFirstFill := event.Time.Sub(w.Created) <= filling
		switch {
		case event.Reason == workload.DeletedPodReason:
			surplus += event.Count
			at = event.Time
		case event.Reason != workload.CreatedPodReason, isFirstFill:
		case w.CloneSet != nil:
			surplus -= event.Count
		default:
			surplus = 0
		}
	}
	if surplus <= 0 {
		return 0, time.Time{}
	}
	return w.Replicas + surplus, at
}
