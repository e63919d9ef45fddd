package dump

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
)

// interruptible lets Ctrl-C end a read from a terminal or a stalled pipe. The
// abandoned read may still write to p, so callers drop p after an error.
type interruptible struct {
	ctx context.Context
	r   io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = i.r.Read(p)
		done <- err
	}()
	select {
	case err := <-done:
		return n, err
	case <-i.ctx.Done():
		return 0, i.ctx.Err()
	}
}

// decodeText undoes gzip and UTF-16, going by the first two bytes.
func decodeText(r io.Reader) (io.Reader, error) {
	text := bufio.NewReader(r)
	start, err := text.Peek(2)
	if string(start) == "\x1f\x8b" {
		var unzipped *gzip.Reader
		if unzipped, err = gzip.NewReader(text); err != nil {
			return nil, fmt.Errorf("broken gzip header: %w", err)
		}
		text = bufio.NewReader(unzipped)
		start, err = text.Peek(2)
	}
	switch {
	case errors.Is(err, io.EOF):
		return bytes.NewReader(start), nil
	case err != nil:
		return nil, readFailure(err)
	case string(start) == "\xff\xfe", start[0] != 0 && start[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Reader(text), nil
	case string(start) == "\xfe\xff", start[0] == 0 && start[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().Reader(text), nil
	}
	return text, nil
}

func readFailure(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w; %s", err, cutShort)
	}
	return err
}

// window is a sliding view of the input that knows its line number. Slices of
// it are valid until the next call that reads.
type window struct {
	r      io.Reader
	buf    []byte
	unread []byte
	line   int   // of unread[0]
	ended  bool  // nothing follows unread
	err    error // why the input ended early; it outranks the syntax error it causes
}

const minWindow = 64 << 10

func newWindow(r io.Reader) *window { return &window{r: r, line: 1} }

// peek returns all unread bytes: at least n, unless the input ends first.
func (w *window) peek(n int) []byte {
	if len(w.unread) >= n || w.ended {
		return w.unread
	}
	// Spare room keeps the cost of sliding linear.
	if size := max(n+n/4, minWindow); len(w.buf) < size {
		w.buf = make([]byte, size)
	}
	filled := copy(w.buf, w.unread)
	for filled < len(w.buf) && !w.ended {
		read, err := w.r.Read(w.buf[filled:])
		filled += read
		w.ended = err != nil
		if w.ended && !errors.Is(err, io.EOF) {
			w.err = readFailure(err)
		}
	}
	w.unread = w.buf[:filled:filled]
	return w.unread
}

func (w *window) advance(n int) {
	w.line += countLines(w.unread[:n])
	w.unread = w.unread[n:]
}

func (w *window) hasPrefix(prefix string) bool { return hasPrefix(w.peek(len(prefix)), prefix) }

// peekLine returns the next line with its line end, or nothing at the end.
func (w *window) peekLine() ([]byte, error) {
	for text := w.peek(1); ; text = w.peek(min(2*len(text), MaxObjectSize+1)) {
		if end := bytes.IndexByte(text, '\n'); end >= 0 {
			return text[:end+1], nil
		}
		if len(text) > MaxObjectSize {
			return nil, at(w.line, errTooLarge)
		}
		if w.ended {
			return text, nil
		}
	}
}

// skipPast discards the input through marker, and reports whether it was there.
func (w *window) skipPast(marker string) bool {
	for {
		text := w.peek(2 * len(marker))
		if i := bytes.Index(text, []byte(marker)); i >= 0 {
			w.advance(i + len(marker))
			return true
		}
		if w.ended {
			w.advance(len(text))
			return false
		}
		w.advance(len(text) - len(marker))
	}
}

// skipSpace discards whitespace and returns the byte after it, if there is one.
func (w *window) skipSpace() (next byte, ok bool) {
	for text := w.peek(1); len(text) > 0; text = w.peek(1) {
		w.advance(spanOf(text, whitespace))
		if len(w.unread) > 0 {
			return w.unread[0], true
		}
	}
	return 0, false
}

const whitespace = " \t\r\n"

// spanOf is the length of the run of bytes from set that starts text.
func spanOf(text []byte, set string) int { return len(text) - len(bytes.TrimLeft(text, set)) }

func countLines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// hasWord reports whether text starts with word, followed by whitespace or nothing.
func hasWord(text []byte, word string) bool {
	return hasPrefix(text, word) && (len(text) == len(word) || text[len(word)] <= ' ')
}

// Text returns r as UTF-8, whether it is compressed or in UTF-16, for a file of
// another format. Ending ctx ends a read that is blocked.
func Text(ctx context.Context, r io.Reader) (io.Reader, error) {
	return decodeText(interruptible{ctx, r})
}
