package dump

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lenient accepts the JSON that kubectl accepts.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// jsonReader decodes from a window. Text stays in the window until it is taken,
// so one pass finds an object's type, its bytes and its line.
type jsonReader struct {
	*reader
	source  *window
	decoder jsontext.Decoder
	// fed counts the bytes given to the decoder, and taken those consumed from the window.
	fed, taken int
	// itemLines are the lines of the outermost list's remaining items, if the JSON was converted from YAML.
	itemLines []int
}

// reset starts over on a window, keeping the decoder's buffer.
func (j *jsonReader) reset(r *reader, source *window) {
	j.reader = r
	j.source = source
	j.fed = 0
	j.taken = 0
	j.itemLines = nil
	j.decoder.Reset(j, lenient)
}

// Read feeds the decoder from the window without consuming the window's text.
// Its steps are small, so as not to copy much past the end of a short document.
func (j *jsonReader) Read(buffer []byte) (int, error) {
	fedButNotTaken := j.fed - j.taken
	if fedButNotTaken > MaxObjectSize {
		return 0, errTooLarge
	}
	unfed := j.source.peek(fedButNotTaken + 1)[fedButNotTaken:]
	step := min(len(buffer), readSize)
	n := copy(buffer[:step], unfed)
	if n == 0 {
		return 0, io.EOF
	}
	j.fed += n
	return n, nil
}

// decodedLength returns how many of the window's unread bytes the decoder has passed.
func (j *jsonReader) decodedLength() int { return int(j.decoder.InputOffset()) - j.taken }

// takeDecoded consumes the text that the decoder has passed, and returns it.
func (j *jsonReader) takeDecoded() []byte { return j.take(j.decodedLength()) }

// take consumes n bytes of the window, and returns them.
func (j *jsonReader) take(n int) []byte {
	text := j.source.take(n)
	j.taken += len(text)
	return text
}

// nextElement moves the window to the start of an array's next element, and reports whether there is one.
func (j *jsonReader) nextElement() bool {
	j.takeDecoded()
	if kind := j.decoder.PeekKind(); kind == ']' || kind == jsontext.KindInvalid {
		return false
	}
	j.take(countLeading(j.source.buffered(), whitespace+","))
	return true
}

// readValue reads the next value. An object's items, and an array's elements,
// go to a list as they are read, and are left out of the value's text.
func (j *jsonReader) readValue(where place) (value, error) {
	line := j.source.line
	switch j.decoder.PeekKind() {
	case '{':
		return j.readObject(line, where)
	case '[':
		err := j.readItems(newArray(where))
		return value{json: []byte("[]"), line: line}, err
	default:
		if err := j.decoder.SkipValue(); err != nil {
			return value{}, j.locate(err)
		}
		return value{json: j.takeDecoded(), line: line}, nil
	}
}

// readObject reads the JSON object that starts at the given line.
func (j *jsonReader) readObject(line int, where place) (value, error) {
	object := value{line: line}
	if err := j.skipToken(); err != nil {
		return value{}, err
	}
	for j.decoder.PeekKind() != '}' {
		if err := j.readMember(&object, where); err != nil {
			return value{}, err
		}
	}
	if err := j.skipToken(); err != nil {
		return value{}, err
	}
	if object.list == nil {
		object.json = j.takeDecoded()
		return object, nil
	}
	// The text so far ends in `"items":[]}`. The members after the items replace that brace.
	beforeItems := bytes.TrimSuffix(object.json, []byte("}"))
	object.json = slices.Concat(beforeItems, j.takeDecoded())
	return object, nil
}

// readMember reads an object's next key and value, and notes what they say about the object.
func (j *jsonReader) readMember(object *value, where place) error {
	token, err := j.decoder.ReadToken()
	if err != nil {
		return j.locate(err)
	}
	key := token.String()
	if key == "items" && j.decoder.PeekKind() == '[' {
		return j.readItemsOf(object, where)
	}
	member, err := j.decoder.ReadValue()
	if err != nil {
		return j.locate(err)
	}
	object.noteMember(key, member)
	return nil
}

// readItemsOf reads the array that follows an object's key "items".
func (j *jsonReader) readItemsOf(object *value, where place) error {
	if object.list != nil {
		return at(object.line, errRepeatedListKey)
	}
	// The text so far is closed as valid JSON, so that newList can decode it.
	throughKey := j.source.buffered()[:j.decodedLength()]
	object.json = slices.Concat(throughKey, []byte(":[]}"))
	object.list = newList(*object, where)
	return j.readItems(object.list)
}

// readItems reads an array, and hands each element to the list.
func (j *jsonReader) readItems(items *list) error {
	if items.place.depth > maxListDepth {
		return at(j.source.line, errListsTooDeep)
	}
	if isFirstList := j.taken == 0; isFirstList {
		// This is the last chance to find that the document is flow-style YAML: a visit cannot be undone.
		if err := j.checkStartIsJSON(); err != nil {
			return err
		}
	}
	if err := j.skipToken(); err != nil {
		return err
	}
	for j.nextElement() {
		isOutermost := items.place.depth == 1
		if isOutermost && len(j.itemLines) > 0 {
			j.source.line = j.itemLines[0]
			j.itemLines = j.itemLines[1:]
		}
		if err := j.readItem(items); err != nil {
			return err
		}
	}
	if err := j.skipToken(); err != nil {
		return err
	}
	j.takeDecoded()
	return nil
}

// checkStartIsJSON looks ahead for a syntax error in the document's first wholeLimit bytes.
func (j *jsonReader) checkStartIsJSON() error {
	start := bytes.NewBuffer(j.source.peek(j.wholeLimit))
	err := jsontext.NewDecoder(start, lenient).SkipValue()
	if err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return j.locate(err)
}

// skipToken reads past a bracket or a brace.
func (j *jsonReader) skipToken() error {
	if _, err := j.decoder.ReadToken(); err != nil {
		return j.locate(err)
	}
	return nil
}

// locate rewords an error of the decoder, and gives it its line.
func (j *jsonReader) locate(err error) error {
	if errors.Is(err, errTooLarge) {
		return at(j.source.line, errTooLarge)
	}
	text := j.source.buffered()
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	if !isSyntax || errors.Is(err, io.ErrUnexpectedEOF) {
		return at(j.source.line+countLines(text), errTruncated)
	}
	offset := int(syntax.ByteOffset) - j.taken
	offset = min(max(offset, 0), len(text))
	line := j.source.line + countLines(text[:offset])
	if isTooDeep(syntax.Err) {
		return at(line, errTooDeep)
	}
	return syntaxError(line, lineAt(text, offset), describeJSONSyntax(syntax.Err))
}
