package failover

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
)

// Failback schedules the removal of a failover's intent, and the reconciles that
// an earlier failback was killed before. byLabel says that the snapshot's
// workloads were chosen by a selector.
func Failback(snap *inventory.Inventory, name string, byLabel bool, opts apply.Options) (*Schedule, error) {
	s, err := begin(snap, name, opts)
	if err != nil {
		return nil, err
	}
	// Otherwise each workload is found through its ServiceScale.
	s.noteGaps(func(*workload.Kind) bool { return byLabel }, "get the right to list them, or leave out -l")
	others, selected := sets.New[string](), map[workload.Ref]bool{}
	var pending []string
	for _, target := range s.inv.Workloads() {
		for i, serviceScale := range s.inv.ServiceScales(target) {
			selected[serviceScale.Ref] = true
			others.Insert(failoversOf(serviceScale)...)
			step, unfinished := Step{ref: serviceScale.Ref}, serviceScale.PendingFailbacks(s.inv.Workload(target))
			switch acts := i == 0; {
			case s.holdsIntent(serviceScale):
				step.verb = unsetIntent
			case !acts || opts.Defer:
				continue
			case slices.Contains(unfinished, s.intent):
				step.verb = reconcile
			default:
				if awaitsReconcile(s.inv, serviceScale) {
					pending = append(pending, qualifiedName(target))
				}
				continue
			}
			s.plan(s.inv, serviceScale, &step)
			s.Steps = append(s.Steps, step)
		}
	}
	var unselected []string
	for _, serviceScale := range inventory.All[*workload.ServiceScale](s.inv) {
		if byLabel && !selected[serviceScale.Ref] && s.holdsIntent(serviceScale) && s.inv.Origin().Live {
			unselected = append(unselected, qualifiedName(serviceScale.Target()))
		}
	}
	switch {
	case len(unselected) > 0:
		s.warn("failover %s stays in force on %s that -l leaves out: %s", name, text.Count(len(unselected), "workload"), text.Many(unselected))
	case len(s.Steps) == 0 && len(others) > 0:
		s.warn("no failover called %s is in force, but these are: %s", name, text.List(sets.List(others)))
	}
	if len(pending) > 0 {
		s.warn("a change that is not this failback's awaits apply or a controller on %s", text.Few(pending))
	}
	return s, nil
}

// awaitsReconcile reports an edit that no reconcile has completed, and that changes the count or the bounds.
func awaitsReconcile(inv *inventory.Inventory, serviceScale *workload.ServiceScale) bool {
	observed := serviceScale.Status.ObservedGeneration
	if autoscaled := serviceScale.Autoscaled(); autoscaled != nil {
		observed = min(observed, autoscaled.ObservedGeneration)
	}
	if observed >= serviceScale.Generation {
		return false
	}
	p := plan.New(inv, serviceScale, plan.Options{})
	return p.IsOutOfSync(p.Target)
}

func failoversOf(serviceScale *workload.ServiceScale) (names []string) {
	for intent := range serviceScale.Spec.Intents {
		if name, ok := NameOf(intent); ok {
			names = append(names, name)
		}
	}
	return names
}
