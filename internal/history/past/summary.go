package past

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Summaries returns a summary of each workload that changed or was short of pods.
func (p *Past) Summaries() []history.Summary {
	summarizers := p.summarizeEach()
	var summaries []history.Summary
	for _, key := range slices.SortedFunc(maps.Keys(summarizers), history.Key.Compare) {
		s := summarizers[key]
		s.finish(p.Since, p.Until)
		if len(s.Changes) == 0 && len(s.Drops) == 0 && s.short == 0 {
			continue
		}
		if s.Fight == "" {
			s.Fight = p.fightInEvents(key.Ref)
		}
		summaries = append(summaries, s.Summary)
	}
	return summaries
}

// summarizeEach returns a summarizer for each workload, which has had all of that workload's entries.
func (p *Past) summarizeEach() map[history.Key]*summarizer {
	// Only a watch's gaps hide readiness. Other sources have no counts in theirs.
	var gaps []*history.Entry
	for _, e := range p.Entries {
		if e.Type == history.TypeGap && e.Source == history.SourceRecording {
			gaps = append(gaps, e)
		}
	}
	entriesOf := map[history.Key][]*history.Entry{}
	for _, e := range slices.Concat(p.beforeWindow, p.Entries) {
		if e.Type != history.TypeGap {
			entriesOf[e.Key()] = append(entriesOf[e.Key()], e)
		}
	}
	for _, ref := range p.recordedWorkloads() {
		// Its Events may show a drop although they show no change.
		if key := (history.Key{Context: p.records.Origin().Context, Ref: ref}); entriesOf[key] == nil {
			entriesOf[key] = nil
		}
	}
	summarizers := map[history.Key]*summarizer{}
	for key, entries := range entriesOf {
		s := newSummarizer(p.subjectOf(key, entries), gaps)
		s.Drops = p.dropsOf(key, entries)
		s.clock = p.Since
		for _, e := range entries {
			if !e.Time.Before(p.Since) {
				s.add(e)
			}
		}
		summarizers[key] = s
	}
	return summarizers
}

func (p *Past) recordedWorkloads() []workload.Ref {
	if p.records == nil {
		return nil
	}
	return p.records.Workloads()
}

// subjectOf returns the workload that some entries are about. If there are none, the records have it.
func (p *Past) subjectOf(key history.Key, entries []*history.Entry) inventory.Subject {
	if len(entries) == 0 {
		return p.records.Subject(key.Ref)
	}
	return inventory.Subject{Metadata: inventory.Metadata{Namespace: key.Namespace}, Context: key.Context, Target: entries[0].Target}
}

// fightInEvents describes a fight whose rounds Kubernetes has merged into repeated Events,
// as "explain" finds it. It returns "" if there is none.
func (p *Past) fightInEvents(ref workload.Ref) string {
	if p.records == nil || p.records.Workload(ref) == nil {
		return ""
	}
	findings := inspect.Explain(p.records, ref, inspect.ExplainOptions{}).Findings
	if i := slices.IndexFunc(findings, history.IsFight); i >= 0 {
		return findings[i].Message
	}
	return ""
}

// summarizer builds one workload's summary from its entries, oldest first.
type summarizer struct {
	history.Summary
	// gaps are the times at which readiness was not seen.
	gaps []*history.Entry
	// wanted and ready are nil while they are not known.
	wanted, ready *int32
	// unready is the time with fewer pods ready than wanted, up to clock. short is that time and any other in a drop.
	unready, short time.Duration
	clock          time.Time
}

func newSummarizer(subject inventory.Subject, gaps []*history.Entry) *summarizer {
	return &summarizer{
		Summary: history.Summary{
			Type:      history.TypeSummary,
			Context:   subject.Context,
			Namespace: subject.Metadata.Namespace,
			Target:    subject.Target,
			Writers:   []history.WriterTotal{},
			Changes:   []history.Outcome{},
		},
		gaps: gaps,
	}
}

// add moves the clock to the next entry, and adds what that shows to the summary.
func (s *summarizer) add(e *history.Entry) {
	if e.Type == history.TypeDeleted && !e.Since.IsZero() {
		// The time of this deletion is only the latest possible, which on a quiet cluster is now.
		s.advanceTo(e.Since.Time)
		s.wanted = nil
	}
	s.advanceTo(e.Time.Time)
	s.includeSize(e.From)
	s.includeSize(e.To)
	switch e.Type {
	case history.TypeFinding:
		s.Fight = e.Finding.Message
	case history.TypeCounts:
		s.addCounts(e)
	case history.TypeGone:
		s.wanted = nil
	case history.TypeScaled, history.TypeCreated, history.TypeDeleted:
		s.addChange(e)
	default:
	}
	s.noteTimeToReady(e)
}

