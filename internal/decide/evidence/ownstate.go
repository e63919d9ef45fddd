package evidence

import (
	"fmt"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// ownState returns what the workload says of itself that no finding does.
func (s *surroundings) ownState() (items []Item) {
	w := s.w
	add := func(clause string) {
		items = append(items, Item{About: w.Ref, Message: w.String() + " " + clause, IsRelevant: true})
	}
	if w.Generic != nil {
		if state := DescribeState(w.Generic.Generic); state != "" {
			message := w.String() + " " + state
			items = append(items, Item{About: w.Ref, Message: message, Quote: firstMessage(w.Generic.Generic), IsRelevant: true})
		}
		if settings := describeSettings(w.Generic.Settings); settings != "" {
			stated := w.Generic.StatedReady()
			countsOtherwise := stated != nil && *stated != w.Ready
			isRelevant := !w.Generic.HasSize || countsOtherwise
			items = append(items, Item{About: w.Ref, Message: w.String() + " has " + settings, IsRelevant: isRelevant})
		}
		return items
	}
	if w.Deleting && len(w.Finalizers) > 0 {
		add(describeDeletion(w.Finalizers))
	}
	if !w.Observed && !w.IsManifest && !w.IsShort() {
		add("has a change that its controller has not seen yet")
	}
	if waiting := w.Ready - w.Available; waiting > 0 && w.MinReady > 0 {
		add(fmt.Sprintf("counts a pod as available only once it has been ready for %s (minReadySeconds). It waits for %s",
			w.MinReady, text.Count(waiting, "pod")))
	}
	return items
}
