package cli

import (
	"context"
	"io"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// A queue is full at either of these limits.
const (
	queueBytes = 1 << 20
	queueTexts = queueBytes / 32
)

// outputQueue writes in the background, so that a reader who has stopped, such as a
// pager, holds up nothing until the queue is full.
type outputQueue struct {
	out io.Writer
	// describeDropped returns the text that is written in place of those that were dropped.
	describeDropped func(droppedTexts) string
	texts           chan string

	// mutex guards the fields below.
	mutex sync.Mutex
	// unwritten counts the texts that are queued, being written or dropped.
	unwritten int
	// size is the bytes of the texts that are queued or being written.
	size    int
	dropped droppedTexts
	// err is that of the write that failed.
	err error
}

// droppedTexts is an unbroken run of texts that found the queue full.
type droppedTexts struct {
	count       int
	first, last time.Time
}

// newOutputQueue starts a queue that writes one text at a time, so that a pipe is not left
// with half a line. If a write fails, the queue calls onError and writes no more.
func newOutputQueue(out io.Writer, describeDropped func(droppedTexts) string, onError func()) *outputQueue {
	q := &outputQueue{out: out, describeDropped: describeDropped, texts: make(chan string, queueTexts)}
	go func() {
		for text := range q.texts {
			if err := q.write(text); err != nil {
				onError()
				return
			}
		}
	}()
	return q
}

// write writes one text. If that empties the queue, it also writes what stands in for any dropped texts.
func (q *outputQueue) write(text string) error {
	_, err := io.WriteString(q.out, text)
	dropped := q.release(text)
	if err == nil && dropped.count > 0 {
		_, err = io.WriteString(q.out, q.describeDropped(dropped))
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.unwritten -= 1 + dropped.count
	q.err = err
	return err
}

// release frees the room of a text. If the queue is then empty, it ends and returns the run of dropped texts.
func (q *outputQueue) release(text string) droppedTexts {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.size -= len(text)
	if len(q.texts) > 0 {
		return droppedTexts{}
	}
	dropped := q.dropped
	q.dropped = droppedTexts{}
	return dropped
}

// hasRoomLocked reports whether the queue can take a text. The caller holds the mutex.
func (q *outputQueue) hasRoomLocked() bool { return q.size < queueBytes && len(q.texts) < queueTexts }

// put waits for room and queues a text. If ctx ends first, the text is dropped.
func (q *outputQueue) put(ctx context.Context, text string, at time.Time) {
	pollUntil(ctx, func() bool {
		q.mutex.Lock()
		defer q.mutex.Unlock()
		return q.hasRoomLocked()
	})
	q.offer(text, at)
}

// offer queues a text without waiting. If the queue is full it drops the text, and all further texts until the queue has emptied.
func (q *outputQueue) offer(text string, at time.Time) (beganDropping bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.unwritten++
	isDropping := q.dropped.count > 0
	if !isDropping && q.hasRoomLocked() {
		q.size += len(text)
		q.texts <- text
		return false
	}
	if !isDropping {
		q.dropped.first = at
	}
	q.dropped.last = at
	q.dropped.count++
	return !isDropping
}

// drain waits until all is written or a write has failed, but only for a moment once ctx has ended.
// It returns how many texts are still unwritten.
func (q *outputQueue) drain(ctx context.Context) (unwritten int, err error) {
	isDone := func() bool {
		unwritten, err := q.backlog()
		return unwritten == 0 || err != nil
	}
	pollUntil(ctx, isDone)
	lastMoment, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	pollUntil(lastMoment, isDone)
	return q.backlog()
}

// backlog returns how many texts are unwritten, and the error of a write that failed.
func (q *outputQueue) backlog() (unwritten int, err error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.unwritten, q.err
}

// pollUntil returns once isDone is true or ctx has ended, and does not say which.
func pollUntil(ctx context.Context, isDone func() bool) {
	const interval, immediately = 5 * time.Millisecond, true
	_ = wait.PollUntilContextCancel(ctx, interval, immediately, func(context.Context) (bool, error) { return isDone(), nil })
}
