package dump

import "bytes"

// listLayout finds, by indentation alone, the YAML sequence that is either the
// document itself or its top-level "items".
type listLayout struct {
	started, flow, bare    bool
	afterKey, inItems      bool
	rootIndent, itemIndent int
}

// observe takes the next line, and reports whether it starts an item.
func (l *listLayout) observe(line []byte) (startsItem bool) {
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
		return l.observeKYAML(line)
	case l.inItems:
		// Anything else that is indented stays with the item, for the parser to judge.
		l.inItems = dash || indent > l.rootIndent
	case l.afterKey && dash:
		l.inItems, l.afterKey, l.itemIndent = true, false, indent
	default:
		key, rest, _ := bytes.Cut(content, []byte{':'})
		l.afterKey = indent == l.rootIndent && string(bytes.Trim(key, `"' `)) == "items" && isBlank(rest)
	}
	return l.inItems && dash && indent == l.itemIndent
}

// observeKYAML follows the fixed layout of kubectl's flow-style "-o kyaml".
func (l *listLayout) observeKYAML(line []byte) (startsItem bool) {
	switch string(bytes.TrimRight(line, whitespace)) {
	case "  items: [{":
		l.inItems, l.itemIndent = true, 2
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
