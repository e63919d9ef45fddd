// Package evidence gathers what the objects around a workload say about its pods: its owners, the objects
// that point at it, and Events from any source. It goes by the API conventions, and knows few kinds by name.
package evidence

import (
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Item is one thing that the cluster says.
type Item struct {
	// About is the object that says it.
	About workload.Ref
	// Message is a sentence that names the object.
	Message string
	// Quote is the part of Message that is in the cluster's own words, if any.
	Quote string
	// Time is zero unless it is an Event.
	Time time.Time
	// IsRelevant marks what bears on the pods as they are now.
	IsRelevant bool
}

// surroundings is a workload with what most of the rules need to know of it.
type surroundings struct {
	inv  *inventory.Inventory
	w    *workload.Workload
	pods []*workload.Pod
	// hasProblem reports that the workload has a Warning or an Error.
	hasProblem bool
	// isTroubled reports that it has a problem, lacks pods, has too many or is at 0.
	isTroubled bool
}

// Gather returns the evidence around a workload, the most telling first. hasProblem says whether it has a Warning or an Error.
func Gather(inv *inventory.Inventory, w *workload.Workload, hasProblem bool) []Item {
	s := &surroundings{inv: inv, w: w, pods: inv.PodsOf(w), hasProblem: hasProblem}
	s.isTroubled = hasProblem || w.IsShort() || w.Replicas == 0 || w.Active() > w.Replicas
	neighbours := s.neighbours()
	return slices.Concat(
		s.ownState(),
		s.marks(),
		s.admissionChanges(),
		s.missingInjection(),
		s.injectedInRefusal(),
		s.placement(),
		s.nodesOfDaemonSet(),
		s.peersInUpdate(),
		s.nodes(),
		s.sharedNode(),
		s.claims(),
		s.frequentRollouts(),
		s.revertedTemplate(),
		s.orphans(),
		s.expiringTolerations(),
		s.metricsAPI(),
		s.events(neighbours),
		describeNeighbours(neighbours, w.Namespace),
		s.limitRanges(),
		s.budgets(),
		s.leftoverPods(),
		s.foreignPods(),
	)
}

// unreadyPods returns the workload's pods that are not ready, and may yet be.
func (s *surroundings) unreadyPods() []*workload.Pod {
	return slices.DeleteFunc(slices.Clone(s.pods), func(pod *workload.Pod) bool { return pod.Unready == nil || pod.HasFinished() })
}

// namesOf returns "a", "a and b" or "a and 2 others".
func namesOf(names []string) string {
	if len(names) <= 2 {
		return text.List(names)
	}
	return names[0] + " and " + text.Count(len(names)-1, "other")
}
