package past

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// family is a workload with its ReplicaSets. It tells a resize from a step of a rollout, which has the same Events.
type family struct {
	*workload.Workload
	replicaSets []*workload.Workload
	// steps are the times at which the workload scaled a ReplicaSet, oldest first.
	steps []occurrence
}

// isCreation reports whether the first step filled the first ReplicaSet of a new workload.
func (f *family) isCreation(first occurrence) bool {
	isAtCreation := first.at.Sub(f.Created) <= skew
	adoptedReplicaSets := slices.ContainsFunc(f.replicaSets, func(rs *workload.Workload) bool { return rs.Created.Before(f.Created) })
	return isAtCreation && first.isUpFromZero() && !adoptedReplicaSets
}

// isResize reports whether step i was a resize, which changes the workload's count, and not a step of
// a rollout, which only moves pods between ReplicaSets. A resize is certain only if no other
// ReplicaSet can have had pods at the time. In doubt it returns false, so the step is left out.
func (f *family) isResize(i int) bool {
	isRollingOutUnreadReplicaSets := len(f.replicaSets) == 0 && f.Updating
	if isRollingOutUnreadReplicaSets || f.mayBeRecreate(i) {
		return false
	}
	for _, rs := range f.replicaSets {
		if f.suggestsRollout(rs, i) {
			return false
		}
	}
	return !f.unreadReplicaSetMayHavePods(f.steps[i])
}

// mayBeRecreate reports whether step i may be half of a Recreate, which empties one ReplicaSet before it fills the next.
func (f *family) mayBeRecreate(i int) bool {
	step := f.steps[i]
	isLast := i == len(f.steps)-1
	nextIsOfOther := !isLast && f.steps[i+1].ReplicaSet != step.ReplicaSet
	nextIsToCome := isLast && f.Replicas != 0
	if step.To == 0 && (nextIsOfOther || nextIsToCome) {
		return true
	}
	previousIsOfOther := i > 0 && f.steps[i-1].ReplicaSet != step.ReplicaSet
	return step.isUpFromZero() && previousIsOfOther
}

// suggestsRollout reports whether rs shows that step i may be part of a rollout. It does if the step
// filled rs when rs was new, or if the step scaled another ReplicaSet while rs may have had pods.
func (f *family) suggestsRollout(rs *workload.Workload, i int) bool {
	step := f.steps[i]
	if rs.Name == step.ReplicaSet {
		return step.isUpFromZero() && step.at.Sub(rs.Created) <= skew
	}
	return !f.wasCreatedAfter(rs, i) && !f.wasIdle(rs, step.at)
}

// wasCreatedAfter reports whether a ReplicaSet was created after step i. A deploy may change both the count and the
// template in one second. The resize then comes first and, with any surge, the new ReplicaSet's Event next.
func (f *family) wasCreatedAfter(rs *workload.Workload, i int) bool {
	at := f.steps[i].at
	if !rs.Created.Equal(at) {
		return rs.Created.After(at)
	}
	itsFirstStep := slices.IndexFunc(f.steps, func(step occurrence) bool { return step.ReplicaSet == rs.Name })
	return f.surges() && itsFirstStep == i+1
}

// surges reports whether a rollout starts new pods before it stops old ones.
func (f *family) surges() bool {
	if f.Strategy == nil || f.Strategy.Recreate {
		return false
	}
	maxSurge := f.Strategy.MaxSurge.String()
	return maxSurge != "0" && maxSurge != "0%"
}

// wasIdle reports whether a ReplicaSet is at 0, and was last written well before a time.
func (f *family) wasIdle(rs *workload.Workload, at time.Time) bool {
	lastWritten := rs.Updated
	for _, step := range f.steps {
		// Without managedFields, nothing shows that a combined Event was not about this ReplicaSet too.
		mayHideStep := step.IsCombined() && !rs.HasManagedFields
		if step.ReplicaSet == rs.Name || mayHideStep {
			lastWritten = later(lastWritten, step.at)
		}
	}
	return rs.Replicas == 0 && at.Sub(lastWritten) > skew
}

// unreadReplicaSetMayHavePods reports whether another ReplicaSet, which is known only
// by its Events because it was deleted or not read, may have had pods at a step.
func (f *family) unreadReplicaSetMayHavePods(step occurrence) bool {
	return slices.ContainsFunc(f.steps, func(other occurrence) bool {
		wasRead := slices.ContainsFunc(f.replicaSets, func(rs *workload.Workload) bool { return rs.Name == other.ReplicaSet })
		if wasRead || other.ReplicaSet == step.ReplicaSet {
			return false
		}
		noneWasRead := len(f.replicaSets) == 0
		return noneWasRead || step.at.Sub(other.at) <= skew
	})
}
