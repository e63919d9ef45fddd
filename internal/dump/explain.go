package dump

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	yamlv2 "go.yaml.in/yaml/v2"
)

var (
	errInvalidYAML = errors.New("invalid YAML")
	errCurlyQuotes = errors.New(`found a curly quote, as word processors and chat programs write them; use a straight one (")`)
)

func startsWithCurlyQuote(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune("“”„‘’", first)
}

// startsDocument reports whether seeing the key twice means that two objects ran together.
func startsDocument(key string) bool {
	return key == "apiVersion" || key == "kind"
}

func duplicateKey(key string, firstLine, depth int) error {
	advice := "remove one"
	if depth == 0 && startsDocument(key) {
		advice = `put a line of "---" between documents`
	}
	return fmt.Errorf("duplicate key %.60q, first at line %d; %s", key, firstLine, advice)
}

// explain turns the parser's error into the file's line, the cause and, for the
// usual slips, the remedy.
func (f fragment) explain(err error) error {
	line, problem := splitYAMLError(err)
	line = extraBreaks(f.text).lineFor(line)
	switch {
	case strings.Contains(problem, "max depth"):
		return at(f.fileLine(line), errTooDeep)
	case strings.HasPrefix(problem, "unknown anchor"):
		return f.explainAnchor(problem)
	case strings.Contains(problem, "UTF-8"), strings.Contains(problem, "Unicode"), strings.Contains(problem, "control characters"):
		return atf(f.fileLine(1+countLines(f.text[:firstUnprintable(f.text)])), "%w: %s; save the file as plain UTF-8 text", errInvalidYAML, problem)
	case problem == "found unexpected end of stream":
		return atf(f.fileLine(line), "%w: a quote is never closed; close it, or check whether the file was cut short", errInvalidYAML)
	case problem != "could not find expected ':'":
		line = f.problemLine(problem, line)
	}
	text, last := lineOf(f.text, line)
	before, _ := lineOf(f.text, line-1)
	indent := text[:spanOf(text, " \t-")]
	switch {
	case bytes.ContainsRune(indent, '\t'):
		problem = "a tab is used for indentation; use spaces"
	case bytes.ContainsAny(text, "“”„‘’"):
		problem += "; " + errCurlyQuotes.Error()
	case bytes.ContainsRune(text, '\u00a0'):
		problem += "; replace the non-breaking spaces on this line with plain ones"
	case line > 1 && bytes.ContainsRune(before, '\u00a0'):
		problem += "; replace the non-breaking spaces on the line before with plain ones"
	case bytes.HasPrefix(text[len(indent):], []byte("```")):
		problem = "this line is a Markdown code fence; remove it"
	case bytes.Contains(text, []byte("{{")):
		problem += "; if this is a template, render it first"
	case last && !bytes.HasSuffix(text, []byte{'\n'}):
		problem += "; check whether the file was cut short"
	default:
		problem += "; check the indentation and quoting"
	}
	return atf(f.fileLine(line), "%w: %s", errInvalidYAML, problem)
}

// problemLine asks version 2 of the parser, which reports the line of the
// problem, where version 3 reports the start of the enclosing block.
func (f fragment) problemLine(problem string, fallback int) int {
	decoder := yamlv2.NewDecoder(bytes.NewReader(f.text))
	var err error
	for err == nil {
		err = decoder.Decode(&undecoded{})
	}
	line, same := splitYAMLError(err)
	if same != problem {
		return fallback
	}
	// Its parser counts from 0, and only its scanner from 1.
	for _, expected := range []string{"key", "node content", "'-'", "','", "<document start>"} {
		if strings.HasPrefix(problem, "did not find expected "+expected) && strings.Contains(err.Error(), "line ") {
			line++
		}
	}
	return min(extraBreaks(f.text).lineFor(line), 1+countLines(bytes.TrimRight(f.text, whitespace)))
}

// undecoded has a document parsed without building values or expanding aliases.
type undecoded struct{}

func (*undecoded) UnmarshalYAML(func(any) error) error { return nil }

func (f fragment) explainAnchor(problem string) error {
	name := strings.TrimSuffix(strings.TrimPrefix(problem, "unknown anchor '"), "' referenced")
	line := f.fileLine(1 + countLines(f.text[:max(0, bytes.Index(f.text, []byte("*"+name)))]))
	if f.split {
		return atf(line, "alias %.60q has no anchor in its item, and items can share anchors only in a list within the limit of %d KiB; write the value out", name, MaxWholeDocument>>10)
	}
	return atf(line, "alias %.60q has no anchor earlier in its document; quote it if it is text", name)
}

// splitYAMLError takes apart "yaml: line 3: problem". The first line goes unnamed.
func splitYAMLError(err error) (line int, problem string) {
	problem = strings.TrimPrefix(err.Error(), "yaml: ")
	if where, rest, ok := strings.Cut(problem, ": "); ok {
		if line, err := strconv.Atoi(strings.TrimPrefix(where, "line ")); err == nil {
			return line, rest
		}
	}
	return 1, problem
}

func lineOf(text []byte, number int) (line []byte, last bool) {
	for line = range bytes.Lines(text) {
		if number--; number == 0 {
			break
		}
	}
	return line, bytes.HasSuffix(text, line)
}

func firstUnprintable(text []byte) int {
	return max(0, bytes.IndexFunc(text, func(r rune) bool {
		return r == utf8.RuneError || unicode.IsControl(r) && !strings.ContainsRune(whitespace, r)
	}))
}
