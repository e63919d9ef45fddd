package past

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// occurrence is the first or the last time of an Event that gives a size. Kubernetes does not keep the times between.
type occurrence struct {
	workload.Scaling
	at time.Time
}

// occurrencesOf returns, oldest first, the occurrences of those Events that give a size.
func occurrencesOf(events []*workload.Event) []occurrence {
	var all []occurrence
	for _, event := range events {
		scaling, givesSize := event.Scaling()
		if !givesSize {
			continue
		}
		if event.Count > 1 && !event.IsCombined() {
			all = append(all, occurrence{Scaling: scaling, at: event.First})
		}
		all = append(all, occurrence{Scaling: scaling, at: event.Time})
	}
	slices.SortStableFunc(all, compareOccurrences)
	return all
}

// compareOccurrences orders by time. Within one second first occurrences come before repeats, because
// only they can be ordered, by the names of their Events.
func compareOccurrences(a, b occurrence) int {
	// rank is 0 for a first occurrence, and 1 for a repeat.
	rank := func(o occurrence) int { return o.at.Compare(o.First) }
	return cmp.Or(a.at.Compare(b.at), cmp.Compare(rank(a), rank(b)), inventory.CompareEventNames(a.Event, b.Event))
}

// isUpFromZero reports whether a ReplicaSet grew from 0, or from a count that the Event does not give.
func (o occurrence) isUpFromZero() bool {
	return !o.IsDown && ptr.Deref(o.From, 0) == 0
}

// toEntry returns the occurrence as a creation or a scale of a workload.
func (o occurrence) toEntry(kind history.Type, subject inventory.Subject, by writer.Writer) *history.Entry {
	e := history.NewEntry(kind, subject, o.at)
	e.Source = history.SourceEvents
	e.To = new(o.To)
	e.Writer = &by
	if kind == history.TypeScaled {
		e.From = o.From
	}
	return e
}

// changesInEvents returns, oldest first, the changes of a workload's count that its Events
// and those of its autoscalers show.
func changesInEvents(inv *inventory.Inventory, w *workload.Workload) []*history.Entry {
	changes := changesInOwnEvents(inv, w)
	for _, autoscaler := range inv.Autoscalers(w.Ref) {
		changes = mergeAutoscalerEvents(inv, w, autoscaler, changes)
	}
	history.SortByTime(changes)
	return changes
}

// changesInOwnEvents returns the creation and the resizes among the Events in which a workload scales its ReplicaSets.
func changesInOwnEvents(inv *inventory.Inventory, w *workload.Workload) []*history.Entry {
	subject := inv.Subject(w.Ref)
	f := family{Workload: w, replicaSets: inv.ReplicaSets(w), steps: occurrencesOf(inv.Events(&w.Meta))}
	var changes []*history.Entry
	for i, step := range f.steps {
		switch {
		case i == 0 && f.isCreation(step):
			changes = append(changes, step.toEntry(history.TypeCreated, subject, writer.OfScalingEvent()))
		case f.isResize(i):
			changes = append(changes, step.toEntry(history.TypeScaled, subject, writer.OfScalingEvent()))
		}
	}
	return changes
}

// mergeAutoscalerEvents attributes to an autoscaler the changes that its Events report, and appends those that were not known.
func mergeAutoscalerEvents(
	inv *inventory.Inventory, w *workload.Workload, autoscaler *workload.Autoscaler, changes []*history.Entry,
) []*history.Entry {
	by := writer.OfAutoscalerEvent(autoscaler)
	unmatched := candidates(slices.Clone(changes))
	for _, rescale := range occurrencesOf(inv.Events(&autoscaler.Meta)) {
		if rescale.at.Before(w.Created) {
			continue
		}
		if same := unmatched.takeScale(rescale.To, rescale.at); same != nil {
			same.Writer = new(by)
		} else {
			changes = append(changes, rescale.toEntry(history.TypeScaled, inv.Subject(w.Ref), by))
		}
	}
	return changes
}
