package dump

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"
)

// fragment is YAML that parses by itself: a document, or part of a large list.
type fragment struct {
	text   []byte
	line   int  // of its first line in the file
	split  bool // it is part of a large list
	strict bool // as in Visitor
	// gap lines of items were cut out after the first gapAfter lines.
	gapAfter, gap int
}

// fileLine maps a line of the fragment, counted from 1, to the file.
func (f fragment) fileLine(line int) int {
	if line > f.gapAfter {
		line += f.gap
	}
	return f.line + line - 1
}

// toJSON converts the fragment, keeping maps and arrays on the lines they had,
// so that one piece of code can locate objects in both formats.
func (f fragment) toJSON() ([]byte, error) {
	if tooDense(f.text) {
		return nil, at(f.line, errTooDense)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(f.text))
	var document, extra yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return []byte("null"), nil
	} else if err != nil {
		return nil, f.explain(err)
	}
	if err := decoder.Decode(&extra); err == nil {
		return nil, atf(f.fileLine(extra.Line), "%w: unexpected second document; end lines with LF or CRLF", errInvalidYAML)
	} else if !errors.Is(err, io.EOF) {
		return nil, f.explain(err)
	}
	if extra := extraBreaks(f.text); len(extra) > 0 {
		extra.renumber(&document)
	}
	c := converter{
		fragment: f,
		out:      make([]byte, 0, len(f.text)),
		outLine:  1,
		// What a server stored is data, whatever quotes it holds.
		typedByHand: !f.split && !bytes.Contains(f.text, []byte("uid:")) && !bytes.Contains(f.text, []byte("resourceVersion:")),
	}
	if f.strict {
		if err := c.checkPlain(&document, runesByLine(f.text)); err != nil {
			return nil, err
		}
	}
	err := c.node(document.Content[0], 0)
	return c.out, err
}

// tooDense is checked before parsing, as each value costs the parser 200 bytes.
func tooDense(text []byte) bool {
	marks := 0
	for _, mark := range []byte(",:-?[{") {
		marks += bytes.Count(text, []byte{mark})
	}
	return marks > MaxYAMLPunctuation
}

type converter struct {
	fragment
	out         []byte
	outLine     int
	typedByHand bool
	aliasLine   int // of the outermost alias being expanded, or 0
	expanded    int
}

func (c *converter) fail(n *yaml.Node, cause error) error { return at(c.fileLine(n.Line), cause) }

// enter applies the limits to a node that is about to be converted.
func (c *converter) enter(n *yaml.Node, depth int) error {
	if depth > MaxDepth {
		return c.fail(n, errTooDeep)
	}
	if c.aliasLine != 0 {
		if c.expanded += len(n.Value) + len(`"",`); c.expanded > MaxAliasExpansion {
			return at(c.fileLine(c.aliasLine), errAliases)
		}
	}
	return nil
}

// expand runs f with what it converts charged to the alias at line, if any.
func (c *converter) expand(line int, f func() error) error {
	if c.aliasLine == 0 {
		c.aliasLine = line
		defer func() { c.aliasLine = 0 }()
	}
	return f()
}

func (c *converter) node(n *yaml.Node, depth int) error {
	if err := c.enter(n, depth); err != nil {
		return err
	}
	for ; c.outLine < n.Line; c.outLine++ {
		c.out = append(c.out, '\n')
	}
	switch n.Kind {
	case yaml.AliasNode:
		return c.expand(n.Line, func() error { return c.node(n.Alias, depth) })
	case yaml.MappingNode:
		return c.mapping(n, depth)
	case yaml.SequenceNode:
		c.out = append(c.out, '[')
		for i, element := range n.Content {
			if i > 0 {
				c.out = append(c.out, ',')
			}
			if err := c.node(element, depth+1); err != nil {
				return err
			}
		}
		c.out = append(c.out, ']')
		return nil
	default:
		text, isString, err := c.scalar(n)
		if isString {
			c.out = appendString(c.out, text)
		} else {
			c.out = append(c.out, text...)
		}
		return err
	}
}

type member struct {
	key       string
	value     *yaml.Node
	aliasLine int // of the alias that merged it in, or 0
}

func (c *converter) mapping(n *yaml.Node, depth int) error {
	members, err := c.members(n, depth)
	if err != nil {
		return err
	}
	c.out = append(c.out, '{')
	for i, m := range members {
		if i > 0 {
			c.out = append(c.out, ',')
		}
		c.out = append(appendString(c.out, m.key), ':')
		if err := c.expand(m.aliasLine, func() error { return c.node(m.value, depth+1) }); err != nil {
			return err
		}
	}
	c.out = append(c.out, '}')
	return nil
}

// members lists a mapping's keys with "<<" merged in. As in kubectl, the later
// of a merged and a written key wins.
func (c *converter) members(n *yaml.Node, depth int) ([]member, error) {
	members := make([]member, 0, len(n.Content)/2)
	written := map[string]int{} // to the key's index in n.Content
	merged := false
	for i := 0; i+1 < len(n.Content); i += 2 {
		keyNode, valueNode := n.Content[i], n.Content[i+1]
		if err := c.enter(keyNode, depth); err != nil {
			return nil, err
		}
		if keyNode.Tag == "!!merge" {
			more, err := c.merge(valueNode, depth+1)
			if err != nil {
				return nil, err
			}
			members, merged = append(members, more...), true
			continue
		}
		key, err := c.key(keyNode, depth)
		if err != nil {
			return nil, err
		}
		if first, ok := written[key]; ok {
			if !startsDocument(key) && sameText(n.Content[first+1], valueNode) {
				continue
			}
			return nil, c.fail(keyNode, duplicateKey(key, c.fileLine(n.Content[first].Line), depth))
		}
		written[key] = i
		members = append(members, member{key, valueNode, c.aliasLine})
	}
	if merged {
		members = lastOfEachKey(members)
	}
	return members, nil
}

// sameText reports whether a key that is written twice leaves no doubt of its value.
func sameText(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Tag == b.Tag && a.Value == b.Value && a.Alias == b.Alias && slices.EqualFunc(a.Content, b.Content, sameText)
}

func (c *converter) key(n *yaml.Node, depth int) (string, error) {
	if n.Kind == yaml.AliasNode {
		if err := c.expand(n.Line, func() error { return c.enter(n.Alias, depth) }); err != nil {
			return "", err
		}
		n = n.Alias
	}
	if n.Kind != yaml.ScalarNode {
		return "", atf(c.fileLine(n.Line), "%w: a key is not text; if this is a template, render it first", errInvalidYAML)
	}
	key, _, err := c.scalar(n)
	return key, err
}

func (c *converter) merge(n *yaml.Node, depth int) (members []member, err error) {
	if err := c.enter(n, depth); err != nil {
		return nil, err
	}
	switch n.Kind {
	case yaml.MappingNode:
		return c.members(n, depth)
	case yaml.AliasNode:
		err = c.expand(n.Line, func() error {
			members, err = c.merge(n.Alias, depth)
			return err
		})
		return members, err
	case yaml.SequenceNode:
		for _, element := range slices.Backward(n.Content) {
			more, err := c.merge(element, depth+1)
			if err != nil {
				return nil, err
			}
			members = append(members, more...)
		}
		return members, nil
	default:
		return nil, c.fail(n, errors.New(`"<<" can merge only maps`))
	}
}

func lastOfEachKey(members []member) []member {
	last := make(map[string]int, len(members))
	for i, m := range members {
		last[m.key] = i
	}
	kept := members[:0]
	for i, m := range members {
		if last[m.key] == i {
			kept = append(kept, m)
		}
	}
	return kept
}
