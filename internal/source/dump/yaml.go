package dump

import (
	"bytes"
	"runtime"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// readYAML reads one document: whole if it is small, so that its items can share
// anchors, and otherwise with its items split off.
func (r *reader) readYAML() error {
	whole := fragment{line: r.in.line, strict: r.visitor.Strict}
	isLarge := r.documentIsLarge()
	var layout listLayout
	var itemLines []int
	var items *list
	for line := r.in.peekLine(); !endsDocument(line); line = r.in.peekLine() {
		var err error
		switch startsItem := layout.observe(line); {
		case !startsItem:
			err = whole.takeLine(r.in)
		case !isLarge:
			itemLines = append(itemLines, r.in.line)
			err = whole.takeLine(r.in)
		case items != nil:
			err = at(r.in.line, errRepeatedListKey)
		default:
			items, err = r.streamItems(&whole, &layout)
		}
		if err != nil {
			return err
		}
	}
	v, err := r.readFragment(whole, itemLines)
	if err != nil {
		return err
	}
	if items != nil && !layout.bare {
		v.list = items
	}
	return r.visit(v, place{})
}

func (r *reader) readFragment(f fragment, itemLines []int) (value, error) {
	data, err := f.toJSON()
	if err != nil {
		return value{}, err
	}
	j := r.json.reset(r, windowOn(data, f.line))
	j.itemLines = itemLines
	return j.readValue(place{})
}

func (r *reader) documentIsLarge() bool {
	size := 0
	for line := range bytes.Lines(r.in.peek(r.wholeLimit + 1)) {
		if size > r.wholeLimit || endsDocument(line) {
			break
		}
		size += len(line)
	}
	return size > r.wholeLimit
}

// streamItems reads a large list's items, and leaves in their place a null.
func (r *reader) streamItems(whole *fragment, layout *listLayout) (*list, error) {
	head := *whole
	if layout.flow {
		head.text = slices.Concat(whole.text, []byte("}"))
		whole.text = append(whole.text, "  items: null,\n"...)
	}
	v, err := r.readFragment(head, nil)
	if err != nil {
		return nil, err
	}
	items := newList(v, place{})
	if layout.bare {
		items = newArray(place{})
	}
	err = r.convertItems(layout, items)
	whole.gapAfter = countLines(whole.text)
	whole.gap = r.in.line - whole.line - whole.gapAfter
	return items, err
}

// convertItems converts a few items ahead on other goroutines, and reads them in order.
func (r *reader) convertItems(layout *listLayout, items *list) error {
	type conversion struct {
		line   int
		result func() ([]jsontext.Value, error)
	}
	var queue []conversion
	for layout.inItems {
		line := r.in.line
		item, err := r.takeItem(layout)
		if err != nil {
			return err
		}
		result := sync.OnceValues(item.toItems)
		go func() { _, _ = result() }()
		queue = append(queue, conversion{line, result})

		ahead := min(2*runtime.GOMAXPROCS(0), 8)
		if !layout.inItems || len(item.text) > MaxWholeDocument {
			ahead = 0 // Huge items take turns, to bound memory.
		}
		for ; len(queue) > ahead; queue = slices.Delete(queue, 0, 1) {
			converted, err := queue[0].result()
			for i := 0; i < len(converted) && err == nil; i++ {
				err = r.json.reset(r, windowOn(converted[i], queue[0].line)).readItem(items)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// takeItem returns the item that starts at the next line, under a key "items".
// That way the parser cannot stop early, at a line that is indented less.
func (r *reader) takeItem(layout *listLayout) (fragment, error) {
	item := fragment{text: []byte("items:\n"), line: r.in.line, gapAfter: 1, gap: -1, isItem: true, strict: r.visitor.Strict}
	if layout.flow {
		r.in.takeLine()
		item.text = append(item.text, " [{\n"...)
	} else if err := item.takeLine(r.in); err != nil {
		return item, err
	}
	line := r.in.peekLine()
	for ; !endsDocument(line) && !layout.observe(line) && layout.inItems; line = r.in.peekLine() {
		if err := item.takeLine(r.in); err != nil {
			return item, err
		}
	}
	switch {
	case endsDocument(line) && layout.flow:
		return item, atf(r.in.line, "this list's items never end; %s", cutShort)
	case endsDocument(line):
		layout.inItems = false
	case layout.flow && !layout.inItems:
		r.in.takeLine() // The list's closing brackets.
		fallthrough
	case layout.flow:
		item.text = append(item.text, " }]"...)
	}
	return item, nil
}

func (f fragment) toItems() ([]jsontext.Value, error) {
	data, err := f.toJSON()
	if err != nil {
		return nil, err
	}
	var wrapper struct {
		Items []jsontext.Value `json:"items"`
	}
	if json.Unmarshal(data, &wrapper, json.RejectUnknownMembers(true)) != nil {
		return nil, atf(f.line, "cannot tell where this item ends; end lines with LF or CRLF")
	}
	return wrapper.Items, nil
}
