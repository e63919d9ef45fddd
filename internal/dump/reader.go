package dump

import (
	"bytes"
	"context"
	"fmt"
	"unicode/utf8"
)

const (
	byteOrderMark = "\xef\xbb\xbf"
	// kubectl cluster-info dump prints these between its lists.
	logsStart  = "==== START logs for "
	logsEnd    = "==== END logs for "
	dumpFooter = "Cluster info dumped to "
)

// reader reads one stream as a series of documents, each JSON or YAML.
type reader struct {
	ctx     context.Context
	name    string
	visitor Visitor
	in      *window
	scanner scanner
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
	switch {
	case r.in.err != nil:
		return r.in.err
	case err != nil:
		return err
	case r.stray != "" && r.found:
		return atf(r.strayLine, "expected a Kubernetes object but found %s; correct or remove it", r.stray)
	case r.stray != "":
		return fmt.Errorf("%w: found %s; %s", ErrNoObjects, r.stray, howToDump)
	case !r.found:
		return fmt.Errorf("%w: it is empty; %s", ErrNoObjects, howToDump)
	}
	return nil
}

func (r *reader) readDocuments() error {
	for {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		text := r.in.peek(1024)
		if len(text) == 0 {
			return nil
		}
		// Indentation is left in place, because it matters to YAML.
		indent := spanOf(text, " \t\r")
		content := text[indent:]
		var err error
		switch {
		case len(content) == 0:
			r.in.advance(indent)
		case hasPrefix(content, byteOrderMark):
			r.in.advance(indent + len(byteOrderMark))
		case isDocumentMarker(text):
			r.in.advance(len("---"))
		case content[0] == '\n', content[0] == '#', hasPrefix(text, "%YAML"), hasPrefix(text, dumpFooter):
			r.in.skipPast("\n")
		case hasPrefix(text, logsStart):
			err = r.skipLogs()
		case content[0] == '{', content[0] == '[':
			r.in.advance(indent)
			err = r.readJSON()
		default:
			if looksLike := recognize(content); looksLike != "" && !r.found {
				r.noteStray(r.in.line, looksLike)
				return nil
			}
			err = r.readYAML()
		}
		if err != nil {
			return err
		}
	}
}

func isDocumentMarker(line []byte) bool { return hasWord(line, "---") || hasWord(line, "...") }

// skipLogs looks for the end marker anywhere, since a log need not end its last line.
func (r *reader) skipLogs() error {
	line := r.in.line
	if !r.in.skipPast(logsEnd) {
		return atf(line, "these container logs never end; %s", cutShort)
	}
	r.in.skipPast("\n")
	return nil
}

func (r *reader) noteStray(line int, what string) {
	if r.stray == "" {
		r.strayLine, r.stray = line, what
	}
}

// recognize names the things that get saved in place of a dump.
func recognize(text []byte) string {
	line, _, _ := bytes.Cut(text[:min(len(text), 200)], []byte{'\n'})
	line = bytes.TrimSpace(line)
	switch {
	case hasPrefix(line, "NAME  "), hasPrefix(line, "NAMESPACE  "), hasPrefix(line, "LAST SEEN  "):
		return "kubectl's table output"
	case hasPrefix(line, "Name:   "):
		return "the output of kubectl describe"
	case hasPrefix(line, "Error from server"), hasPrefix(line, "error: "), hasPrefix(line, "No resources found"),
		hasPrefix(line, "The connection to the server"), hasPrefix(line, "Unable to connect"):
		return fmt.Sprintf("a message from kubectl, %q", line)
	case hasPrefix(line, "<!"), hasPrefix(line, "<html"), hasPrefix(line, "<?xml"):
		return "HTML or XML"
	case hasPrefix(text, "k8s\x00"):
		return "Kubernetes protobuf"
	case hasPrefix(text, "PK\x03\x04"), len(text) > 262 && hasPrefix(text[257:], "ustar\x00"), len(text) > 264 && hasPrefix(text[257:], "ustar  \x00"):
		return "an archive, which must be unpacked first"
	case bytes.IndexByte(line, 0) >= 0, !utf8.FullRune(line) && len(line) > 0:
		return "binary data"
	}
	return ""
}
