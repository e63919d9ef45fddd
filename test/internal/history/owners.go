package history

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Writer is the kind of party that wrote a count.
type Writer string

// The values of Writer.
const (
	Product Writer = "Product"
	// Owner is whoever created the workload, or has been left its count at rest.
	Owner      Writer = "Owner"
	Autoscaler Writer = "Autoscaler"
	Deploy     Writer = "Deploy"
	// Cleared is a deploy that took replicas out, which resets it to 1.
	Cleared    Writer = "Cleared"
	Person     Writer = "Person"
	BreakGlass Writer = "BreakGlass"
)

func (w Writer) isPerson() bool { return w == Person || w == BreakGlass }

// stoppedByOther is the value of v1alpha1.ReplicasAnnotation for a 0 that someone else set.
const stoppedByOther = "stopped"

// ownership is what the writes so far say of a workload's count.
//
// Where a race leaves the product a choice, it has two answers. isProtected and floor
// are what the product must not undo. setBy and byHand are what it may leave alone.
type ownership struct {
	setBy Writer
	// isRepeat reports someone else's count that the intents have given too.
	isRepeat bool
	// isRecreated reports a workload that took another's place.
	isRecreated bool
	// isProtected reports that the live count is a person's, and wasRaised that it is above the product's last.
	isProtected, wasRaised bool
	// floor is a person's count that the intents have since matched or passed.
	floor int32
	// writtenAt is the time of the product's last write, and hasUnseenDeploy reports a deploy since then.
	writtenAt       time.Time
	hasUnseenDeploy bool
	// mostDesired is the largest count that the status has had since the product's last write.
	mostDesired int32
	// byHand holds each count of a person's that the product may still return to.
	byHand []int32
}

// followCounts gives each version of a target its ownership, and each write the
// one that it found. It returns the ownership at the end, by uid.
func (h *History) followCounts() map[string]ownership {
	generations := h.generations()
	all := map[string]ownership{}
	names := map[string]bool{}
	s := state{}
	for i := range h.Objects {
		o := &h.Objects[i]
		before := s[o.UID]
		if o.isTarget() && !o.Deleted {
			o.found = all[o.UID]
			own := o.found
			switch {
			case before == nil:
				own = ownership{setBy: Owner, isRecreated: names[o.Name]}
			case o.ByProduct:
				h.afterProduct(&own, s, o, generations[o.carries()])
			default:
				own.afterOther(s, o)
			}
			names[o.Name] = true
			all[o.UID] = own
			o.left = own
		}
		s.apply(o)
		bearsOnCount := o.isTarget() || o.Kind == ServiceScale || o.Kind == HPA
		if !bearsOnCount {
			continue
		}
		if target := s.target(o.Name); target != nil {
			own := all[target.UID]
			own.review(s, target, o.Seen)
			all[target.UID] = own
		}
	}
	return all
}

// afterOther takes in a write by anyone but the product. s is the state before it.
func (own *ownership) afterOther(s state, o *Object) {
	before := s[o.UID]
	written, isAnnotated := o.annotatedCount()
	if !isAnnotated {
		// A replacement erases the only record of these.
		own.floor = 0
		own.wasRaised = own.wasRaised && !before.hasCountAnnotation()
	}
	if o.Annotations[OwnerAnnotation] != before.Annotations[OwnerAnnotation] {
		own.hasUnseenDeploy = true
	}
	if o.Replicas == before.Replicas {
		return
	}
	last := written
	if scale := s.scale(o.Name); !isAnnotated && scale != nil {
		last = ptr.Deref(scale.Status.DesiredReplicas, 0)
	}
	own.setBy = o.Writer
	own.isRepeat = isAnnotated && written == o.Replicas
	// An autoscaler's rescale does not end the protection of a person's restart; review does that.
	staysProtected := o.Writer == Autoscaler && own.isProtected
	own.isProtected = staysProtected || (o.Writer.isPerson() && !own.isRepeat)
	own.wasRaised = o.Replicas > max(before.Replicas, last)
	switch {
	case o.Writer.isPerson():
		own.floor = min(own.floor, o.Replicas)
		own.noteByHand(o.Replicas)
	case o.Writer == Deploy:
		own.floor = 0
	}
}

