package dump

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// checker applies the limits, and rejects YAML that seldom means what its writer does.
type checker struct {
	fragment
	typed    bool
	lines    [][]rune // only if strict
	expanded int
}

func newChecker(f fragment) *checker {
	c := &checker{fragment: f, typed: f.isTyped()}
	if f.strict {
		for line := range bytes.Lines(f.text) {
			c.lines = append(c.lines, bytes.Runes(line))
		}
	}
	return c
}

// walk charges what it finds behind an alias to the outermost one.
func (c *checker) walk(n *yaml.Node, depth int, alias *yaml.Node) (err error) {
	switch {
	case depth > MaxDepth:
		err = at(c.fileLine(n.Line), errTooDeep)
	case alias != nil:
		if c.expanded += len(n.Value) + len(`"",`); c.expanded > MaxAliasExpansion {
			err = at(c.fileLine(alias.Line), errAliases)
		}
	case n.Kind == yaml.MappingNode:
		err = c.checkKeys(n)
	case n.Kind == yaml.ScalarNode && c.typed:
		err = c.checkScalar(n)
	}
	if err == nil && n.Kind == yaml.AliasNode {
		return c.walk(n.Alias, depth, cmp.Or(alias, n))
	}
	for i := 0; i < len(n.Content) && err == nil; i++ {
		err = c.walk(n.Content[i], depth+1, alias)
	}
	return err
}

func (c *checker) checkKeys(mapping *yaml.Node) error {
	written := map[string][]*yaml.Node{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := cmp.Or(pair[0].Alias, pair[0])
		line, first := c.fileLine(pair[0].Line), written[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			return atf(line, "a key is not text; if this is a template, render it first")
		case first == nil, key.Tag == "!!merge":
			written[key.Value] = pair
		case key.Value == "apiVersion", key.Value == "kind":
			return atf(line, `duplicate key %q, first at line %d; put a line of "---" between documents`, key.Value, c.fileLine(first[0].Line))
		case !sameText(first[1], pair[1]):
			return atf(line, "duplicate key %q, first at line %d; remove one", text.Field(key.Value), c.fileLine(first[0].Line))
		}
	}
	return nil
}

func sameText(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Tag == b.Tag && a.Value == b.Value && a.Alias == b.Alias && slices.EqualFunc(a.Content, b.Content, sameText)
}

func (c *checker) checkScalar(n *yaml.Node) error {
	// The parser keeps no trace of a "!" that stands alone.
	atMark := n.Line <= len(c.lines) && n.Column <= len(c.lines[n.Line-1]) && c.lines[n.Line-1][n.Column-1] == '!'
	line, digits := c.fileLine(n.Line), strings.TrimLeft(n.Value, "+-")
	switch {
	case n.Style == 0 && strings.IndexAny(n.Value, "“”„‘’") == 0:
		return atf(line, `found a curly quote, as word processors and chat programs write them; use a straight one (")`)
	case c.strict && (atMark || n.Style&yaml.TaggedStyle != 0):
		return atf(line, `YAML takes a value that starts with "!" for a tag; put it in quotes`)
	case c.strict && (n.Tag == "!!int" || n.Tag == "!!float") && len(digits) > 1 && digits[0] == '0' && digits[1] != '.':
		return atf(line, "YAML does not read a number with a leading zero as decimal; leave out the zero, or put text in quotes")
	}
	return nil
}
