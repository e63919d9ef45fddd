package dump

import (
	"runtime"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxConversionsAhead bounds the items that are being converted while an earlier one is read.
const maxConversionsAhead = 8

// streamItems reads the items of a large YAML list, which start at the next line.
// document holds the lines before them, and is left with a null in their place.
func (r *reader) streamItems(document *fragment, layout *listLayout) (*list, error) {
	items, err := r.startList(*document, layout)
	if err != nil {
		return nil, err
	}
	if err := r.readYAMLItems(items, layout); err != nil {
		return nil, err
	}
	// In block style the document has its line "items:" already.
	if layout.isFlow {
		document.text = append(document.text, "  items: null,\n"...)
	}
	document.gapAfter = countLines(document.text)
	document.gap = r.in.line - document.line - document.gapAfter
	return items, nil
}

// startList returns the list that takes a document's items. head is the YAML before them.
func (r *reader) startList(head fragment, layout *listLayout) (*list, error) {
	if layout.isFlow {
		head.text = slices.Concat(head.text, []byte("}"))
	}
	converted, err := r.readFragment(head, nil)
	if err != nil {
		return nil, err
	}
	if layout.isSequence {
		return newArray(place{}), nil
	}
	return newList(converted, place{}), nil
}

// conversion is an item that another goroutine is converting to JSON.
type conversion struct {
	line int
	wait func() ([]jsontext.Value, error)
}

func startConversion(item fragment) conversion {
	convert := sync.OnceValues(item.toItems)
	go func() { _, _ = convert() }()
	return conversion{line: item.line, wait: convert}
}

// readYAMLItems hands each item to the list, in order. It converts a few items ahead on other goroutines.
func (r *reader) readYAMLItems(items *list, layout *listLayout) error {
	var queue []conversion
	for layout.inItems {
		item, err := r.takeItem(layout)
		if err != nil {
			return err
		}
		queue = append(queue, startConversion(item))

		mayStayQueued := min(2*runtime.GOMAXPROCS(0), maxConversionsAhead)
		isLast := !layout.inItems
		// Huge items take turns, to bound memory.
		isHuge := len(item.text) > maxWholeDocument
		if isLast || isHuge {
			mayStayQueued = 0
		}
		for len(queue) > mayStayQueued {
			if err := r.readConverted(queue[0], items); err != nil {
				return err
			}
			queue = slices.Delete(queue, 0, 1)
		}
	}
	return nil
}

// readConverted waits for a conversion, and hands its result to the list.
func (r *reader) readConverted(pending conversion, items *list) error {
	converted, err := pending.wait()
	if err != nil {
		return err
	}
	for _, item := range converted {
		r.json.reset(r, windowOn(item, pending.line))
		if err := r.json.readItem(items); err != nil {
			return err
		}
	}
	return nil
}

// takeItem consumes the item that starts at the next line, and returns it under a made-up
// key "items". Under a key the parser cannot stop early, at a line that is indented less.
func (r *reader) takeItem(layout *listLayout) (fragment, error) {
	item := fragment{
		text:     []byte("items:\n"),
		line:     r.in.line,
		isItem:   true,
		strict:   r.visitor.Strict,
		gap:      -1,
		gapAfter: 1,
	}
	var err error
	if layout.isFlow {
		err = r.takeKYAMLItem(&item, layout)
	} else {
		err = r.takeBlockItem(&item, layout)
	}
	return item, err
}

// takeBlockItem appends the lines of an item that starts with "- ".
func (r *reader) takeBlockItem(item *fragment, layout *listLayout) error {
	if err := item.takeLine(r.in); err != nil {
		return err
	}
	if err := r.takeRestOfItem(item, layout); err != nil {
		return err
	}
	if endsDocument(r.in.peekLine()) {
		layout.inItems = false
	}
	return nil
}

// takeKYAMLItem appends the lines of an item in KYAML. An item there shares the
// lines of its braces with its neighbours, so it is given braces of its own.
func (r *reader) takeKYAMLItem(item *fragment, layout *listLayout) error {
	r.in.takeLine()
	item.text = append(item.text, " [{\n"...)
	if err := r.takeRestOfItem(item, layout); err != nil {
		return err
	}
	if endsDocument(r.in.peekLine()) {
		return atf(r.in.line, "this list's items never end; %s", cutShort)
	}
	if !layout.inItems {
		r.in.takeLine() // The list's closing brackets.
	}
	item.text = append(item.text, " }]"...)
	return nil
}

// takeRestOfItem appends lines until the next item, the end of the items or the end of the document.
func (r *reader) takeRestOfItem(item *fragment, layout *listLayout) error {
	for line := r.in.peekLine(); !endsDocument(line); line = r.in.peekLine() {
		startsNextItem := layout.observe(line)
		if startsNextItem || !layout.inItems {
			return nil
		}
		if err := item.takeLine(r.in); err != nil {
			return err
		}
	}
	return nil
}

// toItems converts an item under its made-up key "items" to JSON. The result is one item, unless
// lines end in a way that only the YAML parser knows, such as a lone CR.
func (f fragment) toItems() ([]jsontext.Value, error) {
	data, err := f.toJSON()
	if err != nil {
		return nil, err
	}
	var wrapper struct {
		Items []jsontext.Value `json:"items"`
	}
	if err := json.Unmarshal(data, &wrapper, json.RejectUnknownMembers(true)); err != nil {
		return nil, atf(f.line, "cannot tell where this item ends; end lines with LF or CRLF")
	}
	return wrapper.Items, nil
}
