package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/decide/unready"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// checkHeldUpdate reports pods that are outdated, and that the update strategy leaves so.
func checkHeldUpdate(e *examination) {
	if why := whyUpdateIsHeld(e.workload); why != "" {
		e.add(CodeUpdateHeld, SeverityInfo, e.commandToDescribe(e.ref), "%s", why)
	}
}

// whyUpdateIsHeld says how many pods keep an old template, and why. It is empty if none does.
func whyUpdateIsHeld(w *workload.Workload) string {
	if w.CloneSet != nil && w.CloneSet.Partitioned > 0 && w.Updating {
		return "its partition keeps " + text.Count(w.CloneSet.Partitioned, "pod") + " on the old revision, until it is lowered"
	}
	if !w.HasOutdatedPods() {
		return ""
	}
	updated := fmt.Sprintf("%d of %d pods have the current template", w.UpdatedReplicas, w.Current)
	isOnDelete, partition := updateStrategyOf(w)
	switch {
	case isOnDelete:
		return updated + ". Its update strategy is OnDelete, so a pod is updated only when a person or an operator deletes it"
	case partition > 0 && w.UpdatedReplicas >= w.Current-partition:
		return fmt.Sprintf("%s. Its partition of %d keeps the others as they are, until it is lowered", updated, partition)
	}
	return ""
}

// updateStrategyOf reads the update strategy of a StatefulSet, or of any other kind that uses the same words.
func updateStrategyOf(w *workload.Workload) (isOnDelete bool, partition int32) {
	if w.Ordinals != nil {
		return w.Ordinals.OnDelete, w.Ordinals.Partition
	}
	if w.Generic == nil {
		return false, 0
	}
	settings := w.Generic.Settings
	isOnDelete = slices.ContainsFunc(settings, func(s workload.Setting) bool { return strings.EqualFold(s.Value, "OnDelete") })
	if i := slices.IndexFunc(settings, func(s workload.Setting) bool { return s.Key() == "partition" }); i >= 0 {
		partition, _ = workload.ParseCount(settings[i].Value)
	}
	return isOnDelete, partition
}

// checkRefusedChanges reports a ReplicaSet that cannot be created, and pods that cannot be deleted.
func checkRefusedChanges(e *examination) {
	w := e.workload
	// Where ReplicaSets keep colliding, that is the cause, and has a finding of its own.
	if _, isColliding := e.collisions(); w.ReplicaSetFailure != "" && !isColliding {
		e.add(CodePodCreationFailed, SeverityError, e.commandToDescribe(e.ref),
			"the ReplicaSet for the template of %s cannot be created, so it has no pod of that: %s", w.Ref, w.ReplicaSetFailure)
	}
	if refusal := unready.RefusalToDelete(e.inv, w); refusal != "" {
		e.add(CodePodDeletionFailed, SeverityWarning, e.kubectl("get", "events", "--field-selector", "reason=FailedDelete"),
			"%s keeps %s for a count of %d, since their deletion is refused: %s", w.Ref, text.Count(w.Current, "pod"), w.Replicas, refusal)
	}
}
