package dump

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"slices"
)

// backlog keeps the items that wait for their list's kind, compressed in memory. They are
// so alike that a whole dump fits in a few megabytes, and nothing from a cluster is left
// in a temporary file.
type backlog struct {
	compressed bytes.Buffer
	compressor *flate.Writer
	// firstLine and lastLine are the lines of the file that the items span.
	firstLine, lastLine int
}

func newBacklog(firstLine int) *backlog {
	b := &backlog{firstLine: firstLine, lastLine: firstLine}
	b.compressor, _ = flate.NewWriter(&b.compressed, flate.BestSpeed) // Only a bad level fails.
	return b
}

// add appends an item, after as many line ends as put it on its line of the file.
func (b *backlog) add(item []byte, line int) error {
	if b.compressed.Len() > maxBacklog {
		return at(line, errBacklog)
	}
	lineEnds := bytes.Repeat([]byte{'\n'}, max(line-b.lastLine, 0))
	b.lastLine += len(lineEnds) + countLines(item)
	_, err := b.compressor.Write(slices.Concat(lineEnds, item, []byte{' '}))
	return err
}

// visitBacklog visits the items that waited, once their place is known.
func (r *reader) visitBacklog(waiting *backlog, where place) error {
	if err := waiting.compressor.Close(); err != nil {
		return err
	}
	// r.json may be in the middle of an outer list.
	j := new(jsonReader)
	j.reset(r, newWindow(flate.NewReader(&waiting.compressed), waiting.firstLine))
	for j.nextElement() {
		if err := j.readItem(&list{place: where, holdsObjects: true}); err != nil {
			return err
		}
	}
	// nextElement stops at an error too.
	if _, err := j.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return j.locate(err)
	}
	return nil
}
