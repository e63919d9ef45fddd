package dump

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lenient lets through what kubectl does.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// jsonReader decodes from a window. Text stays in the window until it is taken,
// so one pass finds an object's type, its bytes and its line.
type jsonReader struct {
	*reader
	source     *window
	decoder    jsontext.Decoder
	fed, taken int // bytes given to the decoder, and taken from the window
	// itemLines are where the outermost items stood in YAML, if that is the origin.
	itemLines []int
}

func (j *jsonReader) reset(r *reader, source *window) *jsonReader {
	j.reader, j.source, j.fed, j.taken, j.itemLines = r, source, 0, 0, nil
	j.decoder.Reset(j, lenient)
	return j
}

// Read feeds the decoder, in steps small enough not to copy much past a short document.
func (j *jsonReader) Read(p []byte) (int, error) {
	ahead := j.fed - j.taken
	if ahead > MaxObjectSize {
		return 0, errTooLarge
	}
	n := copy(p[:min(len(p), readSize)], j.source.peek(ahead + 1)[ahead:])
	if j.fed += n; n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

// take consumes what has been decoded.
func (j *jsonReader) take() []byte {
	text := j.source.take(int(j.decoder.InputOffset()) - j.taken)
	j.taken += len(text)
	return text
}

// more moves to the start of the next element, if there is one.
func (j *jsonReader) more() bool {
	j.take()
	if kind := j.decoder.PeekKind(); kind == ']' || kind == jsontext.KindInvalid {
		return false
	}
	j.taken += len(j.source.take(spanOf(j.source.peek(0), whitespace+",")))
	return true
}

// readValue reads the next value. Its items, or an array's elements, go to a
// list as they are read, and are left out of its text.
func (j *jsonReader) readValue(p place) (v value, err error) {
	v.line = j.source.line
	switch j.decoder.PeekKind() {
	case '{':
		err = j.readMembers(&v, p)
	case '[':
		return value{json: []byte("[]")}, j.readItems(newArray(p))
	default:
		err = j.locate(j.decoder.SkipValue())
	}
	if err == nil && v.list != nil {
		v.json = append(bytes.TrimSuffix(v.json, []byte("}")), j.take()...)
	} else if err == nil {
		v.json = j.take()
	}
	return v, err
}

func (j *jsonReader) readMembers(v *value, p place) error {
	_, err := j.decoder.ReadToken()
	for err == nil && j.decoder.PeekKind() != '}' {
		var token jsontext.Token
		if token, err = j.decoder.ReadToken(); err != nil {
			break
		}
		key := token.String()
		if key == "items" && j.decoder.PeekKind() == '[' {
			if v.list != nil {
				return at(v.line, errRepeatedListKey)
			}
			// Closed for now, so that what came before the items can be read.
			v.json = slices.Concat(j.source.peek(0)[:int(j.decoder.InputOffset())-j.taken], []byte(":[]}"))
			v.list = newList(*v, p)
			if err := j.readItems(v.list); err != nil {
				return err
			}
			continue
		}
		var member jsontext.Value
		member, err = j.decoder.ReadValue()
		v.note(key, member)
	}
	if err == nil {
		_, err = j.decoder.ReadToken()
	}
	return j.locate(err)
}

func (j *jsonReader) readItems(l *list) error {
	if l.place.depth > MaxListDepth {
		return at(j.source.line, errListsTooDeep)
	}
	if j.taken == 0 {
		// The last chance to find that this is flow-style YAML: a visit cannot be undone.
		start := bytes.NewBuffer(j.source.peek(j.wholeLimit))
		if err := jsontext.NewDecoder(start, lenient).SkipValue(); err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return j.locate(err)
		}
	}
	_, _ = j.decoder.ReadToken() // The bracket, which was peeked at.
	for j.more() {
		if l.place.depth == 1 && len(j.itemLines) > 0 {
			j.source.line, j.itemLines = j.itemLines[0], j.itemLines[1:]
		}
		if err := j.readItem(l); err != nil {
			return err
		}
	}
	if _, err := j.decoder.ReadToken(); err != nil {
		return j.locate(err)
	}
	j.take()
	return nil
}

// locate gives the decoder's error its line.
func (j *jsonReader) locate(err error) error {
	text := j.source.peek(0)
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errTooLarge):
		return at(j.source.line, errTooLarge)
	case !isSyntax, errors.Is(err, io.ErrUnexpectedEOF):
		return at(j.source.line+countLines(text), errTruncated)
	}
	before := text[:min(max(int(syntax.ByteOffset)-j.taken, 0), len(text))]
	line := j.source.line + countLines(before)
	if isTooDeep(syntax.Err) {
		return at(line, errTooDeep)
	}
	lineStart := bytes.LastIndexByte(before, '\n') + 1
	lineText, _, _ := bytes.Cut(text[lineStart:], []byte{'\n'})
	return syntaxError(line, lineText, describeJSONSyntax(syntax.Err))
}
