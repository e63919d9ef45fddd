package dump

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type typeMeta struct{ apiVersion, kind string }

// itemType is the type that a list of type t lends to its items.
func (t typeMeta) itemType() typeMeta {
	if kind, ok := strings.CutSuffix(t.kind, "List"); ok && kind != "" {
		return typeMeta{t.apiVersion, kind}
	}
	return typeMeta{}
}

// value is valid JSON, with what its top level says about it.
type value struct {
	typeMeta
	json []byte
	line int
	// metadata and items are slices of json, or nil when absent.
	metadata, items []byte
	itemsOffset     int
}

func (v value) hasItemArray() bool { return hasPrefix(v.items, "[") }

// scanner validates JSON and reads its top level in the same pass.
type scanner struct {
	decoder jsontext.Decoder
	source  bytes.Buffer // which the decoder reads in place, without a copy
}

func (s *scanner) reset(text []byte) *jsontext.Decoder {
	s.source = *bytes.NewBuffer(text)
	s.decoder.Reset(&s.source, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return &s.decoder
}

// scan reads the value that starts text, which is at the given line. It returns
// errTruncated if text ends first.
func (s *scanner) scan(text []byte, line int) (value, error) {
	d := s.reset(text)
	v := value{line: line}
	var err error
	if hasPrefix(text, "{") {
		err = v.scanMembers(d, text)
	} else {
		_, err = d.ReadValue()
	}
	if err != nil {
		return value{}, syntaxError(err, text, line)
	}
	v.json = text[:d.InputOffset()]
	return v, nil
}

func (v *value) scanMembers(d *jsontext.Decoder, text []byte) error {
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	for d.PeekKind() != '}' {
		name, err := d.ReadValue()
		if err != nil {
			return err
		}
		key := unquote(name)
		member, err := d.ReadValue()
		if err != nil {
			return err
		}
		end := int(d.InputOffset())
		start := end - len(member)
		switch string(key) {
		case "apiVersion":
			v.apiVersion = string(unquote(member))
		case "kind":
			v.kind = string(unquote(member))
		case "metadata":
			v.metadata = text[start:end]
		case "items":
			v.items, v.itemsOffset = text[start:end], start
		}
	}
	_, err := d.ReadToken()
	return err
}

// unquote returns the text of a valid JSON string, or nothing for other values.
func unquote(raw []byte) []byte {
	if !hasPrefix(raw, `"`) {
		return nil
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // Bad UTF-8 is replaced, which will do.
	return text
}

func syntaxError(err error, text []byte, line int) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return errTruncated
	}
	offset := min(int(syntax.ByteOffset), len(text))
	line += countLines(text[:offset])
	switch {
	case strings.Contains(syntax.Err.Error(), "max depth"):
		return at(line, errTooDeep)
	case startsWithCurlyQuote(string(text[offset:min(offset+3, len(text))])):
		return at(line, errCurlyQuotes)
	}
	return atf(line, "invalid JSON: %w", syntax.Err)
}
