package history

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// Version is that of the recordings that are written, and the newest that is
// read. New fields and types do not raise it, because readers ignore those.
const Version = 1

// MaxLineSize bounds one entry of a recording.
const MaxLineSize = 1 << 20

// JSON returns the entry as one line that holds no control character.
func (e *Entry) JSON() (string, error) { return jsonLine(e) }

// JSON returns the summary as one line that holds no control character.
func (s *Summary) JSON() (string, error) { return jsonLine(s) }

func jsonLine[T Entry | Summary](value *T) (string, error) {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return text.Lines(line.String()), err
}

// Record appends an entry to a recording. It makes a single write, so that a kill costs at most the last line.
func Record(recording io.Writer, e *Entry) error {
	line, err := e.JSON()
	if err == nil {
		_, err = io.WriteString(recording, line)
	}
	if err != nil {
		return fmt.Errorf("cannot write the recording: %w", err)
	}
	return nil
}

// OpenRecording opens a file to append to. It refuses a file that holds anything
// other than a recording, and ends a line that was cut off.
func OpenRecording(path string) (*os.File, error) {
	access := os.O_RDWR
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// A pipe that we could read too would never tell us that its reader has gone.
		access = os.O_WRONLY
	}
	file, err := os.OpenFile(path, access|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot open the recording: %w", err)
	}
	if err := prepareToAppend(file); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("cannot append to %s: %w", path, err)
	}
	return file, nil
}

// prepareToAppend checks that a file holds a recording, and ends its last line. It leaves a pipe or an empty file alone.
func prepareToAppend(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	if err := checkHeader(file); err != nil {
		return err
	}
	return endLastLine(file, info.Size())
}

// checkHeader fails unless a file opens with the first line of a recording that this release can add to.
func checkHeader(file *os.File) error {
	firstLine, _ := bufio.NewReader(io.NewSectionReader(file, 0, MaxLineSize)).ReadBytes('\n')
	header, err := parseEntry(firstLine)
	if errors.Is(err, errTooNew) {
		return err
	}
	if err != nil || header.Type != TypeRecording {
		return errors.New("it holds something other than a plain recording; name another file")
	}
	return nil
}

// endLastLine appends a line end to a file that lacks one.
func endLastLine(file *os.File, size int64) error {
	last := make([]byte, 1)
	if _, err := file.ReadAt(last, size-1); err != nil {
		return err
	}
	if last[0] == '\n' {
		return nil
	}
	_, err := file.WriteString("\n")
	return err
}
