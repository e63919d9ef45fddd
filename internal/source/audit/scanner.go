package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
)

const (
	// MaxEventSize bounds one event, which may hold a request and a response of 3 MiB each.
	MaxEventSize = 16 << 20
	// pieceSize is as much of a line as is looked at in one go.
	pieceSize    = 256 << 10
	maxListDepth = 4
	whitespace   = " \t\r\n\ufeff"
)

var (
	lenient     = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	errTooLarge = errors.New("past a limit")
	// yamlStart is how "gcloud logging read" begins without --format.
	yamlStart = regexp.MustCompile(`^(---|[a-zA-Z]+:)(\s|$)`)
)

// scanner splits one stream into events, and finds the next one after a broken one.
type scanner struct {
	*collector
	in   *bufio.Reader
	file sourcesOfFile
	// piece is what is unread of the current line, which goes on unless endsLine.
	piece    []byte
	endsLine bool
	line     int
	err      error

	decoder jsontext.Decoder
	// spansLines lets the decoder read past the line. fed counts its bytes since the last event.
	spansLines bool
	fed        int
	// isLost is set within a document that broke, whose other lines are not broken themselves.
	isLost bool

	events, broken, firstBroken int
	mentionsAudit               bool
}

func (s *scanner) scan(text io.Reader) error {
	s.in, s.endsLine = bufio.NewReaderSize(text, pieceSize), true
	for isFirst := true; s.nextLine(); {
		content := bytes.Trim(s.piece, whitespace)
		switch {
		case len(content) == 0 && s.endsLine, bytes.HasPrefix(content, []byte("#")), bytes.HasPrefix(content, []byte("//")), bytes.HasPrefix(content, []byte("```")):
			continue
		case isFirst && yamlStart.Match(content):
			s.scanYAML()
		default:
			s.scanJSON(content)
		}
		isFirst = false
	}
	if errors.Is(s.err, io.ErrUnexpectedEOF) {
		// The gzip stream was cut off.
		s.broken, s.firstBroken, s.mentionsAudit = max(s.broken, 1), cmp.Or(s.firstBroken, s.line), true
	} else if !errors.Is(s.err, io.EOF) {
		return s.err
	}
	return nil
}

func (s *scanner) nextPiece() bool {
	if s.piece = nil; s.err != nil {
		return false
	}
	if s.endsLine {
		s.line++
	}
	s.piece, s.err = s.in.ReadSlice('\n')
	if s.endsLine = !errors.Is(s.err, bufio.ErrBufferFull); !s.endsLine {
		s.err = nil
	}
	return len(s.piece) > 0
}

func (s *scanner) nextLine() bool {
	for !s.endsLine && s.nextPiece() {
		continue
	}
	return s.nextPiece()
}

// Read gives the decoder no more than a line at a time, so that a broken value costs no later one.
func (s *scanner) Read(p []byte) (int, error) {
	if s.fed > MaxEventSize {
		return 0, errTooLarge
	} else if len(s.piece) == 0 && (s.endsLine && !s.spansLines || !s.nextPiece()) {
		return 0, io.EOF
	}
	n := copy(p, s.piece)
	s.piece, s.fed = s.piece[n:], s.fed+n
	return n, nil
}

func (s *scanner) noteBroken() {
	s.broken++
	s.firstBroken = cmp.Or(s.firstBroken, s.line)
}

