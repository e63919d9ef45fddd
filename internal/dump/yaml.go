package dump

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
)

// A batch of items is large enough to repay a parser and a goroutine, and small
// enough that its parse tree, some thirty times its size, does not matter.
const (
	batchSize  = 32 << 10
	maxBatches = 4
)

// readYAML reads one document: whole, unless it proves to be a large list.
func (r *reader) readYAML() error {
	start := r.in.line
	var text []byte
	var layout listLayout
	for {
		line, err := r.peekYAMLLine()
		if err != nil {
			return err
		}
		if line == nil {
			break
		}
		layout.observe(line, len(text))
		if len(text) > MaxWholeDocument && layout.inItems {
			return r.streamYAML(text, start, layout)
		}
		if len(text)+len(line) > MaxObjectSize {
			if layout.flow {
				return atf(start, "%w, or save a flow-style list with -o yaml or -o json", errTooLarge)
			}
			return at(start, errTooLarge)
		}
		text = append(text, line...)
		r.in.advance(len(line))
	}
	v, err := r.scanYAML(fragment{text: text, line: start})
	if err != nil {
		return err
	}
	return r.visit(v, place{})
}

// peekYAMLLine returns the document's next line, or nil at its end.
func (r *reader) peekYAMLLine() ([]byte, error) {
	line, err := r.in.peekLine()
	if len(line) == 0 || isDocumentMarker(line) || hasPrefix(line, byteOrderMark) ||
		hasPrefix(line, logsStart) || hasPrefix(line, dumpFooter) {
		return nil, err
	}
	return line, nil
}

func (r *reader) scanYAML(f fragment) (value, error) {
	text, err := f.toJSON()
	if err != nil {
		return value{}, err
	}
	gap := spanOf(text, whitespace)
	return r.scanner.scan(text[gap:], f.line+gap)
}

// listLayout finds, by indentation alone, the block sequence that is either the
// document itself or its top-level "items".
type listLayout struct {
	started, flow, bare bool
	rootIndent          int
	keyOffset           int // of the line "items:"
	afterKey            bool
	inItems             bool
	itemsOffset         int // of the first item
	itemIndent          int
}

// observe takes the line at offset, and reports whether it starts an item.
func (l *listLayout) observe(line []byte, offset int) (startsItem bool) {
	indent := spanOf(line, " ")
	content := line[indent:]
	if l.inItems && indent > l.itemIndent || isBlank(content) {
		return false
	}
	dash := hasWord(content, "-")
	if !l.started {
		l.started, l.rootIndent = true, indent
		l.flow = content[0] == '{' || content[0] == '['
		l.bare, l.afterKey = dash, dash
	}
	switch {
	case l.flow:
	case l.inItems:
		// Anything else that is indented stays with the item, for the parser to judge.
		l.inItems = l.bare || dash || indent > l.rootIndent
	case l.afterKey && dash:
		l.inItems, l.afterKey, l.itemsOffset, l.itemIndent = true, false, offset, indent
	default:
		if l.afterKey = indent == l.rootIndent && isItemsKey(content); l.afterKey {
			l.keyOffset = offset
		}
	}
	return l.inItems && dash && indent == l.itemIndent
}

func isBlank(line []byte) bool {
	line = bytes.TrimLeft(line, whitespace)
	return len(line) == 0 || line[0] == '#'
}

func isItemsKey(content []byte) bool {
	key, rest, ok := bytes.Cut(content, []byte{':'})
	return ok && string(bytes.Trim(key, `"' `)) == "items" && isBlank(rest)
}

