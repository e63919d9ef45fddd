package history

// serves reports whether a target, which may be nil, has a count and that many ready pods.
// It counts the pods themselves, except for a CloneSet, whose stand-in makes none.
func (s state) serves(target *Object, count int32) bool {
	if target == nil || target.Replicas != count {
		return false
	}
	if target.Kind == CloneSet {
		return target.isObserved() && target.StatusReplicas == count && target.ReadyReplicas == count
	}
	return s.podsMatchCount(target, s.countPods(target))
}

// justifiesSucceeded reports whether a target, which may be nil, serves a count, or the statuses of the latest
// generation say so. The counters of a Deployment or a Rollout are never used, since they are wrong in mid-rollout.
func (s state) justifiesSucceeded(target *Object, count int32) bool {
	if s.serves(target, count) {
		return true
	}
	if target == nil || target.Replicas != count || target.Kind == CloneSet {
		return false
	}
	reported, isCurrent := s.reportedPods(target)
	return isCurrent && s.podsMatchCount(target, reported)
}

// podsMatchCount reports whether enough pods are ready for a target's count. Only a rollout may have pods to spare.
func (s state) podsMatchCount(target *Object, pods podCounts) bool {
	isRollingOut := len(s.activeReplicaSets(target)) > 1
	return pods.ready >= target.Replicas && (pods.all <= target.Replicas || isRollingOut)
}

type podCounts struct{ all, ready int32 }

// podOwners returns the objects that make a target's pods: its ReplicaSets, or a StatefulSet itself.
func (s state) podOwners(target *Object) []*Object {
	if target.Kind == StatefulSet {
		return []*Object{target}
	}
	return s.replicaSets(target)
}

// countPods counts the pods of a target one by one.
func (s state) countPods(target *Object) podCounts {
	var total podCounts
	for _, owner := range s.podOwners(target) {
		pods := s.countPodsOwnedBy(owner)
		total.all += pods.all
		total.ready += pods.ready
	}
	return total
}

// countPodsOwnedBy counts the pods of one owner. A pod that has failed counts as ready until its
// owner says otherwise, since nobody reads pods for a status.
func (s state) countPodsOwnedBy(owner *Object) podCounts {
	var all, ready, failed int32
	for _, pod := range s {
		if pod.Kind != Pod || pod.OwnerUID != owner.UID {
			continue
		}
		if !pod.Evicted {
			all++
		}
		if pod.Ready {
			ready++
		} else if pod.Failed {
			failed++
		}
	}
	believedReady := min(ready+failed, owner.ReadyReplicas)
	return podCounts{all: all, ready: max(ready, believedReady)}
}

// reportedPods adds up what the controller manager says of a target's pods, and reports whether it has said
// so for the latest generation of every object. Succeeded promises no more than that. A controller manager that
// is short of CPU still counts pods that it has deleted, and no reader of statuses can tell.
func (s state) reportedPods(target *Object) (total podCounts, isCurrent bool) {
	isCurrent = target.isObserved()
	for _, owner := range s.podOwners(target) {
		isCurrent = isCurrent && owner.isObserved()
		total.all += max(owner.StatusReplicas, owner.Replicas)
		total.ready += min(owner.ReadyReplicas, owner.Replicas)
	}
	return total, isCurrent
}
