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
	"golang.org/x/text/transform"
)

const (
	readSize   = 32 << 10
	whitespace = " \t\r\n"
)

// Text returns r as UTF-8, after undoing gzip and following a byte-order mark.
// Ending ctx ends a read that is blocked, and must follow the last one.
func Text(ctx context.Context, r io.Reader) (io.Reader, error) {
	const gzipMagic = "\x1f\x8b"
	pipe, feed := io.Pipe()
	context.AfterFunc(ctx, func() { feed.CloseWithError(ctx.Err()) })
	go func(r io.Reader) {
		_, err := io.Copy(feed, r)
		feed.CloseWithError(err)
	}(r)
	buffered := bufio.NewReaderSize(pipe, readSize)
	start, err := buffered.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if r = buffered; string(start) == gzipMagic {
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, fmt.Errorf("broken gzip header: %w", err)
		}
	}
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nil
}

// window is a sliding view of the input that knows its line number. Slices of
// it are valid until the next call that reads.
type window struct {
	r      io.Reader
	unread bytes.Buffer
	line   int   // of the first unread byte
	err    error // why nothing follows unread
}

func windowOn(text []byte, line int) *window {
	return &window{unread: *bytes.NewBuffer(text), line: line, err: io.EOF}
}

// peek returns all unread bytes: at least n, unless the input ends first.
func (w *window) peek(n int) []byte {
	for w.unread.Len() < n && w.err == nil {
		_, w.err = io.CopyN(&w.unread, w.r, readSize)
	}
	return w.unread.Bytes()
}

func (w *window) take(n int) []byte {
	text := w.unread.Next(n)
	w.line += countLines(text)
	return text
}

// peekLine returns the next line with its line end, or enough of it to pass MaxObjectSize.
func (w *window) peekLine() []byte {
	for text := w.peek(1); ; text = w.peek(2 * len(text)) {
		if end := bytes.IndexByte(text, '\n'); end >= 0 {
			return text[:end+1]
		}
		if len(text) > MaxObjectSize || w.err != nil {
			return text
		}
	}
}

func (w *window) takeLine() []byte { return w.take(len(w.peekLine())) }

// spanOf is the length of the run of bytes from set that starts text.
func spanOf(text []byte, set string) int { return len(text) - len(bytes.TrimLeft(text, set)) }

func countLines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }

func hasPrefix(text []byte, prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }

func contains(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }

// hasWord reports whether text starts with word, followed by whitespace or nothing.
func hasWord(text []byte, word string) bool {
	return hasPrefix(text, word) && (len(text) == len(word) || text[len(word)] <= ' ')
}
