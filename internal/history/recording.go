package history

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
)

// Version is that of the recordings that are written, and the newest that is
// read. New fields and types do not raise it: readers pass over those.
const Version = 1

// MaxLineSize bounds one entry of a recording.
const MaxLineSize = 1 << 20

var errNotARecording = errors.New("this is not a recording; make one with \"watch --record FILE\"")

func record(w io.Writer, e *Entry) error {
	line, err := e.JSON()
	if err == nil {
		// One write for each line, so that a kill costs at most the last.
		_, err = io.WriteString(w, line)
	}
	if err != nil {
		return fmt.Errorf("cannot write the recording: %w", err)
	}
	return nil
}

// OpenRecording opens a file to append to. It refuses one that holds anything
// else, and finishes a line that was cut off.
func OpenRecording(path string) (*os.File, error) {
	flags := os.O_RDWR
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// A pipe that we could read too would never tell us that its reader has gone.
		flags = os.O_WRONLY
	}
	file, err := os.OpenFile(path, flags|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot open the recording: %w", err)
	}
	if err := prepareToAppend(file); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("cannot append to %s: %w", path, err)
	}
	return file, nil
}

func prepareToAppend(file *os.File) error {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return err
	}
	first, _ := bufio.NewReader(io.NewSectionReader(file, 0, MaxLineSize)).ReadBytes('\n')
	if header, err := parseEntry(first); errors.Is(err, errTooNew) {
		return err
	} else if err != nil || header.Type != TypeRecording {
		return errors.New("it holds something other than a plain recording; name another file")
	}
	last := make([]byte, 1)
	if _, err = file.ReadAt(last, info.Size()-1); err == nil && last[0] != '\n' {
		_, err = file.WriteString("\n")
	}
	return err
}

// Read calls visit with each entry of a recording, in constant memory. A line
// that was cut off when its watch was killed is passed over, and counted.
func Read(ctx context.Context, r io.Reader, visit func(e *Entry, line []byte) error) (cutLines int, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	text, err := dump.Text(ctx, r)
	if err != nil {
		return 0, err
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 64<<10), MaxLineSize)
	lines.Split(splitLines)
	// cut is the error of the line before, which is forgiven at the end of a watch.
	var cut error
	number, opened := 0, false
	for lines.Scan() {
		number++
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if isFiller(line) {
			continue
		}
		e, err := parseEntry(line)
		isHeader := e != nil && e.Type == TypeRecording
		switch {
		case !opened && !isHeader:
			return 0, whyNotARecording(line, e)
		case cut != nil && !isHeader:
			return cutLines, cut
		case err != nil:
			if cut = fmt.Errorf("line %d: %w", number, err); !errors.Is(err, errBrokenLine) {
				return cutLines, cut
			}
			cutLines++
		default:
			if err := visit(e, line); err != nil {
				return cutLines, err
			}
			cut, opened = nil, true
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong) && opened:
		return cutLines, fmt.Errorf("line %d is over the limit of %d MiB; delete it to replay the rest", number+1, MaxLineSize>>20)
	case errors.Is(err, io.ErrUnexpectedEOF) && opened:
		return max(cutLines, 1), nil
	case err != nil && !errors.Is(err, bufio.ErrTooLong):
		return cutLines, err
	case !opened:
		return 0, errNotARecording
	}
	return cutLines, nil
}

// isFiller is true of blank lines, comments and Markdown fences.
func isFiller(line []byte) bool {
	return len(line) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//")) || bytes.HasPrefix(line, []byte("```"))
}

func whyNotARecording(first []byte, e *Entry) error {
	switch {
	case e != nil && e.IsChange():
		return errors.New("it does not open with a Recording line; the output of \"watch -o json\" cannot be replayed, only a whole file from --record")
	case string(first) == "{" || string(first) == "[":
		return fmt.Errorf("%w, and keep each entry on one line", errNotARecording)
	}
	return errNotARecording
}

// splitLines ends a line at LF, CRLF or CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end == len(data)-1 && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

var (
	errBrokenLine = errors.New("it is not a whole JSON object; delete it to replay the rest")
	errTooNew     = errors.New("a newer release made this recording")
)

// parseEntry returns with an error as much of the entry as says what it is.
func parseEntry(line []byte) (*Entry, error) {
	var e Entry
	err := json.Unmarshal(line, &e)
	if _, broken := errors.AsType[*json.SyntaxError](err); broken {
		return nil, errBrokenLine
	} else if err != nil {
		// A later version or type may give a field another shape.
		var head struct {
			Type    Type `json:"type"`
			Version int  `json:"version"`
		}
		_ = json.Unmarshal(line, &head)
		e = Entry{Type: head.Type, Version: head.Version}
	}
	lacks, known := e.lacks()
	field, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case e.Type == TypeRecording && e.Version > Version:
		return &e, fmt.Errorf("%w: it has version %d, and this one reads up to %d; upgrade kubectl servicescale", errTooNew, e.Version, Version)
	case !known:
		return &Entry{Time: e.Time, Type: e.Type}, nil
	case mistyped && field.Field != "":
		return &e, describeMistyped(field)
	case err != nil:
		return &e, errors.New("it must be an object, with times such as 2030-01-31T18:00:00.000Z")
	case lacks != "":
		return &e, fmt.Errorf("it has no usable %s", lacks)
	}
	return &e, nil
}

// describeMistyped names the field and the JSON type, and leaves out the number that the decoder quotes.
func describeMistyped(field *json.UnmarshalTypeError) error {
	if strings.HasPrefix(field.Value, "number ") {
		return fmt.Errorf("%s must be a whole number up to 2147483647", field.Field)
	}
	return fmt.Errorf("%s cannot be %s", field.Field, field.Value)
}

// lacks names a field that the entry's type needs and it does not have.
func (e *Entry) lacks() (field string, knownType bool) {
	type need struct {
		field string
		met   bool
	}
	plausible := func(t Time) bool { return t.Year() >= 2000 && t.Year() < 2200 }
	target, writer := need{"target", e.Target.Kind != "" && e.Target.Name != ""}, need{"writer", e.Writer != nil}
	needs := []need{{"type", e.Type != ""}, {"time", plausible(e.Time)}}
	switch e.Type {
	case TypeRecording:
		needs = append(needs, need{"version", e.Version > 0})
	case TypeScaled:
		needs = append(needs, target, need{"from", e.From != nil || e.Source != ""}, need{"to", e.To != nil || e.Source != ""}, writer)
	case TypeCreated, TypeDeleted:
		needs = append(needs, target, writer)
	case TypeCounts:
		needs = append(needs, target, need{"to", e.To != nil})
	case TypePast:
		was := e.Unwrapped()
		if !was.IsChange() && was.Type != TypeCounts {
			return "", false
		}
		if field, _ = was.lacks(); field != "" {
			return field, true
		}
		needs = append(needs, need{"source", e.Source != ""})
	case TypeIntent:
		needs = append(needs, target, need{"action", e.Action != ""}, need{"intent", e.Intent != nil}, writer)
	case TypeFinding:
		needs = append(needs, target, need{"action", e.Action != ""}, need{"finding", e.Finding != nil})
	case TypeGap:
		needs = append(needs, need{"since", plausible(e.Since)})
	case TypeState:
		needs = append(needs, target, need{"report", e.Report != nil})
	case TypeGone:
		needs = append(needs, target)
	case TypeConnection:
		needs = append(needs, need{"status", e.Status != ""})
	case TypeEnd, "":
	default:
		return "", false
	}
	for _, n := range needs {
		if !n.met {
			return n.field, true
		}
	}
	return "", true
}
