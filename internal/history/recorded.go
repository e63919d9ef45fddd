package history

import (
	"context"
	"io"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// OfRecording returns what a watch saw, and the past that it began with.
func OfRecording(ctx context.Context, r io.Reader, q Query) (*Past, error) {
	past, reach := &Past{}, Coverage{Source: SourceRecording, Limit: "a watch does not note that a workload is created or deleted"}
	counts := map[Key]*Entry{}
	// watchedUntil is the end of the watch before, whose changes a later one may find again.
	var watchedUntil time.Time
	cutLines, err := Read(ctx, r, func(recorded *Entry, _ []byte) error {
		e := recorded.Unwrapped()
		if e.Type == TypeRecording {
			if watchedUntil = past.Until; !watchedUntil.IsZero() {
				past.Entries = append(past.Entries, &Entry{Time: e.Time, Since: Time{watchedUntil}, Type: TypeGap, Source: SourceRecording, Message: "no watch was running"})
			}
		}
		past.Until, reach.Since = later(past.Until, recorded.Time.Time), earlier(reach.Since, recorded.Time.Time)
		if recorded.Type != TypePast {
			e.Source = SourceRecording
		} else if !e.Time.After(watchedUntil) || e.Type == TypeGap && !watchedUntil.IsZero() {
			return nil
		}
		if e.Type == TypeState && !e.Report.Absent {
			size, last := e.Report.Replicas, counts[e.Key()]
			e.Type, e.Report, e.To, e.Ready = TypeCounts, nil, &size.Spec, size.Ready
			if last != nil && *last.To == size.Spec && ptr.Equal(last.Ready, size.Ready) {
				return nil
			}
			counts[e.Key()] = e
		} else if e.Type == TypeGone || e.Type == TypeState {
			e.Type, e.Report = TypeGone, nil
			delete(counts, e.Key())
		}
		isFight := e.Type == TypeFinding && e.Action == ActionAppeared && e.Finding.Code == inspect.CodeWritersFighting
		if e.Type == TypeGap || (e.IsWrite() || e.Type == TypeCounts || e.Type == TypeGone || isFight) && q.wants(e.Key().Ref) {
			past.Entries = append(past.Entries, e)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if cutLines > 0 {
		past.Partial = append(past.Partial, "the recording was cut off mid-line; left out "+text.Count(cutLines, "line"))
	}
	sortByTime(past.Entries)
	byWorkload := map[Key][]*Entry{}
	for _, e := range past.Entries {
		byWorkload[e.Key()] = append(byWorkload[e.Key()], e)
	}
	for _, entries := range byWorkload {
		nameIntents(entries, nil)
	}
	past.Coverage = []Coverage{reach}
	return past.narrowedTo(q, "the recording"), nil
}
