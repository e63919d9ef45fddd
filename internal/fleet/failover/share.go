package failover

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// shareIntent returns the intent by which a workload takes over some pods. It adds them to the count. Where that would
// add fewer, under an autoscaler or a higher floor, it is a floor so many pods above the count from before.
//
// whyKept is set if the intent is a stored floor or cap that cannot be worked out again.
func shareIntent(
	view *inventory.Inventory, serviceScale *workload.ServiceScale, name string, share v1alpha1.TakeOver,
) (in v1alpha1.Intent, whyKept string) {
	onTopOf := func(base int32) v1alpha1.Intent { return intent.ShareLimit(share, base) }
	if limit, whyKept, isStored := storedLimit(view, serviceScale, name, onTopOf); isStored {
		return limit, whyKept
	}

	decision := bounds.Decide(view, serviceScale, view.Now())
	var base int32
	var needsFloor bool
	if isAutoscaled(serviceScale, &decision, view.Now()) {
		base, needsFloor = baseCount(view, serviceScale, &decision, name)
	} else {
		base, needsFloor = floorThatAbsorbs(serviceScale.Spec, name, share, view.Now())
	}
	if needsFloor {
		return onTopOf(base), ""
	}
	return intent.Share(share), ""
}

// floorThatAbsorbs returns the count without a share, and whether a floor would swallow some of the pods that it adds.
func floorThatAbsorbs(spec v1alpha1.ServiceScaleSpec, name string, share v1alpha1.TakeOver, now time.Time) (int32, bool) {
	without := intent.Resolve(intent.Unset(name).Apply(spec), now)
	with := intent.Resolve(intent.Set(name, intent.Share(share)).Apply(spec), now)
	step, _ := with.Step(name)
	isApplied := with.Err == nil && without.Err == nil && step.State == intent.Active
	return without.Count, isApplied && with.Count-without.Count < share.Replicas
}

// storedShare returns the share that an earlier run has given a workload, or none. serviceScale may be nil.
func (s *Schedule) storedShare(serviceScale *workload.ServiceScale) v1alpha1.TakeOver {
	if serviceScale == nil {
		return v1alpha1.TakeOver{}
	}
	in, isStored := unexpiredIntent(serviceScale, s.intentName, s.snap.Now())
	if !isStored || in.TakeOver == nil {
		return v1alpha1.TakeOver{}
	}
	return *in.TakeOver
}

// hasIntentThatIsNoShare reports whether the failover's intent is in force from another plan, or from a person. serviceScale may be nil.
func (s *Schedule) hasIntentThatIsNoShare(serviceScale *workload.ServiceScale) bool {
	if serviceScale == nil {
		return false
	}
	in, isStored := unexpiredIntent(serviceScale, s.intentName, s.snap.Now())
	return isStored && in.TakeOver == nil
}

// growsByShare reports whether a step's intent stands for its share, and gets all that it asks for.
func (s *Schedule) growsByShare(step *Step) bool {
	isActive := func(in inspect.Intent) bool { return in.Name == s.intentName && in.State == inspect.IntentActive }
	return intent.ShareOf(step.intent) == step.share.Replicas && slices.ContainsFunc(step.Change.Intents, isActive)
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
