package history

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Quiet is how long the product must have left the cluster alone. It is longer
// than the controller's pauses between passes in a soak.
const Quiet = 2 * time.Second

// The reasons of the Ready condition for a write that is withheld.
const (
	overwriteWithheld = "OverwriteWithheld"
	dataLossWithheld  = "DataLossWithheld"
)

// ending is a ServiceScale and its workload at the end. hpa may be nil.
type ending struct {
	state              state
	scale, target, hpa *Object
	own                ownership
	now                time.Time
	load               int32
}

// endings leaves target nil where the workload is missing.
func (h *History) endings() (all []ending) {
	h.followOwners()
	owners := h.followCounts()
	s := h.final()
	for _, scale := range s.where(func(o *Object) bool { return o.Kind == ServiceScale }) {
		e := ending{state: s, scale: scale, target: s.target(scale.Name), hpa: s.hpa(scale.Name), now: h.End, load: h.Load}
		if e.target != nil {
			e.own = owners[e.target.UID]
		}
		all = append(all, e)
	}
	return all
}

// Unsettled returns the violations that more time might end.
func (h *History) Unsettled() []Violation {
	var found violations
	for _, e := range h.endings() {
		switch {
		case e.target == nil:
			found.add(Converges, "%s has no target", e.scale)
		case e.saysWithheld():
			found = append(found, e.checkWithheld()...)
		default:
			found = append(found, e.checkConverged()...)
		}
	}
	s := h.final()
	for _, deployment := range s.where(func(o *Object) bool { return o.isTarget() && !awaitsDowntime(s, o) }) {
		for _, rs := range s.activeSets(deployment) {
			if desired := cmp.Or(rs.Annotations[DesiredAnnotation], rs.Annotations[RolloutAnnotation]); desired != strconv.Itoa(int(deployment.Replicas)) {
				found.add(RepairsMinimal, "%s still has desired-replicas %s, not %d", rs, desired, deployment.Replicas)
			} else if rs.Image != deployment.Image {
				found.add(Converges, "the rollout of %s has not finished", deployment)
			}
		}
	}
	if quiet := h.End.Sub(h.LastWrite); quiet < Quiet {
		found.add(Converges, "the product was still writing %s before the end", quiet.Round(time.Millisecond))
	}
	return found
}

func (e *ending) saysWithheld() bool {
	reason := e.scale.readyReason()
	return reason == overwriteWithheld || reason == dataLossWithheld
}

func (e *ending) isStoppedByPerson() bool { return e.target.Replicas == 0 && e.own.setBy.isPerson() }

// isAtRest reports that no intent is in force, and that the count is its owners'.
func (e *ending) isAtRest() bool {
	if !e.scale.mayRest(e.now) {
		return false
	}
	if e.hpa != nil || e.target.Replicas == steadyOf(e.scale) {
		return true
	}
	isOwners := e.own.setBy != Product && e.target.owesNothing(steadyOf(e.scale))
	return isOwners || e.own.setBy == Deploy && !e.own.isRepeat
}

// wanted returns the count that the workload is to settle at, unless that is withheld.
func (e *ending) wanted() int32 {
	spec := e.scale.Spec
	if e.hpa != nil {
		asks := clamp(e.load, &e.hpa.own.Min, &e.hpa.own.Max)
		if e.isStoppedByPerson() && e.staysStopped() {
			return 0
		}
		return under(spec, asks, e.now)
	}
	if e.isAtRest() {
		return e.target.Replicas
	}
	if _, isAnnotated := e.target.annotatedCount(); e.isStoppedByPerson() && !isAnnotated {
		// The intents start from a stop that was there before them.
		if n, _ := count(following(e.scale, 0), e.now); n == 0 {
			return 0
		}
	}
	n, _ := count(spec, e.now)
	return n
}

// staysStopped reports that the intents ask no pod of an HPA that is off.
func (e *ending) staysStopped() bool { return under(e.scale.Spec, 0, e.now) == 0 }

