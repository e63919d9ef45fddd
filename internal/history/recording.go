package history

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
)

var errNotARecording = errors.New("this is not a recording; make one with \"watch --record FILE\"")

// Read calls visit with each entry of a recording, in constant memory. It ignores a line
// that was cut off when its watch was killed, and returns the number of such lines.
func Read(ctx context.Context, recording io.Reader, visit func(e *Entry, line []byte) error) (cutLines int, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	decoded, err := dump.Text(ctx, recording)
	if err != nil {
		return 0, err
	}
	lines := bufio.NewScanner(decoded)
	lines.Buffer(make([]byte, 64<<10), MaxLineSize)
	lines.Split(splitLines)
	r := &reader{visit: visit}
	for lines.Scan() {
		if err := r.readLine(lines.Bytes()); err != nil {
			return r.cutLines, err
		}
	}
	err = r.finish(lines.Err())
	return r.cutLines, err
}

// reader is the state of one Read.
type reader struct {
	visit      func(e *Entry, line []byte) error
	lineNumber int
	// hasHeader is set once a Recording line has been read.
	hasHeader bool
	// brokenLine is the error of the line before, if that was not a whole JSON object. It is
	// forgiven if the line was the last of its watch.
	brokenLine error
	cutLines   int
}

// readLine gives the entry of the next line to visit. It skips a blank line. A broken line is only
// noted, and becomes an error if the line after it does not open another watch.
func (r *reader) readLine(line []byte) error {
	r.lineNumber++
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	if len(line) == 0 {
		return nil
	}
	if markup := markupOf(line); markup != "" {
		return r.refuseMarkup(markup)
	}
	e, err := parseEntry(line)
	isHeader := e != nil && e.Type == TypeRecording
	switch {
	case !r.hasHeader && !isHeader:
		return whyNotARecording(line, e)
	case r.brokenLine != nil && !isHeader:
		return r.brokenLine
	case errors.Is(err, errBrokenLine):
		r.brokenLine = r.atLine(err)
		r.cutLines++
		return nil
	case err != nil:
		return r.atLine(err)
	}
	r.hasHeader = true
	r.brokenLine = nil
	return r.visit(e, line)
}

func (r *reader) atLine(err error) error {
	return fmt.Errorf("line %d: %w", r.lineNumber, err)
}

// markupOf returns "a comment" or "a Markdown fence" for such a line, and "" for any other.
func markupOf(line []byte) string {
	switch {
	case bytes.HasPrefix(line, []byte("#")), bytes.HasPrefix(line, []byte("//")):
		return "a comment"
	case bytes.HasPrefix(line, []byte("```")):
		return "a Markdown fence"
	}
	return ""
}

func (r *reader) refuseMarkup(markup string) error {
	if r.hasHeader {
		return r.atLine(fmt.Errorf("it is %s, which a recording cannot hold; delete it to replay the rest", markup))
	}
	// This may as well be some other file, such as a dump.
	return r.atLine(fmt.Errorf("it is %s; delete it if a recording follows; if not, %w", markup, errNotARecording))
}

// finish returns the error of the whole recording, given the one that ended the scan of its lines.
func (r *reader) finish(scanErr error) error {
	isTooLong := errors.Is(scanErr, bufio.ErrTooLong)
	if !r.hasHeader {
		if scanErr == nil || isTooLong {
			return errNotARecording
		}
		return scanErr
	}
	if isTooLong {
		return fmt.Errorf("line %d is over the limit of %d MiB; delete it to replay the rest", r.lineNumber+1, MaxLineSize>>20)
	}
	if errors.Is(scanErr, io.ErrUnexpectedEOF) {
		// A compressed recording was cut off.
		r.cutLines = max(r.cutLines, 1)
		return nil
	}
	return scanErr
}

// whyNotARecording returns the error for a file whose first line is no header. first is that line's entry, or nil.
func whyNotARecording(firstLine []byte, first *Entry) error {
	if first != nil && first.IsChange() {
		return errors.New("it does not open with a Recording line; " +
			"the output of \"watch -o json\" cannot be replayed, only a whole file from --record")
	}
	isIndented := string(firstLine) == "{" || string(firstLine) == "["
	if isIndented {
		return fmt.Errorf("%w, and keep each entry on one line", errNotARecording)
	}
	return errNotARecording
}

// splitLines is a bufio.SplitFunc that ends a line at LF, CRLF or CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	if end < 0 {
		if atEOF && len(data) > 0 {
			return len(data), data, nil
		}
		return 0, nil, nil
	}
	mayBeHalfOfCRLF := data[end] == '\r' && end == len(data)-1 && !atEOF
	if mayBeHalfOfCRLF {
		return 0, nil, nil
	}
	if bytes.HasPrefix(data[end:], []byte("\r\n")) {
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}
