package history

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// Summary is a line of "history --summary -o json": all that happened to one workload.
type Summary struct {
	Type      Type               `json:"type"`
	Context   string             `json:"context,omitempty"`
	Namespace string             `json:"namespace"`
	Target    v1alpha1.TargetRef `json:"target"`
	// Min and Max are left out if the source has no counts.
	Min *int32 `json:"min,omitempty"`
	Max *int32 `json:"max,omitempty"`
	// Writers has the busiest first.
	Writers []WriterTotal `json:"writers"`
	// Fight describes the last one.
	Fight string `json:"fight,omitempty"`
	// ShortSeconds is how long fewer pods were ready than wanted. It is left out if the source has no readiness.
	ShortSeconds *float64 `json:"shortSeconds,omitempty"`
	// ReadinessSince is when the source's readiness begins.
	ReadinessSince Time      `json:"readinessSince,omitzero"`
	Changes        []Outcome `json:"changes"`
}

// WriterTotal counts one writer's changes, and apart from those the possible ones.
type WriterTotal struct {
	Name     string `json:"name"`
	Changes  int    `json:"changes"`
	Possible int    `json:"possible,omitempty"`
}

// Outcome is a change of count, with how long its pods took.
type Outcome struct {
	*Entry
	// ReadySeconds is left out if they were not seen ready before the next change.
	ReadySeconds *float64 `json:"readySeconds,omitempty"`
}

// Key returns the workload.
func (s *Summary) Key() Key {
	return (&Entry{Context: s.Context, Namespace: s.Namespace, Target: s.Target}).Key()
}

// summarizer follows one workload's counts.
type summarizer struct {
	Summary
	wanted, ready *int32
	// since is how far the time spent short has been added up.
	since time.Time
	short time.Duration
	gaps  []*Entry
}

// Summaries has one for each workload that changed or was short of pods.
func (p *Past) Summaries() (summaries []Summary) {
	all := map[Key]*summarizer{}
	// Only a watch's gaps hide readiness. Other sources have no counts in theirs.
	gaps := slices.DeleteFunc(slices.Clone(p.Entries), func(e *Entry) bool { return e.Type != TypeGap || e.Source != SourceRecording })
	for _, e := range p.Entries {
		if e.Type == TypeGap {
			continue
		}
		if all[e.Key()] == nil {
			all[e.Key()] = &summarizer{gaps: gaps, Summary: Summary{
				Type: "Summary", Context: e.Context, Namespace: e.Namespace, Target: e.Target, Writers: []WriterTotal{}, Changes: []Outcome{},
			}}
		}
		all[e.Key()].add(e)
	}
	for _, key := range slices.SortedFunc(maps.Keys(all), Key.Compare) {
		s := all[key]
		if s.passTime(p.Until); len(s.Changes) == 0 && s.short == 0 {
			continue
		}
		if s.ShortSeconds != nil {
			s.ShortSeconds = seconds(s.short)
		}
		if s.Fight == "" {
			s.Fight = p.fightInRecords(key.Ref)
		}
		slices.SortFunc(s.Writers, func(a, b WriterTotal) int { return cmp.Or(b.Changes-a.Changes, cmp.Compare(a.Name, b.Name)) })
		summaries = append(summaries, s.Summary)
	}
	return summaries
}

// fightInRecords finds one whose rounds Events have merged, as "explain" does.
func (p *Past) fightInRecords(ref workload.Ref) string {
	if p.records == nil || p.records.Workload(ref) == nil {
		return ""
	}
	for _, finding := range inspect.Explain(p.records, ref, inspect.ExplainOptions{}).Findings {
		if finding.Code == inspect.CodeWritersFighting {
			return finding.Message
		}
	}
	return ""
}

func seconds(d time.Duration) *float64 { return new(d.Round(time.Millisecond).Seconds()) }

func (s *summarizer) add(e *Entry) {
	if e.Type == TypeDeleted && !e.Since.IsZero() {
		// Its time is only the latest possible, which on a quiet cluster is now.
		s.passTime(e.Since.Time)
		s.wanted = nil
	}
	s.passTime(e.Time.Time)
	for _, n := range []*int32{e.From, e.To} {
		if n != nil {
			s.Min, s.Max = new(min(ptr.Deref(s.Min, *n), *n)), new(max(ptr.Deref(s.Max, *n), *n))
		}
	}
	switch e.Type {
	case TypeFinding:
		s.Fight = e.Finding.Message
	case TypeCounts:
		if s.wanted, s.ready = e.To, e.Ready; e.Ready != nil && s.ShortSeconds == nil {
			s.ShortSeconds, s.ReadinessSince = new(0.0), e.Time
		}
	case TypeGone:
		s.wanted = nil
	case TypeScaled, TypeCreated, TypeDeleted:
		if s.wanted = e.To; e.Type != TypeScaled {
			s.ready = nil
		}
		s.Changes = append(s.Changes, Outcome{Entry: e})
		s.countWriter(e)
	default:
	}
	if n := len(s.Changes); n > 0 && s.wanted != nil && s.ready != nil && *s.ready >= *s.wanted {
		if last := &s.Changes[n-1]; last.ReadySeconds == nil && ptr.Equal(last.To, s.wanted) && last.isTimedLike(e) {
			last.ReadySeconds = seconds(e.Time.Sub(last.Time.Time))
		}
	}
}

// isTimedLike is false of a change from before the counts begin, whose pods may long have been ready.
func (o *Outcome) isTimedLike(e *Entry) bool {
	return o.Source == e.Source && o.Since.IsZero()
}

func (s *summarizer) countWriter(e *Entry) {
	name := e.Writer.Label()
	i := slices.IndexFunc(s.Writers, func(w WriterTotal) bool { return w.Name == name })
	if i < 0 {
		i, s.Writers = len(s.Writers), append(s.Writers, WriterTotal{Name: name})
	}
	if e.Possible {
		s.Writers[i].Possible++
	} else {
		s.Writers[i].Changes++
	}
}

func (s *summarizer) passTime(now time.Time) {
	if s.wanted != nil && s.ready != nil && *s.ready < *s.wanted {
		seen := now.Sub(s.since)
		for _, gap := range s.gaps {
			if cmp.Or(gap.Context, s.Context) == s.Context {
				seen -= max(earlier(now, gap.Time.Time).Sub(later(s.since, gap.Since.Time)), 0)
			}
		}
		s.short += max(seen, 0)
	}
	s.since = now
}
