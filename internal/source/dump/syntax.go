package dump

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
)

// The errors in this file quote nothing from the input. Any file may be given by
// mistake, and text that does not parse has no key that can be told from a value.

// otherFormats describe a line that is in some other format, since the line cannot be quoted.
var otherFormats = []struct {
	pattern *regexp.Regexp
	what    string
}{
	{regexp.MustCompile(`^\s*-----BEGIN `), "the start of a PEM key or certificate"},
	{regexp.MustCompile(`^(export )?[A-Za-z_]\w*=`), "a line of an environment file"},
	{regexp.MustCompile("^\\s*```"), "a Markdown fence"},
	{regexp.MustCompile(`^\s*(//|/\*)`), "a comment, which JSON does not allow"},
	{regexp.MustCompile(`^(\[.*\]|\S+@\S+)?\$(\s|$)`), "a shell prompt"},
	{regexp.MustCompile(`^NAME(SPACE)?\s`), "kubectl's table"},
	{regexp.MustCompile(`^(Error from server|error: |Warning: |No resources found)`), "a message of kubectl's"},
	{regexp.MustCompile(`\x00`), "binary data, or UTF-16 without a byte-order mark"},
	{regexp.MustCompile(`\x{a0}`), "text with a non-breaking space"},
	{regexp.MustCompile(`\r[^\r\n]`), "several lines that end with CR, and not with LF or CRLF"},
}

// syntaxError reports a line that does not parse, naming its format if that is a known one
// and otherwise the cause. The cause must hold nothing from the input.
func syntaxError(line int, text []byte, cause string) error {
	for _, format := range otherFormats {
		if format.pattern.Match(text) {
			cause = "it looks like " + format.what
			break
		}
	}
	return atf(line, "this line is %w (%s); correct or remove it", errSyntax, cause)
}

// isTooDeep recognizes the nesting limit of either parser.
func isTooDeep(err error) bool { return strings.Contains(err.Error(), "exceeded max depth") }

// jsonPosition matches the end of the JSON parser's messages, which says where in the
// grammar it was. The start of those messages quotes the offending text.
var jsonPosition = regexp.MustCompile(
	`(at start of \w+|after (object|array) \w+ \(expecting [^()]+\)|in string|in number)( \(expecting [^()]+\))?$`)

// describeJSONSyntax words an error of the JSON parser.
func describeJSONSyntax(err error) string {
	position := "in a value"
	if match := jsonPosition.FindStringSubmatch(err.Error()); match != nil {
		position = match[1]
	}
	return "unexpected text " + position
}

var yamlErrorPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// describeYAMLSyntax words an error of the YAML parser. The parser's messages are constants, and so safe
// to show, except the message for an unknown anchor, which would quote a password that starts with "*".
func (f fragment) describeYAMLSyntax(err error) string {
	problem := yamlErrorPrefix.ReplaceAllString(err.Error(), "")
	switch {
	case !strings.HasPrefix(problem, "unknown anchor"):
		return problem
	case f.isItem:
		return fmt.Sprintf("items can share anchors only in a list within the limit of %d KiB", maxWholeDocument>>10)
	}
	return `an alias has no anchor; put a value that starts with "*" in quotes`
}

// conversionError reports YAML that parses and has no JSON form. The converter's
// own error quotes the value and has no line.
func (f fragment) conversionError(root *yamlv3.Node) error {
	if err := f.findUnconvertible(root); err != nil {
		return err
	}
	return atf(f.line, `cannot convert this YAML to JSON; check its keys, tags, aliases and "<<"`)
}

// findUnconvertible returns an error for the first node of a tree that JSON cannot hold, or nil if it finds none.
func (f fragment) findUnconvertible(node *yamlv3.Node) error {
	if err := f.checkConvertible(node); err != nil {
		return err
	}
	for _, child := range node.Content {
		if err := f.findUnconvertible(child); err != nil {
			return err
		}
	}
	return nil
}

var notFinite = regexp.MustCompile(`(?i)^[-+]?\.(inf|nan)$`)

// checkConvertible fails for a scalar, or a map's key, that JSON cannot hold.
func (f fragment) checkConvertible(node *yamlv3.Node) error {
	switch {
	case node.Kind == yamlv3.MappingNode:
		return f.checkKeysConvertible(node)
	case node.Kind != yamlv3.ScalarNode:
		return nil
	case node.Decode(new(string)) != nil:
		return f.cannotConvert(node, `a value does not fit its tag; put a value that starts with "!" in quotes`)
	case node.Tag == tagFloat && notFinite.MatchString(node.Value):
		return f.cannotConvert(node, "a number is not finite; put it in quotes")
	}
	return nil
}

// checkKeysConvertible fails for a key that is null, or that merges in something other than maps.
func (f fragment) checkKeysConvertible(mapping *yamlv3.Node) error {
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], pair[1]
		if key.Tag == tagNull {
			return f.cannotConvert(key, "a key is null; put it in quotes")
		}
		if key.Tag == tagMerge && resolveAlias(value).Kind == yamlv3.ScalarNode {
			return f.cannotConvert(key, `"<<" takes a map, or a list of maps`)
		}
	}
	return nil
}

func (f fragment) cannotConvert(node *yamlv3.Node, cause string) error {
	return atf(f.fileLine(node.Line), "cannot convert this YAML to JSON: %s", cause)
}
