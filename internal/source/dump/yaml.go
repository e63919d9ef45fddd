package dump

import "bytes"

// readYAML reads one document: whole if it is small, so that its items can share
// anchors, and otherwise with its items split off.
func (r *reader) readYAML() error {
	if r.isDocumentLarge() {
		return r.readLargeYAML()
	}
	return r.readSmallYAML()
}

// isDocumentLarge looks ahead to see whether the next document is larger than wholeLimit.
func (r *reader) isDocumentLarge() bool {
	size := 0
	for line := range bytes.Lines(r.in.peek(r.wholeLimit + 1)) {
		if endsDocument(line) {
			return false
		}
		size += len(line)
		if size > r.wholeLimit {
			return true
		}
	}
	return false
}

// readSmallYAML converts a document in one piece. It notes the lines of the items, which the JSON does not keep.
func (r *reader) readSmallYAML() error {
	document := fragment{line: r.in.line, strict: r.visitor.Strict}
	var layout listLayout
	var itemLines []int
	for line := r.in.peekLine(); !endsDocument(line); line = r.in.peekLine() {
		if startsItem := layout.observe(line); startsItem {
			itemLines = append(itemLines, r.in.line)
		}
		if err := document.takeLine(r.in); err != nil {
			return err
		}
	}
	converted, err := r.readFragment(document, itemLines)
	if err != nil {
		return err
	}
	return r.visit(converted, place{})
}

// readLargeYAML reads a document's items one at a time, and then the rest of the document.
func (r *reader) readLargeYAML() error {
	rest := fragment{line: r.in.line, strict: r.visitor.Strict}
	var layout listLayout
	var items *list
	for line := r.in.peekLine(); !endsDocument(line); line = r.in.peekLine() {
		startsItem := layout.observe(line)
		var err error
		switch {
		case !startsItem:
			err = rest.takeLine(r.in)
		case items == nil:
			items, err = r.streamItems(&rest, &layout)
		default:
			err = at(r.in.line, errRepeatedListKey)
		}
		if err != nil {
			return err
		}
	}
	converted, err := r.readFragment(rest, nil)
	if err != nil {
		return err
	}
	if items != nil && !layout.isSequence {
		converted.list = items
	}
	return r.visit(converted, place{})
}

// readFragment converts a fragment to JSON and reads that. itemLines are the file's lines of its items, if known.
func (r *reader) readFragment(yaml fragment, itemLines []int) (value, error) {
	data, err := yaml.toJSON()
	if err != nil {
		return value{}, err
	}
	r.json.reset(r, windowOn(data, yaml.line))
	r.json.itemLines = itemLines
	return r.json.readValue(place{})
}
