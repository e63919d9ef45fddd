package dump

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sort"
	"unicode"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

// fragment is YAML that parses by itself: a document, or an item of a large list.
type fragment struct {
	text   []byte
	line   int // of its first line in the file
	isItem bool
	strict bool // as in Visitor
	// The file has gap lines more after the fragment's first gapAfter.
	gapAfter, gap int
}

func (f *fragment) takeLine(in *window) error {
	if f.text = append(f.text, in.takeLine()...); len(f.text) > MaxObjectSize {
		return at(f.line, errTooLarge)
	}
	return nil
}

// fileLine maps a line of the fragment, counted from 1, to the file.
func (f fragment) fileLine(line int) int {
	if line > f.gapAfter {
		line += f.gap
	}
	return f.line + line - 1
}

// isTyped is false of what a server stored, which is data whatever quotes it holds.
func (f fragment) isTyped() bool {
	return f.strict || !f.isItem && !contains(f.text, "uid:") && !contains(f.text, "resourceVersion:")
}

// toJSON converts as kubectl does. That expands aliases without bound, and drops
// whatever follows the first value, so only a plain dump is spared the check.
func (f fragment) toJSON() ([]byte, error) {
	marks := 0
	for _, mark := range []byte(",:-?[{") {
		marks += bytes.Count(f.text, []byte{mark})
	}
	if marks > MaxYAMLPunctuation {
		return nil, at(f.line, errTooDense)
	}
	mayHaveAliases := contains(f.text, "&") && contains(f.text, "*")
	if !f.isTyped() && !mayHaveAliases && unicode.IsLetter(rune(f.text[0])) && !contains(f.text, "\r---") {
		if data, err := yaml.YAMLToJSONStrict(f.text); err == nil && data[0] == '{' {
			return data, nil
		}
	}
	root, err := parse(f.text)
	if err != nil {
		return nil, f.locate(err)
	}
	if err := newChecker(f).walk(root, 0, nil); err != nil {
		return nil, err
	}
	// Not strict, which also rejects a key that overrides one from "<<".
	data, err := yaml.YAMLToJSON(f.text)
	if err != nil {
		return nil, f.conversionError(root)
	}
	return data, nil
}

// YAMLToJSON converts one document that is not empty, within this package's limits.
func YAMLToJSON(document []byte) ([]byte, error) {
	if len(document) > MaxObjectSize {
		return nil, errTooLarge
	}
	return fragment{text: document, line: 1}.toJSON()
}

var errStrayText = errors.New("found text that belongs to no map or list")

// parse returns the tree of text that is one map, one sequence or empty.
func parse(text []byte) (*yamlv3.Node, error) {
	var document yamlv3.Node
	decoder := yamlv3.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return &document, nil
	} else if err != nil {
		return nil, err
	}
	root := document.Content[0]
	if root.Kind == yamlv3.ScalarNode && root.Tag != "!!null" {
		return nil, errStrayText
	}
	if err := decoder.Decode(new(yamlv3.Node)); !errors.Is(err, io.EOF) {
		return nil, errStrayText
	}
	return root, nil
}

// locate finds the first line with which the text fails as all of it does. The
// parser itself names the start of the block, or the line after a shell prompt.
func (f fragment) locate(failure error) error {
	lines := slices.Collect(bytes.Lines(f.text))
	cause := failure
	i := sort.Search(len(lines)-1, func(i int) bool {
		_, err := parse(slices.Concat(lines[:i+1]...))
		if errors.Is(err, errStrayText) {
			cause = err
		}
		return errors.Is(err, errStrayText) || err != nil && err.Error() == failure.Error()
	})
	if isTooDeep(cause) {
		return at(f.fileLine(i+1), errTooDeep)
	}
	return syntaxError(f.fileLine(i+1), lines[i], describeYAMLSyntax(cause, f.isItem))
}