// streamYAML reads the rest of a large list, of which text was read already.
func (r *reader) streamYAML(text []byte, start int, layout listLayout) error {
	if layout.bare {
		return r.streamYAMLItems(text, start, layout, func(v value) error { return r.visit(v, place{depth: 1}) })
	}
	shell := fragment{line: start, split: true}
	shell.text = slices.Concat(text[:layout.keyOffset], bytes.Repeat([]byte{' '}, layout.rootIndent), []byte("items: []\n"))
	head, err := r.scanYAML(shell)
	if err != nil {
		return err
	}
	list := r.newLargeList(head, place{})
	if err := r.streamYAMLItems(text[layout.itemsOffset:], start+countLines(text[:layout.itemsOffset]), layout, list.add); err != nil {
		return err
	}
	shell.gapAfter = countLines(shell.text)
	shell.gap = r.in.line - start - shell.gapAfter
	for {
		line, err := r.peekYAMLLine()
		switch {
		case err != nil:
			return err
		case line == nil:
			whole, err := r.scanYAML(shell)
			if err != nil {
				return err
			}
			return list.finish(whole)
		case spanOf(line, " ") == layout.rootIndent && isItemsKey(line):
			return at(r.in.line, errRepeatedListKey)
		case len(shell.text) > MaxObjectSize:
			return at(r.in.line, errTooLarge)
		}
		shell.text = append(shell.text, line...)
		r.in.advance(len(line))
	}
}

// streamYAMLItems passes add each item of the sequence that begins with seen, at
// line start, and goes on in the input.
func (r *reader) streamYAMLItems(seen []byte, start int, layout listLayout, add func(value) error) error {
	queue := batchQueue{r: r, add: add, next: fragment{line: start, split: true}, line: start}
	defer queue.abandon()
	layout.inItems = true
	for line := range bytes.Lines(seen) {
		if err := queue.addLine(line, layout.observe(line, 0)); err != nil {
			return err
		}
	}
	for {
		line, err := r.peekYAMLLine()
		if err != nil {
			return err
		}
		startsItem := layout.observe(line, 0)
		if line == nil || !layout.inItems {
			return queue.flush()
		}
		if err := queue.addLine(line, startsItem); err != nil {
			return err
		}
		r.in.advance(len(line))
	}
}

// batchQueue converts batches of items on a few goroutines, and delivers them in order.
type batchQueue struct {
	r       *reader
	add     func(value) error
	running []*batch
	next    fragment

	line               int // of the next line to be added
	itemLine, itemSize int
}

type batch struct {
	line int
	done chan struct{}
	json []byte
	err  error
}

func (q *batchQueue) addLine(line []byte, startsItem bool) error {
	if startsItem {
		q.itemLine, q.itemSize = q.line, 0
		if size := len(q.next.text); size >= batchSize {
			q.launch()
			keep := min(runtime.GOMAXPROCS(0), maxBatches)
			if size > MaxWholeDocument {
				keep = 0 // Huge items take turns, to bound memory.
			}
			if err := q.deliver(keep); err != nil {
				return err
			}
		}
	}
	if q.itemSize += len(line); q.itemSize > MaxObjectSize {
		return at(q.itemLine, errTooLarge)
	}
	q.next.text = append(q.next.text, line...)
	q.line++
	return nil
}

func (q *batchQueue) launch() {
	f, b := q.next, &batch{line: q.next.line, done: make(chan struct{})}
	go func() {
		defer close(b.done)
		b.json, b.err = f.toJSON()
	}()
	q.running = append(q.running, b)
	q.next = fragment{text: make([]byte, 0, 2*batchSize), line: q.line, split: true}
}

// deliver hands over the oldest batches until at most keep remain.
func (q *batchQueue) deliver(keep int) error {
	for len(q.running) > keep {
		b := q.running[0]
		q.running = slices.Delete(q.running, 0, 1)
		<-b.done
		if b.err != nil {
			return b.err
		}
		gap := spanOf(b.json, whitespace)
		if !hasPrefix(b.json[gap:], "[") {
			return at(b.line, errors.New("expected a sequence of items"))
		}
		if err := q.r.eachElement(b.json[gap:], b.line+gap, q.add); err != nil {
			return err
		}
	}
	return nil
}

func (q *batchQueue) flush() error {
	q.launch()
	return q.deliver(0)
}

// abandon waits, so that no conversion outlives the reading.
func (q *batchQueue) abandon() {
	for _, b := range q.running {
		<-b.done
	}
}
