package dump

import (
	"bytes"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// checkPlain refuses what YAML would silently turn into something else: the
// selector "!exempt, tier=3" loses its first word, and 025 is 21.
func (c *converter) checkPlain(n *yaml.Node, lines [][]rune) error {
	if n.Kind == yaml.ScalarNode {
		// The parser keeps no trace of a "!" that stands alone.
		atMark := n.Line >= 1 && n.Line <= len(lines) && n.Column >= 1 && n.Column <= len(lines[n.Line-1]) && lines[n.Line-1][n.Column-1] == '!'
		if atMark || n.Style&yaml.TaggedStyle != 0 {
			return c.fail(n, errors.New(`YAML takes a value that starts with "!" for a tag; put it in quotes`))
		}
		if digits := bytes.TrimLeft([]byte(n.Value), "+-"); n.Style == 0 && len(digits) > 1 && digits[0] == '0' && digits[1] != '.' {
			if _, isNumber := number(n.Value); isNumber {
				return c.fail(n, fmt.Errorf("YAML does not read %.40s as a decimal number; leave out the leading zero, or put text in quotes", n.Value))
			}
		}
	}
	for _, child := range n.Content {
		if err := c.checkPlain(child, lines); err != nil {
			return err
		}
	}
	return nil
}

func runesByLine(text []byte) (lines [][]rune) {
	for line := range bytes.Lines(text) {
		lines = append(lines, bytes.Runes(line))
	}
	return lines
}
