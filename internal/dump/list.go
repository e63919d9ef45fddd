package dump

import (
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/gob"
	"errors"
	"slices"
)

// largeList takes the items of a document that is too large to read whole. Keys
// come in any order, so the document may yet prove to be a typed list, or an
// object with items of its own; items wait in a backlog while that matters.
type largeList struct {
	r       *reader
	place   place
	head    typeMeta // from the keys before the items
	certain bool     // that the items are objects to visit
	backlog backlog
}

func (r *reader) newLargeList(head value, p place) *largeList {
	certain := head.kind == "List" || head.apiVersion == "v1" || head.metadata != nil && head.isList()
	return &largeList{r: r, place: p, head: head.typeMeta, certain: certain}
}

func (l *largeList) add(item value) error {
	typed := item.kind != "" && item.apiVersion != "" || l.head.kind != "" && l.head.apiVersion != ""
	if l.certain && typed && l.backlog.count == 0 {
		return l.r.visit(item, l.place.inside(l.head))
	}
	return l.backlog.add(item)
}

// finish takes the whole document, with an empty array for its items.
func (l *largeList) finish(shell value) error {
	if shell.isList() {
		err := l.backlog.each(func(text []byte, line int) error {
			item, err := l.r.scanner.scan(text, line)
			if err != nil {
				return err
			}
			return l.r.visit(item, l.place.inside(shell.typeMeta))
		})
		if err == nil {
			l.r.noteList(shell.typeMeta)
		}
		return err
	}
	if shell.kind == "" || shell.apiVersion == "v1" {
		return l.r.visit(shell, l.place) // which says what is wrong with it
	}
	if l.certain || !shell.hasItemArray() {
		return at(shell.line, errRepeatedListKey)
	}
	if len(shell.json)+l.backlog.size > MaxObjectSize {
		return at(shell.line, errTooLarge)
	}
	text := slices.Clone(shell.json[:shell.itemsOffset+1])
	err := l.backlog.each(func(item []byte, _ int) error {
		text = append(append(text, item...), ',')
		return nil
	})
	if err != nil {
		return err
	}
	shell.json = append(bytes.TrimSuffix(text, []byte{','}), shell.json[shell.itemsOffset+1:]...)
	return l.r.visit(shell, l.place)
}

var errRepeatedListKey = errors.New(`this list repeats "apiVersion", "kind" or "items"; put a line of "---" between YAML documents`)

// backlog keeps items compressed: they are so alike that a whole dump fits in a
// few megabytes, and nothing from a cluster is left in a temporary file.
type backlog struct {
	compressed  bytes.Buffer
	compressor  *flate.Writer
	encoder     *gob.Encoder
	count, size int
}

type heldItem struct {
	JSON []byte
	Line int
}

func (b *backlog) add(item value) error {
	if b.compressor == nil {
		b.compressor, _ = flate.NewWriter(&b.compressed, flate.BestSpeed) // Only a bad level fails.
		b.encoder = gob.NewEncoder(b.compressor)
	}
	if b.compressed.Len() > MaxBacklog {
		return at(item.line, errBacklog)
	}
	b.count++
	b.size += len(item.json)
	return b.encoder.Encode(heldItem{item.json, item.line})
}

func (b *backlog) each(f func(text []byte, line int) error) error {
	if b.count == 0 {
		return nil
	}
	if err := b.compressor.Close(); err != nil {
		return err
	}
	decoder := gob.NewDecoder(bufio.NewReader(flate.NewReader(&b.compressed)))
	var item heldItem
	for range b.count {
		if err := decoder.Decode(&item); err != nil {
			return err
		}
		if err := f(item.JSON, item.Line); err != nil {
			return err
		}
	}
	return nil
}
