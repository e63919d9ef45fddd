package history

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// lag is how far apart two sources may date one change.
const lag = 10 * time.Second

// occurrence is the first or the last time of an Event. Those between are not kept.
type occurrence struct {
	workload.Scaling
	at time.Time
}

func occurrences(events []*workload.Event) (all []occurrence) {
	for _, e := range events {
		if s, ok := e.Scaling(); ok {
			if e.Count > 1 && !e.IsCombined() {
				all = append(all, occurrence{s, e.First})
			}
			all = append(all, occurrence{s, e.Time})
		}
	}
	// An Event's name orders only its first occurrence, and a repeat comes after those.
	rank := func(o occurrence) int { return int(min(o.at.Sub(o.First), 1)) }
	slices.SortStableFunc(all, func(a, b occurrence) int {
		return cmp.Or(a.at.Compare(b.at), rank(a)-rank(b), inventory.CompareEventNames(a.Event, b.Event))
	})
	return all
}

// changesInEvents returns, oldest first, the changes of a workload's count that its Events
// and those of its autoscalers show.
func changesInEvents(inv *inventory.Inventory, w *workload.Workload) (changes []*Entry) {
	subject := inv.Subject(w.Ref)
	add := func(kind Type, o occurrence, by *Writer) {
		e := about(&subject, kind, o.at)
		if e.Source, e.To, e.Writer = SourceEvents, new(o.To), by; kind == TypeScaled {
			e.From = o.From
		}
		changes = append(changes, e)
	}
	f := family{w, inv.ReplicaSets(w), occurrences(inv.Events(&w.Meta))}
	for i, o := range f.steps {
		switch {
		case i == 0 && o.at.Sub(w.Created) <= skew && !o.IsDown && ptr.Deref(o.From, 0) == 0 && !f.tookOver():
			add(TypeCreated, o, unknownToEvents())
		case f.isResize(i):
			add(TypeScaled, o, unknownToEvents())
		}
	}
	for _, a := range inv.Autoscalers(w.Ref) {
		steps := slices.Clone(changes)
		for _, o := range occurrences(inv.Events(&a.Meta)) {
			by := &Writer{Manager: workload.HPAManager, Basis: inspect.BasisRecorded, Name: a.Title()}
			if o.at.Before(w.Created) {
				continue
			} else if same := take(&steps, &Entry{Time: Time{o.at}, Type: TypeScaled, To: &o.To}); same != nil {
				same.Writer = by
			} else {
				add(TypeScaled, o, by)
			}
		}
	}
	sortByTime(changes)
	return changes
}

func unknownToEvents() *Writer {
	return &Writer{Basis: inspect.BasisUnknown, Why: "Events name no writer"}
}

// family tells a resize from a step of a rollout, which has the same Events.
type family struct {
	*workload.Workload
	replicaSets []*workload.Workload
	steps       []occurrence
}

// tookOver reports whether the workload found ReplicaSets when it was created.
func (f *family) tookOver() bool {
	return slices.ContainsFunc(f.replicaSets, func(rs *workload.Workload) bool { return rs.Created.Before(f.Created) })
}

// isResize is true only if no other ReplicaSet can have had pods at the time.
func (f *family) isResize(i int) bool {
	o := f.steps[i]
	isOfOther := func(j int) bool { return j >= 0 && j < len(f.steps) && f.steps[j].ReplicaSet != o.ReplicaSet }
	switch {
	case len(f.replicaSets) == 0 && f.Updating:
		return false
	case o.To == 0 && (isOfOther(i+1) || i == len(f.steps)-1 && f.Replicas != 0):
		// Recreate empties one ReplicaSet before it fills the next.
		return false
	case !o.IsDown && ptr.Deref(o.From, 0) == 0 && isOfOther(i-1):
		return false
	}
	for _, rs := range f.replicaSets {
		if rs.Name == o.ReplicaSet && !o.IsDown && o.at.Sub(rs.Created) <= skew && ptr.Deref(o.From, 0) == 0 {
			return false
		} else if rs.Name != o.ReplicaSet && !f.cameAfter(rs, i) && !f.wasIdle(rs, o.at) {
			return false
		}
	}
	// Those that were deleted, or not read, are known only by their Events.
	return !slices.ContainsFunc(f.steps, func(other occurrence) bool {
		isRead := slices.ContainsFunc(f.replicaSets, func(rs *workload.Workload) bool { return rs.Name == other.ReplicaSet })
		return !isRead && other.ReplicaSet != o.ReplicaSet && (len(f.replicaSets) == 0 || o.at.Sub(other.at) <= skew)
	})
}

// cameAfter allows for a deploy that changes both the count and the template, in one second:
// the resize comes first, and with any surge the new ReplicaSet's Event next.
func (f *family) cameAfter(rs *workload.Workload, i int) bool {
	at, first := f.steps[i].at, slices.IndexFunc(f.steps, func(o occurrence) bool { return o.ReplicaSet == rs.Name })
	surges := f.Strategy != nil && !f.Strategy.Recreate && !slices.Contains([]string{"0", "0%"}, f.Strategy.MaxSurge.String())
	return rs.Created.After(at) || rs.Created.Equal(at) && surges && first == i+1
}

func (f *family) wasIdle(rs *workload.Workload, at time.Time) bool {
	since := rs.Updated
	for _, o := range f.steps {
		if o.ReplicaSet == rs.Name || o.IsCombined() && !rs.HasManagedFields {
			since = later(since, o.at)
		}
	}
	return rs.Replicas == 0 && at.Sub(since) > skew
}

// nameOwnWrites credits a ServiceScale with the changes that its Events tell of.
func nameOwnWrites(inv *inventory.Inventory, w *workload.Workload, changes []*Entry) {
	serviceScale := inv.ServiceScale(w.Ref)
	if serviceScale == nil {
		return
	}
	unnamed := slices.DeleteFunc(slices.Clone(changes), func(e *Entry) bool { return e.Writer.Basis != inspect.BasisUnknown })
	for _, event := range inv.Events(&serviceScale.Meta) {
		var target string
		var from, to int32
		if _, err := fmt.Sscanf(event.Message, workload.ScaledMessage, &target, &from, &to); err != nil {
			continue
		}
		if e := take(&unnamed, &Entry{Time: Time{event.Time}, Type: TypeScaled, To: &to}); e != nil {
			e.Writer = &Writer{Manager: v1alpha1.FieldManager, Basis: inspect.BasisRecorded, Name: tools.WriterName(w, workload.FieldOwner{Manager: v1alpha1.FieldManager})}
		}
	}
}
