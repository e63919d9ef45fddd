package audit

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// maxDisorder is how far out of order one API server may write its events.
	maxDisorder = time.Second
	// maxSourcesInFile is the most logs that a file is taken to be concatenated from. With more, it counts as unsorted.
	maxSourcesInFile = 16
)

// period runs from the first of some events to the last.
type period struct{ first, last time.Time }

// instant returns the period of a single event.
func instant(at time.Time) period { return period{first: at, last: at} }

// include widens the period to cover a time.
func (p *period) include(at time.Time) {
	if at.Before(p.first) {
		p.first = at
	}
	if at.After(p.last) {
		p.last = at
	}
}

// cannotContinueAt reports whether a time is too far before the period's end for one API server to have logged it next.
func (p *period) cannotContinueAt(at time.Time) bool { return p.last.Sub(at) >= maxDisorder }

// Source is a stretch of log that one API server may have written: a whole file, or each part
// of a file in which the time jumps back. Sources that prove to be of one cluster are joined.
type Source struct {
	period
	file string
	// line is where the Source starts, or 0 for the start of the file.
	line int
	// joined is another Source of the same cluster, one step nearer to the root.
	joined *Source
}

// String returns FILE, or FILE:LINE.
func (s *Source) String() string {
	if s.line == 0 {
		return s.file
	}
	return fmt.Sprintf("%s:%d", s.file, s.line)
}

// FilesHold starts a sentence about the files of two Sources: "A and B hold", or "A holds" if both are in one file.
func FilesHold(a, b *Source) string {
	if a.file == b.file {
		return a.file + " holds"
	}
	return a.file + " and " + b.file + " hold"
}

// IsJoinedTo reports whether the logs show that both Sources are of one cluster.
func (s *Source) IsJoinedTo(other *Source) bool { return s.root() == other.root() }

// root returns the Source that stands for all those which are joined to this one.
func (s *Source) root() *Source {
	for s.joined != nil {
		s = s.joined
	}
	return s
}

// join records that both Sources are of one cluster. Passing the earlier Source as other keeps the way to the root short.
func (s *Source) join(other *Source) {
	if !s.IsJoinedTo(other) {
		s.root().joined = other.root()
	}
}

// sourcesOfFile splits the events of one file into Sources.
type sourcesOfFile struct {
	file    string
	sources []*Source
}

// addEvent takes the time and line of the file's next event, and returns the event's Source.
// It starts a new Source where the time jumps back.
func (f *sourcesOfFile) addEvent(at time.Time, line int) *Source {
	if len(f.sources) == 0 {
		f.sources = []*Source{{period: instant(at), file: f.file}}
	}
	current := f.sources[len(f.sources)-1]
	if current.cannotContinueAt(at) && !f.isUnsorted() {
		current = &Source{period: instant(at), file: f.file, line: line}
		f.sources = append(f.sources, current)
	}
	current.include(at)
	return current
}

func (f *sourcesOfFile) isUnsorted() bool { return len(f.sources) > maxSourcesInFile }

// finish returns the file's Sources. Those of an unsorted file are joined, since its order says nothing.
func (f *sourcesOfFile) finish() []*Source {
	if f.isUnsorted() {
		for _, s := range f.sources {
			s.join(f.sources[0])
		}
	}
	return f.sources
}

// rotationSuffix matches what rotation adds to a name: the API server's time, logrotate's number or date
// at the end, and ".gz". Any other number may tell clusters apart, as in audit-us-east-1.log.
var rotationSuffix = regexp.MustCompile(`-\d{4}-\d\d-\d\dT[-\d:.]*\d|(\.\d+|-\d{8}(-?\d+)?)?(\.gz)?$`)

// beforeRotation returns the path that an audit log had before it was rotated, and any other path as it is.
func beforeRotation(file string) string {
	directory, name := filepath.Split(filepath.Clean(file))
	if !strings.Contains(name, "audit") {
		return file
	}
	return directory + rotationSuffix.ReplaceAllString(name, "")
}

// joinRotated joins the rotated files of one log, and the parts of one file, if they follow one another in time.
func joinRotated(sources []*Source) {
	byLog := map[string][]*Source{}
	for _, s := range sources {
		log := beforeRotation(s.file)
		byLog[log] = append(byLog[log], s)
	}
	for _, parts := range byLog {
		slices.SortStableFunc(parts, func(a, b *Source) int { return a.first.Compare(b.first) })
		if !followOneAnother(parts) {
			continue
		}
		for _, part := range parts {
			part.join(parts[0])
		}
	}
}

// followOneAnother reports whether each Source starts after the earlier ones end. Sources that
// are joined already may overlap. The Sources must be sorted by their first time.
func followOneAnother(sources []*Source) bool {
	latest := sources[0]
	for _, s := range sources[1:] {
		overlaps := latest.cannotContinueAt(s.first)
		if overlaps && !s.IsJoinedTo(latest) {
			return false
		}
		if s.last.After(latest.last) {
			latest = s
		}
	}
	return true
}
