package past

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

// merge returns, oldest first, the entries from old versions and the earlier changes that Events and Helm's revisions
// show of the selected workloads. For a dump, replayed is empty.
func merge(inv *inventory.Inventory, replayed *versionReplay) []*history.Entry {
	writesOf := map[workload.Ref][]*history.Entry{}
	for _, e := range replayed.entries {
		if e.IsWrite() {
			ref := e.Key().Ref
			writesOf[ref] = append(writesOf[ref], e)
		}
	}
	var older []*history.Entry
	for _, ref := range inv.Workloads() {
		w := inv.Workload(ref)
		if w == nil {
			continue
		}
		m := merger{inv: inv, workload: w, writes: writesOf[ref], oldestAutoscalers: replayed.oldestAutoscalers}
		m.knownSince, m.hasVersions = replayed.knownSince[ref]
		older = append(older, m.merge()...)
	}
	all := slices.Concat(older, replayed.entries)
	history.SortByTime(all)
	return all
}

// merger merges the sources of one workload. Old versions are the best source, then Events, then Helm's revisions.
type merger struct {
	inv      *inventory.Inventory
	workload *workload.Workload
	// writes are those that the old versions show, oldest first.
	writes []*history.Entry
	// hasVersions is set if there are old versions, which miss nothing after knownSince.
	hasVersions bool
	knownSince  time.Time
	// oldestAutoscalers has the oldest version of each autoscaler whose versions were read.
	oldestAutoscalers map[workload.Ref]mirror.Version
}

// merge completes the writes with what the other sources know of them, and returns the changes from before the versions.
func (m *merger) merge() []*history.Entry {
	changes := slices.DeleteFunc(slices.Clone(m.writes), func(e *history.Entry) bool { return !e.IsWriteOfCount() })
	older := m.mergeEvents(changes)

	known := slices.Concat(older, changes)
	attributeToServiceScale(m.inv, m.workload, known)
	m.attributeLatest(known)
	for _, e := range mergeRevisions(m.inv, m.workload, known) {
		if m.isBeforeVersions(e) && indexOfSame(known, e) < 0 {
			older = append(older, e)
		}
	}
	// Within one second, a move comes before the scale that answers it.
	older = slices.Concat(m.mergeBounds(), older)
	all := slices.Concat(older, m.writes)
	history.SortByTime(all)
	m.creditMovers(all)
	addCauses(all, causesInSpec(m.inv.ServiceScale(m.workload.Ref), all))
	return older
}

func isIntent(e *history.Entry) bool { return e.Type == history.TypeIntent }

// mergeEvents completes each change that Events show too. It returns, oldest first, the earlier ones that only Events show.
func (m *merger) mergeEvents(changes []*history.Entry) []*history.Entry {
	var older []*history.Entry
	unmatched := candidates(slices.Clone(changes))
	for _, e := range slices.Backward(changesInEvents(m.inv, m.workload)) {
		if same := unmatched.take(e); same != nil {
			complete(same, e)
		} else if m.isBeforeVersions(e) {
			older = append(older, e)
		}
	}
	slices.Reverse(older)
	return older
}

// isBeforeVersions reports whether a change from another source is of a time that the old versions do not cover.
func (m *merger) isBeforeVersions(e *history.Entry) bool {
	if !m.hasVersions {
		return true
	}
	if e.Time.After(m.knownSince) {
		return false
	}
	for _, first := range m.writes {
		if first.IsWriteOfCount() {
			return first.Type != history.TypeCreated && !e.Time.After(first.Time.Time)
		}
	}
	return true
}

// attributeLatest gives the latest change the workload's last writer, if the change has no writer and that one fits.
func (m *merger) attributeLatest(changes []*history.Entry) {
	if len(changes) == 0 {
		return
	}
	latest := changes[len(changes)-1]
	last := writer.Last(m.inv, m.workload)
	latest.Writer = new(writer.OfLatestChange(latest.Change(), last, m.workload.Replicas))
}

// complete fills in what a change lacks from other, which is the same change in another source:
// the count before, an exact time and a writer.
func complete(e, other *history.Entry) {
	if e.From == nil {
		e.From = other.From
		e.Possible = false
	}
	hasOnlyRange := !e.Since.IsZero()
	if hasOnlyRange && other.Time.After(e.Since.Time) && other.Time.Before(e.Time.Time) {
		e.Time = other.Time
		e.Since = history.Time{}
	}
	e.Writer = new(writer.Prefer(*e.Writer, *other.Writer))
}

// candidates are changes that have not yet been matched with one from another source.
type candidates []*history.Entry

// take removes and returns the candidate that is the same change as other, or returns nil.
func (c *candidates) take(other *history.Entry) *history.Entry {
	i := indexOfSame(*c, other)
	if i < 0 {
		return nil
	}
	same := (*c)[i]
	*c = slices.Delete(*c, i, i+1)
	return same
}

// takeScale removes and returns the candidate that scaled to a count at about a time, or returns nil.
func (c *candidates) takeScale(to int32, at time.Time) *history.Entry {
	return c.take(&history.Entry{Time: history.Time{Time: at}, Type: history.TypeScaled, To: &to})
}

// indexOfSame finds the change that has the counts of other and is nearest to it in time, within lag.
// Of two that are as near it takes the last. It returns -1 if there is none.
func indexOfSame(changes []*history.Entry, other *history.Entry) int {
	nearest, nearestDistance := -1, lag
	for i, e := range changes {
		if !haveSameCounts(e, other) {
			continue
		}
		if distance := timeApart(e, other.Time.Time); distance <= nearestDistance {
			nearest, nearestDistance = i, distance
		}
	}
	return nearest
}

// haveSameCounts reports whether two changes are of one type, end at one count, and do not disagree on the count before.
func haveSameCounts(a, b *history.Entry) bool {
	if a.Type != b.Type || a.To == nil || !ptr.Equal(a.To, b.To) {
		return false
	}
	return a.From == nil || b.From == nil || *a.From == *b.From
}

// timeApart returns how far a time is from a change, which may itself have only a range of times.
func timeApart(e *history.Entry, t time.Time) time.Duration {
	hasOnlyRange := !e.Since.IsZero()
	if hasOnlyRange && t.Before(e.Time.Time) {
		return max(e.Since.Sub(t), 0)
	}
	return e.Time.Sub(t).Abs()
}
