package history

import (
	"slices"
	"strconv"
)

// checkRepairs covers each write of a ReplicaSet. Unsettled finds the drift that remains.
func (h *History) checkRepairs() (found violations) {
	versions := map[string][]*Object{}
	for o, s := range h.writes() {
		if o.isTarget() {
			versions[o.UID] = append(versions[o.UID], o)
		}
		if o.Kind != ReplicaSet || !o.ByProduct {
			continue
		}
		before, deployment := s[o.UID], s[o.OwnerUID]
		switch {
		case before == nil || before.Replicas != o.Replicas || !differsOnlyIn(before, o, DesiredAnnotation, MaxAnnotation, RolloutAnnotation):
			found.add(RepairsMinimal, "the repair of %s changed more than its two annotations", o)
		case o.Replicas == 0:
			found.add(RepairsMinimal, "%s was repaired though it is not active", o)
		case deployment != nil && awaitsDowntime(s, deployment):
			found.add(RepairsMinimal, "the repair of %s released a Recreate rollout", o)
		case !slices.ContainsFunc(versions[o.OwnerUID], func(d *Object) bool { return restates(before, o, d) }):
			found.add(RepairsMinimal, "the repair of %s wrote numbers that its owner never had", o)
		}
	}
	return found
}

// restates reports whether what a repair changed agrees with the Deployment or Rollout.
func restates(before, after, deployment *Object) bool {
	agrees := func(key string, want int32) bool {
		return after.Annotations[key] == before.Annotations[key] || after.Annotations[key] == strconv.Itoa(int(want))
	}
	return agrees(DesiredAnnotation, deployment.Replicas) && agrees(RolloutAnnotation, deployment.Replicas) && agrees(MaxAnnotation, deployment.Replicas+deployment.MaxSurge)
}

// awaitsDowntime reports the one repair that is withheld.
func awaitsDowntime(s state, deployment *Object) bool {
	return deployment.Recreate && slices.ContainsFunc(s.activeSets(deployment), func(rs *Object) bool { return rs.Image != deployment.Image })
}
