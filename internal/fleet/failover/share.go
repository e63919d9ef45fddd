package failover

import (
	"fmt"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// shareIntent returns the intent by which a workload takes over some pods. It adds them to the count. Where that would
// add fewer, under an autoscaler or a higher floor, it is a floor so many pods above the count from before.
//
// whyKept is set if the intent is a stored one that someone has edited.
func shareIntent(
	view *inventory.Inventory, serviceScale *workload.ServiceScale, name string, share v1alpha1.TakeOver,
) (in v1alpha1.Intent, whyKept string) {
	stored, isStored := unexpiredIntent(serviceScale, name, view.Now())
	if isStored && !intent.IsShare(stored) {
		const format = "intent %s (%s) has been edited, so it is kept; unset it to have it worked out again"
		return stored, fmt.Sprintf(format, name, intent.Describe(stored))
	}

	decision := bounds.Decide(view, serviceScale, view.Now())
	// A second run keeps the base of the first, which the count has left behind since.
	var ofFirstRun *v1alpha1.Intent
	if isStored && stored.Failover != nil {
		ofFirstRun = new(intent.ShareLimit(share, stored.Failover.Base))
	}
	in = intent.Share(share)
	switch {
	case !isAutoscaled(serviceScale, &decision, view.Now()):
		return plainShare(decision.Follow(serviceScale.Spec), name, share, ofFirstRun, view.Now()), ""
	case ofFirstRun != nil:
		in = *ofFirstRun
	default:
		if base, hasBase := baseCount(view, serviceScale, &decision, name); hasBase {
			in = intent.ShareLimit(share, base)
		}
	}
	if isStored {
		in.Priority = stored.Priority
	}
	return in, ""
}

// plainShare returns the intent of a workload that has no autoscaler. It keeps the floor of a first run, which may be nil,
// unless working the share out again gives more pods.
func plainShare(
	spec v1alpha1.ServiceScaleSpec, name string, share v1alpha1.TakeOver, ofFirstRun *v1alpha1.Intent, now time.Time,
) v1alpha1.Intent {
	in := intent.Share(share)
	if base, needsFloor := floorThatAbsorbs(spec, name, share, now); needsFloor {
		in = intent.ShareLimit(share, base)
	}
	if stored := spec.Intents[name]; !intent.HasExpired(stored, now) {
		in.Priority = stored.Priority
	}
	if ofFirstRun == nil {
		return in
	}
	kept := *ofFirstRun
	kept.Priority = in.Priority
	countWith := func(in v1alpha1.Intent) int32 { return intent.Resolve(intent.Set(name, in).Apply(spec), now).Count }
	if countWith(in) > countWith(kept) {
		return in
	}
	return kept
}

// gainOf returns how many pods an intent adds to what a ServiceScale's other intents give. An autoscaler is
// taken to want the base of the intent, since its present count may have followed that.
func gainOf(view *inventory.Inventory, serviceScale *workload.ServiceScale, name string, in v1alpha1.Intent) int32 {
	now := view.Now()
	decision := bounds.Decide(view, serviceScale, now)
	without := intent.Unset(name).Apply(decision.Follow(serviceScale.Spec))
	if base, overlaps := intent.FailoverBase(without.Intents, now); overlaps && intent.IsFailoverLimit(in) {
		// That is how it will be stored.
		in = intent.Rebased(in, base)
	}
	with := intent.Set(name, in).Apply(without)
	if !isAutoscaled(serviceScale, &decision, now) {
		return intent.Resolve(with, now).Count - intent.Resolve(without, now).Count
	}

	var base int32
	if in.Failover != nil {
		base = in.Failover.Base
	}
	count := intent.ResolveUnderAutoscaler(with, now, base).Count
	if stored, isStored := unexpiredIntent(serviceScale, name, now); isStored && stored.Failover != nil {
		// The workload has grown from that base, whatever floor has been set since.
		return count - base
	}
	return count - intent.ResolveUnderAutoscaler(without, now, base).Count
}

// floorThatAbsorbs returns the count without a share, and whether a floor would swallow some of the pods that it adds.
func floorThatAbsorbs(spec v1alpha1.ServiceScaleSpec, name string, share v1alpha1.TakeOver, now time.Time) (int32, bool) {
	without := intent.Resolve(intent.Unset(name).Apply(spec), now)
	with := intent.Resolve(intent.Set(name, intent.Share(share)).Apply(spec), now)
	step, _ := with.Step(name)
	isApplied := with.Err == nil && without.Err == nil && step.State == intent.Active
	return without.Count, isApplied && with.Count-without.Count < share.Replicas
}

// storedIntent returns the failover's intent, if it is stored and has not expired. serviceScale may be nil.
func (s *Schedule) storedIntent(serviceScale *workload.ServiceScale) (in v1alpha1.Intent, isStored bool) {
	if serviceScale == nil {
		return v1alpha1.Intent{}, false
	}
	return unexpiredIntent(serviceScale, s.intentName, s.snap.Now())
}

// storedShare returns the share that an earlier run has given a workload, or none. serviceScale may be nil.
func (s *Schedule) storedShare(serviceScale *workload.ServiceScale) v1alpha1.TakeOver {
	in, isStored := s.storedIntent(serviceScale)
	if !isStored || in.TakeOver == nil {
		return v1alpha1.TakeOver{}
	}
	return *in.TakeOver
}

// hasIntentThatIsNoShare reports whether the failover's intent is in force from another plan, or from a person. serviceScale may be nil.
func (s *Schedule) hasIntentThatIsNoShare(serviceScale *workload.ServiceScale) bool {
	in, isStored := s.storedIntent(serviceScale)
	return isStored && in.TakeOver == nil
}

// PodsLeftOut returns how many pods of its shares a cluster has not taken over, since the run was refused or declined,
// or a write was withheld or has failed.
func (r *Run) PodsLeftOut() int64 {
	var pods int64
	for _, step := range r.allSteps() {
		isPlannedOnly := step.Change.Outcome == apply.Planned && (r.Refusal != nil || !r.isDryRun())
		if isPlannedOnly || !step.goesAhead() {
			pods += int64(step.share.Replicas)
		}
	}
	return pods
}