// afterProduct takes in a write by the product, for a generation that may be nil. s is the state before it.
func (h *History) afterProduct(own *ownership, s state, o, decided *Object) {
	before := s[o.UID]
	isAutoscaled := s.hpa(o.Name) != nil
	own.writtenAt = o.Seen
	own.hasUnseenDeploy = false
	switch {
	case isAutoscaled && o.Replicas != before.Replicas:
		*own = ownership{setBy: Product, isRecreated: own.isRecreated}
		return
	case isAutoscaled:
		return
	case !o.hasCountAnnotation():
		own.afterLettingGo(before)
		return
	}

	sent, _ := h.sent(o)
	isNew := own.isKnownAsNew(s, before)
	if own.mayBeNew(s, before) {
		own.noteByHand(before.Replicas)
	} else if own.setBy == Deploy && !own.isRepeat {
		own.byHand = nil
	}
	own.byHand = slices.DeleteFunc(slices.Clone(own.byHand), func(n int32) bool {
		return n > sent || isCoveredBySteady(n, decided, before.Seen.Add(-clockError))
	})

	// With no annotation to compare it with, a count is a raise if it passes steady, or what the intents had given.
	isLarger := before.Replicas > min(steadyOf(decided), own.mostDesired)
	own.mostDesired = 0
	showsRaise := isLarger || before.hasCountAnnotation()
	wasRaised := own.isProtected && own.wasRaised && showsRaise
	passesPerson := wasRaised || (isNew && isLarger)
	if passesPerson {
		own.floor = before.Replicas
	}
	if isCoveredBySteady(own.floor, decided, o.Seen) || h.mayOverwrite(o) {
		own.floor = 0
	}
	own.wasRaised = false

	staysTheirs := own.setBy == BreakGlass || own.setBy == Person && o.Replicas == 0
	switch {
	case sent != before.Replicas:
		own.setBy = Product
		own.isRepeat = false
		own.isProtected = false
	case !staysTheirs:
		own.isRepeat = true
		own.isProtected = false
	}
}

// afterLettingGo takes in a fence, or the removal of the product's annotations.
func (own *ownership) afterLettingGo(before *Object) {
	if own.setBy == Product {
		own.setBy = Owner
	}
	own.floor = 0
	own.byHand = nil
	if own.setBy.isPerson() {
		own.noteByHand(before.Replicas)
	}
}

func (own *ownership) noteByHand(count int32) {
	own.byHand = append(slices.Clone(own.byHand), count)
}

// review ends the protection of a count that has become the workload's normal size.
func (own *ownership) review(s state, target *Object, now time.Time) {
	scale := s.scale(target.Name)
	if hpa := s.hpa(target.Name); hpa != nil {
		own.isProtected = own.isProtected && isBeyondAutoscaler(scale, target, hpa)
		return
	}
	if scale != nil {
		own.mostDesired = max(own.mostDesired, ptr.Deref(scale.Status.DesiredReplicas, 0))
	}
	if isCoveredBySteady(own.floor, scale, now) {
		own.floor = 0
	}
	if target.hasCountAnnotation() {
		return
	}
	if isStartingPoint(scale, target) {
		own.isProtected = false
	}
	isFollowed := scale != nil && scale.mayRest(now) && scale.saysAtRest() && steadyOf(scale) == target.Replicas
	if isFollowed && ptr.Equal(scale.Status.DesiredReplicas, &target.Replicas) {
		own.setBy = Owner
		own.byHand = nil
	}
}

// isCoveredBySteady reports a person's count that needs no remembering, since no intent is in force to go below it.
func isCoveredBySteady(count int32, scale *Object, now time.Time) bool {
	if scale == nil {
		return count == 0
	}
	for name, in := range scale.Spec.Intents {
		if name != v1alpha1.IntentSteady && !hasExpired(in, now) {
			return false
		}
	}
	return count <= steadyOf(scale)
}

