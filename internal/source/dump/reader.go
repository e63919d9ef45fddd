package dump

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
)

const (
	byteOrderMark = "\xef\xbb\xbf"
	// kubectl cluster-info dump prints these between its lists.
	logsStart  = "==== START logs for "
	logsEnd    = "==== END logs for "
	dumpFooter = "Cluster info dumped to "
)

// comment does not match one that a lone CR ends, which only the YAML parser takes for a line break.
var comment = regexp.MustCompile(`^#[^\r\n]*(\r*\n|\r?$)`)

// reader reads one stream as a series of documents, each JSON or YAML.
type reader struct {
	ctx     context.Context
	name    string
	visitor Visitor
	in      *window
	json    jsonReader // kept for its buffer
	// wholeLimit is MaxWholeDocument, except where fuzzing streams small inputs.
	wholeLimit int

	found bool // an object or a list was seen
	// The first document that is neither. Alone, such documents make a file
	// that is not ours; beside objects, they are a mistake.
	strayLine int
	stray     string
}

func (r *reader) readAll() error {
	err := r.readDocuments()
	// A failed read outranks the syntax error that it causes.
	switch {
	case errors.Is(r.in.err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w; %s", r.in.err, cutShort)
	case r.in.err != nil && !errors.Is(r.in.err, io.EOF):
		return r.in.err
	case err != nil:
		return err
	case r.stray != "" && r.found:
		return notAnObject(r.strayLine, r.stray)
	case r.stray != "":
		return fmt.Errorf("%w: found %s; %s", ErrNoObjects, r.stray, r.visitor.remedy())
	case !r.found:
		return fmt.Errorf("%w: it is empty; %s", ErrNoObjects, r.visitor.remedy())
	}
	return nil
}

func (r *reader) readDocuments() (err error) {
	const lookahead = 1024
	for text := r.in.peek(lookahead); len(text) > 0 && err == nil; text = r.in.peek(lookahead) {
		// Indentation is left in place, because it matters to YAML.
		indent := spanOf(text, " \t\r")
		switch content := text[indent:]; {
		case len(content) == 0:
			r.in.take(indent)
		case hasPrefix(content, byteOrderMark):
			r.in.take(indent + len(byteOrderMark))
		case isDocumentMarker(text):
			r.in.take(len("---"))
		case content[0] == '\n', comment.Match(content), hasPrefix(text, "%YAML"), hasPrefix(text, dumpFooter):
			r.in.takeLine()
		case hasPrefix(text, logsStart):
			err = r.skipLogs()
		case content[0] == '{', content[0] == '[':
			r.in.take(indent)
			err = r.readJSONOrFlowYAML()
		default:
			err = r.readYAML()
		}
	}
	return err
}

func (r *reader) readJSONOrFlowYAML() error {
	v, err := r.json.reset(r, r.in).readValue(place{})
	if err == nil {
		return r.visit(v, place{})
	} else if !errors.Is(err, errSyntax) || r.json.taken > 0 {
		return err
	}
	// If it is not YAML either, the first key tells which error the author needs.
	text := r.in.peek(0)
	quotedKey := hasPrefix(text[spanOf(text, whitespace+"[{"):], `"`)
	yamlErr := r.readYAML()
	if quotedKey && (errors.Is(yamlErr, errSyntax) || errors.Is(yamlErr, errTooLarge)) {
		return err
	}
	return yamlErr
}

// skipLogs looks for the end marker anywhere, since a log need not end its last line.
func (r *reader) skipLogs() error {
	start := r.in.line
	for line := r.in.takeLine(); !contains(line, logsEnd); line = r.in.takeLine() {
		if len(line) == 0 {
			return atf(start, "these container logs never end; %s", cutShort)
		}
	}
	return nil
}

func isDocumentMarker(line []byte) bool { return hasWord(line, "---") || hasWord(line, "...") }

func endsDocument(line []byte) bool {
	return len(line) == 0 || isDocumentMarker(line) ||
		hasPrefix(line, byteOrderMark) || hasPrefix(line, logsStart) || hasPrefix(line, dumpFooter)
}
