package dump

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
)

// The errors in this file quote nothing from the input. Any file may be given by
// mistake, and text that does not parse has no key that can be told from a value.

// foreignLines describe the lines of other formats, in place of a quote.
var foreignLines = []struct {
	pattern *regexp.Regexp
	what    string
}{
	{regexp.MustCompile(`^\s*-----BEGIN `), "the start of a PEM key or certificate"},
	{regexp.MustCompile(`^(export )?[A-Za-z_]\w*=`), "a line of an environment file"},
	{regexp.MustCompile("^\\s*```"), "a Markdown fence"},
	{regexp.MustCompile(`^(\[.*\]|\S+@\S+)?\$(\s|$)`), "a shell prompt"},
	{regexp.MustCompile(`^NAME(SPACE)?\s`), "kubectl's table"},
	{regexp.MustCompile(`^(Error from server|error: |Warning: |No resources found)`), "a message of kubectl's"},
	{regexp.MustCompile(`\x00`), "binary data, or UTF-16 without a byte-order mark"},
	{regexp.MustCompile(`\x{a0}`), "text with a non-breaking space"},
}

// syntaxError reports a line that does not parse. The cause must hold nothing from the input.
func syntaxError(line int, text []byte, cause string) error {
	for _, foreign := range foreignLines {
		if foreign.pattern.Match(text) {
			cause = "it looks like " + foreign.what
			break
		}
	}
	return atf(line, "this line is %w (%s); correct or remove it", errSyntax, cause)
}

// isTooDeep recognizes the nesting limit of either parser.
func isTooDeep(err error) bool { return strings.Contains(err.Error(), "exceeded max depth") }

var (
	yamlPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
	// jsonPlace is how the JSON parser's messages end. They begin with the offending text.
	jsonPlace = regexp.MustCompile(`(at start of \w+|after (object|array) \w+ \(expecting [^()]+\)|in string|in number)( \(expecting [^()]+\))?$`)
)

// describeJSONSyntax words an error of the JSON parser.
func describeJSONSyntax(err error) string {
	place := "in a value"
	if match := jsonPlace.FindStringSubmatch(err.Error()); match != nil {
		place = match[1]
	}
	return "unexpected text " + place
}

// describeYAMLSyntax words an error of the YAML parser. Its messages are constants, but
// for that of an alias, which is what a password that starts with "*" is taken for.
func describeYAMLSyntax(err error, isItem bool) string {
	problem := yamlPrefix.ReplaceAllString(err.Error(), "")
	switch {
	case !strings.HasPrefix(problem, "unknown anchor"):
		return problem
	case isItem:
		return fmt.Sprintf("items can share anchors only in a list within the limit of %d KiB", MaxWholeDocument>>10)
	}
	return `an alias has no anchor; put a value that starts with "*" in quotes`
}

// conversionError reports YAML that parses and has no JSON form. The converter's
// own error quotes the value and has no line.
func (f fragment) conversionError(root *yamlv3.Node) error {
	node, cause := findUnconvertible(root)
	if node == nil {
		return atf(f.line, `cannot convert this YAML to JSON; check its keys, tags, aliases and "<<"`)
	}
	return atf(f.fileLine(node.Line), "cannot convert this YAML to JSON: %s", cause)
}

var notFinite = regexp.MustCompile(`(?i)^[-+]?\.(inf|nan)$`)

// findUnconvertible returns the first node that JSON cannot hold, or nil.
func findUnconvertible(n *yamlv3.Node) (found *yamlv3.Node, cause string) {
	isScalar := n.Kind == yamlv3.ScalarNode
	switch {
	case isScalar && n.Decode(new(string)) != nil:
		return n, `a value does not fit its tag; put a value that starts with "!" in quotes`
	case isScalar && n.Tag == "!!float" && notFinite.MatchString(n.Value):
		return n, "a number is not finite; put it in quotes"
	case n.Kind == yamlv3.MappingNode:
		for pair := range slices.Chunk(n.Content, 2) {
			key, value := pair[0], cmp.Or(pair[1].Alias, pair[1])
			if key.Tag == "!!null" {
				return key, "a key is null; put it in quotes"
			}
			if key.Tag == "!!merge" && value.Kind == yamlv3.ScalarNode {
				return key, `"<<" takes a map, or a list of maps`
			}
		}
	}
	for _, child := range n.Content {
		found, cause = findUnconvertible(child)
		if found != nil {
			return found, cause
		}
	}
	return nil, ""
}
