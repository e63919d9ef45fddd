package diff

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/decide/bounds"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// followUp says what an autoscaler or a ServiceScale makes of the apply.
func (p *prediction) followUp() {
	if len(p.said) == 0 {
		return
	}
	next, words := settle(p.after, p.ref)
	outcome := Unchanged
	if next != *p.To {
		// It is not the apply's doing if the count was on its way there.
		if p.Next = &next; p.live != nil {
			if before, _ := settle(p.inv, p.ref); before != next {
				outcome = Changed
			}
		}
	}
	if words != "" && (p.Outcome != Conflict || outcome == Changed) {
		p.say(outcome, "%s", words)
	}
	if p.live == nil {
		return
	}
	for _, a := range inventory.All[*workload.Autoscaler](p.after) {
		if workload.ServiceScaleKind.Matches(a.Target) && p.after.Get(a.Target) == nil {
			p.say(Unknown, "%s then targets a ServiceScale that does not exist, and so stops working", a.Title())
		}
	}
}

// settle returns the count that a workload goes to by itself, and says why.
func settle(view *inventory.Inventory, ref workload.Ref) (int32, string) {
	count := view.Workload(ref).Replicas
	next, words := autoscale(bounds.Autoscalers(view, ref), count)
	if serviceScale := view.ServiceScale(ref); serviceScale != nil && !serviceScale.Spec.Suspend {
		switch d := bounds.Decide(view, serviceScale, view.Now()); {
		case d.Resolution.Err != nil, d.ConflictingAutoscalers != nil, d.Unread != nil:
		case d.Repointed != nil && d.Resolution.Count == count:
			return count, d.Repointed[0].Title() + " sizes it through ServiceScale " + serviceScale.Name + ", which takes a running controller"
		case d.BoundsPlan != nil && next != count && (!d.BoundsPlan.Stops() || count == 0):
			// Its autoscaler acts first, on the bounds as they are.
		case d.Resolution.Count != count:
			return d.Resolution.Count, fmt.Sprintf("ServiceScale %s then takes it to %d, once a controller or apply runs", serviceScale.Name, d.Resolution.Count)
		}
	}
	return next, words
}

func autoscale(autoscalers []*workload.Autoscaler, count int32) (int32, string) {
	if len(autoscalers) != 1 {
		return count, ""
	}
	a := autoscalers[0]
	switch within := min(max(count, a.Min), a.Max); {
	case a.KEDA.PausedAt != nil:
		return *a.KEDA.PausedAt, fmt.Sprintf("%s is paused, and holds it at %d", a.Title(), *a.KEDA.PausedAt)
	case a.KEDA.Paused:
		return count, a.Title() + " is paused, and leaves it there"
	case count == 0 && !tools.WakesFromZero(a):
		return 0, a.Title() + " is off at 0, and leaves it there"
	case tools.IsIdle(a, count):
		return count, ""
	case within != count:
		return within, fmt.Sprintf("%s then takes it to %d, and follows its metrics between %d and %d", a.Title(), within, a.Min, a.Max)
	}
	return count, fmt.Sprintf("%s then follows its metrics between %d and %d", a.Title(), a.Min, a.Max)
}
