package diff

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// noteFollowUp says what an autoscaler or a ServiceScale does after an apply that changed something, and sets Next.
func (p *prediction) noteFollowUp() {
	if len(p.clauses) == 0 {
		// Every change adds a clause, so the apply changes nothing.
		return
	}
	settled := settle(p.after, p.ref)
	if settled.count != *p.To {
		p.Next = &settled.count
	}
	before := settled.count
	if p.live != nil {
		before = settle(p.inv, p.ref).count
	}
	// The move is not the apply's doing if the count was on its way there.
	isMovedByApply := p.Next != nil && before != settled.count
	switch {
	case settled.why == "":
	case isMovedByApply:
		p.sayResized(max(*p.From, before), settled.count, settled.why)
	case p.Outcome != Conflict:
		p.say(Unchanged, "%s", settled.why)
	}
	if p.live != nil {
		p.mayHarm = p.mayHarm || p.growsPastIntents()
		p.noteMissingServiceScales()
	}
}

// growsPastIntents reports whether the apply raises the count above what the intents allow, as when it undoes a stop or a cap.
func (p *prediction) growsPastIntents() bool {
	serviceScale := p.after.ServiceScale(p.ref)
	if *p.To <= *p.From || serviceScale == nil || serviceScale.Spec.Suspend {
		return false
	}
	decision := bounds.Decide(p.after, serviceScale, p.after.Now())
	boundsPlan := decision.BoundsPlan
	switch {
	case decision.AtRest, decision.Resolution.Err != nil:
		return false
	case boundsPlan == nil:
		return *p.To > decision.Resolution.Count
	}
	wanted := boundsPlan.Wanted
	// To pass the autoscaler's own maximum undoes no intent.
	isMaximumOfIntents := wanted.Max != boundsPlan.Own.Max || wanted.Min == wanted.Max
	return boundsPlan.Stops() || isMaximumOfIntents && *p.To > wanted.Max
}

// noteMissingServiceScales reports the autoscalers that the apply leaves with no ServiceScale to scale.
func (p *prediction) noteMissingServiceScales() {
	for _, autoscaler := range inventory.All[*workload.Autoscaler](p.after) {
		if workload.ServiceScaleKind.Matches(autoscaler.Target) && p.after.Get(autoscaler.Target) == nil {
			p.say(Unknown, "%s then targets a ServiceScale that does not exist, and so stops working", autoscaler.Title())
		}
	}
}

// settled is the count that a workload goes to when it is left alone.
type settled struct {
	count int32
	// why says what takes it there; empty if there is nothing to say.
	why string
}

// settle works out where a workload's ServiceScale, or else its autoscaler, takes its count.
func settle(view *inventory.Inventory, ref workload.Ref) settled {
	count := view.Workload(ref).Replicas
	autoscaled := autoscale(bounds.Autoscalers(view, ref), count)
	serviceScale := view.ServiceScale(ref)
	if serviceScale == nil || serviceScale.Spec.Suspend {
		return autoscaled
	}
	decision := bounds.Decide(view, serviceScale, view.Now())
	givesNoCount := decision.Resolution.Err != nil || decision.ConflictingAutoscalers != nil || decision.Unread != nil
	if givesNoCount {
		return autoscaled
	}
	wanted := decision.Resolution.Count
	if wanted == count && decision.Repointed != nil {
		why := decision.Repointed[0].Title() + " sizes it through ServiceScale " + serviceScale.Name + ", which takes a running controller"
		return settled{count: count, why: why}
	}
	// An autoscaler that moves the count acts before a reconcile does, on the bounds as they are.
	isAboutToStop := decision.BoundsPlan != nil && decision.BoundsPlan.Stops() && count > 0
	autoscalerActsFirst := decision.BoundsPlan != nil && autoscaled.count != count && !isAboutToStop
	if wanted == count || autoscalerActsFirst {
		return autoscaled
	}
	why := fmt.Sprintf("ServiceScale %s then takes it to %d, once a controller or apply runs", serviceScale.Name, wanted)
	return settled{count: wanted, why: why}
}

// autoscale works out where a workload's only autoscaler takes a count, whatever its metrics are.
func autoscale(autoscalers []*workload.Autoscaler, count int32) settled {
	if len(autoscalers) != 1 {
		return settled{count: count}
	}
	autoscaler := autoscalers[0]
	title := autoscaler.Title()
	withinBounds := min(max(count, autoscaler.Min), autoscaler.Max)
	follows := fmt.Sprintf("follows its metrics between %d and %d", autoscaler.Min, autoscaler.Max)
	switch pausedAt := autoscaler.KEDA.PausedAt; {
	case pausedAt != nil:
		return settled{count: *pausedAt, why: fmt.Sprintf("%s is paused, and holds it at %d", title, *pausedAt)}
	case autoscaler.KEDA.Paused:
		return settled{count: count, why: title + " is paused, and leaves it there"}
	case count == 0 && !tools.WakesFromZero(autoscaler):
		return settled{count: 0, why: title + " is off at 0, and leaves it there"}
	case tools.IsIdle(autoscaler, count):
		return settled{count: count}
	case withinBounds != count:
		return settled{count: withinBounds, why: fmt.Sprintf("%s then takes it to %d, and %s", title, withinBounds, follows)}
	}
	return settled{count: count, why: title + " then " + follows}
}
