package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"
)

// stalledWriter takes nothing until resume is closed.
type stalledWriter struct {
	resume  chan struct{}
	written strings.Builder
}

func (w *stalledWriter) Write(p []byte) (int, error) {
	<-w.resume
	return w.written.Write(p)
}

func countDropped(dropped droppedTexts) string { return fmt.Sprintf("[%d dropped]", dropped.count) }

func TestAFullQueueDropsTextsAndSaysHowMany(t *testing.T) {
	out := &stalledWriter{resume: make(chan struct{})}
	q := newOutputQueue(out, countDropped, func() {})
	filler := strings.Repeat("x", queueBytes)
	var beganDropping []bool
	for _, text := range []string{filler, "a", "b"} {
		beganDropping = append(beganDropping, q.offer(text, time.Now()))
	}
	close(out.resume)

	unwritten, err := q.drain(t.Context())

	after := strings.TrimPrefix(out.written.String(), filler)
	if unwritten != 0 || err != nil || after != "[2 dropped]" || !slices.Equal(beganDropping, []bool{false, true, false}) {
		t.Errorf("%d unwritten, %v, %.40q after the first text, began dropping: %v", unwritten, err, after, beganDropping)
	}
}

func TestAQueueReportsAFailedWrite(t *testing.T) {
	reader, out := io.Pipe()
	_ = reader.Close()
	failed := make(chan struct{})
	q := newOutputQueue(out, countDropped, func() { close(failed) })
	q.put(t.Context(), "a", time.Now())
	<-failed
	if _, err := q.drain(t.Context()); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
