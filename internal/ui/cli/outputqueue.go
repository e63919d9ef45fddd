package cli

import (
	"cmp"
	"context"
	"io"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// outputQueue writes in the background, so that a reader who has stopped, such as a
// pager, holds up nothing until the queue is full.
type outputQueue struct {
	texts chan string

	mutex sync.Mutex
	// unwritten counts the texts that are queued, being written or dropped.
	unwritten int
	// size is the bytes in texts.
	size    int
	dropped dropped
	err     error
}

const queueBytes = 1 << 20

// dropped is an unbroken run of texts that found the queue full.
type dropped struct {
	count       int
	first, last time.Time
}

// newOutputQueue writes one text at a time, so that a pipe is not left with half a line.
// describe gives the text in place of those that were dropped. After onError, nothing is written.
func newOutputQueue(out io.Writer, describe func(dropped) string, onError func()) *outputQueue {
	q := &outputQueue{texts: make(chan string, queueBytes/32)}
	go func() {
		for text := range q.texts {
			_, err := io.WriteString(out, text)
			d := q.written(text)
			if d.count > 0 && err == nil {
				_, err = io.WriteString(out, describe(d))
			}
			if _, err := q.count(-1-d.count, err); err != nil {
				onError()
				return
			}
		}
	}()
	return q
}

func (q *outputQueue) count(change int, failure error) (unwritten int, err error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.unwritten, q.err = q.unwritten+change, cmp.Or(q.err, failure)
	return q.unwritten, q.err
}

// written makes room, and returns what was dropped once the queue has emptied.
func (q *outputQueue) written(text string) (d dropped) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.size -= len(text); len(q.texts) == 0 {
		d, q.dropped = q.dropped, dropped{}
	}
	return d
}

func (q *outputQueue) hasRoom() bool { return q.size < queueBytes && len(q.texts) < cap(q.texts) }

// put waits for room, until ctx ends.
func (q *outputQueue) put(ctx context.Context, text string, at time.Time) {
	await(ctx, func() bool {
		q.mutex.Lock()
		defer q.mutex.Unlock()
		return q.hasRoom()
	})
	q.offer(text, at)
}

// offer drops text if the queue is full, and all further texts until it has emptied.
func (q *outputQueue) offer(text string, at time.Time) (beganDropping bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	d := &q.dropped
	if q.unwritten++; d.count == 0 && q.hasRoom() {
		q.size += len(text)
		q.texts <- text
		return false
	}
	if d.count, d.last = d.count+1, at; d.count == 1 {
		d.first = at
	}
	return d.count == 1
}

// drain waits until all is written, but only for a moment once ctx has ended.
func (q *outputQueue) drain(ctx context.Context) (unwritten int, err error) {
	isDone := func() bool {
		unwritten, err = q.count(0, nil)
		return unwritten == 0 || err != nil
	}
	await(ctx, isDone)
	lastMoment, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	await(lastMoment, isDone)
	return unwritten, err
}

// await ends with ctx too, which its callers look at themselves.
func await(ctx context.Context, done func() bool) {
	_ = wait.PollUntilContextCancel(ctx, 5*time.Millisecond, true, func(context.Context) (bool, error) { return done(), nil })
}
