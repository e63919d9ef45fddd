package dump

import (
	"bytes"
	"slices"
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
		if len(text) > r.wholeLimit && layout.inItems {
			return r.streamYAML(text, start, layout)
		}
		layout.observe(line, len(text))
		if len(text)+len(line) > MaxObjectSize {
			if layout.flow {
				return atf(start, "%w, or save a flow-style list with -o yaml or -o json", errTooLarge)
			}
			return at(start, errTooLarge)
		}
		text = append(text, line...)
		r.in.advance(len(line))
	}
	v, err := r.scanYAML(fragment{text: text, line: start, strict: r.visitor.Strict})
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
		return l.observeKYAML(line, offset)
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

// observeKYAML follows the fixed layout of kubectl's flow-style "-o kyaml".
func (l *listLayout) observeKYAML(line []byte, offset int) (startsItem bool) {
	switch string(bytes.TrimRight(line, whitespace)) {
	case "  items: [{":
		l.inItems, l.keyOffset, l.itemsOffset, l.itemIndent = true, offset, offset, 2
		return true
	case "  }, {":
		return l.inItems
	case "  }],":
		l.inItems = false
	}
	return false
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
	opening := shell
	if layout.flow {
		shell.text = slices.Concat(text[:layout.keyOffset], []byte("  items: [],\n"))
		opening.text = slices.Concat(shell.text, []byte("}"))
	}
	head, err := r.scanYAML(opening)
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
	queue := batchQueue{r: r, add: add, kyaml: layout.flow, next: fragment{line: start, split: true}, line: start}
	defer queue.abandon()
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
		switch {
		case line == nil && layout.flow:
			return atf(r.in.line, "this list's items never end; %s", cutShort)
		case line == nil, !layout.inItems:
			if layout.flow {
				r.in.advance(len(line)) // The closing brackets.
			}
			return queue.flush()
		}
		if err := queue.addLine(line, startsItem); err != nil {
			return err
		}
		r.in.advance(len(line))
	}
}
