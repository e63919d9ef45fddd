package history

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// merge returns, oldest first, what old versions gave and the earlier changes of each workload
// that is there now. complete has the time after which the versions miss nothing, where there is one.
func merge(inv *inventory.Inventory, versions []*Entry, complete map[workload.Ref]time.Time) []*Entry {
	byWorkload := map[workload.Ref][]*Entry{}
	for _, e := range versions {
		if e.IsWrite() {
			byWorkload[e.Key().Ref] = append(byWorkload[e.Key().Ref], e)
		}
	}
	var older []*Entry
	for _, ref := range inv.Workloads() {
		if w := inv.Workload(ref); w != nil {
			older = append(older, mergeOne(inv, w, byWorkload[ref], complete)...)
		}
	}
	all := slices.Concat(older, versions)
	sortByTime(all)
	return all
}

// mergeOne adds what other sources know to the entries of the best, and returns the changes that it lacks.
func mergeOne(inv *inventory.Inventory, w *workload.Workload, versions []*Entry, complete map[workload.Ref]time.Time) (older []*Entry) {
	changes := slices.DeleteFunc(slices.Clone(versions), func(e *Entry) bool { return e.Type == TypeIntent })
	isEarlier := func(e *Entry) bool {
		since, isComplete := complete[w.Ref]
		return !isComplete || !e.Time.After(since) && (len(changes) == 0 || changes[0].Type != TypeCreated && !e.Time.After(changes[0].Time.Time))
	}
	unmatched := slices.Clone(changes)
	for _, e := range slices.Backward(changesInEvents(inv, w)) {
		if best := take(&unmatched, e); best != nil {
			best.fillFrom(e)
		} else if isEarlier(e) {
			older = append(older, e)
		}
	}
	slices.Reverse(older)
	known := slices.Concat(older, changes)
	nameOwnWrites(inv, w, known)
	nameLastWrite(inv, w, known)
	r := releaseOf(inv, w)
	for _, e := range r.changes(inv, r.name(known)) {
		if isEarlier(e) && take(new(slices.Clone(known)), e) == nil {
			older = append(older, e)
		}
	}
	nameIntents(slices.Concat(older, versions), inv.ServiceScale(w.Ref))
	return older
}

// take removes and returns the change that is the same as one from another source, or nil.
func take(changes *[]*Entry, other *Entry) *Entry {
	best := -1
	distance := func(e *Entry) time.Duration {
		if !e.Since.IsZero() && other.Time.Before(e.Time.Time) {
			return max(e.Since.Sub(other.Time.Time), 0)
		}
		return e.Time.Sub(other.Time.Time).Abs()
	}
	for i, e := range *changes {
		agrees := e.Type == other.Type && e.To != nil && *e.To == *other.To && (e.From == nil || other.From == nil || *e.From == *other.From)
		if agrees && distance(e) <= lag && (best < 0 || distance(e) <= distance((*changes)[best])) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	taken := (*changes)[best]
	*changes = slices.Delete(*changes, best, best+1)
	return taken
}

func (e *Entry) fillFrom(other *Entry) {
	if e.From == nil {
		e.From, e.Possible = other.From, false
	}
	if !e.Since.IsZero() && other.Time.After(e.Since.Time) && other.Time.Before(e.Time.Time) {
		e.Since, e.Time = Time{}, other.Time
	}
	if e.Writer.Basis == inspect.BasisUnknown && other.Writer.Basis != inspect.BasisUnknown {
		e.Writer = other.Writer
	}
}

// nameLastWrite credits the latest change to whoever the workload shows as its last writer.
func nameLastWrite(inv *inventory.Inventory, w *workload.Workload, changes []*Entry) {
	if len(changes) == 0 {
		return
	}
	e, last := changes[len(changes)-1], writer.Last(inv, w)
	if e.Writer.Basis != inspect.BasisUnknown || e.To == nil || *e.To != w.Replicas || last.Basis == writer.Unknown {
		return
	}
	isSameTime := !last.Time.IsZero() && last.Time.Sub(e.Time.Time).Abs() <= skew
	switch {
	case last.Basis == writer.Recorded && e.Source == SourceVersions, !last.Time.IsZero() && e.Time.Sub(last.Time) > helmLate:
		// The versions have ruled that owner out, or it wrote before.
	case last.Basis == writer.Recorded && !isSameTime:
		e.Writer = &Writer{Basis: inspect.BasisInferred, Name: last.Name, Why: "it wrote the present count, but later changes may have left no Event"}
	default:
		e.Writer = newWriter(last, true)
	}
}

// nameIntents gives each write of a ServiceScale the intent that came just before it. The
// entries are those of one workload, oldest first. serviceScale may be nil.
func nameIntents(entries []*Entry, serviceScale *workload.ServiceScale) {
	const soon = 30 * time.Second
	var cause *Entry
	for _, e := range entries {
		isSoonAfter := func(t time.Time) bool { return e.Time.Sub(t) >= -skew && e.Time.Sub(t) <= soon }
		switch {
		case e.Type == TypeIntent:
			// The steady of an adoption, or of a count that was followed, changes nothing.
			if !intent.IsRecorded(e.Intent.Intent) {
				cause = e
			}
			continue
		case e.Type != TypeScaled:
			continue
		case e.Writer.Manager != v1alpha1.FieldManager:
		case cause != nil && isSoonAfter(cause.Time.Time):
			e.Action, e.Intent = cause.Action, signedBy(cause.Writer.Manager, *cause.Intent)
		case serviceScale != nil:
			for _, name := range slices.Sorted(maps.Keys(serviceScale.Spec.Intents)) {
				in, written := serviceScale.Spec.Intents[name], serviceScale.Writers[name].Time
				if in.ExpiresAt != nil && isSoonAfter(in.ExpiresAt.Time) {
					e.Action, e.Intent = ActionExpired, &Intent{name, in}
				} else if isSoonAfter(written) && !intent.IsRecorded(in) && !slices.ContainsFunc(entries, func(other *Entry) bool {
					return other.Type == TypeIntent && other.Intent.Name == name
				}) {
					e.Action, e.Intent = ActionSet, signedBy(serviceScale.Writers[name].Manager, Intent{name, in})
				}
			}
		}
		cause = nil
	}
}

// signedBy drops the author if another tool wrote last, which leaves that as it was.
func signedBy(manager string, in Intent) *Intent {
	if !strings.HasPrefix(manager, v1alpha1.FieldManager) {
		in.Author = ""
	}
	return &in
}

func sortByTime(entries []*Entry) {
	slices.SortStableFunc(entries, func(a, b *Entry) int { return a.Time.Compare(b.Time.Time) })
}
