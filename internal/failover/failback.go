package failover

import (
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/plan"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Failback schedules the removal of a failover's intent, and the reconciles that
// an earlier failback was killed before. byLabel says that the snapshot's
// workloads were chosen by a selector.
func Failback(snap *snapshot.Snapshot, name string, byLabel bool, opts apply.Options) (*Schedule, error) {
	s, err := begin(snap, name, opts)
	if err != nil {
		return nil, err
	}
	// Otherwise each workload is found through its ServiceScale.
	s.noteGaps(func(*workload.Kind) bool { return byLabel }, "get the right to list them, or leave out -l")
	others, selected := map[string]bool{}, map[workload.Ref]bool{}
	// An older plugin's failback leaves no record of its name, so while the name is
	// known to be right, an unobserved generation is taken for that failback's.
	inForce := slices.ContainsFunc(inventory.All[*workload.ServiceScale](s.inv), s.holdsIntent)
	var pending []string
	for _, target := range s.inv.Selected() {
		for i, serviceScale := range s.inv.ServiceScales(target) {
			selected[serviceScale.Ref] = true
			for intent := range serviceScale.Spec.Intents {
				if other, ok := NameOf(intent); ok {
					others[other] = true
				}
			}
			step := Step{ref: serviceScale.Ref}
			switch acts := i == 0; {
			case s.holdsIntent(serviceScale):
				step.verb = unsetIntent
			case !acts || opts.Defer:
				continue
			case serviceScale.PendingFailback() == s.intent:
				step.verb = reconcile
			case serviceScale.Status.ObservedGeneration >= serviceScale.Generation:
				continue
			case inForce && !awaitsOtherFailover(serviceScale):
				step.verb = reconcile
			default:
				if plan.New(s.inv, serviceScale, plan.Options{}).Resizes() {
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
		s.warn("no failover called %s is in force, but these are: %s", name, text.List(slices.Sorted(maps.Keys(others))))
	}
	if len(pending) > 0 {
		s.warn("a change that is not this failback's awaits apply or a controller on %s", text.Few(pending))
	}
	return s, nil
}

func awaitsOtherFailover(serviceScale *workload.ServiceScale) bool {
	for name := range serviceScale.Spec.Intents {
		if _, ok := NameOf(name); ok {
			return true
		}
	}
	return serviceScale.PendingFailback() != ""
}