func (e *ending) checkConverged() (found violations) {
	scale, target := e.scale, e.target
	status := scale.Status
	want := e.wanted()
	if e.hpa != nil {
		if why := e.hpa.whyUnsteered(scale, e.now); why != "" {
			found.add(BoundsKept, "%s %s", e.hpa, why)
		}
	}
	if e.isAtRest() {
		found = append(found, checkLeftAtRest(scale, target, e.hpa)...)
	}
	isCurrent := status.WorkflowStatus == v1alpha1.WorkflowSucceeded && status.ObservedGeneration == scale.Generation
	switch {
	case !e.state.serves(target, want) || target.ObservedGeneration != target.Generation:
		found.add(Converges, "%s asks for %d pods; it should have settled with %d ready", target, target.Replicas, want)
	case e.hpa == nil && !e.isAtRest() && target.carries() != scale.stamp():
		found.add(Converges, "%s does not carry generation %d", target, scale.Generation)
	case !isCurrent || !ptr.Equal(status.DesiredReplicas, &want) || status.Replicas != want:
		found.add(Converges, "the status of %s does not say that generation %d succeeded with %d", scale, scale.Generation, want)
	case scale.targetUID() != target.UID:
		found.add(Converges, "%s does not name the uid of its workload", scale)
	case scale.saysAtRest() && !scale.mayRest(e.now):
		found.add(LeftAtRest, "%s says that it is at rest, with an intent in force", scale)
	}
	return found
}

// checkWithheld holds that a write stays withheld only for a cause that is there, and that the status names.
func (e *ending) checkWithheld() (found violations) {
	scale, target := e.scale, e.target
	status := scale.Status
	want := e.wanted()
	if e.hpa != nil {
		// No bounds are written either, so the live count is what the intents apply to.
		want = e.steeredCount()
	}
	desired := ptr.Deref(status.DesiredReplicas, -1)
	returnsToPerson := slices.Contains(e.personsCounts(), desired) && want < desired && desired < target.Replicas
	hasCause := e.needsOverwrite(want)
	if scale.readyReason() == dataLossWithheld {
		hasCause = target.DeletesClaims && want < target.Replicas && lacksConsent(scale, target, e.now)
	}
	isCurrent := status.WorkflowStatus == v1alpha1.WorkflowFailed && status.ObservedGeneration == scale.Generation
	switch {
	case !hasCause:
		found.add(Converges, "%s says %s, and nothing keeps it from going from %d to %d", scale, scale.readyReason(), target.Replicas, want)
	case !isCurrent || desired != want && !returnsToPerson:
		found.add(Converges, "the status of %s does not say that the %d of generation %d is withheld", scale, want, scale.Generation)
	case !e.state.serves(target, target.Replicas):
		found.add(Converges, "%s should have settled with its %d pods ready", target, target.Replicas)
	}
	return found
}

// steeredCount is the nearest count to the live one that the intents allow an autoscaled workload.
func (e *ending) steeredCount() int32 {
	if e.target.Replicas == 0 && e.staysStopped() {
		return 0
	}
	bounds := steered(e.scale.Spec, e.hpa.own, e.now)
	return clamp(e.target.Replicas, &bounds.Min, &bounds.Max)
}

// personsCounts returns the counts that the product may return to.
func (e *ending) personsCounts() []int32 {
	return slices.DeleteFunc(slices.Clone(e.own.byHand), func(n int32) bool { return isCoveredBySteady(n, e.scale, e.now) })
}

// needsOverwrite reports that going to a count would undo a person, or lower a recreated workload.
func (e *ending) needsOverwrite(want int32) bool {
	live := e.target.Replicas
	lowers := want < live
	written, isAnnotated := e.target.annotatedCount()
	isRepeat := isAnnotated && written == live && !e.own.hasUnseenDeploy
	isPersons := e.own.setBy.isPerson() && !isRepeat
	wasReturnedTo := e.hpa == nil && slices.Contains(e.personsCounts(), live)
	wasRestarted := e.hpa != nil && want == 0 && isBeyondAutoscaler(e.scale, e.target, e.hpa)
	switch {
	case want == live:
		return false
	case e.own.setBy == BreakGlass, isPersons && live == 0:
		return true
	case e.own.mayBeNew(e.state, e.target):
		return lowers || live == 0
	}
	undoesPerson := isPersons || wasReturnedTo || wasRestarted
	return lowers && undoesPerson
}
