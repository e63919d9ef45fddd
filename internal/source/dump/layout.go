package dump

import "bytes"

// listLayout follows a YAML document line by line. It finds, by indentation alone,
// the sequence that is either the document itself or its top-level "items".
type listLayout struct {
	// hasStarted is set by the first line with content, which decides the next three fields.
	hasStarted bool
	// isFlow marks a document in braces or brackets, and isSequence one that starts with "- ".
	isFlow, isSequence bool
	rootIndent         int

	// expectsItems reports that a "- " on the next line would start the items.
	expectsItems bool
	// inItems reports that the latest line belongs to an item.
	inItems    bool
	itemIndent int
}

// observe takes the next line, and reports whether it starts an item.
func (l *listLayout) observe(line []byte) (startsItem bool) {
	indent := countLeading(line, " ")
	content := line[indent:]
	isInsideItem := l.inItems && indent > l.itemIndent
	if isInsideItem || isBlankOrComment(content) {
		return false
	}
	if !l.hasStarted {
		l.start(indent, content)
	}
	if l.isFlow {
		return l.observeKYAML(line)
	}
	return l.observeBlock(indent, content)
}

// start notes the document's style from its first line with content.
func (l *listLayout) start(indent int, content []byte) {
	l.hasStarted = true
	l.rootIndent = indent
	l.isFlow = startsWithBracket(content)
	l.isSequence = startsWithWord(content, "-")
	l.expectsItems = l.isSequence
}

// observeBlock follows block style, which kubectl's "-o yaml" prints.
func (l *listLayout) observeBlock(indent int, content []byte) (startsItem bool) {
	hasDash := startsWithWord(content, "-")
	switch {
	case l.inItems:
		// Only a top-level key ends the items. Any other line stays with its item, for the parser to judge.
		l.inItems = hasDash || indent > l.rootIndent
	case l.expectsItems && hasDash:
		l.inItems = true
		l.expectsItems = false
		l.itemIndent = indent
	default:
		l.expectsItems = indent == l.rootIndent && isItemsKey(content)
	}
	return l.inItems && hasDash && indent == l.itemIndent
}

// observeKYAML follows the fixed layout of kubectl's flow-style "-o kyaml".
func (l *listLayout) observeKYAML(line []byte) (startsItem bool) {
	switch string(bytes.TrimRight(line, whitespace)) {
	case "  items: [{":
		l.inItems = true
		l.itemIndent = 2
		return true
	case "  }, {":
		return l.inItems
	case "  }],":
		l.inItems = false
	}
	return false
}

// isItemsKey reports whether a line is the key "items", quoted or not, with no value after it.
func isItemsKey(content []byte) bool {
	key, rest, _ := bytes.Cut(content, []byte{':'})
	return string(bytes.Trim(key, `"' `)) == "items" && isBlankOrComment(rest)
}

// startsWithBracket reports whether text starts as JSON or flow-style YAML does.
func startsWithBracket(text []byte) bool { return hasPrefix(text, "{") || hasPrefix(text, "[") }

func isBlankOrComment(line []byte) bool {
	line = bytes.TrimLeft(line, whitespace)
	return len(line) == 0 || line[0] == '#'
}
