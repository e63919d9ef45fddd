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
	// maxSourcesInFile is where a file counts as unsorted, and no longer as logs that were concatenated.
	maxSourcesInFile = 16
)

// Source is what one API server may have written: a file or, where the time in
// it jumps back, each part of it. Sources that prove to be of one cluster are joined.
type Source struct {
	file string
	// line is where it starts, or 0 for the start of the file.
	line        int
	first, last time.Time
	// joined leads to the Source that stands for all of its cluster.
	joined *Source
}

// String returns FILE, or FILE:LINE.
func (s *Source) String() string {
	if s.line == 0 {
		return s.file
	}
	return fmt.Sprintf("%s:%d", s.file, s.line)
}

// Hold returns "A and B hold", or "A holds" if they are in one file.
func Hold(a, b *Source) string {
	if a.file == b.file {
		return a.file + " holds"
	}
	return a.file + " and " + b.file + " hold"
}

// IsJoinedTo reports whether the logs show that both are of one cluster.
func (s *Source) IsJoinedTo(other *Source) bool { return s.root() == other.root() }

func (s *Source) root() *Source {
	for s.joined != nil {
		s = s.joined
	}
	return s
}

// join records that both are of one cluster. Passing the earlier one as other keeps chains short.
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

// sourceOf takes the file's next event.
func (f *sourcesOfFile) sourceOf(at time.Time, line int) *Source {
	if len(f.sources) == 0 {
		f.sources = []*Source{{file: f.file, first: at, last: at}}
	}
	current := f.sources[len(f.sources)-1]
	jumpsBack := current.last.Sub(at) >= maxDisorder
	if jumpsBack && !f.isUnsorted() {
		current = &Source{file: f.file, line: line, first: at, last: at}
		f.sources = append(f.sources, current)
	}
	if at.Before(current.first) {
		current.first = at
	}
	if at.After(current.last) {
		current.last = at
	}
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

// rotationSuffix matches what is added to a name: the API server's time, logrotate's number or date
// at the end, and ".gz". Any other number may tell clusters apart, as in audit-us-east-1.log.
var rotationSuffix = regexp.MustCompile(`-\d{4}-\d\d-\d\dT[-\d:.]*\d|(\.\d+|-\d{8}(-?\d+)?)?(\.gz)?$`)

// beforeRotation returns the path that an audit log had before it was rotated, and any other as it is.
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

// followOneAnother takes Sources by their first time. Those that are joined already may overlap.
func followOneAnother(sources []*Source) bool {
	latest := sources[0]
	for _, s := range sources[1:] {
		overlaps := latest.last.Sub(s.first) >= maxDisorder
		if overlaps && !s.IsJoinedTo(latest) {
			return false
		}
		if s.last.After(latest.last) {
			latest = s
		}
	}
	return true
}
