package history

import (
	"encoding/json"
	"strings"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// checkRest holds that the count is left to its owners: the recorded steady follows
// them alone, and at rest the product changes nothing. Unsettled finds what is left behind.
func (h *History) checkRest() (found violations) {
	generations := h.generations()
	for o, s := range h.writes() {
		before := s[o.UID]
		switch {
		case before == nil || o.Deleted:
		case o.Kind == ServiceScale && movesRecordedSteady(before, o):
			if !h.ownersAskedFor(before, o) {
				found.add(LeftAtRest, "the recorded steady of %s became %d, which its owners did not ask for", o, steadyOf(o))
			}
		case !o.isTarget() || !o.ByProduct || s.hpa(o.Name) != nil:
		case o.hasCountAnnotation():
			found = append(found, checkOwnersCount(s, o, generations[o.carries()])...)
		case o.found.setBy == Product && !h.wasGivenBack(before, o):
			found.add(LeftAtRest, "%s lost its annotations before its count was given back", o)
		}
	}
	return found
}

func movesRecordedSteady(before, after *Object) bool {
	return before.hasRecordedSteady() && after.hasRecordedSteady() && steadyOf(before) != steadyOf(after)
}

// ownersAskedFor reports whether the workload had the new recorded steady from a deploy, or from
// anyone but the product at rest. A person's 0 is never recorded, so that the size before it is kept.
func (h *History) ownersAskedFor(before, scale *Object) bool {
	return h.ever(before.Revision, scale.Revision, func(s state) bool {
		target := s.target(scale.Name)
		if target == nil || target.Replicas != steadyOf(scale) {
			return false
		}
		setBy := target.left.setBy
		wasSetAtRest := setBy != Product && target.Replicas > 0 && scale.mayRest(scale.Seen)
		return setBy == Deploy || wasSetAtRest
	})
}

// checkOwnersCount is for a write of the count for a generation, which may be nil. s is the state before it.
func checkOwnersCount(s state, o, decided *Object) (found violations) {
	before := s[o.UID]
	own := o.found
	if decided == nil || !decided.hasRecordedSteady() || own.setBy == Product || own.isRepeat {
		return nil
	}
	wasAtRest := decided.mayRest(before.Seen.Add(-clockError)) && before.owesNothing(steadyOf(decided))
	isRequest := own.setBy == Deploy && !own.mayBeNew(s, before) && !repeatsStatus(s, before)
	switch {
	case wasAtRest && o.Replicas != before.Replicas:
		found.add(LeftAtRest, "%s went from %d to %d at rest", o, before.Replicas, o.Replicas)
	case isRequest && steadyOf(decided) != before.Replicas:
		found.add(LeftAtRest, "%s was written over a deploy's %d, with the recorded steady still at %d", o, before.Replicas, steadyOf(decided))
	}
	return found
}

// repeatsStatus reports a replacement that erased the annotations, and has the count that the product last reported.
func repeatsStatus(s state, target *Object) bool {
	scale := s.scale(target.Name)
	if scale == nil || scale.Status.DesiredReplicas == nil {
		return false
	}
	return !target.hasCountAnnotation() && *scale.Status.DesiredReplicas == target.Replicas
}

// owesNothing reports that the product has written no count, or last wrote the steady one and held no person's.
func (o *Object) owesNothing(steady int32) bool {
	written, isAnnotated := o.annotatedCount()
	return !isAnnotated || written == steady && o.raisedTo() == nil
}

// raisedTo returns the person's count in v1alpha1.CountAnnotation, if there is one.
func (o *Object) raisedTo() *int32 {
	var record struct{ RaisedTo *int32 }
	if json.Unmarshal([]byte(o.Annotations[v1alpha1.CountAnnotation]), &record) != nil {
		return nil
	}
	return record.RaisedTo
}

// wasGivenBack reports that the product's count was the recorded steady, with no intent in force.
// A command may have read the ServiceScale as early as it began.
func (h *History) wasGivenBack(before, o *Object) bool {
	since := before.Revision
	for _, c := range h.Commands {
		if c.mayHaveWritten(o) {
			since = min(since, c.Start.Revision)
		}
	}
	return h.ever(since, o.Revision, func(s state) bool {
		scale := s.scale(o.Name)
		return scale != nil && scale.mayRest(o.Seen) && steadyOf(scale) == o.Replicas
	})
}

// checkLeftAtRest is for the end, and for a ServiceScale that is at rest. hpa may be nil.
func checkLeftAtRest(scale, target, hpa *Object) (found violations) {
	for _, o := range []*Object{target, hpa} {
		if o != nil && len(o.Marks()) > 0 {
			found.add(LeftAtRest, "%s still has %s", o, strings.Join(o.Marks(), ", "))
		}
	}
	isFollowed := hpa != nil || target.Replicas == 0 || steadyOf(scale) == target.Replicas
	if !isFollowed {
		found.add(LeftAtRest, "the recorded steady of %s is %d, and its owners ask for %d", scale, steadyOf(scale), target.Replicas)
	}
	if !scale.saysAtRest() {
		found.add(LeftAtRest, "the status of %s does not say that it is at rest", scale)
	}
	return found
}