func (s *scanner) scanJSON(content []byte) {
	isPlain := bytes.HasPrefix(content, []byte(`{"kind":"Event",`))
	if isPlain && s.endsLine && s.skims(content) {
		s.events++
		return
	}
	s.mentionsAudit = s.mentionsAudit || bytes.Contains(content, []byte("auditID"))
	opensObject := bytes.HasPrefix(content, []byte("{"))
	if !opensObject && !bytes.HasPrefix(content, []byte("[")) {
		if !s.isLost {
			s.noteBroken()
		}
		return
	}
	s.isLost, content = s.isLost && s.piece[0] <= ' ', bytes.Clone(content)
	opensDocument := !isPlain && (!opensObject || bytes.HasSuffix(content, []byte("{")) && s.isIndentedNext() || bytes.HasSuffix(content, []byte("[")))
	// A line of text may open with a bracket too.
	opensDocument = opensDocument && (opensObject || len(content) == 1 || bytes.HasPrefix(bytes.TrimLeft(content[1:], whitespace), []byte("{")))
	s.piece, s.fed = bytes.TrimLeft(s.piece, whitespace), 0
	s.decoder.Reset(s, lenient)
	for s.spansLines = opensDocument; ; s.spansLines = false {
		if err := s.readValue(&s.decoder, 0); err != nil {
			if !errors.Is(err, io.EOF) && (!s.isLost || s.spansLines) {
				s.noteBroken()
				s.isLost = s.spansLines
			}
			return
		}
	}
}

// isIndentedNext tells the start of a document from a line that was cut off.
func (s *scanner) isIndentedNext() bool {
	// Peeking may move the buffer.
	s.piece = bytes.Clone(s.piece)
	next, _ := s.in.Peek(1)
	return !bytes.HasPrefix(next, []byte("{"))
}

// readValue reads an event, or each of those in a list.
func (s *scanner) readValue(d *jsontext.Decoder, depth int) error {
	token, err := d.ReadToken()
	switch {
	case err != nil:
		return err
	case depth > maxListDepth:
		return errTooLarge
	case token.Kind() == '{':
		return s.readObject(d, depth)
	case token.Kind() != '[':
		return nil
	}
	for d.PeekKind() != ']' {
		if err := s.readValue(d, depth+1); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}

// listKeys are those of the API server, EKS, AKS and GKE.
var listKeys = []string{`"items"`, `"events"`, `"records"`, `"entries"`}

func (s *scanner) readObject(d *jsontext.Decoder, depth int) error {
	object := []byte("{")
	for d.PeekKind() != '}' {
		key, err := d.ReadValue()
		if err != nil {
			return err
		}
		if name := string(key); slices.Contains(listKeys, name) && d.PeekKind() == '[' {
			err = s.readValue(d, depth+1)
		} else if value, valueErr := d.ReadValue(); valueErr != nil {
			err = valueErr
		} else {
			object = append(append(append(append(object, name...), ':'), value...), ',')
		}
		if err != nil {
			return err
		}
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	s.fed = 0
	if e, err := unwrap(append(bytes.TrimSuffix(object, []byte(",")), '}')); err != nil {
		s.mentionsAudit = s.mentionsAudit || bytes.Contains(object, []byte("auditID"))
		s.noteBroken()
	} else if e != nil {
		s.events++
		s.add(e, s.file.sourceOf(e.StageTimestamp, s.line))
	}
	return nil
}

// scanYAML reads up to any JSON, since a message above a log may look like YAML.
func (s *scanner) scanYAML() {
	var document []byte
	flush := func() {
		if len(bytes.TrimSpace(document)) == 0 {
			return
		}
		converted, err := dump.YAMLToJSON(document)
		if document = nil; err != nil || s.readValue(jsontext.NewDecoder(bytes.NewBuffer(converted), lenient), 0) != nil {
			s.noteBroken()
		}
	}
	for startsLine, more := true, true; more; more = s.nextPiece() {
		if startsLine && (s.piece[0] == '{' || s.piece[0] == '[') {
			flush()
			s.scanJSON(bytes.Trim(s.piece, whitespace))
			return
		}
		if startsLine = s.endsLine; bytes.HasPrefix(s.piece, []byte("---")) || bytes.HasPrefix(s.piece, []byte("```")) {
			flush()
		} else if len(document) <= dump.MaxObjectSize {
			document = append(document, s.piece...)
		}
	}
	flush()
}
