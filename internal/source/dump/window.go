package dump

import (
	"bytes"
	"io"
)

// readSize is how many bytes are read from a stream at a time.
const readSize = 32 << 10

// window is a sliding view of a stream that knows its line number. The slices
// that it returns are valid until the next call that reads.
type window struct {
	stream io.Reader
	unread bytes.Buffer
	// line is the line of the first unread byte.
	line int
	// err is why the stream has ended, or nil if there may be more.
	err error
}

func newWindow(stream io.Reader, firstLine int) *window {
	return &window{stream: stream, line: firstLine}
}

// windowOn returns a window on text that is all in memory.
func windowOn(text []byte, firstLine int) *window {
	return &window{unread: *bytes.NewBuffer(text), line: firstLine, err: io.EOF}
}

// buffered returns the unread bytes that have arrived so far.
func (w *window) buffered() []byte { return w.unread.Bytes() }

// peek returns all unread bytes, after reading until there are at least n or the stream ends.
func (w *window) peek(n int) []byte {
	for w.unread.Len() < n && w.err == nil {
		_, w.err = io.CopyN(&w.unread, w.stream, readSize)
	}
	return w.buffered()
}

// take consumes n bytes that have been peeked at, and returns them.
func (w *window) take(n int) []byte {
	text := w.unread.Next(n)
	w.line += countLines(text)
	return text
}

// peekLine returns the next line with its line end. Of a line that is longer
// than MaxObjectSize, it returns only enough to show that.
func (w *window) peekLine() []byte {
	text := w.peek(1)
	for {
		if end := bytes.IndexByte(text, '\n'); end >= 0 {
			return text[:end+1]
		}
		if len(text) > MaxObjectSize || w.err != nil {
			return text
		}
		text = w.peek(2 * len(text))
	}
}

// takeLine consumes the next line and returns it. It returns nothing at the end of the stream.
func (w *window) takeLine() []byte { return w.take(len(w.peekLine())) }
