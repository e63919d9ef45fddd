package history

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

// checkRepairs checks each of the product's writes of a ReplicaSet. Unsettled finds the drift that remains.
func (h *History) checkRepairs() (found violations) {
	versionsByUID := map[string][]*Object{}
	for write, live := range h.writes() {
		if write.isTarget() {
			versionsByUID[write.UID] = append(versionsByUID[write.UID], write)
		}
		if write.Kind == ReplicaSet && write.ByProduct {
			found = append(found, checkRepair(live, write, versionsByUID[write.OwnerUID])...)
		}
	}
	return found
}

// checkRepair checks one repair. live is the state before it, and ownerVersions
// holds every version so far of the ReplicaSet's Deployment or Rollout.
func checkRepair(live state, repaired *Object, ownerVersions []*Object) violations {
	before := live[repaired.UID]
	keepsCountAndLabels := before != nil && before.Replicas == repaired.Replicas && maps.Equal(before.Labels, repaired.Labels)
	if !keepsCountAndLabels || !differsOnlyIn(before, repaired, DesiredAnnotation, MaxAnnotation, RolloutAnnotation) {
		return violated(RepairsMinimal, "the repair of %s changed more than its two annotations", repaired)
	}
	if repaired.Replicas == 0 {
		return violated(RepairsMinimal, "%s was repaired though it is not active", repaired)
	}
	if owner := live[repaired.OwnerUID]; owner != nil && awaitsDowntime(live, owner) {
		return violated(RepairsMinimal, "the repair of %s released a Recreate rollout", repaired)
	}
	for _, owner := range ownerVersions {
		if repairAgreesWith(before, repaired, owner) {
			return nil
		}
	}
	return violated(RepairsMinimal, "the repair of %s wrote numbers that its owner never had", repaired)
}

// repairAgreesWith reports whether each annotation that a repair changed agrees with the Deployment or Rollout.
func repairAgreesWith(before, repaired, owner *Object) bool {
	wanted := map[string]int32{
		DesiredAnnotation: owner.Replicas,
		RolloutAnnotation: owner.Replicas,
		MaxAnnotation:     owner.Replicas + owner.MaxSurge,
	}
	for key, want := range wanted {
		isChanged := repaired.Annotations[key] != before.Annotations[key]
		if isChanged && repaired.Annotations[key] != strconv.Itoa(int(want)) {
			return false
		}
	}
	return true
}

// awaitsDowntime reports a Recreate rollout that has yet to stop its old pods.
// A repair would stop them, so the product must withhold it.
func awaitsDowntime(live state, deployment *Object) bool {
	isOld := func(set *Object) bool { return set.Image != deployment.Image }
	return deployment.Recreate && slices.ContainsFunc(live.activeReplicaSets(deployment), isOld)
}

// checkFinalReplicaSets checks that no drift remains and that every rollout has finished,
// except where the repair must be withheld.
func checkFinalReplicaSets(final state) (found violations) {
	for _, target := range final.where((*Object).isTarget) {
		if awaitsDowntime(final, target) {
			continue
		}
		for _, set := range final.activeReplicaSets(target) {
			desired := cmp.Or(set.Annotations[DesiredAnnotation], set.Annotations[RolloutAnnotation])
			if desired != strconv.Itoa(int(target.Replicas)) {
				found.add(RepairsMinimal, "%s still has desired-replicas %s, not %d", set, desired, target.Replicas)
			} else if set.Image != target.Image {
				found.add(Converges, "the rollout of %s has not finished", target)
			}
		}
	}
	return found
}
