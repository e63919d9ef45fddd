package failover

import (
	"maps"
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Failback schedules the removal of a failover's intent. A run that is killed
// between removing it and writing the target leaves no trace but an unobserved
// generation, so every ServiceScale with one is reconciled too. byLabel says that
// the snapshot's workloads were chosen by a selector.
func Failback(seen *snapshot.Snapshot, name string, byLabel bool, opts apply.Options) (*Schedule, error) {
	s, err := begin(seen, name, opts)
	if err != nil {
		return nil, err
	}
	// Otherwise each workload is found through its ServiceScale.
	s.noteGaps(func(*workload.Kind) bool { return byLabel }, "get the right to list them, or leave out -l")
	others, found := map[string]bool{}, false
	for _, target := range s.seen.Selected() {
		for i, scale := range s.seen.ServiceScales(target) {
			for intent := range scale.Spec.Intents {
				if other, ok := NameOf(intent); ok {
					others[other] = true
				}
			}
			step := Step{ref: scale.Ref}
			switch acts := i == 0; {
			case s.holdsIntent(scale):
				step.action, found = unsetIntent, true
			case acts && scale.Status.ObservedGeneration < scale.Generation && !opts.Defer:
				step.action = reconcile
			default:
				continue
			}
			step.Change = s.dryRun(s.seen, &step)
			s.Steps = append(s.Steps, step)
		}
	}
	if !found && len(others) > 0 {
		s.warn("no failover called %s is in force, but these are: %s", name, text.List(slices.Sorted(maps.Keys(others))))
	}
	return s, nil
}
