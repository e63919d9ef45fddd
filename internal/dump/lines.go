package dump

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"
)

// breaks lists the parser's lines that an editor would not count: YAML 1.1 also
// ends a line at a lone CR and at Unicode's line separators.
type breaks []int

func extraBreaks(text []byte) breaks {
	if bytes.IndexByte(text, '\r') < 0 && bytes.IndexByte(text, "\u0085"[0]) < 0 && bytes.IndexByte(text, "\u2028"[0]) < 0 {
		return nil
	}
	var extra breaks
	line := 1
	for i, r := range string(text) {
		switch {
		case r == '\n':
			line++
		case r == '\r' && !hasPrefix(text[i:], "\r\n"), r == '\u0085', r == '\u2028', r == '\u2029':
			line++
			extra = append(extra, line)
		}
	}
	return extra
}

func (b breaks) lineFor(parserLine int) int {
	before, _ := slices.BinarySearch(b, parserLine+1)
	return parserLine - before
}

func (b breaks) renumber(n *yaml.Node) {
	n.Line = b.lineFor(n.Line)
	for _, child := range n.Content {
		b.renumber(child)
	}
}
