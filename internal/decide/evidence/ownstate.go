package evidence

import (
	"fmt"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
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
		if settings := DescribeSettings(w.Generic.Settings); settings != "" {
			items = append(items, Item{About: w.Ref, Message: w.String() + " has " + settings, IsRelevant: !w.Generic.HasSize})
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

// firstMessage returns the message of an object's weightiest statement, or "".
func firstMessage(g *workload.Generic) string {
	if statements := Statements(g); len(statements) > 0 {
		return quote(statements[0].Message)
	}
	return ""
}

// frequentRollouts says if the template keeps changing, and who writes it.
func (s *surroundings) frequentRollouts() []Item {
	const frequent = 3
	isOld := func(revision *workload.Workload) bool { return s.inv.AsOf().Sub(revision.Created) > time.Hour }
	recent := slices.DeleteFunc(s.inv.ReplicaSets(s.w), isOld)
	if len(recent) < frequent {
		return nil
	}
	message := fmt.Sprintf("it has had %d new revisions in the last hour", len(recent))
	var writers []string
	for _, entry := range slices.Concat(s.w.FieldOwners, s.w.OtherManagers) {
		if !entry.ViaScale && s.inv.AsOf().Sub(entry.Time) < time.Hour {
			writers = append(writers, tools.WriterName(s.w, entry))
		}
	}
	if len(writers) > 0 {
		message += ", in which " + text.Few(writers) + " wrote its spec"
	}
	return []Item{{About: s.w.Ref, Message: message, IsRelevant: true}}
}
