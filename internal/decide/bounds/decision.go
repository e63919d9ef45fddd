package bounds

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/owners"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Decision is what a ServiceScale's intents give, beside whatever autoscales its workload.
// At most one of BoundsPlan, ConflictingAutoscalers, Unread and Repointed is set.
type Decision struct {
	Resolution intent.Resolution
	// Assessment says whose count the workload has. It is the zero value if the workload was not read.
	owners.Assessment

	// BoundsPlan is set if exactly one autoscaler sizes the workload, and targets it directly.
	BoundsPlan *Plan
	// ConflictingAutoscalers are set if one autoscaler targets the workload directly, and another sizes it too.
	ConflictingAutoscalers []*workload.Autoscaler
	// Unread is the kind of the workload's autoscaler if that could not be read. The count is then only a guess.
	Unread *workload.Kind

	// Repointed are the autoscalers that target the ServiceScale, if none targets the workload directly.
	Repointed []*workload.Autoscaler
	// InitialAutoscalerCount is the autoscaler intent that the Repointed autoscalers need to start from,
	// if that has yet to be stored. The Resolution already counts it.
	InitialAutoscalerCount *int32
}

// subject is a ServiceScale and its workload, as one view shows them at one time.
type subject struct {
	view         *inventory.Inventory
	serviceScale *workload.ServiceScale
	// target is nil if the workload is missing or unread.
	target *workload.Workload
	now    time.Time
}

// Decide merges the intents at the given time, in the way that suits the workload's autoscalers.
func Decide(view *inventory.Inventory, serviceScale *workload.ServiceScale, now time.Time) Decision {
	if err := serviceScale.CheckUnderstood(); err != nil {
		return Decision{Resolution: intent.Resolution{Err: err}}
	}
	s := subject{view: view, serviceScale: serviceScale, target: view.Workload(serviceScale.Target()), now: now}
	direct := Autoscalers(view, serviceScale.Target())
	repointed := Autoscalers(view, serviceScale.Ref)
	switch {
	case len(direct) == 1 && len(repointed) == 0:
		return s.decideBounds(direct[0])
	case len(direct) > 0:
		return Decision{ConflictingAutoscalers: slices.Concat(direct, repointed), Resolution: s.resolveAtLiveCount()}
	case len(repointed) > 0:
		return s.decideRepointed(repointed)
	}
	// The view shows no autoscaler, but one may only be unread.
	if kind := s.unreadAutoscalerKind(); kind != nil {
		return Decision{Unread: kind, Resolution: s.resolveAtLiveCount()}
	}
	return s.decideWithoutAutoscaler()
}

// decideBounds decides for a workload that one autoscaler targets directly.
func (s *subject) decideBounds(autoscaler *workload.Autoscaler) Decision {
	plan := newBoundsPlan(s, autoscaler)
	if plan.lacksScaledObject(s.view) {
		return Decision{Unread: workload.ScaledObjectKind, Resolution: plan.resolution}
	}
	d := Decision{BoundsPlan: plan, Resolution: plan.resolution}
	if s.target != nil {
		d.Assessment = owners.AssessAutoscaled(s.view, s.serviceScale, s.target, s.now)
		d.Doubt = plan.doubt
		d.LeftTo = plan.leftTo
		d.AtRest = !intent.AnyInForce(s.serviceScale.Spec, s.now) && plan.isGivenBack()
	}
	return d
}

// decideWithoutAutoscaler merges the intents over the steady that the workload's owners ask for.
func (s *subject) decideWithoutAutoscaler() Decision {
	var d Decision
	if s.target != nil {
		d.Assessment = owners.Assess(s.view, s.serviceScale, s.target, s.now)
	}
	d.Resolution = intent.Resolve(d.Follow(s.serviceScale.Spec), s.now)
	return d
}

// liveCount returns the workload's count or, if the workload was not read, the count in the ServiceScale's status.
func (s *subject) liveCount() int32 {
	if s.target != nil {
		return s.target.Replicas
	}
	return ptr.Deref(s.serviceScale.Status.DesiredReplicas, 0)
}

// resolveAtLiveCount merges the intents as if an autoscaler asked for the live count.
func (s *subject) resolveAtLiveCount() intent.Resolution {
	return intent.ResolveUnderAutoscaler(s.serviceScale.Spec, s.now, s.liveCount())
}

// unreadAutoscalerKind returns a kind of autoscaler that the view lacks, if the status says
// that the workload has an autoscaler. Otherwise it returns nil.
func (s *subject) unreadAutoscalerKind() *workload.Kind {
	if s.serviceScale.Autoscaled() == nil {
		return nil
	}
	for _, kind := range []*workload.Kind{workload.HPAKind, workload.ScaledObjectKind} {
		if isUnread(s.view, kind) {
			return kind
		}
	}
	return nil
}

// IsDirect reports whether the workload has a direct autoscaler, including one that could not be read.
func (d *Decision) IsDirect() bool {
	return d.BoundsPlan != nil || d.ConflictingAutoscalers != nil || d.Unread != nil
}

// IsOutOfSync reports whether the count or the bounds are known to differ from what the intents give. w may be nil.
func (d *Decision) IsOutOfSync(w *workload.Workload) bool {
	if w == nil || d.Resolution.Err != nil || d.Unread != nil {
		return false
	}
	if w.Replicas != d.Resolution.Count {
		return true
	}
	return d.BoundsPlan != nil && !d.BoundsPlan.HasWantedBounds()
}

// DescribeDifference says how a workload that IsOutOfSync differs from what its intents give.
func (d *Decision) DescribeDifference(w *workload.Workload) string {
	plan := d.BoundsPlan
	onlyCountDiffers := plan == nil || plan.HasWantedBounds()
	isYetToStop := plan != nil && plan.Stops() && w.Replicas > 0
	if onlyCountDiffers || isYetToStop {
		return fmt.Sprintf("it is set to %d but its intents give %d", w.Replicas, d.Resolution.Count)
	}
	title := plan.Autoscaler.Title()
	switch {
	case plan.MayWake():
		return title + " has a minimum of 0, so it stays on and may wake the workload although its intents give 0"
	case plan.Current() != plan.Wanted:
		return fmt.Sprintf("%s has the bounds %s but its intents give %s", title, plan.Current(), plan.Wanted)
	case plan.LiftsIdle():
		return title + " may idle below what its intents give"
	}
	return title + " does not have its own bounds back"
}
