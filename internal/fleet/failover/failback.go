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

// FailbackOptions qualify a failback.
type FailbackOptions struct {
	apply.Options
	// HasSelector says that the snapshot's workloads were chosen by a label selector.
	HasSelector bool
}

// Failback schedules the removal of a failover's intent. It also schedules a reconcile
// wherever an earlier failback removed the intent and did not get to write the count.
func Failback(snap *inventory.Inventory, name string, opts FailbackOptions) (*Schedule, error) {
	// Ending an intent is never withheld for what a deploy tool does to those that are left.
	opts.AllowReset = true
	s, err := newSchedule(snap, name, opts.Options)
	if err != nil {
		return nil, err
	}
	// Without a selector each workload is found through its ServiceScale, so a kind that was not read hides none.
	if opts.HasSelector {
		for _, kind := range workload.Kinds() {
			s.noteGap(kind, "get the right to list them, or leave out -l")
		}
	}

	scheduler := &failbackScheduler{Schedule: s, selected: sets.New[workload.Ref](), failovers: sets.New[string]()}
	for _, target := range snap.Workloads() {
		scheduler.addWorkload(target)
	}
	var unselected []string
	if opts.HasSelector && snap.Origin().Live {
		unselected = scheduler.unselectedWithIntent()
	}

	switch {
	case len(unselected) > 0:
		s.warn("failover %s stays in force on %s that -l leaves out: %s",
			name, text.Count(len(unselected), "workload"), text.Many(unselected))
	case len(s.Steps) == 0 && len(scheduler.failovers) > 0:
		s.warn("no failover called %s is in force, but these are: %s", name, text.List(sets.List(scheduler.failovers)))
	}
	if len(scheduler.unreconciled) > 0 {
		s.warn("someone else's change is not carried out yet on %s. It awaits apply or a controller", text.Few(scheduler.unreconciled))
	}
	return s, nil
}

// failbackScheduler adds a failback's steps to a schedule, and collects what there is to warn of.
type failbackScheduler struct {
	*Schedule
	// selected are the ServiceScales of the snapshot's workloads, and failovers names every failover on them.
	selected  sets.Set[workload.Ref]
	failovers sets.Set[string]
	// unreconciled names the workloads with an edit of someone else's that has not been carried out.
	unreconciled []string
}

// addWorkload adds a step for each of a workload's ServiceScales that has the intent, or an unfinished failback.
func (s *failbackScheduler) addWorkload(target workload.Ref) {
	for i, serviceScale := range s.snap.ServiceScales(target) {
		s.selected.Insert(serviceScale.Ref)
		s.failovers.Insert(failoversOf(serviceScale)...)

		// Only the oldest of a workload's ServiceScales writes its count.
		mayReconcile := i == 0 && !s.options.Defer
		switch {
		case s.holdsIntent(serviceScale):
			s.addStep(serviceScale, unsetIntent)
		case mayReconcile && s.hasUnfinishedFailback(serviceScale):
			s.addStep(serviceScale, reconcile)
		case mayReconcile && awaitsReconcile(s.snap, serviceScale):
			s.unreconciled = append(s.unreconciled, qualifiedName(target))
		}
	}
}

func (s *failbackScheduler) addStep(serviceScale *workload.ServiceScale, verb verb) {
	step := Step{ref: serviceScale.Ref, verb: verb}
	step.Change = s.preview(&step, serviceScale)
	s.Steps = append(s.Steps, step)
}

// hasUnfinishedFailback reports whether an earlier run of this failback removed the intent and did not write the count.
func (s *failbackScheduler) hasUnfinishedFailback(serviceScale *workload.ServiceScale) bool {
	unfinished := serviceScale.PendingFailbacks(s.snap.Workload(serviceScale.Target()))
	return slices.Contains(unfinished, s.intentName)
}

// unselectedWithIntent names the workloads that have the intent and that the selector leaves out.
func (s *failbackScheduler) unselectedWithIntent() []string {
	var names []string
	for _, serviceScale := range inventory.All[*workload.ServiceScale](s.snap) {
		if s.holdsIntent(serviceScale) && !s.selected.Has(serviceScale.Ref) {
			names = append(names, qualifiedName(serviceScale.Target()))
		}
	}
	return names
}

// awaitsReconcile reports whether a ServiceScale has an edit that no reconcile has
// completed, and that changes the count or the bounds.
func awaitsReconcile(snap *inventory.Inventory, serviceScale *workload.ServiceScale) bool {
	observed := serviceScale.Status.ObservedGeneration
	if autoscaled := serviceScale.Autoscaled(); autoscaled != nil {
		observed = min(observed, autoscaled.ObservedGeneration)
	}
	if observed >= serviceScale.Generation {
		return false
	}
	p := plan.New(snap, serviceScale, plan.Options{})
	return p.IsOutOfSync(p.Target)
}

// failoversOf names the failovers that have an intent on a ServiceScale.
func failoversOf(serviceScale *workload.ServiceScale) []string {
	var names []string
	for intentName := range serviceScale.Spec.Intents {
		if name, isFailover := NameOf(intentName); isFailover {
			names = append(names, name)
		}
	}
	return names
}