// isStartingPoint reports that intents are laid over this count: it is the recorded steady, or what
// a stated steady found. A stop is that only for a ServiceScale which has never been reconciled.
func isStartingPoint(scale, target *Object) bool {
	if scale == nil {
		return true
	}
	desired := scale.Status.DesiredReplicas
	if isReported := ptr.Equal(desired, &target.Replicas); isReported && target.Replicas > 0 {
		return true
	}
	if scale.hasRecordedSteady() {
		return steadyOf(scale) == target.Replicas
	}
	return desired == nil
}

// isBeyondAutoscaler reports a count that an HPA cannot have chosen: a 0 that the
// product did not ask for, or pods where the product has finished stopping them.
func isBeyondAutoscaler(scale, target, hpa *Object) bool {
	r := hpa.record()
	hasStop := r != nil && r.StoppedFrom != nil
	if target.Replicas > 0 {
		return hasStop && !r.Resizing
	}
	return !hasStop && (scale == nil || !scale.saysStopped())
}

// isKnownAsNew reports a workload other than the one that the ServiceScale names, until the product has written it.
func (own *ownership) isKnownAsNew(s state, target *Object) bool {
	scale := s.scale(target.Name)
	return own.mayBeNew(s, target) && scale != nil && scale.targetUID() != ""
}

// mayBeNew is also true where the ServiceScale names no workload yet.
func (own *ownership) mayBeNew(s state, target *Object) bool {
	scale := s.scale(target.Name)
	isNoted := scale != nil && scale.targetUID() == target.UID
	return own.isRecreated && !isNoted && !target.hasCountAnnotation()
}

func (o *Object) targetUID() string { return o.Annotations[v1alpha1.TargetUIDAnnotation] }

func (o *Object) hasCountAnnotation() bool { return o.Annotations[v1alpha1.ReplicasAnnotation] != "" }

// annotatedCount returns the count that the product last wrote as its own.
func (o *Object) annotatedCount() (count int32, ok bool) {
	n, err := strconv.ParseInt(o.Annotations[v1alpha1.ReplicasAnnotation], 10, 32)
	return int32(n), err == nil
}

// Marks names what the product has left on a workload or an HPA.
func (o *Object) Marks() (marks []string) {
	for key := range o.Annotations {
		if strings.HasPrefix(key, v1alpha1.Group+"/") {
			marks = append(marks, key)
		}
	}
	slices.Sort(marks)
	if o.HasProductEntry {
		marks = append(marks, "a managedFields entry")
	}
	return marks
}

// steadyOf is 0 without a ServiceScale, or without the intent.
func steadyOf(scale *Object) int32 {
	if scale == nil {
		return 0
	}
	return ptr.Deref(scale.Spec.Intents[v1alpha1.IntentSteady].Replicas, 0)
}

func (o *Object) hasRecordedSteady() bool {
	steady := o.Spec.Intents[v1alpha1.IntentSteady]
	return steady.Replicas != nil && ptr.Equal(steady.Replicas, steady.RecordedReplicas)
}

// mayRest reports that no intent is in force but a recorded steady.
func (o *Object) mayRest(now time.Time) bool {
	for name, in := range o.Spec.Intents {
		isRecordedSteady := name == v1alpha1.IntentSteady && o.hasRecordedSteady()
		if !isRecordedSteady && !hasExpired(in, now) {
			return false
		}
	}
	return true
}

func (o *Object) saysAtRest() bool {
	return o.Status.ObservedGeneration == o.Generation && meta.IsStatusConditionTrue(o.Status.Conditions, v1alpha1.ConditionAtRest)
}

func (o *Object) saysStopped() bool {
	condition := meta.FindStatusCondition(o.Status.Conditions, v1alpha1.ConditionAutoscaled)
	return condition != nil && condition.Reason == "Stopped"
}

func (o *Object) readyReason() string {
	if ready := meta.FindStatusCondition(o.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
		return ready.Reason
	}
	return ""
}
