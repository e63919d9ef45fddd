package dump

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"slices"
)

// list takes a document's items as they are read. Keys come in any order, so the
// document may yet prove to be a typed list, or an object with items of its own;
// items wait in a backlog while that matters.
type list struct {
	place      place // of the items
	certain    bool  // that the items are objects to visit
	awaitsType bool  // an item may yet inherit one
	backlog    *backlog
}

// newList goes by the keys before the items.
func newList(head value, p place) *list {
	return &list{
		place:      p.inside(head.typeMeta),
		certain:    head.kind == "List" || head.apiVersion == "v1" || head.hasMetadata && head.isList(),
		awaitsType: !head.isComplete(),
	}
}

func newArray(p place) *list {
	p.depth++
	return &list{place: p, certain: true}
}

func (j *jsonReader) readItem(l *list) error {
	line := j.source.line
	if !l.certain || l.backlog != nil {
		if err := j.decoder.SkipValue(); err != nil {
			return j.locate(err)
		}
		return l.hold(j.take(), line)
	}
	item, err := j.readValue(l.place)
	switch {
	case err != nil:
		return err
	case l.awaitsType && !item.isComplete() && !item.isList():
		return l.hold(item.json, line)
	}
	return j.visit(item, l.place)
}

// backlog keeps items compressed, each on its own line of the file. They are so
// alike that a whole dump fits in a few megabytes, and nothing from a cluster
// is left in a temporary file.
type backlog struct {
	compressed          bytes.Buffer
	compressor          *flate.Writer
	firstLine, lastLine int
}

func (l *list) hold(item []byte, line int) error {
	if l.backlog == nil {
		l.backlog = &backlog{firstLine: line, lastLine: line}
		l.backlog.compressor, _ = flate.NewWriter(&l.backlog.compressed, flate.BestSpeed) // Only a bad level fails.
	}
	b := l.backlog
	if b.compressed.Len() > MaxBacklog {
		return at(line, errBacklog)
	}
	gap := bytes.Repeat([]byte{'\n'}, max(line-b.lastLine, 0))
	b.lastLine += len(gap) + countLines(item)
	_, err := b.compressor.Write(slices.Concat(gap, item, []byte{' '}))
	return err
}

// visitBacklog visits the items that waited, now that their place is known.
func (r *reader) visitBacklog(b *backlog, p place) error {
	err := b.compressor.Close()
	j := new(jsonReader).reset(r, &window{r: flate.NewReader(&b.compressed), line: b.firstLine})
	for err == nil && j.more() {
		err = j.readItem(&list{place: p, certain: true})
	}
	if _, end := j.decoder.ReadToken(); err == nil && !errors.Is(end, io.EOF) {
		return j.locate(end)
	}
	return err
}
