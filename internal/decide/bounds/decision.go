// Package bounds applies intents to an autoscaled workload. The autoscaler stays in
// charge, between the counts that the intents give for its own minimum and maximum.
// docs/autoscaled.md has the rules.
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
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Decision is what a ServiceScale's intents give, beside whatever autoscales its workload.
type Decision struct {
	Resolution intent.Resolution
	// Assessment says whose count the workload has. It is the zero value if the workload was not read.
	owners.Assessment
	// BoundsPlan is set if one autoscaler targets the workload itself.
	BoundsPlan *BoundsPlan
	// ConflictingAutoscalers are set if another one sizes it too.
	ConflictingAutoscalers []*workload.Autoscaler
	// Unread is the kind of its autoscaler if that could not be read. The count is then only a guess.
	Unread *workload.Kind

	// Repointed are the autoscalers that target the ServiceScale, if no other does.
	Repointed []*workload.Autoscaler
	// InitialAutoscalerCount is the autoscaler intent that they lack. The Resolution already counts it.
	InitialAutoscalerCount *int32
}

// Decide merges the intents at the given time.
func Decide(view *inventory.Inventory, serviceScale *workload.ServiceScale, now time.Time) Decision {
	if err := serviceScale.CheckUnderstood(); err != nil {
		return Decision{Resolution: intent.Resolution{Err: err}}
	}
	var d Decision
	w := view.Workload(serviceScale.Target())
	direct, repointed := Autoscalers(view, serviceScale.Target()), Autoscalers(view, serviceScale.Ref)
	count := ptr.Deref(serviceScale.Status.DesiredReplicas, 0)
	if w != nil {
		count = w.Replicas
	}
	switch {
	case len(direct) == 1 && len(repointed) == 0:
		d.BoundsPlan = steer(view, direct[0], serviceScale, count, now)
		if d.Resolution = d.BoundsPlan.resolution; d.BoundsPlan.lacksScaledObject(view) {
			d.BoundsPlan, d.Unread = nil, workload.ScaledObjectKind
		} else if w != nil {
			d.Assessment = owners.AssessAutoscaled(view, serviceScale, w, now)
			d.AtRest = !intent.AnyInForce(serviceScale.Spec, now) && d.BoundsPlan.isGivenBack()
		}
		return d
	case len(direct) > 0:
		d.ConflictingAutoscalers = slices.Concat(direct, repointed)
	case len(repointed) > 0:
		if d.Repointed = repointed; w != nil {
			d.InitialAutoscalerCount = seedFor(view, serviceScale, repointed[0], w.Replicas)
		}
		count = ptr.Deref(d.InitialAutoscalerCount, 0)
	case serviceScale.Autoscaled() != nil:
		d.Unread = unreadKind(view)
	}
	spec := serviceScale.Spec
	if w != nil && !d.IsDirect() {
		d.Assessment = owners.Assess(view, serviceScale, w, now)
	}
	if d.Repointed != nil {
		// The count is the autoscaler's to ask for, through its intent.
		d.AtRest, d.Steady = false, nil
	}
	if d.Steady != nil {
		spec = d.Follow(spec)
	}
	switch {
	case d.IsDirect() || d.InitialAutoscalerCount != nil:
		d.Resolution = intent.ResolveUnder(spec, now, count)
	case d.Repointed != nil:
		d.Resolution = intent.ResolveRepointed(spec, now)
	default:
		d.Resolution = intent.Resolve(spec, now)
	}
	return d
}

// Autoscalers returns those that target an object, less an HPA that KEDA has yet to point elsewhere.
func Autoscalers(view *inventory.Inventory, target workload.Ref) []*workload.Autoscaler {
	return slices.DeleteFunc(view.Autoscalers(target), func(a *workload.Autoscaler) bool {
		holder := BoundsObjectOf(view, a)
		return holder != nil && holder.Target != target
	})
}

// BoundsObjectOf returns the object whose spec has an autoscaler's bounds: the HPA, or
// the ScaledObject that runs it. It is nil if that is missing or unread.
func BoundsObjectOf(view *inventory.Inventory, a *workload.Autoscaler) *workload.Autoscaler {
	if a.ScaledObject == "" {
		return a
	}
	holder, _ := view.Get(workload.ScaledObjectKind.Ref(a.Namespace, a.ScaledObject)).(*workload.Autoscaler)
	return holder
}

// Recorded returns those of the autoscalers' holders that have bounds to restore.
func Recorded(view *inventory.Inventory, autoscalers []*workload.Autoscaler) (holders []*workload.Autoscaler) {
	for _, a := range autoscalers {
		if holder := BoundsObjectOf(view, a); holder != nil && holder.HasRecord() {
			holders = append(holders, holder)
		}
	}
	return holders
}

func unreadKind(view *inventory.Inventory) *workload.Kind {
	for _, kind := range []*workload.Kind{workload.HPAKind, workload.ScaledObjectKind} {
		if isUnread(view, kind) {
			return kind
		}
	}
	return nil
}

func isUnread(view *inventory.Inventory, kind *workload.Kind) bool {
	_, unread := view.WhyUnread(kind)
	return unread || !view.WasListed(kind)
}

// seedFor also replaces a number from before the autoscaler last targeted the workload itself.
func seedFor(view *inventory.Inventory, serviceScale *workload.ServiceScale, a *workload.Autoscaler, live int32) *int32 {
	if live == 0 && wasStopped(serviceScale, recordOf(BoundsObjectOf(view, a))) {
		// An intent of 0 would keep the autoscaler off after the stop has ended.
		live = max(a.Min, 1)
	}
	stored := serviceScale.Spec.Intents[v1alpha1.IntentAutoscaler].Replicas
	if serviceScale.Spec.Suspend || stored != nil && (serviceScale.Autoscaled() == nil || *stored >= live) {
		return nil
	}
	return &live
}

// IsDirect reports an autoscaler that targets the workload itself.
func (d *Decision) IsDirect() bool {
	return d.BoundsPlan != nil || d.ConflictingAutoscalers != nil || d.Unread != nil
}

// IsOutOfSync reports whether the count or the bounds differ from what the intents give.
func (d *Decision) IsOutOfSync(w *workload.Workload) bool {
	if w == nil || d.Resolution.Err != nil || d.Unread != nil {
		return false
	}
	return w.Replicas != d.Resolution.Count || d.BoundsPlan != nil && !d.BoundsPlan.HasBounds()
}

// DescribeDifference is for a workload that IsOutOfSync.
func (d *Decision) DescribeDifference(w *workload.Workload) string {
	switch s := d.BoundsPlan; {
	case s == nil || s.HasBounds() || s.Stops() && w.Replicas > 0:
		return fmt.Sprintf("it is set to %d but its intents give %d", w.Replicas, d.Resolution.Count)
	case s.MayWake():
		return s.Autoscaler.Title() + " has a minimum of 0, so it stays on and may wake the workload although its intents give 0"
	case s.Current() != s.Wanted:
		return fmt.Sprintf("%s has the bounds %s but its intents give %s", s.Autoscaler.Title(), s.Current(), s.Wanted)
	case s.LiftsIdle():
		return s.Autoscaler.Title() + " may idle below what its intents give"
	default:
		return s.Autoscaler.Title() + " does not have its own bounds back"
	}
}
