package dump

import (
	"errors"
	"slices"
	"unicode/utf8"
)

// readJSON reads a document that starts with a bracket.
func (r *reader) readJSON() error {
	v, err := r.peekValue(r.wholeLimit)
	if err == nil || errors.Is(err, errTooLarge) {
		return r.visitOrStream(v, err, place{})
	}
	if errors.Is(err, errTruncated) || errors.Is(err, errTooDeep) {
		return err
	}
	// Flow-style YAML starts the same way. If it is not that either, the first
	// key tells which of the two errors the author needs.
	text := r.in.unread
	quotedKey := hasPrefix(text[spanOf(text, whitespace+"[{"):], `"`)
	yamlErr := r.readYAML()
	if quotedKey && (errors.Is(yamlErr, errInvalidYAML) || errors.Is(yamlErr, errTooLarge)) {
		return err
	}
	return yamlErr
}

// peekValue scans the next value without consuming it. It returns errTooLarge
// for one that is longer than limit.
func (r *reader) peekValue(limit int) (value, error) {
	for text := r.in.peek(minWindow / 2); ; text = r.in.peek(min(2*len(text), limit+1)) {
		text = text[:min(len(text), limit+1)]
		last := r.in.ended && len(text) == len(r.in.unread)
		v, err := r.scanner.scan(text, r.in.line)
		// A number that reaches the end of the window may go on.
		if partial := errors.Is(err, errTruncated) || len(v.json) == len(text) && !last; !partial {
			return v, err
		}
		if len(text) > limit {
			return value{}, at(r.in.line, errTooLarge)
		}
		if last {
			return value{}, at(r.in.line+countLines(text), errTruncated)
		}
	}
}

// takeValue consumes the next value, which is valid until the next read.
func (r *reader) takeValue() (value, error) {
	r.in.skipSpace()
	v, err := r.peekValue(MaxObjectSize)
	r.in.advance(len(v.json))
	return v, err
}

// visitOrStream consumes the value for which peekValue returned v and err.
func (r *reader) visitOrStream(v value, err error, p place) error {
	switch {
	case err == nil:
		r.in.advance(len(v.json))
		return r.visit(v, p)
	case !errors.Is(err, errTooLarge):
		return err
	case p.depth > MaxListDepth:
		return at(r.in.line, errListsTooDeep)
	case r.in.hasPrefix("{"):
		return r.streamObject(p)
	case r.in.hasPrefix("["):
		p.depth++
		return r.streamSequence(']', func() error {
			v, err := r.peekValue(r.wholeLimit)
			return r.visitOrStream(v, err, p)
		})
	}
	return err
}

// streamObject reads a large object member by member, keeping all but its items.
func (r *reader) streamObject(p place) error {
	line := r.in.line
	var list *largeList
	members := []byte{'{'}
	scanShell := func() (value, error) { return r.scanner.scan(append(slices.Clip(members), '}'), line) }
	err := r.streamSequence('}', func() error {
		name, err := r.takeName()
		if err != nil {
			return err
		}
		content := []byte("[]")
		if next, _ := r.in.skipSpace(); next == '[' && string(unquote(name)) == "items" {
			if list != nil {
				return at(r.in.line, errRepeatedListKey)
			}
			head, err := scanShell()
			if err != nil {
				return err
			}
			list = r.newLargeList(head, p)
			if err := r.streamSequence(']', func() error { return r.streamItem(list) }); err != nil {
				return err
			}
		} else {
			member, err := r.takeValue()
			if err != nil {
				return err
			}
			content = member.json
		}
		if len(members) > 1 {
			members = append(members, ',')
		}
		if members = append(append(append(members, name...), ':'), content...); len(members) > MaxObjectSize {
			return at(line, errTooLarge)
		}
		return nil
	})
	if err != nil {
		return err
	}
	shell, err := scanShell()
	switch {
	case err != nil:
		return err
	case list != nil:
		return list.finish(shell)
	}
	return r.visit(shell, p)
}

func (r *reader) streamItem(list *largeList) error {
	item, err := r.takeValue()
	if err == nil {
		return list.add(item)
	}
	if list.certain && list.backlog.count == 0 {
		// Too large for an object, but it may be a list within the list.
		return r.visitOrStream(item, err, list.place.inside(list.head))
	}
	return err
}

func (r *reader) takeName() ([]byte, error) {
	if !r.in.hasPrefix(`"`) {
		return nil, r.unexpected("a quoted key")
	}
	v, err := r.takeValue()
	if err != nil {
		return nil, err
	}
	name := slices.Clone(v.json)
	if !r.take(':') {
		return nil, r.unexpected("a colon")
	}
	return name, nil
}

// streamSequence consumes the bracket ahead, and calls element at the start of
// each comma-separated element up to the closing one.
func (r *reader) streamSequence(closing byte, element func() error) error {
	r.in.advance(1)
	if r.take(closing) {
		return nil
	}
	for {
		r.in.skipSpace()
		if err := element(); err != nil {
			return err
		}
		if r.take(closing) {
			return nil
		}
		if !r.take(',') {
			return r.unexpected("a comma or " + string(rune(closing)))
		}
	}
}

func (r *reader) take(punctuation byte) bool {
	if next, ok := r.in.skipSpace(); !ok || next != punctuation {
		return false
	}
	r.in.advance(1)
	return true
}

func (r *reader) unexpected(want string) error {
	got, size := utf8.DecodeRune(r.in.peek(utf8.UTFMax))
	if size == 0 {
		return at(r.in.line, errTruncated)
	}
	return atf(r.in.line, "invalid JSON: expected %s but found %q", want, got)
}