// includeSize widens the range of sizes to a count, which may be nil.
func (s *summarizer) includeSize(count *int32) {
	if count == nil {
		return
	}
	if s.Min == nil || *count < *s.Min {
		s.Min = count
	}
	if s.Max == nil || *count > *s.Max {
		s.Max = count
	}
}

func (s *summarizer) addCounts(e *history.Entry) {
	s.wanted = e.To
	s.ready = e.Ready
	if e.Ready != nil && s.ReadinessSince.IsZero() {
		s.ReadinessSince = e.Time
	}
}

func (s *summarizer) addChange(e *history.Entry) {
	s.wanted = e.To
	if e.Type != history.TypeScaled {
		s.ready = nil
	}
	s.Changes = append(s.Changes, history.Outcome{Entry: e})
	total := s.findOrAddTotal(e.Writer.Label())
	if e.Possible {
		total.Possible++
	} else {
		total.Changes++
	}
}

// findOrAddTotal returns a writer's total. For a new writer it first adds an empty one.
func (s *summarizer) findOrAddTotal(name string) *history.WriterTotal {
	i := slices.IndexFunc(s.Writers, func(total history.WriterTotal) bool { return total.Name == name })
	if i < 0 {
		i = len(s.Writers)
		s.Writers = append(s.Writers, history.WriterTotal{Name: name})
	}
	return &s.Writers[i]
}

// noteTimeToReady notes how long the pods of the last change took, if e is the first entry that shows them ready.
func (s *summarizer) noteTimeToReady(e *history.Entry) {
	isReady := s.knowsCounts() && *s.ready >= *s.wanted
	if !isReady || len(s.Changes) == 0 {
		return
	}
	last := &s.Changes[len(s.Changes)-1]
	isWaitedFor := last.ReadySeconds == nil && ptr.Equal(last.To, s.wanted)
	// A change from another source, or without an exact time, may have had its pods ready long before.
	isComparable := last.Source == e.Source && last.Since.IsZero()
	if isWaitedFor && isComparable {
		last.ReadySeconds = new(inSeconds(e.Time.Sub(last.Time.Time)))
	}
}

func (s *summarizer) knowsCounts() bool { return s.wanted != nil && s.ready != nil }

// advanceTo moves the clock on, and adds up the time in which the workload was seen short of pods.
func (s *summarizer) advanceTo(now time.Time) {
	if s.knowsCounts() && *s.ready < *s.wanted {
		seen := s.timeSeen(s.clock, now)
		s.unready += seen
		s.short += seen
	} else {
		for _, span := range s.Drops {
			s.short += s.timeSeenIn(span, s.clock, now)
		}
	}
	s.clock = later(s.clock, now)
}

// timeSeenIn is timeSeen for the part of a drop that lies between two moments.
func (s *summarizer) timeSeenIn(span history.DropSpan, from, to time.Time) time.Duration {
	return s.timeSeen(later(from, span.Time.Time), earlier(to, span.Until.Time))
}

// timeSeen returns the time between two moments that lies in no gap of the workload's cluster.
func (s *summarizer) timeSeen(from, to time.Time) time.Duration {
	seen := to.Sub(from)
	for _, gap := range s.gaps {
		if gap.Context != "" && gap.Context != s.Context {
			continue
		}
		overlapBegins := later(from, gap.Since.Time)
		overlapEnds := earlier(to, gap.Time.Time)
		seen -= max(overlapEnds.Sub(overlapBegins), 0)
	}
	return max(seen, 0)
}

// finish completes the summary at the end of the past. since is zero if that has no window.
func (s *summarizer) finish(since, until time.Time) {
	s.advanceTo(until)
	for i := range s.Drops {
		span := &s.Drops[i]
		span.Seconds = inSeconds(s.timeSeenIn(*span, since, until))
		s.includeSize(new(span.From))
		s.includeSize(new(span.To))
	}
	if !s.ReadinessSince.IsZero() {
		s.UnreadySeconds = new(inSeconds(s.unready))
	}
	if s.UnreadySeconds != nil || len(s.Drops) > 0 {
		s.ShortSeconds = new(inSeconds(s.short))
	}
	slices.SortFunc(s.Writers, func(a, b history.WriterTotal) int {
		return cmp.Or(cmp.Compare(b.Changes, a.Changes), cmp.Compare(a.Name, b.Name))
	})
}

func inSeconds(d time.Duration) float64 { return d.Round(time.Millisecond).Seconds() }
