package past

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// OfRecording returns what the watches of a recording saw, and the past that each began with.
func OfRecording(ctx context.Context, recording io.Reader, q Query) (*Past, error) {
	r := &recordingReader{
		selection:  newSelection(q, "the recording", ownersByGeneratedName),
		lastCounts: map[history.Key]*history.Entry{},
		parties:    map[history.Key][]inspect.Party{},
		expiries:   map[history.Key][]cause{},
	}
	cutLines, err := history.Read(ctx, recording, func(e *history.Entry, _ []byte) error {
		r.add(e)
		return nil
	})
	if err != nil {
		return nil, err
	}
	p := &Past{
		Entries: r.selectedEntries(),
		Until:   r.last,
		Caveats: []history.Caveat{{Problem: describePeriod("recording", r.first, r.last)}},
		parties: r.parties,
	}
	if cutLines > 0 {
		p.Partial = append(p.Partial, "the recording was cut off mid-line; left out "+text.Count(cutLines, "line"))
	}
	r.selection.noteDoubtfulNames(p)
	p.trimTo(q.Window)
	return p, nil
}

// recordingReader keeps those entries of a recording that a past has.
type recordingReader struct {
	selection  *selection
	entries    []*history.Entry
	lastCounts map[history.Key]*history.Entry
	// expiries are those that the States show. An intent from before the watch has no entry of its own.
	expiries map[history.Key][]cause
	parties  map[history.Key][]inspect.Party
	// first and last are the oldest and the newest time so far.
	first, last time.Time
	// previousWatchEnded is zero during the first watch of the recording.
	previousWatchEnded time.Time
}

// add takes the next entry of the recording.
func (r *recordingReader) add(e *history.Entry) {
	if e.Type == history.TypeRecording {
		r.beginWatch(e.Time.Time)
	}
	r.first = earlier(r.first, e.Time.Time)
	r.last = later(r.last, e.Time.Time)
	if e.Type == history.TypePast {
		r.addFromBeforeWatch(e.Unwrapped())
		return
	}
	e.Source = history.SourceRecording
	switch e.Type {
	case history.TypeState:
		r.addState(e)
	case history.TypeGone:
		r.addGone(e)
	default:
		r.keep(e)
	}
}

// beginWatch marks the time since the previous watch, if there was one, as a Gap.
func (r *recordingReader) beginWatch(at time.Time) {
	r.previousWatchEnded = r.last
	if r.previousWatchEnded.IsZero() {
		return
	}
	gap := history.NewGap("", r.previousWatchEnded, at, "no watch was running")
	gap.Source = history.SourceRecording
	r.keep(gap)
}

// addFromBeforeWatch keeps an entry of the past that a watch began with, unless the recording already covers it.
func (r *recordingReader) addFromBeforeWatch(e *history.Entry) {
	wasWatched := !e.Time.After(r.previousWatchEnded)
	repeatsGap := e.Type == history.TypeGap && !r.previousWatchEnded.IsZero()
	if !wasWatched && !repeatsGap {
		r.keep(e)
	}
}

// addState keeps a State as a Counts if its counts are news, or as a Gone if only the ServiceScale is left.
func (r *recordingReader) addState(e *history.Entry) {
	key := e.Key()
	report := e.Report
	if r.selection.mayHaveDependents() {
		for _, dependent := range dependentsIn(report, key.Namespace) {
			r.selection.noteDependent(dependent, key)
		}
	}
	r.noteExpiries(key, report)
	if report.Absent {
		r.addGone(e)
		return
	}
	r.parties[key] = withParties(r.parties[key], report)
	if hasCounts(r.lastCounts[key], report.Replicas.Spec, report.Replicas.Ready) {
		return
	}
	e.Type = history.TypeCounts
	e.Report = nil
	e.To = new(report.Replicas.Spec)
	e.Ready = report.Replicas.Ready
	r.lastCounts[key] = e
	r.keep(e)
}

// noteExpiries keeps the expiry of each intent that a report shows as expired, once.
func (r *recordingReader) noteExpiries(key history.Key, report *inspect.Report) {
	for _, in := range report.Intents {
		if in.State != inspect.IntentExpired || in.ExpiresAt == nil {
			continue
		}
		isSame := func(known cause) bool { return known.intent.Name == in.Name && known.at.Equal(in.ExpiresAt.Time) }
		if !slices.ContainsFunc(r.expiries[key], isSame) {
			r.expiries[key] = append(r.expiries[key], expiryOf(in.Name, in.Intent))
		}
	}
}

func (r *recordingReader) addGone(e *history.Entry) {
	e.Type = history.TypeGone
	e.Report = nil
	delete(r.lastCounts, e.Key())
	r.keep(e)
}

// keep stores an entry if a past has entries of its type, and its workload may be selected.
func (r *recordingReader) keep(e *history.Entry) {
	if e.Type == history.TypeGap {
		r.entries = append(r.entries, e)
		return
	}
	if !isAboutSize(e) {
		return
	}
	key := e.Key()
	r.selection.noteWorkload(key)
	// A later State may show that this workload has a dependent that was named.
	mayBeSelectedLater := r.selection.coversNamespace(key.Namespace) && r.selection.mayHaveDependents()
	if mayBeSelectedLater || r.selection.has(key) {
		r.entries = append(r.entries, e)
	}
}

// isAboutSize reports whether an entry is a write, has a workload's counts or their end, or begins a fight.
func isAboutSize(e *history.Entry) bool {
	if e.Type == history.TypeFinding {
		return e.Action == history.ActionAppeared && history.IsFight(*e.Finding)
	}
	return e.IsWrite() || e.Type == history.TypeCounts || e.Type == history.TypeGone
}

// selectedEntries returns, once all is read, the gaps and the selected workloads' entries, oldest first and with their causes.
func (r *recordingReader) selectedEntries() []*history.Entry {
	entries := slices.DeleteFunc(r.entries, func(e *history.Entry) bool { return e.Type != history.TypeGap && !r.selection.has(e.Key()) })
	history.SortByTime(entries)
	byWorkload := map[history.Key][]*history.Entry{}
	for _, e := range entries {
		byWorkload[e.Key()] = append(byWorkload[e.Key()], e)
	}
	for key, ofWorkload := range byWorkload {
		addCauses(ofWorkload, r.expiries[key])
	}
	return entries
}
